import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { request } from 'node:https';
import { Controller } from '../../../src/lab/controller.js';
import type { Lab } from '../../../src/lab/lab.js';

/**
 * A controller that gets SIGKILL after each write that the API server accepts, before it sees the reply, and is started
 * again. It talks through a proxy on loopback, which is what makes the moment exact.
 *
 * `sparesRepeats` lets it survive a write that it has already died of, as it must where an effect directly follows its
 * stored intent.
 */
export async function startCrashingController(lab: Lab, { sparesRepeats = false } = {}) {
  const { clusters } = JSON.parse(readFileSync(lab.kubeconfig, 'utf8'));
  const { server, 'certificate-authority': caFile } = clusters[0].cluster;
  const [ca, authorization] = [readFileSync(caFile), `Bearer ${await lab.token('rekindle-controller')}`];
  const crashes: string[] = [];
  const fatal = new Set<string>();
  let armed = false;
  let restarting: Promise<void> | undefined;

  const proxy = createServer((incoming, outgoing) => {
    const { method, url = '' } = incoming;
    const headers = { ...incoming.headers, host: new URL(server).host, authorization };
    let body = '';
    incoming.on('data', (chunk) => (body += chunk));
    const upstream = request(server + url, { method, headers, ca }, (reply) => {
      const isStep = method !== 'GET' && reply.statusCode! < 300 && !/\/(events|rebootpolicies)\b/.test(url);
      // Times and versions differ between repeats.
      const write = `${method} ${url} ${body.replace(/\d+/g, '')}`;
      if (!armed || !isStep || (sparesRepeats && fatal.has(write)))
        return void reply.pipe(outgoing.writeHead(reply.statusCode!, reply.headers)).flushHeaders();
      fatal.add(write);
      crashes.push(`${method} ${url.replace(/\?.*/, '')}`);
      restarting ??= controller.kill().then(() => {
        restarting = undefined;
        if (!lab.workspace.signal.aborted) controller.launch();
      });
    });
    incoming.pipe(upstream.on('error', () => outgoing.destroy()));
    outgoing.on('close', () => upstream.destroy());
  });
  const port = await lab.workspace.ports.reserve();
  proxy.listen(port, '127.0.0.1');
  lab.workspace.signal.addEventListener('abort', () => proxy.close().closeAllConnections());

  const config = {
    clusters: [{ name: 'proxy', cluster: { server: `http://127.0.0.1:${port}` } }],
    contexts: [{ name: 'proxy', context: { cluster: 'proxy' } }],
    'current-context': 'proxy',
  };
  const kubeconfig = lab.workspace.write('crashing.kubeconfig', JSON.stringify(config));
  const controller = await Controller.create(lab.workspace, {
    name: 'crashing',
    kubeconfig,
    args: ['--leader-elect=false'],
  });
  lab.controllers.push(controller);
  await controller.start();
  return {
    crashes,
    arm: () => (armed = true),
    async stop() {
      armed = false;
      await restarting;
      await controller.kill();
    },
  };
}

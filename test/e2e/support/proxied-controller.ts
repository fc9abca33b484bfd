import { readFileSync } from 'node:fs';
import { createServer, type IncomingMessage } from 'node:http';
import { request } from 'node:https';
import { Controller } from '../../../src/lab/controller.js';
import type { Lab } from '../../../src/lab/lab.js';

interface Exchange {
  readonly method?: string;
  readonly url: string;
  readonly body: string;
  readonly reply: IncomingMessage;
}

/** A controller that talks through a proxy on loopback. It sees only the replies for which `passes` holds. */
export async function startProxiedController(lab: Lab, name: string, passes: (exchange: Exchange) => boolean) {
  const { clusters } = JSON.parse(readFileSync(lab.kubeconfig, 'utf8'));
  const { server, 'certificate-authority': caFile } = clusters[0].cluster;
  const [ca, authorization] = [readFileSync(caFile), `Bearer ${await lab.token('rekindle-controller')}`];

  const proxy = createServer((incoming, outgoing) => {
    const { method, url = '' } = incoming;
    const headers = { ...incoming.headers, host: new URL(server).host, authorization };
    let body = '';
    incoming.on('data', (chunk) => (body += chunk));
    const upstream = request(server + url, { method, headers, ca }, (reply) => {
      if (passes({ method, url, body, reply }))
        reply.pipe(outgoing.writeHead(reply.statusCode!, reply.headers)).flushHeaders();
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
  const kubeconfig = lab.workspace.write(`${name}.kubeconfig`, JSON.stringify(config));
  const controller = await Controller.create(lab.workspace, { name, kubeconfig, args: ['--leader-elect=false'] });
  lab.controllers.push(controller);
  await controller.start();
  return controller;
}

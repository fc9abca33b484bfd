import { readFileSync } from 'node:fs';
import { createServer, type IncomingMessage } from 'node:http';
import { request } from 'node:https';
import { buffer } from 'node:stream/consumers';
import type { Lab } from '../../../src/lab/lab.js';

/** Must call `send`. The client sees the reply only when this has ended. `subject` is the URL and the body. */
export type AroundWrite = (subject: string, send: () => Promise<void>) => Promise<void>;

/** A proxy to the API server for one ServiceAccount. Gives the path of a kubeconfig that leads through it. */
export async function startProxy(lab: Lab, account: string, aroundWrite: AroundWrite): Promise<string> {
  const { server, 'certificate-authority': caFile } = JSON.parse(readFileSync(lab.kubeconfig, 'utf8')).clusters[0]
    .cluster;
  const [ca, authorization] = [readFileSync(caFile), `Bearer ${await lab.token(account)}`];

  const proxy = createServer(async (incoming, outgoing) => {
    const { method, url = '' } = incoming;
    const headers = { ...incoming.headers, host: new URL(server).host, authorization };
    try {
      const body = await buffer(incoming);
      let reply!: IncomingMessage;
      const send = async () => {
        reply = await new Promise((resolve, reject) => {
          const upstream = request(server + url, { method, headers, ca }, resolve).on('error', reject);
          outgoing.on('close', () => upstream.destroy());
          upstream.end(body);
        });
      };
      await (method === 'GET' || url.includes('/events') ? send() : aroundWrite(`${url} ${body}`, send));
      reply.pipe(outgoing.writeHead(reply.statusCode!, reply.headers)).flushHeaders();
    } catch {
      outgoing.destroy();
    }
  });
  const port = await lab.workspace.ports.reserve();
  proxy.listen(port, '127.0.0.1');
  lab.workspace.signal.addEventListener('abort', () => proxy.close().closeAllConnections());

  const config = {
    clusters: [{ name: 'proxy', cluster: { server: `http://127.0.0.1:${port}` } }],
    contexts: [{ name: 'proxy', context: { cluster: 'proxy' } }],
    'current-context': 'proxy',
  };
  return lab.workspace.write(`${account}-proxy.kubeconfig`, JSON.stringify(config));
}

import { readFileSync } from 'node:fs';
import { createServer, type IncomingMessage } from 'node:http';
import { request } from 'node:https';
import { buffer } from 'node:stream/consumers';
import type { Lab } from '../../src/lab/lab.js';

export interface ProxiedRequest {
  readonly method?: string;
  readonly url: string;
  readonly body: string;
}

/** `send` passes the request on. The client gets the reply that this gives, and waits for ever if it gives none. */
export type Intercept = (
  request: ProxiedRequest,
  send: () => Promise<IncomingMessage>,
) => Promise<IncomingMessage | undefined>;

/** A proxy to the API server on loopback, for one ServiceAccount. Gives the path of a kubeconfig that leads through it. */
export async function startApiProxy(lab: Lab, account: string, intercept: Intercept): Promise<string> {
  const { clusters } = JSON.parse(readFileSync(lab.kubeconfig, 'utf8'));
  const { server, 'certificate-authority': caFile } = clusters[0].cluster;
  const [ca, authorization] = [readFileSync(caFile), `Bearer ${await lab.token(account)}`];

  const proxy = createServer(async (incoming, outgoing) => {
    const { method, url = '' } = incoming;
    const headers = { ...incoming.headers, host: new URL(server).host, authorization };
    try {
      const body = await buffer(incoming);
      const send = () =>
        new Promise<IncomingMessage>((resolve, reject) => {
          const upstream = request(server + url, { method, headers, ca }, resolve);
          upstream.on('error', (error) => {
            // A watch can break long after its reply has begun.
            outgoing.destroy();
            reject(error);
          });
          outgoing.on('close', () => upstream.destroy());
          upstream.end(body);
        });
      const reply = await intercept({ method, url, body: String(body) }, send);
      reply?.pipe(outgoing.writeHead(reply.statusCode!, reply.headers)).flushHeaders();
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
  return lab.workspace.write(`proxy-${port}.kubeconfig`, JSON.stringify(config));
}

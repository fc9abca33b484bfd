import { httpRequest } from '../utils/http-client.js';
import { proxyVariableFor, type ProxyVariables, requestThrough } from '../utils/proxy.js';
import { checkServerIdentity, hostOf } from '../utils/server-identity.js';
import type { Connection } from './connection.js';

/** As in kubectl, the cluster's `proxy-url` wins over `HTTPS_PROXY`, and `NO_PROXY` does not apply to it. */
export async function proxyRoute(
  server: URL,
  proxyUrl: string | undefined,
  variables: ProxyVariables,
): Promise<Connection['sendThroughProxy']> {
  const text = proxyUrl ?? proxyVariableFor(server, variables);
  if (text === undefined) return undefined;
  if (!/^(https?|socks(4a?|5h?)?):\/\//i.test(text) || !URL.canParse(text)) {
    throw new Error(`${proxyUrl ? 'its proxy-url' : 'HTTPS_PROXY'} is not an http://, https:// or socks5:// URL`);
  }
  const proxy = new URL(text);
  if (proxy.protocol.startsWith('http')) return (options) => requestThrough(proxy, server, options);
  const { socksAgent } = await import('./kubeconfig-library.js');
  return async (options) =>
    httpRequest(server, {
      ...options,
      agent: await socksAgent(server, proxy, options),
      checkServerIdentity: (_name, certificate) =>
        checkServerIdentity(options.servername ?? hostOf(server), certificate),
    });
}

import type { RequestOptions } from 'node:https';
import { KubeConfig } from '@kubernetes/client-node';
import { messageOf } from '../utils/errors.js';
import type { TlsOptions } from '../utils/http-client.js';
import type { Credentials } from './connection.js';

// What only the client library can do. It costs 20 MiB to load.

function configOf(cluster: object, user: object): KubeConfig {
  const config = new KubeConfig();
  config.loadFromString(
    JSON.stringify({
      'current-context': 'chosen',
      contexts: [{ name: 'chosen', context: { cluster: 'chosen', user: 'chosen' } }],
      clusters: [{ name: 'chosen', cluster }],
      users: [{ name: 'chosen', user }],
    }),
  );
  return config;
}

/** For an `auth-provider`, such as `oidc`. */
export function authProvider(server: URL, provider: unknown): (base: Credentials) => Promise<Credentials> {
  const config = configOf({ server: server.href }, { 'auth-provider': provider });
  return async (base) => {
    const headers = { ...base.headers };
    const options: RequestOptions = { ...base, headers };
    await config.applyToHTTPSOptions(options).catch((cause: unknown) => {
      // The JSON parser's message quotes a program's output, which may hold a token.
      const detail = (cause as Error).name === 'SyntaxError' ? 'its output is not JSON' : messageOf(cause).trim();
      throw new Error(`the auth-provider of the kubeconfig failed: ${detail}`, { cause });
    });
    return { ...base, cert: options.cert, key: options.key, headers };
  };
}

export async function socksAgent(server: URL, proxy: URL, tls: TlsOptions): Promise<RequestOptions['agent']> {
  // Go leaves it to the proxy to resolve the name, which the library does only for socks5h.
  const config = configOf({ server: server.href, 'proxy-url': proxy.href.replace(/^socks5:/, 'socks5h:') }, {});
  // The library copies these into the agent, where they win over those of the request.
  const options: RequestOptions = { ...tls };
  await config.applyToHTTPSOptions(options);
  return options.agent;
}

import type { RequestOptions } from 'node:https';
import { KubeConfig } from '@kubernetes/client-node';
import type { Connection } from './connection.js';

type Fields = Readonly<Record<string, unknown>>;

/** Adds what only the client library can: `exec` plugins, auth providers and proxies. It costs 20 MiB to load. */
export function withPlugins(cluster: Fields, user: Fields, base: Connection['credentials']): Connection['credentials'] {
  const config = new KubeConfig();
  config.loadFromString(
    JSON.stringify({
      'current-context': 'chosen',
      contexts: [{ name: 'chosen', context: { cluster: 'chosen', user: 'chosen' } }],
      clusters: [{ name: 'chosen', cluster: { server: cluster.server, 'proxy-url': cluster['proxy-url'] } }],
      users: [{ name: 'chosen', user: { exec: user.exec, 'auth-provider': user['auth-provider'] } }],
    }),
  );
  return async () => {
    const credentials = await base();
    const headers = { ...credentials.headers };
    const options: RequestOptions = { ...credentials, headers };
    await config.applyToHTTPSOptions(options);
    // The library's own agent opens a connection for each request, so it is kept only to reach a proxy.
    const agent = cluster['proxy-url'] ? options.agent : undefined;
    return { ...credentials, cert: options.cert, key: options.key, agent, headers };
  };
}

import type { RequestOptions } from 'node:https';
import { KubeConfig } from '@kubernetes/client-node';
import { messageOf } from '../utils/errors.js';
import type { Connection } from './connection.js';

type Fields = Readonly<Record<string, unknown>>;

/** The library leaves out the variable from which a plugin learns which version of the protocol to speak. */
function withExecInfo(exec: unknown): unknown {
  if (typeof exec !== 'object' || exec === null) return undefined;
  const { apiVersion, env } = exec as Fields;
  const value = JSON.stringify({ apiVersion, kind: 'ExecCredential', spec: { interactive: false } });
  return { ...exec, env: [...(Array.isArray(env) ? (env as unknown[]) : []), { name: 'KUBERNETES_EXEC_INFO', value }] };
}

function pluginError(cause: unknown): Error {
  // The JSON parser's message quotes the plugin's output, which may hold a token.
  const detail = (cause as Error).name === 'SyntaxError' ? 'its output is not JSON' : messageOf(cause).trim();
  return new Error(`the credential plugin of the kubeconfig failed: ${detail}`, { cause });
}

/** Adds what only the client library can: `exec` plugins, auth providers and proxies. It costs 20 MiB to load. */
export function withPlugins(cluster: Fields, user: Fields, base: Connection['credentials']): Connection['credentials'] {
  const config = new KubeConfig();
  config.loadFromString(
    JSON.stringify({
      'current-context': 'chosen',
      contexts: [{ name: 'chosen', context: { cluster: 'chosen', user: 'chosen' } }],
      clusters: [{ name: 'chosen', cluster: { server: cluster.server, 'proxy-url': cluster['proxy-url'] } }],
      users: [{ name: 'chosen', user: { exec: withExecInfo(user.exec), 'auth-provider': user['auth-provider'] } }],
    }),
  );
  return async () => {
    const credentials = await base();
    const headers = { ...credentials.headers };
    const options: RequestOptions = { ...credentials, headers };
    await config.applyToHTTPSOptions(options).catch((cause: unknown) => {
      throw pluginError(cause);
    });
    // The library's own agent opens a connection for each request, so it is kept only to reach a proxy.
    const agent = cluster['proxy-url'] ? options.agent : undefined;
    return { ...credentials, cert: options.cert, key: options.key, agent, headers };
  };
}

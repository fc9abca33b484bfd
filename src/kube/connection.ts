import { existsSync, readFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { UserError } from '../utils/errors.js';
import type { HttpOptions, TlsOptions } from '../utils/http-client.js';

export type Credentials = TlsOptions & Required<Pick<HttpOptions, 'headers'>>;

export interface Connection {
  readonly server: URL;
  /** The namespace of the context or the service account. */
  readonly namespace?: string;
  /** Reads afresh on each call: tokens and certificates are rotated. */
  credentials(): Promise<Credentials>;
  /** Is told of credentials that the server has refused. */
  readonly onRefused?: (credentials: Credentials) => void;
  /** Unset: the server is reached directly. */
  readonly sendThroughProxy?: (options: HttpOptions) => Promise<IncomingMessage>;
}

/**
 * Only a `command` lets a credential plugin use the terminal. A `service`, which is the controller or an agent, does not
 * take `HTTPS_PROXY` for the API server: it is set for notifications and fence agents.
 */
type Caller = 'command' | 'completion' | 'service';

interface ConnectionChoice {
  readonly kubeconfig?: string;
  readonly context?: string;
  /** Default: `service`. */
  readonly caller?: Caller;
}

const SERVICE_ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';

function inClusterConnection(host: string, port: string): Connection {
  if (!existsSync(join(SERVICE_ACCOUNT, 'token'))) {
    throw new UserError('this pod has no service account token. Mount one, or pass --kubeconfig.');
  }
  // Not through the thread pool, which a check on a hung mount can use up. These files are in memory.
  const read = (name: string): string => readFileSync(join(SERVICE_ACCOUNT, name), 'utf8');
  return {
    server: new URL(`https://${host.includes(':') ? `[${host}]` : host}:${port}`),
    namespace: read('namespace').trim(),
    credentials: () =>
      new Promise((resolve) =>
        resolve({ ca: read('ca.crt'), headers: { authorization: `Bearer ${read('token').trim()}` } }),
      ),
  };
}

function kubeconfigFiles(kubeconfig: string | undefined, env: NodeJS.ProcessEnv): string[] {
  if (kubeconfig) return [kubeconfig];
  const listed = (env.KUBECONFIG ?? '').split(delimiter).filter(Boolean);
  // As in kubectl, a missing file in the list is skipped. If all are missing, the first is reported.
  const present = listed.filter((file) => existsSync(file));
  return present.length > 0 ? present : listed.slice(0, 1);
}

/** From `--kubeconfig`, else `KUBECONFIG`, else the pod's service account, else `~/.kube/config`. Never a guess. */
export async function loadConnection(
  { kubeconfig, context, caller = 'service' }: ConnectionChoice,
  env = process.env,
): Promise<Connection> {
  const files = kubeconfigFiles(kubeconfig, env);
  if (files.length === 0) {
    if (env.KUBERNETES_SERVICE_HOST && !context) {
      return inClusterConnection(env.KUBERNETES_SERVICE_HOST, env.KUBERNETES_SERVICE_PORT ?? '443');
    }
    const usual = join(env.HOME ?? homedir(), '.kube', 'config');
    if (!existsSync(usual)) throw new UserError('no cluster is configured. Pass --kubeconfig, or set KUBECONFIG.');
    files.push(usual);
  }
  // Imported late: in a pod, which is where the agent runs, no YAML parser is needed.
  const { kubeconfigConnection } = await import('./kubeconfig.js');
  return kubeconfigConnection(files, {
    context,
    isAttended: caller === 'command',
    proxyVariables: caller === 'service' ? {} : env,
  });
}

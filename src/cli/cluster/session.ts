import { quote } from 'shlex';
import type { KubeApi, Query } from '../../kube/api.js';
import { hasStatus, isNotFound } from '../../kube/api-error.js';
import { KubeClient } from '../../kube/client.js';
import { loadConnection } from '../../kube/connection.js';
import { list, type ListOptions } from '../../kube/list.js';
import { childController } from '../../utils/abort.js';
import { type Clock, systemClock } from '../../utils/clock.js';
import { messageOf, UserError } from '../../utils/errors.js';
import type { KubeObject, Resource } from '../../utils/kube-object.js';
import { isDataFormat, printData } from '../output.js';
import { programName } from '../program-name.js';
import type { Line } from '../terminal/layout.js';
import { Screen } from '../terminal/screen.js';
import type { ClusterFlags } from './flags.js';

/** Writes a command that can be pasted into a shell. */
export type CommandWriter = (tool: 'rekindle' | 'kubectl', ...words: readonly string[]) => string;

/** One run of a command against a cluster. */
export interface Session {
  readonly api: KubeApi;
  readonly clock: Clock;
  /** Aborts when the command has ended. */
  readonly signal: AbortSignal;
  /** Standard output, for the result. */
  readonly screen: Screen;
  /** Standard error, for questions and progress. */
  readonly aside: Screen;
  readonly server: string;
  readonly output: ClusterFlags['output'];
  readonly command: CommandWriter;
}

/** A pasted command must reach the same cluster as the one that printed it. */
export function commandWriter({ kubeconfig, context }: ClusterFlags): CommandWriter {
  const choice = [...(kubeconfig ? ['--kubeconfig', kubeconfig] : []), ...(context ? ['--context', context] : [])];
  return (tool, ...words) =>
    [tool === 'rekindle' ? programName() : tool, ...[...words, ...choice].map(quote)].join(' ');
}

function withAdvice(error: unknown): unknown {
  const message = messageOf(error);
  if (hasStatus(error, 401)) {
    return new UserError('the cluster refused your credentials. Log in again, or choose another --context.');
  }
  if (hasStatus(error, 403)) {
    return new UserError(`${message}. Ask an administrator for that right, or choose another --context.`);
  }
  if (/^(cannot reach )?the API server at /.test(message)) {
    return new UserError(`${message}. Check that the cluster is up, or choose another --context.`);
  }
  return error;
}

export async function inSession(flags: ClusterFlags, work: (session: Session) => Promise<void>): Promise<void> {
  const connection = await loadConnection({ ...flags, caller: 'command' });
  // A person may take longer to log in than a request may.
  await connection.credentials();
  const api = new KubeClient(connection);
  const ended = childController();
  const [screen, aside] = [new Screen(process.stdout), new Screen(process.stderr)];
  const choice = { server: connection.server.origin, output: flags.output, command: commandWriter(flags) };
  try {
    await work({ api, clock: systemClock, signal: ended.signal, screen, aside, ...choice });
  } catch (error) {
    throw withAdvice(error);
  } finally {
    ended.abort();
    api.close();
  }
}

export function notInstalled({ plural }: Resource): UserError {
  return new UserError(`this cluster does not know ${plural}. Install rekindle, or choose another --context.`);
}

export async function listAll<T extends KubeObject>(
  api: KubeApi,
  resource: Resource<T>,
  query?: Query,
  options?: ListOptions<T>,
): Promise<T[]> {
  try {
    return await list(api, resource, query, options);
  } catch (error) {
    throw isNotFound(error) ? notInstalled(resource) : error;
  }
}

/** A kind that the cluster does not know has no objects. */
export async function listIfDefined<T extends KubeObject>(
  api: KubeApi,
  resource: Resource<T>,
  query?: Query,
): Promise<T[]> {
  try {
    return await list(api, resource, query);
  } catch (error) {
    if (isNotFound(error)) return [];
    throw error;
  }
}

/** For what only adds detail: undefined if the kind is not installed, or this user may not read it. */
export async function listIfAllowed<T extends KubeObject>(
  api: KubeApi,
  resource: Resource<T>,
  query?: Query,
): Promise<T[] | undefined> {
  try {
    return await list(api, resource, query);
  } catch (error) {
    if (hasStatus(error, 403, 404)) return undefined;
    throw error;
  }
}

/** Prints the data with `-o json` or `-o yaml`, and else the view. */
export async function report(session: Session, data: object, view: (width: number) => readonly Line[]): Promise<void> {
  const { output, screen } = session;
  if (isDataFormat(output)) await printData(data, output);
  else screen.print(view(output === 'wide' ? Infinity : screen.width));
}

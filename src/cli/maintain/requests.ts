import { hostname } from 'node:os';
import { isEnded, progressOf, requestName } from '../../api/go-ahead.js';
import type { MaintenanceRequest, MaintenanceRequestSpec } from '../../api/maintenance-request.js';
import { digest } from '../../utils/digest.js';
import { codeOf } from '../../utils/errors.js';

/** A chosen node. */
export interface Subject {
  readonly name: string;
  /** Stands for this node of this cluster in the list of those that are finished. */
  readonly token: string;
}

/** What each request of one call asks for. */
export type Wish = Omit<MaintenanceRequestSpec, 'nodeName'> & { readonly requester: string };

/** On the request of a command. */
export const RunAnnotation = {
  /** A digest of the command line, which may hold a secret. */
  run: 'rekindle.dev/maintain-run',
  /** The process that acts on the request. It takes this off when it ends. */
  runner: 'rekindle.dev/maintain-runner',
  /** `started` from just before the command begins, and `failed` once it is known to have ended. */
  command: 'rekindle.dev/maintain-command',
  /** The tokens of the nodes that the run has finished, so that it can go on from another machine. */
  finished: 'rekindle.dev/maintain-finished',
} as const;

interface Claim {
  readonly run?: string;
  readonly runner?: string;
  readonly command?: string;
  readonly finished: readonly string[];
}

/**
 * The names that a person's requests for a node may have. They depend on the person, so that one's `--done` does not end
 * another's work. There are three, because an ended request keeps its name until the node is back. Whoever asks again
 * before then needs a free name at once, or the node could be fenced.
 */
export function byHandNames(node: string, requester: string): string[] {
  return ['hand', 'again', 'anew'].map((word) => requestName(`${word}-${digest([requester]).slice(0, 6)}`, node));
}

/** One for everybody, so that no two commands run for a node at once. */
export function commandName(node: string): string {
  return requestName('maintain', node);
}

export function claimOf({ metadata: { annotations = {} } }: MaintenanceRequest): Claim {
  const { run, runner, command, finished } = RunAnnotation;
  return {
    run: annotations[run],
    runner: annotations[runner],
    command: annotations[command],
    finished: annotations[finished]?.split(',').filter((token) => /^[0-9a-f]{12}$/.test(token)) ?? [],
  };
}

/** A request does not say when the nodes on it were finished. Its own age stands in for that. */
export function askedAt({ metadata }: MaintenanceRequest): number {
  return Date.parse(metadata.creationTimestamp);
}

/** The start time tells apart two containers with one host name and one process ID. */
export function runnerName(startedAt: string): string {
  return `process ${process.pid} on ${hostname()} since ${startedAt}`;
}

/** False where that cannot be known, as for another machine. */
export function isRunnerGone(runner: string): boolean {
  const [, pid, host] = /^process ([1-9]\d{0,8}) on (\S+) /.exec(runner) ?? [];
  if (host !== hostname()) return false;
  try {
    process.kill(Number(pid), 0);
    return false;
  } catch (error) {
    return codeOf(error) === 'ESRCH';
  }
}

/** Why nobody else may act on a command's request without `--take-over`. */
export function whyInUse(request: MaintenanceRequest, isGone = isRunnerGone): string | undefined {
  const { runner, command } = claimOf(request);
  if (runner !== undefined && !isGone(runner)) {
    return `it belongs to a run of ${request.spec.requester ?? 'somebody'} that may still go on (${runner})`;
  }
  return command === 'started' ? 'its command was cut off, and may still be running' : undefined;
}

/** For whoever waits for an ended request to go. */
export function returnOf(request: MaintenanceRequest | undefined): string {
  const detail = request?.status?.phase === 'Returning' ? `: ${progressOf(request)}` : '';
  return `It is not back yet from its last maintenance${detail}`;
}

/** The nodes whose run has stopped and left its request. Only a person gives them back. */
export function leftByRuns(requests: readonly MaintenanceRequest[], isGone = isRunnerGone): Set<string> {
  const left = requests.filter((request) => {
    const { run, runner } = claimOf(request);
    return run !== undefined && !isEnded(request) && (runner === undefined || isGone(runner));
  });
  return new Set(left.map(({ spec }) => spec.nodeName));
}

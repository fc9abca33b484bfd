import type { Clock } from '../../utils/clock.js';
import { formatDuration } from '../../utils/duration.js';
import { codeOf, messageOf } from '../../utils/errors.js';
import { type ProcessResult, runProcess } from '../../utils/process.js';
import { printable, truncate } from '../../utils/text.js';

export type Outcome =
  /** `isCut`: some of its output was dropped. */
  | {
      readonly kind: 'exited';
      readonly code: number;
      readonly stdout: string;
      readonly stderr: string;
      readonly isCut?: true;
    }
  /** `unstarted`: it certainly did nothing. `cut short`: a signal or the time-out ended it, at any point. */
  | { readonly kind: 'unstarted' | 'cut short'; readonly cause: string };

export interface RunOptions {
  /** 0: no limit. */
  readonly timeoutMs: number;
  readonly signal?: AbortSignal;
  readonly env?: Readonly<Record<string, string>>;
  readonly input?: string;
}

/** Runs a program with no shell. It never rejects. */
export type Run = (command: readonly string[], options: RunOptions) => Promise<Outcome>;

const MAX_OUTPUT_BYTES = 64 * 1024;

/** `exited with 1: Access denied`, to follow the name of the command. */
export function describeOutcome(outcome: Outcome): string {
  if (outcome.kind !== 'exited') return outcome.cause;
  const said = truncate(printable(outcome.stderr) || printable(outcome.stdout), 400);
  return `exited with ${outcome.code}${said && `: ${said}`}`;
}

function outcomeOf(result: ProcessResult, timeoutMs: number): Outcome {
  switch (result.end) {
    case 'exited': {
      const { code, stdout, stderr, isWhole } = result;
      return { kind: 'exited', code, stdout, stderr, isCut: isWhole ? undefined : true };
    }
    case 'unstarted': {
      const isMissing = codeOf(result.error) === 'ENOENT';
      return {
        kind: 'unstarted',
        cause: isMissing ? 'was not found' : `could not be started: ${messageOf(result.error)}`,
      };
    }
    case 'signalled':
      return { kind: 'cut short', cause: `was ended by ${result.signal}` };
    case 'timedOut':
      return { kind: 'cut short', cause: `did not end within ${formatDuration(timeoutMs)}` };
    case 'aborted':
    case 'flooded':
      return { kind: 'cut short', cause: 'was stopped' };
  }
}

/** Its commands are not supervised: a reboot must go on when it has stopped this agent. */
export function directRunner(clock: Clock, baseEnv: NodeJS.ProcessEnv = process.env): Run {
  return async (command, { timeoutMs, signal, env, input }) => {
    if (signal?.aborted) return { kind: 'unstarted', cause: 'was stopped' };
    const call = { command, env: { ...baseEnv, ...env }, input, timeoutMs, signal, maxOutputBytes: MAX_OUTPUT_BYTES };
    return outcomeOf(await runProcess(clock, call), timeoutMs);
  };
}

/** Runs commands among the host's files, from a privileged container that shares the host's process IDs. */
export function throughNsenter(run: Run): Run {
  return async (command, options) => {
    const outcome = await run(['nsenter', '-m/proc/1/ns/mnt', '--', ...command], options);
    if (outcome.kind === 'unstarted') return { ...outcome, cause: `needs nsenter, which ${outcome.cause}` };
    // Its own failures exit with 1, which a check would take for an answer.
    if (outcome.kind === 'exited' && outcome.code !== 0 && outcome.stderr.startsWith('nsenter: ')) {
      return {
        kind: 'unstarted',
        cause: `could not be started on the host: ${truncate(printable(outcome.stderr), 400)}`,
      };
    }
    return outcome;
  };
}

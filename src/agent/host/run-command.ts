import { spawn } from 'node:child_process';
import type { Clock } from '../../utils/clock.js';
import { formatDuration } from '../../utils/duration.js';
import { codeOf, messageOf } from '../../utils/errors.js';
import { killGroup } from '../../utils/process-group.js';
import { printable, truncate } from '../../utils/text.js';

export type Outcome =
  | { readonly kind: 'exited'; readonly code: number; readonly stdout: string; readonly stderr: string }
  /** `unstarted`: it certainly did nothing. `cut short`: a signal or the time-out ended it, at any point. */
  | { readonly kind: 'unstarted' | 'cut short'; readonly cause: string };

export interface RunOptions {
  /** 0: no limit. */
  readonly timeoutMs: number;
  readonly signal?: AbortSignal;
  readonly env?: Readonly<Record<string, string>>;
}

/** Runs a program with no shell. It never rejects. */
export type Run = (command: readonly string[], options: RunOptions) => Promise<Outcome>;

const MAX_OUTPUT = 64 * 1024;
// A daemon that the command left behind may keep its output open for ever.
const OUTPUT_GRACE_MS = 500;

/** `exited with 1: Access denied`, to follow the name of the command. */
export function describeOutcome(outcome: Outcome): string {
  if (outcome.kind !== 'exited') return outcome.cause;
  const said = truncate(printable(outcome.stderr) || printable(outcome.stdout), 400);
  return `exited with ${outcome.code}${said && `: ${said}`}`;
}

function unstarted(error: unknown): Outcome {
  const cause = codeOf(error) === 'ENOENT' ? 'was not found' : `could not be started: ${messageOf(error)}`;
  return { kind: 'unstarted', cause };
}

export function directRunner(clock: Clock, baseEnv: NodeJS.ProcessEnv = process.env): Run {
  const start: Run = ([program = '', ...args], { timeoutMs, signal, env }) =>
    new Promise((resolve) => {
      // Detached, so that a time-out can end its children too.
      const child = spawn(program, args, {
        env: { ...baseEnv, ...env },
        detached: true,
        stdio: ['ignore', 'pipe', 'pipe'],
      });
      const output = { stdout: '', stderr: '' };
      let cancelTimer = (): void => undefined;
      const end = (outcome: Outcome): void => {
        cancelTimer();
        signal?.removeEventListener('abort', onAbort);
        resolve(outcome);
      };
      const cutShort = (cause: string): void => {
        if (child.exitCode === null && child.signalCode === null) killGroup(child.pid);
        end({ kind: 'cut short', cause });
      };
      const onAbort = (): void => cutShort('was stopped');
      const onEnd = (code: number | null, name: string | null): void => {
        for (const stream of [child.stdout, child.stderr]) stream.destroy();
        end(
          code === null
            ? { kind: 'cut short', cause: `was ended by ${name ?? 'a signal'}` }
            : { kind: 'exited', code, ...output },
        );
      };
      child.on('error', (error) => end(unstarted(error)));
      if (child.pid === undefined) return;
      for (const name of ['stdout', 'stderr'] as const) {
        child[name].setEncoding('utf8').on('data', (text: string) => {
          if (output[name].length < MAX_OUTPUT) output[name] += text;
        });
      }
      child.on('close', onEnd).on('exit', (code, name) => {
        cancelTimer();
        cancelTimer = clock.after(OUTPUT_GRACE_MS, () => onEnd(code, name));
      });
      if (timeoutMs > 0)
        cancelTimer = clock.after(timeoutMs, () => cutShort(`did not end within ${formatDuration(timeoutMs)}`));
      signal?.addEventListener('abort', onAbort);
    });
  return async (command, options) =>
    options.signal?.aborted ? { kind: 'unstarted', cause: 'was stopped' } : start(command, options).catch(unstarted);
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

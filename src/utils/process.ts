import { spawn } from 'node:child_process';
import type { Clock } from './clock.js';
import { SECOND } from './duration.js';

export interface ProcessCall {
  /** The program and its arguments. No shell reads them. */
  readonly command: readonly string[];
  readonly env: NodeJS.ProcessEnv;
  readonly input?: string;
  /** 0: no limit. */
  readonly timeoutMs: number;
  readonly signal?: AbortSignal;
  /** For each of the two streams. The rest is dropped. */
  readonly maxOutputBytes: number;
  /**
   * Nothing of a supervised program outlives its time-out, this process or the program's own end, even if this process
   * is frozen or killed. It runs at a lower priority, and is ended if it writes too much. Any other program goes on
   * when this process dies, and may leave daemons behind.
   */
  readonly isSupervised?: boolean;
}

type Ending =
  | { readonly end: 'exited'; readonly code: number }
  | { readonly end: 'signalled'; readonly signal: NodeJS.Signals }
  | { readonly end: 'timedOut' | 'aborted' | 'flooded' }
  | { readonly end: 'unstarted'; readonly error: unknown };

export type ProcessResult = Ending & {
  readonly stdout: string;
  readonly stderr: string;
  /** The program exited by itself, and nothing of its output was dropped. */
  readonly isWhole: boolean;
};

/** A daemon that was left behind may keep the output open for ever. */
const OUTPUT_GRACE_MS = SECOND / 2;
const NO_OUTPUT = { stdout: '', stderr: '', isWhole: false };

/**
 * Only `timeout` stays, as the program's parent. It kills the process group when its time is up, which it learns by
 * SIGALRM, so the kernel is asked to send that signal when we die too. The shell checks that we have not died already.
 */
function supervised({ command, timeoutMs }: ProcessCall): string[] {
  return [
    ...['/usr/bin/setpriv', '--pdeathsig', 'ALRM'],
    ...['/bin/sh', '-c', '[ "$PPID" = "$0" ] && exec "$@"', String(process.pid)],
    ...['/usr/bin/nice', '-n', '10'],
    ...['/usr/bin/timeout', '--signal=KILL', String(timeoutMs / SECOND)],
    ...command,
  ];
}

export function signalGroup(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(-pid, name);
  } catch {
    // Nothing is left of it.
  }
}

function start(clock: Clock, call: ProcessCall): Promise<ProcessResult> {
  const { env, input, timeoutMs, signal, maxOutputBytes, isSupervised } = call;
  const [program = '', ...args] = isSupervised ? supervised(call) : call.command;
  const deadline = timeoutMs > 0 ? clock.monotonic() + timeoutMs : Infinity;
  return new Promise((resolve, reject) => {
    const stdin = input === undefined ? 'ignore' : 'pipe';
    const child = spawn(program, args, { env, detached: true, stdio: [stdin, 'pipe', 'pipe'] }).on('error', reject);
    const { pid } = child;
    if (pid === undefined) return;
    const output = { stdout: [] as Buffer[], stderr: [] as Buffer[] };
    let isCut = false;
    let ending: Ending | undefined;
    const finish = (): void => {
      if (!ending) return;
      cancelTimer?.();
      signal?.removeEventListener('abort', abort);
      for (const stream of child.stdio) stream?.destroy();
      const [stdout, stderr] = [Buffer.concat(output.stdout).toString(), Buffer.concat(output.stderr).toString()];
      resolve({ ...ending, stdout, stderr, isWhole: ending.end === 'exited' && !isCut });
    };
    const finishSoon = (): void => {
      cancelTimer?.();
      cancelTimer = clock.after(OUTPUT_GRACE_MS, finish);
    };
    const cutShort = (end: 'timedOut' | 'aborted' | 'flooded'): void => {
      if (ending) return;
      ending = { end };
      signalGroup(pid, 'SIGKILL');
      // A program that is stuck in the kernel does not end even now.
      finishSoon();
    };
    const abort = (): void => cutShort('aborted');
    let cancelTimer = timeoutMs > 0 ? clock.after(timeoutMs, () => cutShort('timedOut')) : undefined;
    signal?.addEventListener('abort', abort);
    for (const name of ['stdout', 'stderr'] as const) {
      let bytes = 0;
      child[name]?.on('data', (chunk: Buffer) => {
        if (bytes < maxOutputBytes) output[name].push(chunk.subarray(0, maxOutputBytes - bytes));
        bytes += chunk.length;
        isCut ||= bytes > maxOutputBytes;
        if (isCut && isSupervised) cutShort('flooded');
      });
    }
    // A program may exit without reading its input.
    child.stdin?.on('error', () => undefined).end(input);
    child.on('close', finish).on('exit', (code, name) => {
      if (ending) return;
      if (code !== null) ending = { end: 'exited', code };
      else
        ending = clock.monotonic() < deadline ? { end: 'signalled', signal: name ?? 'SIGKILL' } : { end: 'timedOut' };
      if (isSupervised) signalGroup(pid, 'SIGKILL');
      finishSoon();
    });
  });
}

/** Runs a program in a process group of its own, which a time-out or the signal ends as a whole. Never rejects. */
export function runProcess(clock: Clock, call: ProcessCall): Promise<ProcessResult> {
  if (call.signal?.aborted) return Promise.resolve({ end: 'aborted', ...NO_OUTPUT });
  return start(clock, call).catch((error: unknown) => ({ end: 'unstarted', error, ...NO_OUTPUT }));
}

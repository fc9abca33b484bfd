import { spawn } from 'node:child_process';
import type { Clock } from '../../utils/clock.js';
import { SECOND } from '../../utils/duration.js';
import { messageOf } from '../../utils/errors.js';
import { killGroup } from '../../utils/process-group.js';
import type { AgentRun } from './runner.js';

export interface ProcessCall {
  readonly file: string;
  readonly args: readonly string[];
  readonly input: string;
  readonly env: NodeJS.ProcessEnv;
  /** 0: no limit. */
  readonly timeoutMs: number;
  readonly signal?: AbortSignal;
}

export interface ProcessResult extends Omit<AgentRun, 'output'> {
  readonly stdout: string;
  readonly stderr: string;
}

const MAX_OUTPUT_BYTES = 1024 * 1024;
const PIPE_GRACE_MS = SECOND;

// Descriptor 3 is a pipe from us that closes when we die, even by SIGKILL. The watcher then kills the process group:
// an `off` that outlived us could land after our successor has switched the machine on. No user's text is in here.
const SUPERVISOR = `
{ read -r _ <&3; kill -s KILL 0; } >/dev/null 2>&1 &
watcher=$!
"$@" 3<&-
code=$?
{ kill -s KILL $watcher; wait $watcher; } 2>/dev/null
exit $code`;

/** A line that was cut off may end in half a secret, which redaction would not know. */
function textOf(chunks: readonly Buffer[], isWhole: boolean): string {
  const text = Buffer.concat(chunks).toString();
  return isWhole ? text : text.slice(0, text.lastIndexOf('\n') + 1);
}

/** Runs a program in a process group of its own, and leaves nothing of that group behind. Never rejects. */
export function runProcess(clock: Clock, call: ProcessCall): Promise<ProcessResult> {
  const { file, args, input, env, timeoutMs, signal } = call;
  if (signal?.aborted) return Promise.resolve({ end: 'aborted', stdout: '', stderr: '' });
  return new Promise<ProcessResult>((resolve, reject) => {
    const child = spawn('/bin/sh', ['-c', SUPERVISOR, 'sh', file, ...args], {
      env,
      detached: true,
      stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
    });
    child.on('error', reject);
    if (child.pid === undefined) return;
    const output = { stdout: [] as Buffer[], stderr: [] as Buffer[] };
    let bytes = 0;
    let end: ProcessResult['end'] | undefined;
    const stop = (cause: ProcessResult['end']): void => {
      if (!end) killGroup(child.pid);
      end ??= cause;
    };
    const abort = (): void => stop('aborted');
    let cancelTimer = timeoutMs > 0 ? clock.after(timeoutMs, () => stop('timedOut')) : undefined;
    signal?.addEventListener('abort', abort);
    for (const name of ['stdout', 'stderr'] as const) {
      child[name].on('data', (chunk: Buffer) => {
        bytes += chunk.length;
        if (bytes > MAX_OUTPUT_BYTES) stop('flooded');
        else output[name].push(chunk);
      });
    }
    // An agent may exit without reading its input.
    for (const stream of child.stdio) stream?.on('error', () => undefined);
    child.stdin.end(input);
    child.on('exit', (code) => {
      stop(code === null ? 'broken' : 'exited');
      cancelTimer?.();
      // A child that has left the group may hold the pipes open for ever.
      cancelTimer = clock.after(PIPE_GRACE_MS, () => child.stdio.forEach((stream) => stream?.destroy()));
    });
    child.on('close', (code) => {
      cancelTimer?.();
      signal?.removeEventListener('abort', abort);
      const isWhole = end === 'exited' && bytes <= MAX_OUTPUT_BYTES;
      resolve({
        end: end ?? 'broken',
        code: end === 'exited' && code !== null ? code : undefined,
        stdout: textOf(output.stdout, isWhole),
        stderr: textOf(output.stderr, isWhole),
      });
    });
  }).catch((error: unknown) => ({ end: 'broken', stdout: '', stderr: messageOf(error) }));
}

import { type ChildProcess, spawn } from 'node:child_process';
import { accessSync, constants } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { Readable } from 'node:stream';
import type { Cancel, Clock } from '../utils/clock.js';
import { formatDuration, SECOND } from '../utils/duration.js';
import { codeOf, messageOf, UserError } from '../utils/errors.js';
import { signalGroup } from '../utils/process.js';
import { printable, quoted, truncate } from '../utils/text.js';

export interface UserCommand {
  /** The program and its arguments, as the user gave them. No shell reads them, and nothing is put into them. */
  readonly command: readonly string[];
  /** Added to our own environment. This is the only way in which text from the cluster reaches the command. */
  readonly env: Readonly<Record<string, string>>;
  /** 0: no limit. */
  readonly timeoutMs: number;
  /** Ends the command. */
  readonly signal?: AbortSignal;
  /** Gets each line of both streams, safe for a terminal. */
  readonly onLine: (line: string) => void;
}

export interface CommandResult {
  /** `stopped`: by the signal. `unstarted`: it certainly did nothing. */
  readonly end: 'succeeded' | 'failed' | 'timedOut' | 'stopped' | 'unstarted';
  /** To follow "the command": `exited with 3`. */
  readonly message: string;
  /** Of a command that failed, unless a signal ended it. */
  readonly code?: number;
}

/** Between SIGTERM and SIGKILL. */
const CLEAN_UP_MS = 10 * SECOND;
/** A daemon that was left behind may keep the output open for ever. */
const OUTPUT_GRACE_MS = SECOND / 2;
const MAX_LINE_LENGTH = 4096;
const STOPPED: CommandResult = { end: 'stopped', message: 'was stopped' };

/** Checked before anything starts, so that no node is drained for a misspelt program. */
export function requireProgram(program: string): void {
  const folders = program.includes('/') ? ['.'] : (process.env.PATH ?? '').split(delimiter);
  const isThere = folders.some((folder) => {
    try {
      accessSync(program.startsWith('/') ? program : join(folder, program), constants.X_OK);
      return program !== '';
    } catch {
      return false;
    }
  });
  if (!isThere)
    throw new UserError(
      `cannot run ${quoted(program)}. Check its name and PATH. If it needs a shell, use sh -c '...'.`,
    );
}

/** Passes on each line. Call the function that it gives at the end, for a last line with no line break. */
function passLines(stream: Readable | null, onLine: (line: string) => void): () => void {
  let rest = '';
  const pass = (line: string): void => {
    const text = printable(line);
    if (text) onLine(truncate(text, MAX_LINE_LENGTH));
  };
  stream?.setEncoding('utf8').on('data', (chunk: string) => {
    const lines = (rest + chunk).split(/[\r\n]/);
    rest = (lines.pop() ?? '').slice(0, MAX_LINE_LENGTH + 1);
    lines.forEach(pass);
  });
  return () => pass(rest);
}

function exitResult(code: number | null, signal: string | null): CommandResult {
  if (code === 0) return { end: 'succeeded', message: 'succeeded' };
  if (code === null) return { end: 'failed', message: `was ended by ${signal ?? 'a signal'}` };
  return { end: 'failed', message: `exited with ${code}`, code };
}

function untilEnded(clock: Clock, child: ChildProcess, call: UserCommand): Promise<CommandResult> {
  const { timeoutMs, signal, onLine } = call;
  return new Promise((resolve, reject) => {
    const { pid } = child.on('error', reject);
    if (pid === undefined) return;
    const flushes = [child.stdout, child.stderr].map((stream) => passLines(stream, onLine));
    let result: CommandResult | undefined;
    let cancelTimer: Cancel | undefined;
    const setTimer = (delayMs: number, callback: () => void): void => {
      cancelTimer?.();
      cancelTimer = clock.after(delayMs, callback);
    };
    const cutShort = (why: CommandResult): void => {
      if (result) return;
      result = why;
      signalGroup(pid, 'SIGTERM');
      setTimer(CLEAN_UP_MS, () => signalGroup(pid, 'SIGKILL'));
    };
    const stop = (): void => cutShort(STOPPED);
    const late = `did not end within ${formatDuration(timeoutMs)}`;
    if (timeoutMs > 0) setTimer(timeoutMs, () => cutShort({ end: 'timedOut', message: late }));
    signal?.addEventListener('abort', stop);
    child.on('exit', (code, name) => {
      // What a command that was cut short has started must not work on behind our back.
      if (result) signalGroup(pid, 'SIGKILL');
      const final = (result ??= exitResult(code, name));
      const finish = (): void => {
        cancelTimer?.();
        signal?.removeEventListener('abort', stop);
        for (const stream of child.off('close', finish).stdio) stream?.destroy();
        for (const flush of flushes) flush();
        resolve(final);
      };
      setTimer(OUTPUT_GRACE_MS, finish);
      child.on('close', finish);
    });
  });
}

/**
 * Runs it with no input and in a process group of its own, so Ctrl-C reaches it only through `signal`. It resolves only
 * once the program has ended, and never rejects.
 */
export async function runUserCommand(clock: Clock, call: UserCommand): Promise<CommandResult> {
  if (call.signal?.aborted) return STOPPED;
  const [program = '', ...args] = call.command;
  // An environment cannot hold a NUL.
  const added = Object.entries(call.env).map(([name, value]) => [name, value.replaceAll('\0', ' ')] as const);
  const env = { ...process.env, ...Object.fromEntries(added) };
  try {
    const child = spawn(program, args, { env, detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
    return await untilEnded(clock, child, call);
  } catch (error) {
    const message = codeOf(error) === 'ENOENT' ? 'was not found' : `could not be started: ${messageOf(error)}`;
    return { end: 'unstarted', message };
  }
}

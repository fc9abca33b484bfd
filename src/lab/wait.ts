import { setTimeout as delay } from 'node:timers/promises';
import { inspect } from 'node:util';
import { messageOf } from '../utils/errors.js';

export interface WaitOptions {
  readonly timeoutMs?: number;
  readonly signal?: AbortSignal;
  /** Added to the message of a time-out. */
  readonly details?: () => string;
}

export interface WaitForOptions<T> extends WaitOptions {
  /** By default any truthy value ends the wait. */
  readonly until?: (value: NonNullable<T>) => unknown;
}

const DEFAULT_TIMEOUT_MS = 90_000;

/** Calls `check` until it stops throwing, and gives its result. */
export async function eventually<T>(check: () => T | Promise<T>, options: WaitOptions = {}): Promise<T> {
  const { timeoutMs = DEFAULT_TIMEOUT_MS, signal, details } = options;
  const deadline = performance.now() + timeoutMs;
  // Made here, so that its stack shows the caller and not a timer.
  const timedOut = new Error();
  for (let pauseMs = 25; ; pauseMs = Math.min(250, pauseMs * 1.3)) {
    signal?.throwIfAborted();
    try {
      return await check();
    } catch (error) {
      if (performance.now() > deadline) {
        const frames = timedOut.stack?.replace(/^.*/, '') ?? '';
        timedOut.message = `after ${timeoutMs / 1000} s: ${messageOf(error)}\n${details?.() ?? ''}`.trimEnd();
        timedOut.stack = `Error: ${timedOut.message}${frames}`;
        throw timedOut;
      }
    }
    await delay(pauseMs);
  }
}

/** Reads until the value is the wanted one, and gives it. A time-out shows the last value. */
export function waitFor<T>(
  what: string,
  read: () => T | Promise<T>,
  { until = Boolean, ...options }: WaitForOptions<T> = {},
): Promise<NonNullable<T>> {
  return eventually(async () => {
    const value = await read();
    if (value !== undefined && value !== null && until(value)) return value;
    throw new Error(`still waiting for ${what}; last value: ${inspect(value, { depth: 8 })}`);
  }, options);
}

/** Calls `check` again and again for a while; the first time that it throws is a failure. */
export async function consistently(check: () => unknown, durationMs: number): Promise<void> {
  const end = performance.now() + durationMs;
  while (performance.now() < end) {
    await check();
    await delay(200);
  }
  await check();
}

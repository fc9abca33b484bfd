export type Cancel = () => void;

/** All time comes through this, so that tests can run on a virtual clock. */
export interface Clock {
  /** Wall time in milliseconds, for deadlines that are stored. It may jump. */
  now(): number;
  /** Milliseconds that never go back, for deadlines within this process. */
  monotonic(): number;
  after(delayMs: number, callback: () => void): Cancel;
}

// Node fires a longer timer at once.
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export const systemClock: Clock = {
  now: () => Date.now(),
  monotonic: () => performance.now(),
  after(delayMs, callback) {
    let timer: NodeJS.Timeout;
    const arm = (remainingMs: number): void => {
      timer =
        remainingMs > LONGEST_TIMER_MS
          ? setTimeout(arm, LONGEST_TIMER_MS, remainingMs - LONGEST_TIMER_MS)
          : setTimeout(callback, Math.max(0, Math.ceil(remainingMs)));
    };
    arm(delayMs);
    return () => clearTimeout(timer);
  },
};

/** Resolves after the delay, or as soon as the signal aborts. It never rejects. */
export function sleep(clock: Clock, delayMs: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (signal?.aborted) {
      resolve();
      return;
    }
    const wake = (): void => {
      cancel();
      signal?.removeEventListener('abort', wake);
      resolve();
    };
    const cancel = clock.after(delayMs, wake);
    signal?.addEventListener('abort', wake);
  });
}

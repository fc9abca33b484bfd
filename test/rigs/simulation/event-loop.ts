import type { Cancel } from '../../../src/utils/clock.js';

/** A Monday at 10:00 UTC. */
export const START = Date.UTC(2026, 0, 5, 10);

interface Timer {
  readonly at: number;
  readonly order: number;
  callback: (() => void) | undefined;
}

const isBefore = (a: Timer, b: Timer): boolean => a.at < b.at || (a.at === b.at && a.order < b.order);

/** Virtual time. One step is one timer, with every promise that it settles. */
export class EventLoop {
  now = START;
  steps = 0;
  readonly #heap: Timer[] = [];
  #made = 0;
  #stopped = false;

  after(delayMs: number, callback: () => void): Cancel {
    const timer: Timer = { at: this.now + delayMs, order: this.#made++, callback };
    const heap = this.#heap;
    let place = heap.length;
    for (let parent = heap[(place - 1) >> 1]; parent && isBefore(timer, parent); parent = heap[(place - 1) >> 1]) {
      heap[place] = parent;
      place = (place - 1) >> 1;
    }
    heap[place] = timer;
    return () => (timer.callback = undefined);
  }

  /** No step follows the present one, now or in a later run. */
  stop(): void {
    this.#stopped = true;
  }

  /** Rejects with whatever a timer throws, and if the run takes more than `maxSteps`. */
  runFor(durationMs: number, maxSteps = 200_000): Promise<void> {
    const [end, lastStep] = [this.now + durationMs, this.steps + maxSteps];
    return new Promise((resolve, reject) => {
      // A tick that is asked for by a microtask comes only when no microtask is left, and is far cheaper than a timer.
      const settled = Promise.resolve();
      const tick = (): void => process.nextTick(step);
      const step = (): void => {
        try {
          const callback = this.#next(end);
          if (callback && ++this.steps > lastStep) throw new Error(`still busy after ${maxSteps} steps`);
          callback?.();
          if (callback) void settled.then(tick);
          else resolve();
        } catch (error) {
          reject(error instanceof Error ? error : new Error(String(error)));
        }
      };
      void settled.then(tick);
    });
  }

  #next(end: number): (() => void) | undefined {
    if (this.#stopped) return undefined;
    for (let first = this.#heap[0]; first && first.at <= end; first = this.#heap[0]) {
      this.#dropFirst();
      this.now = first.at;
      if (first.callback) return first.callback;
    }
    this.now = end;
    return undefined;
  }

  #dropFirst(): void {
    const heap = this.#heap;
    const last = heap.pop();
    if (!last || heap.length === 0) return;
    let place = 0;
    for (;;) {
      const left = heap[2 * place + 1];
      const right = heap[2 * place + 2];
      const child = left && right && isBefore(right, left) ? right : left;
      if (!child || !isBefore(child, last)) break;
      heap[place] = child;
      place = 2 * place + (child === left ? 1 : 2);
    }
    heap[place] = last;
  }
}

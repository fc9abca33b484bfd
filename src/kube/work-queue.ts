import { untilAborted } from '../utils/abort.js';
import { backoff } from '../utils/backoff.js';
import type { Cancel, Clock } from '../utils/clock.js';
import { MINUTE, SECOND } from '../utils/duration.js';
import { messageOf } from '../utils/errors.js';
import type { Logger } from '../utils/logger.js';
import { isConflict } from './api-error.js';

export interface Result {
  /** Wall time at which to look again. It replaces any earlier one. */
  readonly requeueAt?: number;
}

export interface WorkQueueSpec {
  readonly name: string;
  /** A function is asked whenever a key could start. */
  readonly workers: number | (() => number);
  /** Never runs twice at once for one key. If it throws, the key comes back after a growing pause. */
  readonly reconcile: (key: string) => Promise<Result>;
  /** The longest such pause. */
  readonly maxBackoffMs?: number;
}

export interface QueueObserver {
  depth(waiting: number): void;
  finished(outcome: 'success' | 'conflict' | 'error', seconds: number): void;
}

interface QueuePorts {
  readonly clock: Clock;
  readonly log: Logger;
  readonly signal: AbortSignal;
  readonly observer?: QueueObserver;
}

// Timers do not follow the wall clock when it is set, so a long wait is checked against it now and then.
const LONGEST_WAIT_MS = 10 * MINUTE;

export class WorkQueue {
  readonly #spec: WorkQueueSpec;
  readonly #ports: QueuePorts;
  readonly #urgent = new Set<string>();
  readonly #waiting = new Set<string>();
  readonly #active = new Map<string, Promise<void>>();
  /** Keys added while they were being worked on, and whether as urgent. */
  readonly #again = new Map<string, boolean>();
  readonly #timers = new Map<string, Cancel>();
  readonly #failures = new Map<string, number>();
  #running = false;

  constructor(spec: WorkQueueSpec, ports: QueuePorts) {
    this.#spec = spec;
    this.#ports = ports;
  }

  /** Urgent keys go before all others. */
  add(key: string, urgent = false): void {
    if (this.#ports.signal.aborted) return;
    if (this.#active.has(key)) {
      this.#again.set(key, urgent || (this.#again.get(key) ?? false));
    } else if (urgent) {
      this.#waiting.delete(key);
      this.#urgent.add(key);
    } else if (!this.#urgent.has(key)) {
      this.#waiting.add(key);
    }
    this.#dispatch();
  }

  /** Resolves when the signal has aborted and the work in hand has ended. */
  async run(): Promise<void> {
    this.#running = true;
    this.#dispatch();
    await untilAborted(this.#ports.signal);
    for (const cancel of this.#timers.values()) cancel();
    await Promise.all(this.#active.values());
    this.#ports.observer?.depth(0);
  }

  #dispatch(): void {
    const { workers } = this.#spec;
    const limit = typeof workers === 'number' ? workers : workers();
    while (this.#running && !this.#ports.signal.aborted && this.#active.size < limit) {
      const from = this.#urgent.size > 0 ? this.#urgent : this.#waiting;
      const [key] = from;
      if (key === undefined) break;
      from.delete(key);
      // Begun in a later tick, so that the caller can finish telling its other listeners first.
      this.#active.set(
        key,
        Promise.resolve().then(() => this.#work(key)),
      );
    }
    this.#ports.observer?.depth(this.#urgent.size + this.#waiting.size);
  }

  async #work(key: string): Promise<void> {
    const { clock, signal } = this.#ports;
    this.#timers.get(key)?.();
    this.#timers.delete(key);
    const delayMs = await this.#attempt(key);
    if (delayMs !== undefined && !signal.aborted) {
      this.#timers.set(
        key,
        clock.after(Math.min(delayMs, LONGEST_WAIT_MS), () => this.add(key)),
      );
    }
    this.#active.delete(key);
    const again = this.#again.get(key);
    this.#again.delete(key);
    if (again === undefined) this.#dispatch();
    else this.add(key, again);
  }

  /** The time until the key is due again, if it is. */
  async #attempt(key: string): Promise<number | undefined> {
    const { clock, log, signal, observer } = this.#ports;
    const started = clock.monotonic();
    try {
      const { requeueAt } = await this.#spec.reconcile(key);
      this.#failures.delete(key);
      observer?.finished('success', (clock.monotonic() - started) / SECOND);
      return requeueAt === undefined || !Number.isFinite(requeueAt) ? undefined : requeueAt - clock.now();
    } catch (error) {
      if (signal.aborted) return undefined;
      const failures = (this.#failures.get(key) ?? 0) + 1;
      this.#failures.set(key, failures);
      const conflict = isConflict(error);
      observer?.finished(conflict ? 'conflict' : 'error', (clock.monotonic() - started) / SECOND);
      log[conflict ? 'debug' : 'warn']({ queue: this.#spec.name, key, error: messageOf(error) }, 'will try again');
      return backoff(failures, conflict ? 20 : 200, this.#spec.maxBackoffMs ?? 10 * SECOND);
    }
  }
}

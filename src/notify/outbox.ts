import type { NoticeKind } from '../api/notifications.js';
import type { Message } from '../api/receivers/message.js';
import type { Composer } from '../api/receivers/request.js';
import { backoff } from '../utils/backoff.js';
import { type Clock, sleep } from '../utils/clock.js';
import { formatDuration, HOUR, SECOND } from '../utils/duration.js';
import type { Failure, Send } from './attempt.js';

export interface Destination {
  readonly compose: Composer;
  readonly ca?: string;
}

export type Progress =
  | { readonly state: 'sent' }
  /** `delayed` is told once, at the first failure that will be retried. */
  | { readonly state: 'delayed' | 'failed'; readonly problem: string };

interface Letter {
  readonly message: Message;
  readonly report: (progress: Progress) => void;
}

interface Queued extends Letter {
  readonly expiresAt: number;
  /** Positions of the requests that need no further attempt, so that no chat is told twice. */
  readonly settled: Set<number>;
  refusal?: Failure;
}

interface OutboxPorts {
  readonly clock: Clock;
  readonly signal: AbortSignal;
  readonly send: Send;
  /** Asked before each attempt, so that a corrected Secret counts at once. It never rejects. */
  readonly destination: () => Promise<Destination | Failure>;
}

const MAX_ATTEMPTS = 6;
export const MAX_WAITING = 500;
const FIRST_PAUSE_MS = 5 * SECOND;
const LIFETIME_MS = HOUR;
const ROUTINE: readonly NoticeKind[] = ['drain', 'reboot', 'back', 'applied', 'aborted'];

/** The messages for one receiver. They go one at a time and in order, and nobody waits for them. */
export class Outbox {
  readonly #ports: OutboxPorts;
  readonly #waiting: Queued[] = [];
  #working: Promise<void> | undefined;
  /** The receiver's `Retry-After` holds for every message, not only for the one that met it. */
  #quietUntil = 0;

  constructor(ports: OutboxPorts) {
    this.#ports = ports;
  }

  add(letter: Letter): void {
    this.#waiting.push({ ...letter, expiresAt: this.#ports.clock.monotonic() + LIFETIME_MS, settled: new Set() });
    if (this.#waiting.length > MAX_WAITING) {
      const routine = this.#waiting.findIndex(({ message }) => ROUTINE.includes(message.event));
      const [dropped] = this.#waiting.splice(Math.max(0, routine), 1);
      dropped?.report({ state: 'failed', problem: `more than ${MAX_WAITING} messages are waiting` });
    }
    this.#working ??= this.#work();
  }

  /** Resolves when every message has had its last report. */
  async idle(): Promise<void> {
    await this.#working;
  }

  async #work(): Promise<void> {
    for (let letter = this.#waiting.shift(); letter; letter = this.#waiting.shift()) {
      // A fault here must not end a process that may be fencing, and its message might quote the URL.
      const problem = await this.#deliver(letter).catch(() => 'the request could not be made');
      letter.report(problem === undefined ? { state: 'sent' } : { state: 'failed', problem });
    }
    this.#working = undefined;
  }

  /** Why the message was given up, if it was. */
  async #deliver(letter: Queued): Promise<string | undefined> {
    const { clock, signal } = this.#ports;
    let retryAt = 0;
    for (let attempt = 1; ; attempt++) {
      const pauseMs = Math.max(0, Math.max(retryAt, this.#quietUntil) - clock.monotonic());
      if (clock.monotonic() + pauseMs >= letter.expiresAt) {
        return `the receiver could not take it within ${formatDuration(LIFETIME_MS)}`;
      }
      if (pauseMs > 0) await sleep(clock, pauseMs, signal);
      const failure = await this.#attempt(letter);
      if (!failure) return letter.refusal?.problem;
      if (signal.aborted) return 'this replica stopped leading';
      if (failure.retryAfterMs) this.#quietUntil = clock.monotonic() + Math.min(failure.retryAfterMs, LIFETIME_MS);
      if (!failure.retry || attempt === MAX_ATTEMPTS) return failure.problem;
      if (attempt === 1) letter.report({ state: 'delayed', problem: failure.problem });
      retryAt = clock.monotonic() + backoff(attempt, FIRST_PAUSE_MS, LIFETIME_MS);
    }
  }

  /** One chat or recipient that fails does not keep the message from the others. */
  async #attempt(letter: Queued): Promise<Failure | undefined> {
    const { signal, send } = this.#ports;
    if (signal.aborted) return { problem: 'stopped', retry: false };
    const destination = await this.#ports.destination();
    if ('problem' in destination) return destination;
    let passing: Failure | undefined;
    for (const [position, request] of destination.compose(letter.message).entries()) {
      if (letter.settled.has(position)) continue;
      const failure = await send(request, { signal, ca: destination.ca });
      if (failure?.retryAfterMs) return failure;
      if (failure?.retry) passing = failure;
      else letter.settled.add(position);
      if (failure?.retry === false) letter.refusal = failure;
    }
    return passing;
  }
}

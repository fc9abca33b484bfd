import { Counter, Gauge, type Registry } from '../../utils/metrics.js';

const RESULTS = ['sent', 'failed'] as const;

/** Only receivers that a policy names at present have series. */
export class NotificationMetrics {
  readonly #messages: Counter;
  readonly #valid: Gauge;
  readonly #receivers = new Map<string, ReadonlySet<string>>();

  constructor(registry: Registry) {
    this.#messages = new Counter({
      name: 'rekindle_notifications_total',
      help: 'Messages that a receiver took, or that were given up.',
      labelNames: ['policy', 'receiver', 'result'],
      registers: [registry],
    });
    this.#valid = new Gauge({
      name: 'rekindle_notification_receiver_valid',
      help: "1 if the receiver's Secret holds a usable URL.",
      labelNames: ['policy', 'receiver'],
      registers: [registry],
    });
  }

  setReceivers(policy: string, names: readonly string[]): void {
    for (const receiver of this.#receivers.get(policy) ?? []) {
      if (names.includes(receiver)) continue;
      this.#valid.remove({ policy, receiver });
      for (const result of RESULTS) this.#messages.remove({ policy, receiver, result });
    }
    // From zero, or increase() would miss the first failure.
    for (const receiver of names) for (const result of RESULTS) this.#messages.inc({ policy, receiver, result }, 0);
    if (names.length > 0) this.#receivers.set(policy, new Set(names));
    else this.#receivers.delete(policy);
  }

  count(policy: string, receiver: string, result: (typeof RESULTS)[number]): void {
    if (this.#receivers.get(policy)?.has(receiver)) this.#messages.inc({ policy, receiver, result });
  }

  setValid(policy: string, receiver: string, valid: boolean): void {
    if (this.#receivers.get(policy)?.has(receiver)) this.#valid.set({ policy, receiver }, Number(valid));
  }

  /** The counters stay, so that their last steps can still be scraped. */
  endTerm(): void {
    this.#valid.reset();
  }
}

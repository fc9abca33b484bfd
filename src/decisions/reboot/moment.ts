import { parseTimestamp, toTimestamp } from '../../utils/timestamp.js';

/** The time of one decision. It notes each deadline that it is asked about, so no wake-up can be forgotten. */
export class Moment {
  readonly now: number;
  #wakeAt = Infinity;

  constructor(now: number) {
    this.now = now;
  }

  /** The first time at which the same decision could come out differently. */
  get wakeAt(): number {
    return this.#wakeAt;
  }

  get timestamp(): string {
    return toTimestamp(this.now);
  }

  /** Whether `time` plus `laterMs` has come. An unset time never does. */
  reached(time: number | string | undefined, laterMs = 0): boolean {
    const at = (typeof time === 'number' ? time : (parseTimestamp(time) ?? Infinity)) + laterMs;
    if (at <= this.now) return true;
    this.#wakeAt = Math.min(this.#wakeAt, at);
    return false;
  }

  /** The deadline of a limit that starts now. A limit of 0 is none. */
  deadline(limitMs: number): string | undefined {
    return limitMs > 0 ? toTimestamp(this.now + limitMs) : undefined;
  }
}

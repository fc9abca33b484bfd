import type { Clock } from '../../utils/clock.js';
import { MINUTE } from '../../utils/duration.js';
import type { Device } from '../device.js';
import { PATIENCE_MS } from './scheduler.js';

const REMEMBERED_MS = 2 * MINUTE;

/** Which devices have lately answered, and which have kept an agent waiting in vain. */
export class Responsiveness {
  readonly #clock: Clock;
  /** By address, oldest first. */
  readonly #seen = new Map<string, { readonly at: number; readonly lateness: number }>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** Its lateness as the scheduler counts it: 0 if it answered, or failed quickly. Undefined if it is not known. */
  of({ address }: Device): number | undefined {
    for (const [key, { at }] of this.#seen) {
      if (this.#clock.monotonic() - at < REMEMBERED_MS) break;
      this.#seen.delete(key);
    }
    return this.#seen.get(address)?.lateness;
  }

  record({ address }: Device, wastedMs: number): void {
    const lateness = PATIENCE_MS.filter((patienceMs) => wastedMs >= patienceMs).length;
    this.#seen.delete(address);
    this.#seen.set(address, { at: this.#clock.monotonic(), lateness });
  }
}

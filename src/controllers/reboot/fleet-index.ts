import { Moment } from '../../decisions/reboot/moment.js';
import { type Fleet, isNotable, starting } from '../../decisions/reboot/slots.js';
import { type Standing, standingOf } from '../../decisions/reboot/standing.js';
import type { Clock } from '../../utils/clock.js';
import { MINUTE } from '../../utils/duration.js';
import type { ClusterView } from './cluster-view.js';

// A node whose status cannot be written must not keep a slot from the others for ever.
const RESERVATION_MS = MINUTE;

/** The standing of every node. Only what has changed is worked out again, so a look costs little in a large fleet. */
export class FleetIndex {
  readonly #view: ClusterView;
  readonly #clock: Clock;
  readonly #standings = new Map<string, Standing>();
  readonly #notable = new Map<string, Standing>();
  readonly #waiting = new Map<string, Standing>();
  readonly #policySizes = new Map<string | undefined, number>();
  readonly #stale = new Set<string>();
  /** For standings that will change with time alone. */
  readonly #expiries = new Map<string, number>();
  /** Slots that are granted and not yet stored, with the time at which each lapses. */
  readonly #reservations = new Map<string, number>();

  constructor(view: ClusterView, clock: Clock) {
    this.#view = view;
    this.#clock = clock;
  }

  invalidate(name: string): void {
    this.#stale.add(name);
  }

  reserve(name: string): void {
    this.#reservations.set(name, this.#clock.now() + RESERVATION_MS);
    this.invalidate(name);
  }

  isReserved(name: string): boolean {
    return (this.#reservations.get(name) ?? 0) > this.#clock.now();
  }

  /** Call it once the view shows the work, or the node has turned the slot down. */
  endReservation(name: string): void {
    if (this.#reservations.delete(name)) this.invalidate(name);
  }

  /** When a standing next changes with time alone. */
  get wakeAt(): number {
    return [...this.#expiries.values()].reduce((a, b) => Math.min(a, b), Infinity);
  }

  fleet(): Fleet {
    this.#refresh();
    const sizeOf = (policy: string): number => this.#policySizes.get(policy) ?? 0;
    return { size: this.#standings.size, notable: [...this.#notable.values()], sizeOf };
  }

  get(name: string): Standing | undefined {
    this.#refresh();
    return this.#standings.get(name);
  }

  waiting(): Standing[] {
    this.#refresh();
    return [...this.#waiting.values()];
  }

  all(): Standing[] {
    this.#refresh();
    return [...this.#standings.values()];
  }

  #refresh(): void {
    const now = this.#clock.now();
    for (const [name, at] of this.#expiries) if (at <= now) this.#stale.add(name);
    for (const name of this.#stale) {
      const time = new Moment(now);
      const facts = this.#view.factsOf(name);
      const standing = facts && standingOf(facts, time);
      if (!standing || time.reached(this.#reservations.get(name))) this.#reservations.delete(name);
      this.#store(name, standing && this.#reservations.has(name) ? starting(standing) : standing);
      if (Number.isFinite(time.wakeAt)) this.#expiries.set(name, time.wakeAt);
      else this.#expiries.delete(name);
    }
    this.#stale.clear();
  }

  #store(name: string, standing: Standing | undefined): void {
    const count = (node: Standing | undefined, change: number): void => {
      if (node) this.#policySizes.set(node.policy, (this.#policySizes.get(node.policy) ?? 0) + change);
    };
    const keep = (map: Map<string, Standing>, belongs: (node: Standing) => boolean): void => {
      if (standing && belongs(standing)) map.set(name, standing);
      else map.delete(name);
    };
    count(this.#standings.get(name), -1);
    count(standing, 1);
    keep(this.#standings, () => true);
    keep(this.#notable, isNotable);
    keep(this.#waiting, ({ waitingSince }) => waitingSince !== undefined);
  }
}

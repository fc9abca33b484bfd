import { availabilityOf } from '../../decisions/reboot/availability.js';
import type { NodeFacts } from '../../decisions/reboot/facts.js';
import { type Availability, type Fleet, isNotable, outliving, starting } from '../../decisions/reboot/fleet.js';
import { availabilityChangesAt } from '../../decisions/reboot/wake.js';
import type { Clock } from '../../utils/clock.js';
import { MINUTE } from '../../utils/duration.js';
import type { ClusterView } from './cluster-view.js';

// A node whose status cannot be written must not keep a slot from the others for ever.
const RESERVATION_MS = MINUTE;

/** The availability of every node. Only what has changed is worked out again, so a look costs little in a large fleet. */
export class FleetIndex {
  readonly #view: ClusterView;
  readonly #clock: Clock;
  readonly #all = new Map<string, Availability>();
  readonly #notable = new Map<string, Availability>();
  readonly #waiting = new Map<string, Availability>();
  readonly #policySizes = new Map<string | undefined, number>();
  readonly #stale = new Set<string>();
  /** For nodes whose availability will change with time alone. */
  readonly #expiries = new Map<string, number>();
  /** Slots that are granted and not yet stored, with the time at which each lapses. */
  readonly #reservations = new Map<string, number>();
  /** No expiry is earlier. It spares each look a search through all of them. */
  #firstExpiry = Infinity;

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

  /** No node's availability changes with time alone before this. */
  get wakeAt(): number {
    return this.#firstExpiry;
  }

  /** It shares the index's own maps, so it is good only until the next `await`. */
  fleet(): Fleet {
    this.#refresh();
    return { size: this.#all.size, notable: this.#notable, policySizes: this.#policySizes };
  }

  waiting(): Availability[] {
    this.#refresh();
    return [...this.#waiting.values()];
  }

  all(): Availability[] {
    this.#refresh();
    return [...this.#all.values()];
  }

  #expire(now: number): void {
    this.#firstExpiry = Infinity;
    for (const [name, at] of this.#expiries) {
      if (at <= now) this.#stale.add(name);
      else this.#firstExpiry = Math.min(this.#firstExpiry, at);
    }
  }

  #refresh(): void {
    const now = this.#clock.now();
    if (this.#firstExpiry <= now) this.#expire(now);
    for (const name of this.#stale) {
      const facts = this.#view.factsOf(name);
      if (!facts || !this.isReserved(name)) this.#reservations.delete(name);
      const reservedUntil = this.#reservations.get(name);
      const availability = this.#availabilityOf(name, facts, now);
      this.#store(name, availability && reservedUntil !== undefined ? starting(availability) : availability);
      const expiry = Math.min(facts ? availabilityChangesAt(facts, now) : Infinity, reservedUntil ?? Infinity);
      if (Number.isFinite(expiry)) this.#expiries.set(name, expiry);
      else this.#expiries.delete(name);
      this.#firstExpiry = Math.min(this.#firstExpiry, expiry);
    }
    this.#stale.clear();
  }

  /** The next node must not start before a deleted one's failure has been counted. */
  #availabilityOf(name: string, facts: NodeFacts | undefined, now: number): Availability | undefined {
    const availability = facts && availabilityOf(facts, now);
    const work = this.#view.workWithoutNode(name);
    return work ? outliving(name, work.policy, availability) : availability;
  }

  #store(name: string, availability: Availability | undefined): void {
    const count = (node: Availability | undefined, change: number): void => {
      if (node) this.#policySizes.set(node.policy, (this.#policySizes.get(node.policy) ?? 0) + change);
    };
    const keep = (map: Map<string, Availability>, belongs: (node: Availability) => boolean): void => {
      if (availability && belongs(availability)) map.set(name, availability);
      else map.delete(name);
    };
    count(this.#all.get(name), -1);
    count(availability, 1);
    keep(this.#all, () => true);
    keep(this.#notable, isNotable);
    keep(this.#waiting, ({ waitingSince }) => waitingSince !== undefined);
  }
}

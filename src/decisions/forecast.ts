import { DAY } from '../utils/duration.js';
import type { Estimate } from './forecast-estimate.js';
import { fleetOf, project, type Prospect } from './forecast-fleet.js';
import type { DueWork } from './reboot/due-work.js';
import type { Cause } from './reboot/facts.js';
import { type Availability, type Fleet, isNotable } from './reboot/fleet.js';
import { openUntil } from './reboot/obstacles.js';
import type { Policy } from './reboot/policy.js';
import { allocate, type Allocation, byTurn, domainOf } from './reboot/slots.js';
import { windowChangesAt } from './reboot/wake.js';

const FORECAST_HORIZON_MS = 366 * DAY;
const FIRST_BATCH = 4;
const NO_WINDOW: Cause = { reason: 'Window', message: 'no window within a year has room for it' };

/** What a node wants that only time and the other nodes keep waiting. */
interface Wish extends Pick<DueWork, 'request'> {
  readonly notBefore: number;
  readonly estimate: Estimate;
}

export interface ForecastNode extends Prospect {
  readonly wish?: Wish;
}

interface Turn {
  readonly name: string;
  readonly start: number;
  readonly end: number;
}

export interface Forecast {
  /** In the order of their start. */
  readonly turns: readonly Turn[];
  /** The nodes whose turn does not come within the horizon. */
  readonly left: readonly (Cause & { readonly name: string })[];
}

interface Waiter extends Wish, Prospect {
  readonly name: string;
  readonly policy: Policy;
  readonly domain: string | undefined;
  availability: Availability;
}

function fitsAt(waiter: Waiter, time: number): boolean {
  const { policy, estimate, notBefore } = waiter;
  const closesAt = notBefore <= time ? openUntil(policy, waiter, time) : undefined;
  return closesAt !== undefined && (policy.spec.schedule.onClose === 'Finish' || time + estimate.drainMs < closesAt);
}

function reasonsByPolicy(batch: readonly Waiter[], refused: Allocation['refused']): Map<Policy, Set<string>> {
  const reasons = new Map(batch.map(({ policy }) => [policy, new Set<string>()]));
  for (const { name, policy, availability } of batch) {
    // A node that holds a slot itself is given another answer than the rest.
    for (const { reason } of availability.slotReason ? [] : (refused.get(name) ?? [])) reasons.get(policy)?.add(reason);
  }
  return reasons;
}

/** The fleet and its queue, as they are played forward. */
class Rehearsal {
  readonly turns: Turn[] = [];
  /** In the order of their turn. */
  readonly #waiters: Map<string, Waiter>;
  readonly #policies = new Map<string | undefined, Policy>();
  readonly #notable = new Map<string, Availability>();
  readonly #fleet: Fleet;
  /** The nodes that will count differently at some time. */
  readonly #changing = new Map<Prospect, number>();
  /** The waiters whose `notBefore` has come, in the order of their turn. With `maxUptime` they are few of all. */
  #ready = new Set<Waiter>();
  /** The others, the soonest last. */
  readonly #later: Waiter[];

  constructor(nodes: readonly ForecastNode[], now: number) {
    const all = nodes.map((node) => ({ ...node, availability: project(node, now).availability }));
    const waiters = all
      .flatMap(({ facts, facts: { policy }, wish, availability }): Waiter[] => {
        if (!wish || !policy) return [];
        const { notBefore, estimate, request } = wish;
        const domain = domainOf(availability, policy);
        return [{ name: availability.name, facts, policy, domain, availability, notBefore, estimate, request }];
      })
      .sort((a, b) => byTurn(a.availability, b.availability));
    this.#waiters = new Map(waiters.map((waiter) => [waiter.name, waiter]));
    this.#fleet = { ...fleetOf(all.map(({ availability }) => availability)), notable: this.#notable };
    this.#later = waiters.toSorted((a, b) => b.notBefore - a.notBefore);
    for (const { policy } of waiters) this.#policies.set(policy.name, policy);
    for (const node of nodes) this.#update(node, now);
  }

  /** Starts all that may start at this time, and gives the next time at which anything changes. */
  playAt(time: number): number {
    for (const [prospect, at] of this.#changing) if (at <= time) this.#update(prospect, time);
    if (this.#waiters.size === 0) return Infinity;
    this.#admit(time);
    this.#grant(time);
    const nextWaiter = this.#later.at(-1)?.notBefore ?? Infinity;
    const windows = [...this.#policies.values()].map((policy) => windowChangesAt(policy, time));
    return [...this.#changing.values(), ...windows].reduce((a, b) => Math.min(a, b), nextWaiter);
  }

  left(): Forecast['left'] {
    const waiting = [...this.#waiters.values()].map(({ availability }) => availability);
    const { refused } = allocate({ waiting, policies: this.#policies, startable: new Set() }, this.#fleet);
    return waiting.map(({ name }) => ({ name, ...(refused.get(name)?.[0] ?? NO_WINDOW) }));
  }

  #admit(time: number): void {
    const come = this.#later.splice(this.#later.findLastIndex(({ notBefore }) => notBefore > time) + 1);
    if (come.length > 0)
      this.#ready = new Set([...this.#ready, ...come].sort((a, b) => byTurn(a.availability, b.availability)));
  }

  #update(prospect: Prospect, time: number): void {
    const { availability, until } = project(prospect, time);
    const waiter = this.#waiters.get(availability.name);
    if (waiter) waiter.availability = availability;
    if (isNotable(availability)) this.#notable.set(availability.name, availability);
    else this.#notable.delete(availability.name);
    if (until < Infinity) this.#changing.set(prospect, until);
    else this.#changing.delete(prospect);
  }

  /** In batches, and only those that still have a chance, or each freed slot would have thousands of nodes judged. */
  #grant(time: number): void {
    // For a policy that has been refused: the domains in which it may still have room.
    const room = new Map<Policy, ReadonlySet<string | undefined>>();
    let batch: Waiter[] = [];
    let size = FIRST_BATCH;
    for (const waiter of this.#ready) {
      if (room.get(waiter.policy)?.has(waiter.domain) === false || !fitsAt(waiter, time)) continue;
      if (batch.push(waiter) < size) continue;
      const refused = this.#offer(batch, time);
      for (const [policy, reasons] of reasonsByPolicy(batch, refused)) {
        const occupants = reasons.has('Budget') ? [] : [...this.#notable.values()];
        if (reasons.has('Budget') || reasons.has('Topology'))
          room.set(policy, new Set(occupants.map((occupant) => domainOf(occupant, policy))));
      }
      if ([...this.#policies.values()].every((policy) => room.get(policy)?.size === 0)) return;
      [batch, size] = [[], size * 8];
    }
    this.#offer(batch, time);
  }

  #offer(batch: readonly Waiter[], time: number): Allocation['refused'] {
    const waiting = batch.map(({ availability }) => availability);
    const startable = new Set(waiting.map(({ name }) => name));
    const { granted, refused } = allocate({ waiting, policies: this.#policies, startable }, this.#fleet);
    for (const waiter of granted.flatMap((each) => this.#waiters.get(each) ?? [])) {
      const { name, facts, estimate } = waiter;
      const end = time + estimate.totalMs;
      this.#waiters.delete(name);
      this.#ready.delete(waiter);
      for (const prospect of this.#changing.keys()) if (prospect.facts === facts) this.#changing.delete(prospect);
      this.#update({ facts, workEnd: end }, time);
      this.turns.push({ name, start: time, end });
    }
    return refused;
  }
}

/** Plays the queue forward, supposing that all work takes its usual time and that nothing else happens. */
export function forecast(nodes: readonly ForecastNode[], now: number): Forecast {
  const rehearsal = new Rehearsal(nodes, now);
  for (let time = now; time <= now + FORECAST_HORIZON_MS;) time = rehearsal.playAt(time);
  return { turns: rehearsal.turns, left: rehearsal.left() };
}

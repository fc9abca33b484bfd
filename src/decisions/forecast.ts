import { DAY } from '../utils/duration.js';
import { compareText } from '../utils/text.js';
import type { Calendar } from './calendar/calendar.js';
import type { Estimate } from './forecast-estimate.js';

const FORECAST_HORIZON_MS = 366 * DAY;

export interface ForecastNode {
  readonly name: string;
  readonly policy?: string;
  readonly labels?: Readonly<Record<string, string>>;
  readonly controlPlane: boolean;
}

/** A node that uses a slot. */
export interface Occupant extends ForecastNode {
  /** Infinity if nobody can tell, as for a node that is down. */
  readonly until: number;
}

export interface Waiter extends ForecastNode {
  readonly dueSince: number;
  readonly notBefore: number;
  readonly ignoreSchedule: boolean;
  readonly estimate: Estimate;
}

export interface ForecastPolicy {
  readonly name: string;
  readonly slots: number;
  readonly calendar: Pick<Calendar, 'periodAt'>;
  /** Whether a drain goes on when its window closes. */
  readonly finishes: boolean;
  readonly gapMs: number;
  readonly topologyKey?: string;
  readonly waiters: readonly Waiter[];
}

export interface Turn {
  readonly name: string;
  readonly start: number;
  readonly end: number;
}

export type Hindrance = 'Budget' | 'Topology' | 'ControlPlane' | 'Window';

export interface Forecast {
  /** In the order of their start. */
  readonly turns: readonly Turn[];
  /** The nodes whose turn does not come within the horizon. */
  readonly left: readonly { readonly name: string; readonly reason: Hindrance }[];
}

function inTurn(a: Waiter, b: Waiter): number {
  return Number(a.controlPlane) - Number(b.controlPlane) || a.dueSince - b.dueSince || compareText(a.name, b.name);
}

/** Gives what keeps a waiter from starting at that time. What all waiters share is worked out once. */
function judge(
  policy: ForecastPolicy,
  occupants: readonly Occupant[],
  time: number,
): (waiter: Waiter) => Hindrance | undefined {
  const { topologyKey, calendar, finishes } = policy;
  const domainOf = ({ labels }: ForecastNode): string | undefined => (topologyKey ? labels?.[topologyKey] : undefined);
  const domains = [...new Set(occupants.map(domainOf))];
  const isFull = occupants.filter((occupant) => occupant.policy === policy.name).length >= policy.slots;
  const controlPlaneIsBusy = occupants.some(({ controlPlane }) => controlPlane);
  const period = calendar.periodAt(time);
  return (waiter) => {
    if (isFull) return 'Budget';
    if (domains.some((domain) => domain !== domainOf(waiter))) return 'Topology';
    if (waiter.controlPlane && controlPlaneIsBusy) return 'ControlPlane';
    const fits = period && period.start <= time && (finishes || time + waiter.estimate.drainMs < period.end);
    return fits || waiter.ignoreSchedule ? undefined : 'Window';
  };
}

interface Queue {
  readonly policy: ForecastPolicy;
  readonly waiting: Waiter[];
}

/** Takes from the queue the first waiter that may start. */
function takeNext({ policy, waiting }: Queue, occupants: readonly Occupant[], time: number): Waiter | undefined {
  const hindrance = judge(policy, occupants, time);
  for (const [index, waiter] of waiting.entries()) {
    const found = hindrance(waiter);
    if (found === 'Budget') break;
    if (found === undefined && waiter.notBefore <= time) return waiting.splice(index, 1)[0];
  }
  return undefined;
}

function windowChanges({ policy, waiting }: Queue, time: number): number[] {
  const period = waiting.length > 0 ? policy.calendar.periodAt(time) : undefined;
  return period ? [period.start, period.end] : [];
}

/** Plays the queue forward, supposing that all work takes its usual time and that nothing else happens. */
export function forecast(policies: readonly ForecastPolicy[], present: readonly Occupant[], now: number): Forecast {
  const queues = policies.map((policy) => ({ policy, waiting: policy.waiters.toSorted(inTurn) }));
  const backOffs = policies.flatMap(({ waiters }) =>
    waiters.map(({ notBefore }) => notBefore).filter((at) => at > now),
  );
  const turns: Turn[] = [];
  let occupants = [...present];
  for (let time = now; time <= now + FORECAST_HORIZON_MS;) {
    occupants = occupants.filter(({ until }) => until > time);
    for (const queue of queues) {
      for (let next; (next = takeNext(queue, occupants, time));) {
        const end = time + next.estimate.totalMs;
        turns.push({ name: next.name, start: time, end });
        occupants.push({ ...next, policy: queue.policy.name, until: end + queue.policy.gapMs });
      }
    }
    const changes = [
      ...occupants.map(({ until }) => until),
      ...backOffs,
      ...queues.flatMap((queue) => windowChanges(queue, time)),
    ];
    time = changes.reduce((soonest, at) => (at > time ? Math.min(soonest, at) : soonest), Infinity);
  }
  const lasting = occupants.filter(({ until }) => until === Infinity);
  const left = queues.flatMap(({ policy, waiting }) => {
    const hindrance = judge(policy, lasting, now);
    return waiting.map((waiter) => ({ name: waiter.name, reason: hindrance(waiter) ?? 'Window' }));
  });
  return { turns, left };
}

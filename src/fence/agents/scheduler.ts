import type { Cancel, Clock } from '../../utils/clock.js';
import { SECOND } from '../../utils/duration.js';
import { PRIORITIES, type Priority } from '../../api/fence-results.js';

/** A probe that outlasts one of these is that much more late, and gives way to whoever is less so. */
export const PATIENCE_MS: readonly number[] = [2 * SECOND, 8 * SECOND];
/** When more fences wait than fit, the controller itself needs more memory and CPU, and agents get only this much. */
const CROWDED_FRACTION = 0.8;
/** So many machines that are off may use the whole room even then. */
const ALWAYS_OFF = 2;

/** How a session uses its room. */
type Use =
  /** For devices that have answered lately, and for checks. */
  | 'Answering'
  /** For devices that may be dead. An `off` is never cut short, so this room may be gone for a whole time-out. */
  | 'Untested'
  /** To find out, with a `status` that can be cut short. */
  | 'Probe';

export interface Applicant {
  readonly priority: Priority;
  /** The room that it needs, in agents of the usual size. */
  readonly size: number;
  readonly hosts: readonly string[];
  isAnswering: boolean;
  canProbe: boolean;
  /** How many of `PATIENCE_MS` its devices have outlasted. */
  lateness: number;
  readonly onAdmitted: (use: Use) => void;
  /** It has lost its room. A probe waits again by itself; a check is over. */
  readonly onInterrupted: () => void;
  /** It is a check, and waits for a fence on the same host. */
  readonly onHostBusy?: () => void;
}

interface Holder {
  readonly applicant: Applicant;
  readonly use: Use;
  cancelTimer?: Cancel;
}

interface Quota {
  /** Of all the room. */
  readonly fraction: number;
  readonly covers: (priority: Priority, use: Use) => boolean;
}

/** The quotas that somebody waits for, and whether that one may use the reserve. */
type FullQuotas = Map<Quota, boolean>;

const mayUseReserve = (priority: Priority, use: Use): boolean => priority === 'MachineOff' && use !== 'Untested';

const QUOTAS: readonly Quota[] = [
  { fraction: 1, covers: () => true },
  // The rest is reserved for machines that are off and can be switched on.
  { fraction: 0.91, covers: (priority, use) => !mayUseReserve(priority, use) },
  { fraction: 0.7, covers: (priority) => priority === 'Retry' },
  { fraction: 0.5, covers: (priority) => priority === 'Check' },
  // Dead devices can fill these, which still leaves room to find those that answer.
  { fraction: 0.15, covers: (priority, use) => use === 'Untested' && priority === 'MachineOff' },
  { fraction: 0.4, covers: (priority, use) => use === 'Untested' && priority !== 'MachineOff' },
  { fraction: 0.25, covers: (priority, use) => use === 'Untested' && priority === 'Retry' },
];

const isCheck = ({ priority }: Applicant): boolean => priority === 'Check';
const shareHost = (a: Applicant, b: Applicant): boolean => a.hosts.some((host) => b.hosts.includes(host));

/** Shares out the room for agent processes: by priority, then by arrival, within the quotas. */
export class Scheduler {
  readonly #clock: Clock;
  readonly #room: number;
  /** Those that hold room are in here too, so that an interrupted probe keeps its turn. */
  readonly #queues = new Map(PRIORITIES.map((priority) => [priority, new Set<Applicant>()]));
  readonly #holders = new Map<Applicant, Holder>();
  #isCrowded = false;

  constructor(clock: Clock, room: number) {
    this.#clock = clock;
    this.#room = room;
  }

  add(applicant: Applicant): void {
    this.#queues.get(applicant.priority)?.add(applicant);
    this.#schedule();
  }

  remove(applicant: Applicant): void {
    if (!this.#queues.get(applicant.priority)?.delete(applicant)) return;
    this.#vacate(applicant);
    this.#schedule();
  }

  /** Its probe has ended by itself. If the devices answered, the session keeps the room. */
  endProbe(applicant: Applicant, isAnswering: boolean): void {
    if (this.#holders.get(applicant)?.use !== 'Probe') return;
    Object.assign(applicant, { isAnswering, canProbe: false });
    this.#vacate(applicant);
    if (isAnswering) this.#admit(applicant, 'Answering');
    this.#schedule();
  }

  #schedule(): void {
    const waiting = [...this.#queues.values()].flatMap((queue) => [...queue].filter((one) => !this.#holders.has(one)));
    const fences = [...waiting, ...this.#holders.keys()].filter((one) => !isCheck(one)).length;
    this.#isCrowded = fences > this.#room || (this.#isCrowded && fences > 0);
    // Nobody passes one who waits for the same quota, or a large session would never start.
    const full: FullQuotas = new Map();
    const late = waiting.filter((applicant) => {
      const { isAnswering, canProbe, lateness } = applicant;
      if (isCheck(applicant) && this.#onSameHost(applicant).length > 0) {
        // Later, because it may leave the queue in reply.
        if (applicant.onHostBusy) queueMicrotask(applicant.onHostBusy);
        return false;
      }
      if (this.#tryToAdmit(applicant, isAnswering ? 'Answering' : 'Untested', full) || !canProbe) return false;
      if (lateness === 0) this.#tryToAdmit(applicant, 'Probe', full);
      return lateness > 0;
    });
    for (const applicant of late.sort((a, b) => a.lateness - b.lateness)) this.#tryToAdmit(applicant, 'Probe', full);
  }

  /** The fences that a check would disturb, or the other way round. Many devices take one login at a time. */
  #onSameHost(applicant: Applicant): Applicant[] {
    return [...this.#holders.keys()].filter(
      (other) => isCheck(other) !== isCheck(applicant) && shareHost(other, applicant),
    );
  }

  /** Who would give way to it, in the order in which they do. */
  #yielding(applicant: Applicant, use: Use): Holder[] {
    const lateness = use === 'Probe' ? applicant.lateness : 0;
    const holders = [...this.#holders.values()];
    const probes = holders
      .filter((holder) => holder.use === 'Probe' && holder.applicant.lateness > lateness)
      .sort((a, b) => b.applicant.lateness - a.applicant.lateness);
    const takesFromChecks = !isCheck(applicant) && lateness === 0;
    return [...probes, ...holders.filter((holder) => takesFromChecks && isCheck(holder.applicant))];
  }

  #roomFor({ applicant, use }: Holder): number {
    const off = [...this.#holders.values()].filter((holder) => mayUseReserve(holder.applicant.priority, holder.use));
    const isExempt = mayUseReserve(applicant.priority, use) && off.length < ALWAYS_OFF;
    return this.#isCrowded && !isExempt ? this.#room * CROWDED_FRACTION : this.#room;
  }

  #exceeded(quotas: readonly Quota[], candidate: Holder, leaving: ReadonlySet<Applicant>): Quota[] {
    const room = this.#roomFor(candidate);
    return quotas.filter(({ fraction, covers }) => {
      let used = 0;
      for (const { applicant, use } of this.#holders.values()) {
        if (covers(applicant.priority, use) && !leaving.has(applicant)) used += applicant.size;
      }
      // One that is larger than a quota gets it alone.
      return used > 0 && used + candidate.applicant.size > fraction * room;
    });
  }

  #tryToAdmit(applicant: Applicant, use: Use, full: FullQuotas): boolean {
    const quotas = QUOTAS.filter(({ covers }) => covers(applicant.priority, use));
    const hasReserve = mayUseReserve(applicant.priority, use);
    if (quotas.some((quota) => (hasReserve ? full.get(quota) : full.has(quota)))) return false;
    const leaving = new Set(this.#onSameHost(applicant));
    let exceeded = this.#exceeded(quotas, { applicant, use }, leaving);
    for (const holder of this.#yielding(applicant, use)) {
      if (!exceeded.some(({ covers }) => covers(holder.applicant.priority, holder.use))) continue;
      leaving.add(holder.applicant);
      exceeded = this.#exceeded(quotas, { applicant, use }, leaving);
    }
    for (const quota of exceeded) full.set(quota, hasReserve);
    if (exceeded.length > 0) return false;
    for (const other of leaving) this.#interrupt(other);
    this.#admit(applicant, use);
    return true;
  }

  #admit(applicant: Applicant, use: Use): void {
    const holder: Holder = { applicant, use };
    this.#holders.set(applicant, holder);
    if (use === 'Probe') this.#timeProbe(holder);
    applicant.onAdmitted(use);
  }

  #timeProbe(holder: Holder): void {
    const patienceMs = PATIENCE_MS[holder.applicant.lateness];
    if (patienceMs === undefined) return;
    holder.cancelTimer = this.#clock.after(patienceMs, () => {
      holder.applicant.lateness += 1;
      this.#timeProbe(holder);
      this.#schedule();
    });
  }

  #interrupt(applicant: Applicant): void {
    this.#vacate(applicant);
    if (isCheck(applicant)) this.#queues.get('Check')?.delete(applicant);
    applicant.onInterrupted();
  }

  #vacate(applicant: Applicant): void {
    this.#holders.get(applicant)?.cancelTimer?.();
    this.#holders.delete(applicant);
  }
}

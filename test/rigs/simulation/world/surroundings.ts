import { Random } from '../../random.js';
import type { Evidence, Violation } from '../../safety/evidence.js';
import type { Excuse } from '../../safety/excuses.js';
import type { Rule } from '../../safety/rule.js';
import { Store } from '../api/store.js';
import { EventLoop } from '../event-loop.js';
import type { Trace } from '../trace.js';
import { Spells } from './spells.js';

/** The chance of a fault at each opportunity. */
export interface Weather {
  readonly badRequests: number;
  readonly badWatches: number;
  readonly crashes: number;
  readonly freezes: number;
  readonly badHosts: number;
  readonly badDevices: number;
}

export const CALM: Weather = { badRequests: 0, badWatches: 0, crashes: 0, freezes: 0, badHosts: 0, badDevices: 0 };

/** What all parts of one run share: time, chance, the API server and the weather. */
export class Surroundings {
  readonly loop = new EventLoop();
  readonly store = new Store(this.loop);
  readonly random: Random;
  /** How often each thing of interest has happened. */
  readonly counts = new Map<string, number>();
  readonly excuses = new Map<Excuse, number>();
  /** What the controller is refused: `verb plural`, perhaps with `in namespace`. */
  readonly refusals = new Set<{ readonly request: string; readonly status: number }>();
  /** A fault that goes on after the storm. */
  lastingFault: { readonly keepsPowerOff: boolean; readonly end: () => void } | undefined;
  /** How long the kubelets' Leases last. The node controller waits as long before it calls a node unreachable. */
  leaseSeconds = 40;
  hasVirtualMachines = false;
  /** The Nodes report their machines' UUIDs, and so do the BMCs. */
  hasUuids = false;
  /** Every third seed has HealthPolicies. They look at all nodes each second, which makes a run dearer. */
  readonly hasHealth: boolean;
  /** Two seeds in five have MaintenanceRequests. */
  readonly hasMaintenance: boolean;
  /** In every seventh seed, the nodes in the east are canaries for the others. */
  readonly hasStages: boolean;
  readonly apiOutages = new Spells();
  /** Until then no controller reaches any kubelet's port. */
  portsCutOffUntil = 0;
  /** A person has begun to put everything right. */
  isRepaired = false;
  weather = CALM;
  maxSkewMs = 0;
  prometheus: NonNullable<Evidence['prometheus']> = { state: 'quiet', since: 0 };
  violation: Violation | undefined;
  termBeganAt = -Infinity;
  /** When the controller last asked for a Secret in vain. */
  secretMissedAt = -Infinity;
  onInvalidRequest: (error: Error) => void = () => undefined;
  onLog: (fields: object, message: string) => void = () => undefined;
  readonly #trace: Trace | undefined;
  #ids = 0;

  constructor(seed: number, trace?: Trace) {
    this.random = new Random(seed);
    this.hasHealth = seed % 3 === 0;
    this.hasMaintenance = seed % 5 < 2;
    this.hasStages = seed % 7 === 3;
    this.#trace = trace;
    if (trace) this.store.onCommit = (revision) => trace.addChange(revision);
  }

  get now(): number {
    return this.loop.now;
  }

  get isStormy(): boolean {
    return this.weather !== CALM;
  }

  newId(prefix: string): string {
    return `${prefix}${++this.#ids}`;
  }

  skew(): number {
    return this.random.between(-this.maxSkewMs, this.maxSkewMs);
  }

  /** Runs it after a delay within these bounds. */
  within(leastMs: number, mostMs: number, action: () => void): void {
    this.loop.after(this.random.between(leastMs, mostMs), action);
  }

  note(who: string, what: string, details?: object): void {
    if (!this.violation) this.#trace?.add(this.now, who, what, details);
  }

  count(what: string): void {
    this.counts.set(what, (this.counts.get(what) ?? 0) + 1);
  }

  excuse(name: Excuse): void {
    this.excuses.set(name, (this.excuses.get(name) ?? 0) + 1);
    this.note('CHECK', `excuses this as ${name}`);
  }

  /** Ends the run. It does not throw, because the code under test might catch that. */
  violate(rule: Rule, message: string): void {
    if (this.violation) return;
    this.note('CHECK', `${rule}: ${message}`);
    this.violation = { rule, message };
    this.loop.stop();
  }
}

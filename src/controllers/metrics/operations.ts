import type { HistoryEntry } from '../../api/node-reboot.js';
import { SECOND } from '../../utils/duration.js';
import { Counter, Histogram, type Registry } from '../../utils/metrics.js';
import { parseTimestamp } from '../../utils/timestamp.js';

const KINDS = ['Reboot', 'Apply', 'Maintenance'].flatMap((type) =>
  ['Succeeded', 'Failed', 'Aborted'].map((outcome) => ({ type, outcome })),
);

function observe(histogram: Histogram, policy: string, from: string | undefined, until: string | undefined): void {
  const ms = (parseTimestamp(until) ?? NaN) - (parseTimestamp(from) ?? NaN);
  // The two times may come from two leaders' clocks.
  if (!Number.isNaN(ms)) histogram.observe({ policy }, Math.max(0, ms) / SECOND);
}

/** Counts and times the work that has ended, for each policy that exists. */
export class OperationMetrics {
  readonly #operations: Counter;
  readonly #avoided: Counter;
  readonly #drains: Histogram;
  readonly #reboots: Histogram;
  readonly #policies = new Set<string>();

  constructor(registry: Registry) {
    const common = { labelNames: ['policy'], registers: [registry] };
    this.#operations = new Counter({
      ...common,
      name: 'rekindle_operations_total',
      help: 'Reboots, lesser actions and maintenances, each counted once, by its first outcome.',
      labelNames: ['policy', 'type', 'outcome'],
    });
    this.#avoided = new Counter({
      ...common,
      name: 'rekindle_reboots_avoided_total',
      help: 'Times that a lesser action succeeded in place of a reboot.',
    });
    this.#drains = new Histogram({
      ...common,
      name: 'rekindle_drain_duration_seconds',
      help: 'From the cordon to the order, for drains that finished.',
      buckets: [5, 15, 30, 60, 120, 300, 600, 1800, 3600, 14_400],
    });
    this.#reboots = new Histogram({
      ...common,
      name: 'rekindle_reboot_duration_seconds',
      help: 'From the order until the node was Ready in a new boot.',
      buckets: [15, 30, 60, 120, 180, 300, 450, 600, 900, 1800],
    });
  }

  /** Series start at zero, or increase() would miss their first step. */
  addPolicy(policy: string): void {
    if (this.#policies.has(policy)) return;
    this.#policies.add(policy);
    for (const kind of KINDS) this.#operations.inc({ policy, ...kind }, 0);
    this.#avoided.inc({ policy }, 0);
    this.#drains.zero({ policy });
    this.#reboots.zero({ policy });
  }

  keepPolicies(exists: (policy: string) => boolean): void {
    for (const policy of this.#policies) {
      if (exists(policy)) continue;
      this.#policies.delete(policy);
      for (const kind of KINDS) this.#operations.remove({ policy, ...kind });
      for (const metric of [this.#avoided, this.#drains, this.#reboots]) metric.remove({ policy });
    }
  }

  /** Work that fails but keeps its slot has a second entry when it ends. That adds only what the first lacked. */
  count(entry: HistoryEntry, history: readonly HistoryEntry[]): void {
    const { policy = '', type, outcome, startedAt, cordonedAt, orderedAt, backAt } = entry;
    if (!this.#policies.has(policy)) return;
    const first = history.find((other) => other.type !== 'Fence' && other.startedAt === startedAt) ?? entry;
    if (type === 'Reboot' && (first === entry || !first.backAt)) observe(this.#reboots, policy, orderedAt, backAt);
    if (type === 'Apply' && outcome === 'Succeeded') this.#avoided.inc({ policy });
    if (first !== entry) return;
    this.#operations.inc({ policy, type, outcome });
    observe(this.#drains, policy, cordonedAt, orderedAt);
  }
}

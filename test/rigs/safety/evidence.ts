import type { History } from './history.js';

export type Rule = 'S1' | 'S2' | 'S3' | 'S4' | 'S5' | 'S6' | 'S7' | 'S8' | 'Settling' | 'Error';

export interface Violation {
  readonly rule: Rule;
  readonly message: string;
}

/** A time without power. */
export interface Outage {
  readonly from: number;
  until: number;
  /** By a person, or by the remediation of another node. */
  endedByOthers?: boolean;
}

/** What is true of a machine, whatever the cluster believes. */
export interface MachineTruth {
  readonly name: string;
  readonly bootId: string;
  readonly outages: readonly Outage[];
  /** Since when its kubelet has renewed its Lease without a gap. */
  readonly beatingSince: number | undefined;
  /** Whether anything but a request has called for work in this boot. */
  readonly wasDue: boolean;
  readonly checkBrokenSince?: number;
}

/** What the safety rules go by, in the simulation and on the real lab alike. They call none of the product's decisions. */
export interface Evidence {
  readonly now: number;
  readonly store: History;
  /** By the name of their Node. */
  readonly machines: ReadonlyMap<string, MachineTruth>;
  /** No clock is further than this from the true time. */
  readonly maxSkewMs: number;
  /** Since when Prometheus has been down, or had an alert. */
  readonly prometheus?: { readonly state: 'quiet' | 'alerting' | 'down'; readonly since: number };
  violate(rule: Rule, message: string): void;
}

import type { Excuse } from './excuses.js';
import type { History } from './history.js';
import type { Rule } from './rule.js';

export interface Violation {
  readonly rule: Rule;
  readonly message: string;
}

/** A time without power. */
export interface Outage {
  readonly from: number;
  /** Until a kubelet has reached the API server again, the machine runs no pods. */
  kubeletBackAt: number;
  /** The node whose remediation gave the power back. Unset if a person did. */
  endedFor?: string;
}

/** What is true of a machine, whatever the cluster believes. */
export interface MachineTruth {
  readonly name: string;
  readonly bootId: string;
  readonly outages: readonly Outage[];
  /** How far its clock is ahead. */
  readonly skewMs: number;
  /** Whether anything but a request has called for work in this boot. */
  readonly wasDue: boolean;
  readonly checkBrokenSince?: number;
  /** Whether a renewal of its Lease was overdue at any moment between these times. */
  missedRenewal(from: number, to: number): boolean;
}

/** What the safety rules go by, in the simulation and on the real lab alike. They call none of the product's decisions. */
export interface Evidence {
  readonly now: number;
  readonly store: History;
  /** By the name of their Node. */
  readonly machines: ReadonlyMap<string, MachineTruth>;
  /** No controller's clock is further than this from the true time. */
  readonly maxSkewMs: number;
  /** Since when Prometheus has been down, or had an alert. */
  readonly prometheus?: { readonly state: 'quiet' | 'alerting' | 'down'; readonly since: number };
  violate(rule: Rule, message: string): void;
  /** Lets a broken rule pass, and counts that. */
  excuse(name: Excuse): void;
}

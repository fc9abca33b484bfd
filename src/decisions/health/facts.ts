import type { NodeCondition } from '../../api/builtin.js';
import type { PowerStatus } from '../../api/fence-results.js';
import type { Storm } from '../../api/health-policy.js';
import type { HealthWaitReason } from '../../api/health-vocabulary.js';
import type { NodeHealth } from '../../api/node-health.js';
import type { Remediation } from '../../api/remediation.js';
import type { ObjectRef } from '../../utils/kube-object.js';
import type { Cause, NodeFacts as RebootFacts } from '../reboot/facts.js';
import type { Heartbeat } from './heartbeat.js';
import type { Policy } from './policy.js';

export type Wait = Cause<HealthWaitReason>;

/** What is known of every node. */
export interface NodeFacts extends Omit<RebootFacts, 'policy' | 'workPolicy'> {
  readonly policy?: Policy;
  /** Unset while this replica does not watch the Leases. */
  readonly heartbeat?: Heartbeat;
  /** All the Node's conditions, which `node` does not hold. */
  readonly conditions: readonly NodeCondition[];
}

/** What one node means to the others. */
export interface Member {
  readonly name: string;
  readonly policy?: string;
  readonly domain?: string;
  readonly heartbeat?: Heartbeat;
  /** `Excused`: it is expected to be away, as in a planned reboot. */
  readonly state: 'Healthy' | 'Unhealthy' | 'Excused';
  /** The last two wait because of a storm. */
  readonly activity?: 'Fencing' | 'Repairing' | 'WaitingToFence' | 'WaitingToRepair';
}

/** Nodes among which only so many may be unhealthy. */
export interface Scope {
  /** Set for one domain of the policy. */
  readonly domain?: string;
  /** For messages, such as "rack r1". */
  readonly title: string;
  readonly members: readonly Member[];
  readonly unhealthy: readonly string[];
  readonly limit: number;
}

/** What the nodes of one policy look like together. */
export interface Survey {
  readonly scopes: readonly Scope[];
  readonly storms: readonly Storm[];
}

/** The template that fences a node, or why there is none. */
export type Coverage =
  | { readonly template: ObjectRef & { readonly namespace: string }; readonly inputs: string }
  | { readonly problem: string };

/** What was found out about one silence. Times are monotonic. */
export interface Findings {
  readonly renewTime?: string;
  /** By node: whether its kubelet's port answered. A node that could not be probed is missing. */
  readonly ports?: { readonly at: number; readonly answered: ReadonlyMap<string, boolean> };
  readonly device?: { readonly at: number; readonly power: PowerStatus['power'] };
}

export interface Facts extends NodeFacts {
  readonly now: number;
  readonly monotonic: number;
  /** `status.health`, as far as this decision has got. */
  readonly health: NodeHealth;
  readonly survey: Survey;
  readonly coverage: Coverage;
  readonly findings: Findings;
  /** For how long the Leases have been watched without a break. */
  readonly watchedMs: number;
  /** Why our copy of the cluster may be out of date. */
  readonly clusterProblem?: string;
  /** When the node's medik8s Lease ends, if it is ours. */
  readonly ourLeaseUntil?: number;
  /** The Node, its Lease and its policy have just been read from the API server. */
  readonly isLive: boolean;
  /** The policy's `dryRun`, or the controller's. */
  readonly dryRun: boolean;
  /** Unused so far. It becomes the id of a repair or a fence, if this decision makes one. */
  readonly freshId: string;
}

export type Effect =
  | { readonly kind: 'probe'; readonly nodes: readonly string[] }
  | { readonly kind: 'askDevice' | 'createFence'; readonly template: ObjectRef }
  | { readonly kind: 'readLive' }
  /** `ifUnchanged`: it must not have begun in the meantime. */
  | { readonly kind: 'deleteFence'; readonly remediation: Remediation; readonly ifUnchanged: boolean };

export type Decision =
  | { readonly kind: 'store'; readonly health: NodeHealth | undefined }
  | { readonly kind: 'effect'; readonly effect: Effect }
  | { readonly kind: 'wait'; readonly until: number };

import type { Node, Pod } from '../../api/builtin.js';
import type { NodeRebootSpec, NodeRebootStatus } from '../../api/node-reboot.js';
import type { WaitReason } from '../../api/reboot-vocabulary.js';
import type { Remediation } from '../../api/remediation.js';
import type { Claim } from './neighbours.js';
import type { Policy } from './policy.js';

export interface Cause<Reason extends string = WaitReason> {
  readonly reason: Reason;
  readonly message: string;
}

/** What is always known of a node. */
export interface NodeFacts {
  readonly node: Node;
  /** Of its NodeReboot, as stored. */
  readonly spec: NodeRebootSpec;
  readonly status: NodeRebootStatus;
  readonly deleted: boolean;
  /** The one that it follows now, which need not be the one that granted its work. */
  readonly policy?: Policy;
  readonly workPolicy?: Policy;
  readonly remediations: readonly Remediation[];
}

/** What else a decision may need. It is gathered only for a node that is due or being worked on. */
export interface Facts extends NodeFacts {
  readonly dryRun: boolean;
  /** The controller's own. */
  readonly namespace: string;
  readonly newId: () => string;
  /** During work all the node's pods; before that, at least those that match a blocker. */
  readonly pods: readonly Pod[];
  /** Why `pods` may be wrong. */
  readonly podsProblem?: string;
  /** What Prometheus holds against a start, or against `verify`. */
  readonly alerts: readonly string[];
  /** An answer that has just been asked for is not in yet. Nothing moves on meanwhile. */
  readonly loading: boolean;
  /** Why our copy of the cluster may be out of date. */
  readonly clusterProblem?: string;
  /** Why the marks, Lease or escalation that the stored status calls for are not in place. */
  readonly effectProblem?: string;
  readonly foreignLease?: Claim;
  readonly kuredLocks: readonly Claim[];
  /** The slot loop has reserved a slot for it. */
  readonly granted: boolean;
  /** What the rest of the fleet holds against it. */
  readonly refusals: () => readonly Cause[];
  /** By pod UID: why the last eviction was refused. */
  readonly refusedEvictions: ReadonlyMap<string, Cause>;
  readonly hasDaemonSet: (namespace: string, name: string) => boolean;
  /** Whether it is one of the controller's own pods, and if so, whether another node could take it. */
  readonly ownPod: (pod: Pod) => 'Movable' | 'Stuck' | undefined;
}

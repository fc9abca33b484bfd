import type { Node, Pod } from '../../api/builtin.js';
import type { NodeRebootSpec, NodeRebootStatus } from '../../api/node-reboot.js';
import type { WaitReason } from '../../api/reboot-vocabulary.js';
import type { Remediation, RemediationTemplate } from '../../api/remediation.js';
import type { DisruptionBudget, PersistentVolume } from '../../api/workloads.js';
import type { Fleet } from './fleet.js';
import type { ForeignLock } from './neighbours.js';
import type { Policy } from './policy.js';
import type { EarlierStages } from './stages/earlier-stage.js';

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
  readonly foreignLease?: ForeignLock;
  /** It is a canary that fell due while no controller was watching, so nobody knows when. */
  readonly fellDueUnseen?: boolean;
}

export interface StageFacts extends NodeFacts {
  /** Without them, every `after` holds its nodes. */
  readonly stages?: EarlierStages;
}

/** What else decides whether a node, taken by itself, may be worked on. */
export interface StartFacts extends StageFacts {
  readonly dryRun: boolean;
  /** The controller has no right to evict. */
  readonly cannotDrain?: boolean;
  /** Unset until they are listed. */
  readonly templates?: readonly RemediationTemplate[];
  /** During work all the node's pods; before that, at least those that match a blocker. */
  readonly pods: readonly Pod[];
  /** Why `pods` may be wrong. */
  readonly podsProblem?: string;
  /** What Prometheus has against a start, or against `verify`. */
  readonly alerts: readonly string[];
  /** The pods or Prometheus have just been asked, and have not answered yet. Nothing moves on meanwhile. */
  readonly loading: boolean;
  readonly kuredLocks: readonly ForeignLock[];
}

/** What the drain must know of a node's pods, besides the pods themselves. */
export interface DrainFacts {
  /** The UIDs of the pods whose DaemonSet no longer exists. */
  readonly orphanedPods: ReadonlySet<string>;
  /** By UID: the controller's own pods, and whether another node could take each. */
  readonly ownPods: ReadonlyMap<string, 'Movable' | 'Stuck'>;
  /** How the extra pods that this drain has asked for are getting on. */
  readonly surgeNotes?: readonly string[];
}

/** The slot loop's last answer to a waiting node. */
export interface SlotAnswer {
  readonly granted: boolean;
  /** Why the rest of the fleet leaves no room for it. */
  readonly refusals: readonly Cause[];
}

interface EvictionAttempt {
  readonly count: number;
  readonly nextAt: number;
  /** Why the last one was refused. */
  readonly refusal?: Cause;
}

/** The evictions tried in the present drain. It is not stored: losing it costs one early retry. */
export interface Evictions {
  /** By pod UID. */
  readonly attempts: ReadonlyMap<string, EvictionAttempt>;
  readonly nextRoundAt: number;
}

/** What the API server has just said about the namespaces of the pods that ignore the cordon. */
export interface BudgetRead {
  readonly namespaces: readonly string[];
  readonly budgets: readonly DisruptionBudget[];
  /** The pods on the nodes that are ahead of this one. No budget knows yet that they are about to go down. */
  readonly podsAhead: readonly Pod[];
  readonly problem?: string;
}

/** What the API server has just said about the claims of the pods that stay. */
export interface VolumeRead {
  readonly claims: readonly string[];
  readonly volumes: readonly PersistentVolume[];
  readonly problem?: string;
}

/** What the API server has just said about the kubelet's Lease. With neither member, there is none. */
export interface RenewalRead {
  readonly renewTime?: string;
  readonly problem?: string;
}

/** All that decides a node's next status. */
export interface StatusFacts extends StartFacts, DrainFacts, SlotAnswer {
  /** The controller's own. */
  readonly namespace: string;
  /** Unused so far. It becomes the id of the work or of the order, if this decision makes one. */
  readonly freshId: string;
  readonly fleet: Fleet;
  readonly evictions?: Evictions;
  readonly budgetRead?: BudgetRead;
  readonly volumeRead?: VolumeRead;
  readonly renewalRead?: RenewalRead;
  /** When this leader's term began. Set only for a node that is wanted for maintenance, in a cluster with watchdogs. */
  readonly watchdogsSince?: number;
  /** Why our copy of the cluster may be out of date. */
  readonly clusterProblem?: string;
  /** Why the marks, Lease or escalation that the stored status calls for are not in place. */
  readonly effectProblem?: string;
}

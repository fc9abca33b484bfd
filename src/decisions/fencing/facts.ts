import type { Node, Pod } from '../../api/builtin.js';
import type { PowerStatus } from '../../api/fence-results.js';
import type { DeviceTraits, RetryPolicy } from '../../api/fencing-spec.js';
import type { Remediation } from '../../api/remediation.js';
import type { ObjectRef } from '../../utils/kube-object.js';
import type { Identity } from './identity.js';
import type { State, Wait } from './state.js';

/** Another remediation. */
export interface Peer {
  readonly key: string;
  readonly state: State;
  /** It has locked its node to start or to switch on, which its status may not show yet. */
  readonly hasLock: boolean;
  /** A person says that its machine is off, and that is still being checked. */
  readonly awaitsConfirmation: boolean;
}

/** 0 turns a brake off. */
export interface Brakes {
  readonly maxConcurrent: number;
  readonly maxPerNode: number;
  readonly perNodePeriodMs: number;
}

/** Why a device cannot be used. With `wait` the cause may pass; without it, the spec is at fault. */
export interface DeviceProblem {
  readonly path: string;
  readonly problem: string;
  readonly wait?: Wait;
}

/** A device of an open session. All but its traits are set only for the purpose `fence`. */
export interface SessionDevice extends DeviceTraits {
  readonly identity?: Identity;
  /** That of its whole level. */
  readonly optionsDigest?: string;
  readonly systemUUID?: string;
}

export interface Session {
  /** `fence` uses the Secrets as they are now. The others reach the machines that were told to switch off. */
  readonly purpose: 'fence' | 'status' | 'powerOn';
  readonly devices: readonly (SessionDevice | DeviceProblem)[];
  /** By path, where the devices were asked before an `off`. */
  readonly statusBeforeOff?: Readonly<Record<string, PowerStatus['power']>>;
}

/** What was read before a fence may start. */
export interface StartChecks {
  readonly action: State['action'];
  /** When other remediations began to fence the node. */
  readonly earlierStarts: readonly number[];
}

/** What has been found out since the reconciler last waited. After a wait it must be found out again. */
export interface Recent {
  readonly isFarRuledOut?: boolean;
  readonly startChecks?: StartChecks;
  readonly session?: Session;
  /** Monotonic. When the proof of the fence was last seen to hold. */
  readonly provenAt?: number;
  /** The device has just said so again. The proof holds if the node is still silent too. */
  readonly isStillOff?: boolean;
  readonly isConfirmationChecked?: boolean;
  readonly pods?: readonly Pod[];
}

/** The node's Lease over an unbroken series of readings. Times are monotonic. */
export interface LeaseHistory {
  readonly renewTime?: string;
  readonly durationMs: number;
  readonly readAt: number;
  readonly unchangedSince: number;
}

export interface Deletion {
  /** Unset once every pod is deleted. */
  readonly retryAt?: number;
  /** Some pods are left to an eviction by Kubernetes that is under way. */
  readonly awaitsEviction?: boolean;
  /** Monotonic. Until then the controller manager may still believe that the deleted pods are on the node. */
  readonly cacheLagsUntil?: number;
  /** How many deletions failed last time. They may have worked all the same. */
  readonly failures?: number;
  /** The last pod that was deleted. Its replacement shows that the controller manager has caught up. */
  readonly lastPod?: ObjectRef & { readonly uid: string };
}

/** What this leader knows of a remediation beyond its status. Losing it only costs time. */
export interface Memory {
  readonly lease?: LeaseHistory;
  /** The Lease as it was when this leader saw the node silent. */
  readonly silence?: { readonly renewTime?: string };
  /** Pods may just have been deleted that `deletion` does not show, as by a former leader. */
  readonly inheritedRelease?: boolean;
  readonly deletion?: Deletion;
  /** The VolumeAttachments that are waited for. */
  readonly attachments?: readonly string[];
  /** The Lease's `renewTime` at a moment when no `off` could land any more. */
  readonly renewalAfterOff?: string;
}

export interface Timing {
  readonly now: number;
  readonly policy: RetryPolicy;
}

export interface Settings {
  readonly brakes: Brakes;
  /** Where a Lease of fence-agents-remediation counts, besides the remediation's own namespace. */
  readonly farNamespaces: readonly string[];
  /** The node that this controller runs on. */
  readonly controllerNode?: string;
  readonly dryRun: boolean;
}

export interface Facts extends Timing {
  readonly monotonic: number;
  readonly settings: Settings;
  readonly remediation: Remediation;
  readonly state: State;
  /** Only the Node with the pinned UID. */
  readonly node: Node | undefined;
  /** Why the Node's taints are not as they should be. */
  readonly taintError?: string;
  /** The other remediations of this node. */
  readonly peers: readonly Peer[];
  /** All other remediations and the control-plane nodes. Set only where `concernsCluster` asks for them. */
  readonly cluster?: { readonly peers: readonly Peer[]; readonly members: readonly Node[] };
  /** Monotonic. When another remediation, which may be gone, last deleted pods of the node whose names are reused. */
  readonly othersDeletedAt?: number;
  readonly memory: Memory;
  readonly recent: Recent;
}

import type { Node, Pod } from '../../api/builtin.js';
import type { Fault } from '../../api/fault.js';
import type { PowerStatus, Priority, SwitchResult } from '../../api/fence-results.js';
import type { DeviceTraits } from '../../api/fencing-spec.js';
import type { PinnedDevice } from '../../api/remediation-status.js';
import type { ObjectRef } from '../../utils/kube-object.js';
import type { ClusterVersion } from '../cluster-version.js';
import type { DeviceProblem, Session, SessionDevice } from './facts.js';
import type { Identity } from './identity.js';
import type { State, Wait } from './state.js';

/** One reading of a node's Lease in `kube-node-lease`, with the Node as it was then. */
export interface LeaseReading {
  /** Monotonic, and taken before the request, so that a slow reply is never counted as silence. */
  readonly askedAt: number;
  /** For how long the watch on all Leases has seen this renewal stand. */
  readonly watchedSilenceMs?: number;
  readonly renewTime?: string;
  readonly durationSeconds?: number;
  /** By the API server's clock. Unset if the Lease was never renewed, and `Infinity` if that is not on record. */
  readonly renewalStoredAt?: number;
  /** By the API server's clock: when the status of the Node's Ready condition was last written. */
  readonly readyStoredAt?: number;
  readonly node: Node | undefined;
}

/** A leader Lease with the name that fence-agents-remediation uses, and a holder. */
export interface FarLease extends ObjectRef {
  readonly durationMs: number;
  /** For how long this leader has seen it unchanged. */
  readonly unchangedForMs: number;
  /** By the API server's clock. */
  readonly storedAt?: number;
}

export interface PathStatus {
  readonly path: string;
  readonly status: PowerStatus;
  /** Only where an "off" is to stand in for an attempt that did not end well. */
  readonly identity?: Identity;
}

export interface SwitchReport {
  readonly path: string;
  /** Unset if nothing was sent. */
  readonly sent?: SwitchResult;
  /** Unset if the command failed, or the device cannot be asked. */
  readonly status?: PowerStatus;
  /** As far as it is known when an `off` has ended. */
  readonly identity?: Identity;
}

/** Every effect, with its arguments and its result. */
interface Effects {
  /** Reads the cluster's version and the agents' metadata, and checks each device's plain options. */
  plan: {
    args: unknown;
    result: {
      readonly clusterVersion: ClusterVersion | undefined;
      readonly faults: readonly Fault[];
      readonly wait?: Wait;
      readonly levels: readonly (readonly PinnedDevice[])[];
    };
  };
  readVersion: { args: unknown; result: ClusterVersion | undefined };
  checkStart: {
    args: { readonly main: PinnedDevice; readonly readsFarLeases: boolean };
    result: {
      readonly main:
        DeviceTraits | { readonly faults: readonly Fault[]; readonly cannotRun?: boolean } | { readonly wait: Wait };
      readonly farLeases: readonly FarLease[];
      readonly earlierStarts: readonly number[];
    };
  };
  deleteRemediation: { args: unknown; result: undefined };
  requestHandOver: { args: unknown; result: undefined };
  /** Counts the fence for the per-node brake. The node is locked from the decision until `started` is stored. */
  start: { args: { readonly started: State }; result: undefined };
  /** Resolves the devices, waits until the driver has room for them, and for a fence asks whose they are. */
  openSession: {
    args: {
      readonly purpose: Session['purpose'];
      readonly paths: readonly string[];
      readonly priority: Priority;
      readonly timeoutMs: number;
      /** Only the end of the term may cut its calls short. */
      readonly isUninterruptible?: boolean;
    };
    result: readonly (SessionDevice | DeviceProblem)[];
  };
  readPower: {
    args: { readonly why: 'beforeOff' | 'recover' | 'lateOff' | 'beforeRelease'; readonly paths: readonly string[] };
    result: readonly PathStatus[];
  };
  /** Sends its command to each device in `send`, and then asks those in `confirm` for their status. */
  fence: {
    args: {
      readonly send: readonly string[];
      readonly confirm: readonly string[];
      /** Those that no earlier attempt has used. It is not stored, so after a crash any of them may have been. */
      readonly untouched: readonly string[];
    };
    result: readonly SwitchReport[];
  };
  readLease: { args: { readonly why: 'afterOff' | 'confirmation' | 'beforeRelease' }; result: LeaseReading };
  withdrawConfirmation: { args: unknown; result: undefined };
  listPods: { args: unknown; result: readonly Pod[] };
  /** `last` goes when all of `pods` are done. The result is what went wrong. */
  deletePods: {
    args: { readonly pods: readonly Pod[]; readonly last?: Pod; readonly awaitsEviction: boolean };
    result: readonly string[];
  };
  /** The UID of the pod that has this name now. */
  findPod: { args: { readonly pod: ObjectRef }; result: string | undefined };
  /** The result is what went wrong. */
  addTaints: { args: unknown; result: string | undefined };
  /** The node's VolumeAttachments, or those of `among` that are left. */
  listAttachments: { args: { readonly among?: readonly string[] }; result: readonly string[] };
  /** Switches on the devices in `send`, and asks all of the session for their status. */
  powerOn: {
    args: { readonly send: readonly string[] };
    result: { readonly reports: readonly SwitchReport[]; readonly lease?: LeaseReading };
  };
  /**
   * `leftOff` is first written to the Node, as its annotation `rekindle.dev/left-off`. `Kept`: the finalizer stays for
   * now, because the remediation knows something that is stored nowhere else yet.
   */
  removeFinalizer: { args: { readonly leftOff?: string }; result: 'Kept' | undefined };
}

export type EffectType = keyof Effects;
export type Effect<T extends EffectType = EffectType> = { [K in T]: { readonly type: K } & Effects[K]['args'] }[T];
export type ValueOf<T extends EffectType> = Effects[T]['result'];

/** `error`: a request that the effect needed has failed. */
export type Result<T extends EffectType = EffectType> = { readonly value: ValueOf<T> } | { readonly error: string };

import type { Resource } from '../utils/kube-object.js';
import type { Taint } from './builtin.js';
import type { DEVICE_RESULTS } from './device-results.js';
import type { Remediation, RemediationTemplate } from './remediation.js';

const API_VERSION = 'fence-agents-remediation.medik8s.io/v1alpha1';

export const remediations: Resource<Remediation> = {
  apiVersion: API_VERSION,
  kind: 'FenceAgentsRemediation',
  plural: 'fenceagentsremediations',
  namespaced: true,
};
export const remediationTemplates: Resource<RemediationTemplate> = {
  apiVersion: API_VERSION,
  kind: 'FenceAgentsRemediationTemplate',
  plural: 'fenceagentsremediationtemplates',
  namespaced: true,
};

export const FENCING_FINALIZER = 'fence-agents-remediation.medik8s.io/far-finalizer';
/** The leader Lease of fence-agents-remediation. */
export const FAR_LEASE_NAME = 'cb305759.medik8s.io';
/** Where fence-agents-remediation's own manifests and OLM install it. */
export const FAR_NAMESPACES = [
  'fence-agents-remediation',
  'openshift-workload-availability',
  'openshift-operators',
  'operators',
];
/** Optional, and used when a spec names no shared Secret. */
export const DEFAULT_SHARED_SECRET = 'fence-agents-credentials-shared';
/** The ConfigMap in which the per-node brake counts recent fences. */
export const RECENT_FENCES_NAME = 'rekindle-recent-fences';
/** The ConfigMap with each node's UUID, and with what fences have shown about its devices. */
export const MACHINES_NAME = 'rekindle-machines';
export const MACHINE_GROUPS = { openShift: 'machine.openshift.io', clusterApi: 'cluster.x-k8s.io' } as const;

export const FencingAnnotation = {
  /** On a remediation: its target. */
  nodeName: 'remediation.medik8s.io/node-name',
  /** On a remediation: the UID that its target must have. */
  nodeUid: 'rekindle.dev/node-uid',
  /** On a remediation: NodeHealthCheck has given up on it. */
  timedOut: 'remediation.medik8s.io/nhc-timed-out',
  /** On a remediation: the UID of the Node whose machine a person switched off. */
  confirmedOff: 'rekindle.dev/confirmed-off',
  /** On a remediation, `true`: the controller deletes it when the node is back. */
  deleteWhenBack: 'rekindle.dev/delete-when-back',
  /** On a remediation: `Drill` must end with the machine on, and `PowerOn` is only for a machine that is off. */
  purpose: 'rekindle.dev/purpose',
  /** On a remediation, `true`: a person says that the virtual machine has no saved state to resume. */
  notSuspended: 'rekindle.dev/not-suspended',
  /** On a template: lets NodeHealthCheck use several templates of this kind. */
  multipleTemplates: 'remediation.medik8s.io/multiple-templates-support',
  /** On a template: a new value asks for a device check, and appears in `status.deviceCheck.request` when it is done. */
  checkRequest: 'rekindle.dev/check-request',
  /** On a Node: the keys of the taints that fencing added, with commas between them. */
  ownedTaints: 'rekindle.dev/fencing-taints',
  /** On a Node: a remediation that is now deleted could not switch its machine on. */
  leftOff: 'rekindle.dev/left-off',
} as const;

export const REMEDIATION_TAINT: Taint = {
  key: 'remediation.medik8s.io/fence-agents-remediation',
  effect: 'NoSchedule',
};
export const EVICTION_TAINT: Taint = { key: 'medik8s.io/fence-agents-remediation', effect: 'NoExecute' };
export const OUT_OF_SERVICE_TAINT: Taint = {
  key: 'node.kubernetes.io/out-of-service',
  value: 'nodeshutdown',
  effect: 'NoExecute',
};
export const FENCING_TAINTS = [REMEDIATION_TAINT, EVICTION_TAINT, OUT_OF_SERVICE_TAINT] as const;

export const FencingCondition = {
  processing: 'Processing',
  actionSucceeded: 'FenceAgentActionSucceeded',
  succeeded: 'Succeeded',
  poweredOn: 'PoweredOn',
  waiting: 'Waiting',
  confirmedOff: 'ConfirmedOff',
} as const;

export const TemplateCondition = {
  validation: 'FenceAgentStatusValidationSucceeded',
  devicesHealthy: 'DevicesHealthy',
} as const;

export const SUCCESS_REASON = 'RemediationFinishedSuccessfully';

/** Why a remediation ends with `Succeeded=False`. */
export const FAILURE_REASONS = [
  'FenceAgentFailed',
  'FenceAgentTimedOut',
  'RemediationInterruptedByNHC',
  'RemediationFinishedNodeNotFound',
  'RemediationDeleted',
  'InvalidSpec',
  'NodeInAnotherCluster',
  'NodeStillRunning',
  'ReleaseFailed',
  'FenceUnconfirmed',
  'WrongMachine',
  'IdentityUnverified',
] as const;
export type FailureReason = (typeof FAILURE_REASONS)[number];

/** Why a remediation has `Waiting=True`. */
export const WAIT_REASONS = [
  'SecretUnavailable',
  'AgentUnavailable',
  'MachineUnavailable',
  'OtherOperatorActive',
  'OutdatedCRD',
  'ControllerOnTarget',
  'ControlPlaneQuorum',
  'OtherRemediationActive',
  'ConcurrentFenceLimit',
  'NodeFenceLimit',
  'DryRun',
  'RequestFailed',
  'OffUnconfirmed',
  'LeaseUnavailable',
  'EvictionInProgress',
] as const;
export type WaitReason = (typeof WAIT_REASONS)[number];

export type DeviceResult = (typeof DEVICE_RESULTS)[number];

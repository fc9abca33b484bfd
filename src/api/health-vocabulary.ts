import type { Resource } from '../utils/kube-object.js';
import type { HealthPolicy } from './health-policy.js';

export const healthPolicies: Resource<HealthPolicy> = {
  apiVersion: 'rekindle.dev/v1alpha1',
  kind: 'HealthPolicy',
  plural: 'healthpolicies',
  namespaced: false,
};

export const HealthCondition = { Valid: 'Valid', Paused: 'Paused', Storm: 'Storm', Covered: 'Covered' } as const;

/** On a remediation, with the value `true`: a HealthPolicy made it. */
export const HEALTH_FENCE_LABEL = 'rekindle.dev/health-fence';
/** On a Node, with the value `true`: no medik8s operator repairs it, and neither do we. */
export const EXCLUDE_FROM_REMEDIATION_LABEL = 'remediation.medik8s.io/exclude-from-remediation';
/** On a Node, with the value `Working` from before OpenShift's drain until after its reboot. */
export const OPENSHIFT_UPDATE_ANNOTATION = 'machineconfiguration.openshift.io/state';

/** Why nothing is being done for a silent or ill node right now. */
export type HealthWaitReason =
  | 'PolicyInvalid'
  | 'Paused'
  | 'DryRun'
  | 'Cluster'
  | 'Exempt'
  | 'UpdateStuck'
  | 'InProgress'
  | 'NotCovered'
  | 'Storm'
  | 'Delay'
  | 'Witness'
  | 'OtherNodes'
  | 'NodeLease'
  | 'BackOff'
  | 'StaleCondition'
  | 'Repairing'
  | 'Fencing'
  | 'Boot'
  | 'FenceFailed'
  | 'StillDown'
  | 'Quarantined';

export const PHASES = [
  'Idle',
  'Pending',
  'Draining',
  'Applying',
  'Rebooting',
  'Verifying',
  'Fencing',
  'Failed',
  'Quarantined',
  'Maintenance',
] as const;
export type Phase = (typeof PHASES)[number];

/** In order. Steps that a policy does not use are skipped. */
export const STEPS = [
  'Confirming',
  'BeforeDrain',
  'Delaying',
  'WaitingForPods',
  'Evicting',
  'Settling',
  'Ordered',
  'AfterBoot',
  'Verifying',
  'Releasing',
] as const;
export type Step = (typeof STEPS)[number];

export type WaitReason =
  | 'NoPolicy'
  | 'PolicyInvalid'
  | 'Paused'
  | 'Halted'
  | 'Held'
  | 'Ignored'
  | 'Quarantined'
  | 'Window'
  | 'Freeze'
  | 'Stage'
  | 'StageBlocked'
  | 'Soak'
  | 'BackOff'
  | 'Failed'
  | 'CheckFailed'
  | 'Agent'
  | 'HostBusy'
  | 'NodeNotReady'
  | 'NodeLeaving'
  | 'NodeLease'
  | 'Remediation'
  | 'KuredLock'
  | 'BlockingPod'
  | 'Prometheus'
  | 'Budget'
  | 'Topology'
  | 'MaxNotReady'
  | 'ControlPlane'
  | 'Cluster'
  | 'Marks'
  | 'DryRun'
  | 'NoDrain'
  | 'Gate'
  | 'Delay'
  | 'PodsToFinish'
  | 'Eviction'
  | 'DisruptionBudget'
  | 'Migration'
  | 'NotMigratable'
  | 'Surge'
  | 'Volumes'
  | 'Boot'
  | 'Verify';

export type GateFailure = 'GateFailed' | 'GateTimedOut';
export type FailureReason = 'RebootCommandFailed' | 'RebootTimedOut' | 'VerifyTimedOut' | 'UnitFailed' | GateFailure;
/** The reason of a reboot that did not bring the expected kernel. Unlike those above, it keeps no slot. */
export const OLD_KERNEL = 'OldKernel';

export const RebootCondition = { Required: 'RebootRequired', Failed: 'Failed', AgentRunning: 'AgentRunning' } as const;
export const PolicyCondition = {
  Valid: 'Valid',
  Paused: 'Paused',
  Halted: 'Halted',
  SelectsNodes: 'SelectsNodes',
} as const;

/** On a RebootPolicy or a HealthPolicy: any value but `false` pauses it. */
export const PAUSED_ANNOTATION = 'rekindle.dev/paused';
/** On a RebootPolicy: each new value ends a halt and forgets the failures. */
export const RESUME_ANNOTATION = 'rekindle.dev/resume';
/** On a Node, with the value `true`: it is never rebooted and holds no slot. */
export const IGNORE_LABEL = 'rekindle.dev/ignore';
/** On a Node: which of its marks are ours. */
export const MARKS_ANNOTATION = 'rekindle.dev/marks';
export const GATE_PREFIX = 'gate.rekindle.dev/';
/** On a NodeReboot while its node is being worked on. */
export const WORK_FINALIZER = 'rekindle.dev/work';

export const KuredAnnotation = {
  Required: 'weave.works/reboot-required',
  MostRecentlyNeeded: 'weave.works/kured-most-recent-reboot-needed',
  InProgress: 'weave.works/kured-reboot-in-progress',
  Lock: 'weave.works/kured-node-lock',
} as const;

export const EXCLUDE_FROM_LOAD_BALANCERS_LABEL = 'node.kubernetes.io/exclude-from-external-load-balancers';
export const DO_NOT_REMOVE_ANNOTATIONS = {
  'cluster-autoscaler.kubernetes.io/scale-down-disabled': 'true',
  'karpenter.sh/do-not-disrupt': 'true',
} as const;
export const BEING_REMOVED_TAINTS: readonly string[] = [
  'ToBeDeletedByClusterAutoscaler',
  'karpenter.sh/disrupted',
  'karpenter.sh/disruption',
];

/** The Lease by which the medik8s operators keep out of each other's way. */
export const NODE_LEASE = { namespace: 'medik8s-leases', prefix: 'node-', holder: 'rekindle' } as const;

/** The labels of the controller's own pods. */
export const CONTROLLER_POD_LABELS = {
  'app.kubernetes.io/name': 'rekindle',
  'app.kubernetes.io/component': 'controller',
} as const;
export const AGENT_POD_SELECTOR = 'app.kubernetes.io/name=rekindle,app.kubernetes.io/component=agent';

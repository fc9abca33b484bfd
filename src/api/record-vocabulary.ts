import { digest } from '../utils/digest.js';
import type { Resource } from '../utils/kube-object.js';
import type { DisruptionRecord } from './disruption-record.js';

export const disruptionRecords: Resource<DisruptionRecord> = {
  apiVersion: 'rekindle.dev/v1alpha1',
  kind: 'DisruptionRecord',
  plural: 'disruptionrecords',
  namespaced: false,
};

export const RECORD_TYPES = ['Reboot', 'Apply', 'Fence', 'Maintenance', 'UnorderedBoot'] as const;
export type RecordType = (typeof RECORD_TYPES)[number];

/** `Request` is also a MaintenanceRequest, and any remediation that the controller did not make. */
export const TRIGGERS = ['Due', 'Request', 'Repair', 'Drill', 'Escalation', 'PowerOn', 'Unknown'] as const;
export type Trigger = (typeof TRIGGERS)[number];

/**
 * - `IgnoreSchedule`: windows and freezes did not count.
 * - `Force`: blockers did not count, and the drain was allowed to time out.
 * - `ForcedDrain`: the drain timed out, and the work went on with pods still on the node.
 * - `Promotion`: the node did not wait for the policies in `after`.
 * - `ConfirmedOff`: a person's word took the place of the device's.
 */
export const OVERRIDES = ['IgnoreSchedule', 'Force', 'ForcedDrain', 'Promotion', 'ConfirmedOff'] as const;
export type Override = (typeof OVERRIDES)[number];

/** Kubernetes does not tell a controller who wrote an object. So all but the two policies are what the writer said. */
export const NAME_SOURCES = [
  'RebootPolicy',
  'HealthPolicy',
  'CommandLine',
  'Requester',
  'FieldManager',
  'Owner',
] as const;
export type NameSource = (typeof NAME_SOURCES)[number];

export const MAX_RECORDED_PODS = 30;

/** Copies of a record's fields, for selectors. Unlike the fields they can be edited, so they prove nothing. */
export const RecordLabel = {
  node: 'rekindle.dev/node',
  type: 'rekindle.dev/type',
  trigger: 'rekindle.dev/trigger',
  outcome: 'rekindle.dev/outcome',
} as const;

export const RecordAnnotation = {
  /** On a remediation: who made it with `rekindle fence`, by the name of their account on their own machine. */
  askedBy: 'rekindle.dev/asked-by',
  /** On a remediation: likewise, who said that the machine is off. */
  confirmedBy: 'rekindle.dev/confirmed-by',
  /** On a record: stands for the process that created it. */
  writer: 'rekindle.dev/writer',
} as const;

const MAX_LABEL_LENGTH = 63;

/** A Node's name, shortened if it is too long for a label. */
export function nodeLabelValue(nodeName: string): string {
  if (nodeName.length <= MAX_LABEL_LENGTH) return nodeName;
  return `${nodeName.slice(0, 50).replace(/[.-]+$/, '')}-${digest([nodeName]).slice(0, 12)}`;
}

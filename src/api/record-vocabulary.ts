import { digest } from '../utils/digest.js';
import type { Resource } from '../utils/kube-object.js';
import type { DisruptionRecord } from './disruption-record.js';

export const disruptionRecords: Resource<DisruptionRecord> = {
  apiVersion: 'rekindle.dev/v1alpha1',
  kind: 'DisruptionRecord',
  plural: 'disruptionrecords',
  namespaced: false,
};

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

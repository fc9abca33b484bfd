import { findCondition, withCondition } from '../../api/conditions.js';
import { namedNodes } from '../../api/fencing-spec.js';
import { FencingAnnotation, TemplateCondition } from '../../api/fencing-vocabulary.js';
import type { Condition } from '../../api/fields.js';
import type { RemediationTemplate } from '../../api/remediation.js';
import type { DeviceCheck, DeviceReport, NodeReport, TemplateStatus } from '../../api/remediation-status.js';
import { shortList, truncate } from '../../utils/text.js';
import { timeOf } from '../fencing/state.js';

/** Digests of what a round of checks depends on, beside the template. */
export interface Inputs {
  readonly secrets: string;
  readonly nodes: string;
}

export interface ScheduleFacts {
  readonly template: RemediationTemplate;
  readonly last: DeviceCheck | undefined;
  readonly inputs: Inputs;
  /** 0: only on request. */
  readonly intervalMs: number;
  readonly now: number;
}

export type Due =
  /** `sample`: only the nodes of `statusValidationSample`. `newNodes`: only those with no report yet. */
  { readonly scope: 'all' | 'sample' | 'newNodes' } | { readonly scope: 'none'; readonly until?: number };

export const JITTER = 0.1;
/** Beyond this many messages the status could outgrow what etcd stores. */
const MAX_MESSAGES = 200;

export function joinInputs({ secrets, nodes }: Inputs): string {
  return `${secrets}.${nodes}`;
}

/** The nodes that `FenceAgentStatusValidationSucceeded` covers, and how many were asked for. */
export function validationSample({ spec }: RemediationTemplate): { nodes: string[]; wanted: number } {
  const named = spec ? namedNodes(spec.template.spec) : [];
  const size = spec?.statusValidationSample ?? 0;
  const wanted = typeof size === 'number' ? size : Math.ceil((named.length * parseInt(size, 10)) / 100);
  return { nodes: named.slice(0, Math.max(0, wanted)), wanted };
}

export function isValidated(template: RemediationTemplate): boolean {
  const condition = findCondition(template.status?.conditions, TemplateCondition.validation);
  if (validationSample(template).nodes.length === 0) return condition === undefined;
  return condition?.status !== 'Unknown' && condition?.observedGeneration === template.metadata.generation;
}

export function checksDue({ template, last, inputs, intervalMs, now }: ScheduleFacts): Due {
  const request = template.metadata.annotations?.[FencingAnnotation.checkRequest];
  if (request !== undefined && request !== last?.request) return { scope: 'all' };
  if (intervalMs === 0) return { scope: isValidated(template) ? 'none' : 'sample' };
  if (!last || last.observedGeneration !== template.metadata.generation) return { scope: 'all' };
  // The interval may have been shortened since.
  const until = Math.min(timeOf(last.nextAt), timeOf(last.finishedAt) + intervalMs * (1 + JITTER));
  if (now >= until || !last.inputs.startsWith(`${inputs.secrets}.`)) return { scope: 'all' };
  if (last.inputs !== joinInputs(inputs)) return { scope: 'newNodes' };
  return isValidated(template) ? { scope: 'none', until } : { scope: 'sample' };
}

function devicesOf(report: NodeReport): [string, DeviceReport][] {
  return [['', report], ...Object.entries(report.fallbacks ?? {})];
}

/** Keeps every result, and the messages of the first nodes. */
export function boundedReports(reports: ReadonlyMap<string, NodeReport>): Record<string, NodeReport> {
  let messages = 0;
  const bounded = ({ result, message }: DeviceReport): DeviceReport => {
    return { result, message: message && ++messages <= MAX_MESSAGES ? truncate(message, 800) : undefined };
  };
  const entries = [...reports].map(([node, report]): [string, NodeReport] => {
    const main = bounded(report);
    const fallbacks = Object.entries(report.fallbacks ?? {}).map(([path, one]) => [path, bounded(one)] as const);
    return [node, { ...main, fallbacks: fallbacks.length > 0 ? Object.fromEntries(fallbacks) : undefined }];
  });
  return Object.fromEntries(entries);
}

function healthOf({ nodes }: DeviceCheck): Pick<Condition, 'status' | 'reason' | 'message'> {
  const all = Object.entries(nodes).flatMap(([node, report]) =>
    devicesOf(report).map(([path, { result }]) => ({ name: path ? `${node} ${path}` : node, result })),
  );
  const checked = all.filter(({ result }) => result !== 'Unsupported');
  const bad = checked.filter(({ result }) => result !== 'On' && result !== 'Off');
  if (bad.length > 0) {
    const names = shortList(bad.map(({ name, result }) => `${name} (${result})`));
    return { status: 'False', reason: 'DevicesFailing', message: `Fencing would not work through ${names}.` };
  }
  if (checked.length > 0) return { status: 'True', reason: 'DevicesAnswer', message: 'Every device answers.' };
  if (all.length > 0) return { status: 'Unknown', reason: 'Unsupported', message: 'The agent has no status to check.' };
  const message = 'No Node of this cluster has options of its own here, so none can be fenced with this template.';
  return { status: 'Unknown', reason: 'NoNodes', message };
}

export function withDeviceCheck(status: TemplateStatus, deviceCheck: DeviceCheck, now: number): TemplateStatus {
  const { observedGeneration } = deviceCheck;
  const update = { type: TemplateCondition.devicesHealthy, ...healthOf(deviceCheck), observedGeneration };
  return { ...status, deviceCheck, conditions: withCondition(status.conditions, update, now) };
}

export function withValidationBegun({ status, metadata }: RemediationTemplate, now: number): TemplateStatus {
  const update = {
    type: TemplateCondition.validation,
    status: 'Unknown',
    reason: 'ValidationInProgress',
    message: 'Asking the devices of the sample.',
    observedGeneration: metadata.generation,
  } as const;
  const conditions = withCondition(status?.conditions, update, now);
  return { ...status, conditions, validationFailed: undefined, validationPassed: undefined };
}

/** As with fence-agents-remediation, only a machine that is on passes. */
export function withValidation(
  template: RemediationTemplate,
  reports: ReadonlyMap<string, DeviceReport>,
  now: number,
): TemplateStatus {
  const { nodes } = validationSample(template);
  const status = { ...template.status, validationFailed: undefined, validationPassed: undefined };
  if (nodes.length === 0) {
    return { ...status, conditions: status.conditions?.filter(({ type }) => type !== TemplateCondition.validation) };
  }
  const failures = nodes
    .map((node) => [node, reports.get(node) ?? { result: 'Misconfigured', message: 'no option selects it' }] as const)
    .filter(([, { result }]) => result !== 'On')
    .map(([node, { result, message }], index): [string, string] => {
      return [node, message && index < MAX_MESSAGES ? truncate(`${result}: ${message}`, 800) : result];
    });
  const outcome =
    failures.length > 0
      ? ({
          status: 'False',
          reason: 'ValidationFailed',
          message: `Failed: ${shortList(failures.map(([node]) => node))}.`,
        } as const)
      : ({ status: 'True', reason: 'ValidationSucceeded', message: 'Every machine of the sample is on.' } as const);
  const update = { type: TemplateCondition.validation, ...outcome, observedGeneration: template.metadata.generation };
  const validationFailed = failures.length > 0 ? Object.fromEntries(failures) : undefined;
  return { ...status, validationFailed, conditions: withCondition(status.conditions, update, now) };
}

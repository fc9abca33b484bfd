import { findCondition, withCondition } from '../../api/conditions.js';
import { namedNodes } from '../../api/fencing-spec.js';
import { TemplateCondition } from '../../api/fencing-vocabulary.js';
import type { RemediationTemplate } from '../../api/remediation.js';
import type { DeviceReport, TemplateStatus } from '../../api/remediation-status.js';
import { shortList, truncate } from '../../utils/text.js';
import { MAX_MESSAGE_LENGTH, MAX_MESSAGES } from './reports.js';

/** The nodes that `FenceAgentStatusValidationSucceeded` covers, and how many were asked for. They need not exist. */
export function validationSample({ spec }: RemediationTemplate): { nodes: string[]; wanted: number } {
  const size = spec?.statusValidationSample ?? 0;
  const named = spec && size !== 0 ? namedNodes(spec.template.spec) : [];
  const wanted = typeof size === 'number' ? size : Math.ceil((named.length * parseInt(size, 10)) / 100);
  return { nodes: named.slice(0, Math.max(0, wanted)), wanted };
}

export function isValidated(template: RemediationTemplate): boolean {
  const condition = findCondition(template.status?.conditions, TemplateCondition.validation);
  if (validationSample(template).nodes.length === 0) return condition === undefined;
  return condition?.status !== 'Unknown' && condition?.observedGeneration === template.metadata.generation;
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

/** As with fence-agents-remediation, only a machine that is on passes. A node with no report keeps its last result. */
function failuresOf(template: RemediationTemplate, reports: ReadonlyMap<string, DeviceReport>): Map<string, string> {
  const earlier = new Map(Object.entries(template.status?.validationFailed ?? {}));
  const failures = new Map<string, string>();
  for (const node of validationSample(template).nodes) {
    const report = reports.get(node);
    const detail = report?.message && failures.size < MAX_MESSAGES ? `: ${report.message}` : '';
    const failure = report ? report.result !== 'On' && report.result + detail : earlier.get(node);
    if (failure) failures.set(node, truncate(failure, MAX_MESSAGE_LENGTH));
  }
  return failures;
}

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
  if (!isValidated(template) && nodes.some((node) => !reports.has(node))) return template.status ?? {};
  const failures = failuresOf(template, reports);
  const outcome =
    failures.size > 0
      ? ({ status: 'False', reason: 'ValidationFailed', message: `Failed: ${shortList(failures.keys())}.` } as const)
      : ({ status: 'True', reason: 'ValidationSucceeded', message: 'Every machine of the sample is on.' } as const);
  const update = { type: TemplateCondition.validation, ...outcome, observedGeneration: template.metadata.generation };
  const validationFailed = failures.size > 0 ? Object.fromEntries(failures) : undefined;
  return { ...status, validationFailed, conditions: withCondition(status.conditions, update, now) };
}

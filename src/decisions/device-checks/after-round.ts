import { withCondition } from '../../api/conditions.js';
import { describeFaults } from '../../api/fault.js';
import { TemplateCondition } from '../../api/fencing-vocabulary.js';
import type { RemediationTemplate } from '../../api/remediation.js';
import type { DeviceCheck, NodeReport, TemplateStatus } from '../../api/remediation-status.js';
import { MINUTE } from '../../utils/duration.js';
import { toTimestamp } from '../../utils/timestamp.js';
import { selectorFaults, SELECTS_NO_NODE } from '../template-coverage.js';
import { healthOf } from './health.js';
import { type Facts, inputsOf, JITTER, requestOf, type Round } from './next.js';
import { boundedReports, needsRetry } from './reports.js';
import { unknownNodes } from './unknown-nodes.js';
import { withValidation } from './validation.js';

export interface FinishedRound {
  /** As they were when it began, so that a change during the round leads to another. */
  readonly facts: Facts;
  readonly scope: Round['scope'];
  readonly reports: ReadonlyMap<string, NodeReport>;
  /** From 0 to 1, to spread the templates' rounds. */
  readonly chance: number;
}

const BUSY_RETRY_MS = MINUTE;

function deviceCheckAfter({ facts, scope, reports, chance }: FinishedRound, now: number): DeviceCheck {
  const { template, intervalMs } = facts;
  const earlier = scope === 'changes' ? facts.last : undefined;
  const existing = new Set(facts.nodeNames);
  const all = [...new Map([...Object.entries(earlier?.nodes ?? {}), ...reports])].filter(([name]) =>
    existing.has(name),
  );
  const later = (ms: number): string | undefined => (intervalMs > 0 ? toTimestamp(now + ms) : undefined);
  return {
    ...(earlier ?? { finishedAt: toTimestamp(now), nextAt: later(intervalMs * (1 + JITTER * (2 * chance - 1))) }),
    retryAt: all.some(([, report]) => needsRetry(report)) ? later(BUSY_RETRY_MS) : undefined,
    observedGeneration: template.metadata.generation,
    request: requestOf(template),
    inputs: inputsOf(facts),
    nodes: boundedReports(all),
  };
}

/** `current` is the template as it is now, in the generation that was checked. */
export function statusAfter(current: RemediationTemplate, round: FinishedRound, now: number): TemplateStatus {
  const status = withValidation(current, round.reports, now);
  if (round.scope === 'sample') return status;
  const deviceCheck = deviceCheckAfter(round, now);
  const { template, spec, nodeNames, otherNodeNames = [] } = round.facts;
  const faults = selectorFaults(template);
  const health =
    faults.length > 0
      ? ({ status: 'False', reason: 'InvalidSelector', message: describeFaults(faults) } as const)
      : healthOf(deviceCheck.nodes, unknownNodes(spec, [...nodeNames, ...otherNodeNames]));
  // Every node that a selector matches has a report.
  const message = health.reason === 'NoNodes' && template.spec?.nodeSelector ? SELECTS_NO_NODE : health.message;
  const update = {
    type: TemplateCondition.devicesHealthy,
    ...health,
    message,
    observedGeneration: current.metadata.generation,
  };
  return { ...status, deviceCheck, conditions: withCondition(status.conditions, update, now) };
}

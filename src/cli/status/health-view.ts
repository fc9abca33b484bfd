import type { HealthPolicySummary, HealthSummary } from '../../insight/health.js';
import { age } from '../../insight/wording.js';
import { type Cell, headings, type Line, type Span, table } from '../terminal/layout.js';

const DRY_RUNS_SHOWN = 5;

export function healthSpan({ state, condition, message }: HealthSummary): Span {
  return { text: `${state === 'Ill' ? (condition ?? state) : state}: ${message}`, tone: 'red' };
}

export function healthPolicyTable(policies: readonly HealthPolicySummary[], width: number): Line[] {
  const tones = { Active: 'green', Paused: 'yellow', DryRun: 'yellow', Storm: 'red', Invalid: 'red' } as const;
  const rows = policies.map(({ name, state, nodes, unhealthy, maxUnhealthy, quarantined }): Cell[] => [
    name,
    { text: state, tone: tones[state] },
    ...[nodes, unhealthy, maxUnhealthy, quarantined].map((count) => String(count ?? '-')),
  ]);
  const titles = headings('HEALTH POLICY', 'STATE', 'NODES', 'UNHEALTHY', 'LIMIT', 'QUARANTINED');
  return rows.length > 0 ? table([titles, ...rows], width) : [];
}

/** On a terminal, only the newest. */
export function dryRunTable(policies: readonly HealthPolicySummary[], now: number, width: number): Line[] {
  const rows = policies
    .flatMap(({ dryRuns = [] }) => dryRuns.slice(width === Infinity ? 0 : -DRY_RUNS_SHOWN))
    .map(({ at, node, repair, message }): Cell[] => [`${age(at, now)} ago`, node, repair, message]);
  return rows.length > 0 ? table([headings('DRY RUN', 'NODE', 'REPAIR', 'CAUSE'), ...rows], width) : [];
}

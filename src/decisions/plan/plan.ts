import type { PlannedAction } from '../../api/action.js';
import type { AgentReport } from '../../api/agent-report.js';
import type { Change } from '../../api/change.js';
import type { Rule } from '../../api/rules.js';
import { fullUnitName } from '../../api/unit-name.js';
import { parseDuration } from '../../utils/duration.js';
import { covers } from './coverage.js';

export { ruleFaults } from './coverage.js';

export interface Plan<C extends Change = Change> {
  readonly actions: PlannedAction[];
  /** Each with the indexes of the rules that cover it. */
  readonly changes: (C & { readonly rules: readonly number[] })[];
}

function drainAndReboot(): PlannedAction[] {
  return [{ type: 'Drain' }, { type: 'Reboot' }];
}

function limitMs(timeout = '0s'): number {
  const ms = parseDuration(timeout) ?? 0;
  return ms === 0 ? Infinity : ms;
}

/** One action for two that concern the same unit, with the longer of their limits. */
function merge(first: PlannedAction | undefined, second: PlannedAction): PlannedAction {
  if (!first) return second;
  const { timeout } = limitMs(second.timeout) > limitMs(first.timeout) ? second : first;
  return { ...(first.type === 'Restart' ? first : second), timeout };
}

function actionsOf(rules: readonly Rule[]): PlannedAction[] {
  const asked = rules.flatMap(({ actions, timeout }) => actions.map((action) => ({ ...action, timeout })));
  if (asked.some(({ type }) => type === 'Reboot')) return drainAndReboot();
  let daemonReload: PlannedAction | undefined;
  const byUnit = new Map<string, PlannedAction>();
  for (const { type, unit = '', timeout } of asked) {
    if (type === 'DaemonReload') daemonReload = merge(daemonReload, { type, timeout });
    if (type !== 'Reload' && type !== 'Restart') continue;
    const key = fullUnitName(unit);
    const earlier = byUnit.get(key);
    // A restart keeps its own place in the order, not that of the reload that it absorbs.
    if (earlier?.type === 'Reload' && type === 'Restart') byUnit.delete(key);
    byUnit.set(key, merge(earlier, { type, unit, timeout }));
  }
  const drain: PlannedAction[] = asked.some(({ type }) => type === 'Drain') ? [{ type: 'Drain' }] : [];
  return [...drain, ...(daemonReload ? [daemonReload] : []), ...byUnit.values()];
}

/** The least disruptive actions that the rules call safe for all the changes. The rules must be free of `ruleFaults`. */
export function plan<C extends Change>(changes: readonly C[], rules: readonly Rule[] = []): Plan<C> {
  const decided = changes.map((change) => ({
    ...change,
    rules: rules.flatMap((rule, index) => (covers(rule, change) ? [index] : [])),
  }));
  if (decided.some((change) => change.rules.length === 0)) return { actions: drainAndReboot(), changes: decided };
  const used = new Set(decided.flatMap((change) => change.rules));
  return { actions: actionsOf(rules.filter((_, index) => used.has(index))), changes: decided };
}

/** The plan for what an agent reports. Whatever is in doubt, or that its host does not allow, means a reboot. */
export function planForNode(report: AgentReport, rules: readonly Rule[] | undefined): PlannedAction[] {
  if (!report.due) return [];
  if (!report.changes?.length) return drainAndReboot();
  let actions: PlannedAction[];
  try {
    ({ actions } = plan(report.changes, rules));
  } catch {
    // A malformed pattern might have covered any change. `ruleFaults` names it, and such a policy starts nothing.
    return drainAndReboot();
  }
  const allowed = new Set(report.allowedUnits?.map(fullUnitName));
  return actions.every(({ unit }) => unit === undefined || allowed.has(fullUnitName(unit)))
    ? actions
    : drainAndReboot();
}

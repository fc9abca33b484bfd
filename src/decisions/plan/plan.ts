import type { PlannedAction } from '../../api/action.js';
import type { AgentReport } from '../../api/agent-report.js';
import type { Change } from '../../api/change.js';
import type { Rule } from '../../api/rules.js';
import { fullUnitName } from '../../api/unit-name.js';
import { covers } from './coverage.js';
import { inOrder } from './order.js';

export { ruleFaults } from './coverage.js';

export interface Plan<C extends Change = Change> {
  readonly actions: PlannedAction[];
  /** Each with the indexes of the rules that cover it. */
  readonly changes: (C & { readonly rules: readonly number[] })[];
}

function drainAndReboot(): PlannedAction[] {
  return [{ type: 'Drain' }, { type: 'Reboot' }];
}

function actionsOf(rules: readonly Rule[]): PlannedAction[] {
  const asked = new Set(rules.flatMap(({ actions }) => actions.map(({ type }) => type)));
  const { actions, stuck } = inOrder(rules);
  if (asked.has('Reboot') || stuck.length > 0) return drainAndReboot();
  return asked.has('Drain') ? [{ type: 'Drain' }, ...actions] : actions;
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

/**
 * An agent reports a unit only if it runs old code. A rule that was written for the unit's files, with a `DaemonReload`
 * or a `Reload`, would leave it so. Only `None` says that this is meant.
 */
function leavesStale({ actions, changes }: Plan, rules: readonly Rule[]): boolean {
  const restarted = actions.flatMap(({ type, unit = '' }) => (type === 'Restart' ? fullUnitName(unit) : []));
  const isWaived = (index: number): boolean => rules[index]?.actions[0]?.type === 'None';
  return changes.some(
    (change) => change.kind === 'Unit' && !restarted.includes(change.name) && !change.rules.some(isWaived),
  );
}

/** The plan for what an agent reports. Whatever is in doubt, or that its host does not allow, means a reboot. */
export function planForNode(report: AgentReport, rules: readonly Rule[] = []): PlannedAction[] {
  if (!report.due) return [];
  if (!report.changes?.length) return drainAndReboot();
  let planned: Plan;
  try {
    planned = plan(report.changes, rules);
  } catch {
    // A malformed pattern might have covered any change. `ruleFaults` names it, and such a policy starts nothing.
    return drainAndReboot();
  }
  const allowed = new Set(report.allowedUnits?.map(fullUnitName));
  const isAllowed = planned.actions.every(({ unit }) => unit === undefined || allowed.has(fullUnitName(unit)));
  return isAllowed && !leavesStale(planned, rules) ? planned.actions : drainAndReboot();
}

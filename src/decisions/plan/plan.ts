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

import type { PlannedAction } from '../../api/action.js';
import type { FileChange } from '../../api/change.js';
import { describeFaults } from '../../api/fault.js';
import type { Rule } from '../../api/rules.js';
import { plan, type Plan } from '../../decisions/plan/plan.js';
import { ruleWarnings } from '../../decisions/plan/warnings.js';
import { actionName } from '../../insight/wording.js';
import { printData, warn } from '../output.js';
import { type Cell, headings, type Line, sections, table } from '../terminal/layout.js';
import { Screen } from '../terminal/screen.js';
import type { DiffFlags } from './command.js';
import { readRules } from './policy.js';
import { changesBetween } from './sides.js';

const EXIT_CODES = { nothing: 0, live: 2, reboot: 3 } as const;

function costOf(actions: readonly PlannedAction[]): keyof typeof EXIT_CODES {
  if (actions.length === 0) return 'nothing';
  return actions.some(({ type }) => type === 'Reboot') ? 'reboot' : 'live';
}

function describeActions(actions: readonly { type: string; unit?: string }[]): string {
  return actions.map(actionName).join(', ');
}

function describePlan({ actions, changes }: Plan<FileChange>, rules: readonly Rule[], width: number): Line[] {
  if (changes.length === 0) return [['No changes.'], ['Actions: none']];
  const decision = (indexes: readonly number[]): Cell =>
    indexes.length === 0
      ? { text: 'no rule: Reboot', tone: 'red' }
      : indexes.map((index) => `rules[${index}]: ${describeActions(rules[index]?.actions ?? [])}`);
  const rows = changes.map(({ change, detail, name, rules: indexes }) => [
    detail ? `${change} (${detail})` : change,
    name,
    decision(indexes),
  ]);
  const changeTable = table([headings('CHANGE', 'OF', 'DECIDED BY'), ...rows], width);
  return sections(changeTable, [[`Actions: ${describeActions(actions) || 'none'}`]]);
}

export async function runDiff(before: string, after: string, flags: DiffFlags): Promise<void> {
  const rules = await readRules(flags.policy, flags.policyName);
  const result = plan(await changesBetween(before, after), rules);
  for (const warning of ruleWarnings(rules)) warn(describeFaults([warning]));
  const actions = result.actions.map(({ type, unit }) => ({ type, unit }));
  const screen = new Screen();
  if (flags.output) await printData({ actions, changes: result.changes }, flags.output);
  else screen.print(describePlan(result, rules, screen.width));
  if (flags.exitCode) process.exitCode = EXIT_CODES[costOf(actions)];
}

import type { PlannedAction } from '../../api/action.js';
import type { Rule } from '../../api/rules.js';
import { fullUnitName } from '../../api/unit-name.js';
import { parseDuration, toGoDuration } from '../../utils/duration.js';

interface Step {
  readonly action: PlannedAction;
  /** The keys of the steps that some rule puts just before this one. */
  readonly after: Set<string>;
}

const FIRST_DAEMON_RELOAD = ' ';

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

function add(steps: Map<string, Step>, key: string, action: PlannedAction, previous?: string): string {
  const earlier = steps.get(key);
  const after = new Set([...(earlier?.after ?? []), ...(previous === undefined || previous === key ? [] : [previous])]);
  // Where no rule says otherwise, a restart keeps its own place, not that of the reload that it absorbs.
  if (earlier?.action.type === 'Reload' && action.type === 'Restart') steps.delete(key);
  steps.set(key, { action: merge(earlier?.action, action), after });
  return key;
}

/** By the unit's name. The keys of daemon reloads begin with a space, which no unit's name does. */
function stepsOf(rules: readonly Rule[]): Map<string, Step> {
  const steps = new Map<string, Step>();
  for (const { actions, timeout } of rules) {
    if (actions.some(({ type }) => type === 'DaemonReload'))
      add(steps, FIRST_DAEMON_RELOAD, { type: 'DaemonReload', timeout });
  }
  for (const { actions, timeout } of rules) {
    let previous: string | undefined;
    for (const { type, unit = '' } of actions) {
      if (type === 'Reload' || type === 'Restart') {
        previous = add(steps, fullUnitName(unit), { type, unit, timeout }, previous);
      } else if (type === 'DaemonReload' && previous?.startsWith(' ') === false) {
        // The unit before it may write files that systemd must read.
        previous = add(steps, ` after ${previous}`, { type, timeout }, previous);
      }
    }
  }
  return steps;
}

/**
 * The rules' reloads and restarts, once for each unit, so that every rule's own order holds. Otherwise they keep the
 * order of the rules. `stuck` names the units for which there is no such order; `actions` then lacks them.
 */
export function inOrder(rules: readonly Rule[]): { actions: PlannedAction[]; stuck: string[] } {
  const left = stepsOf(rules);
  const actions: PlannedAction[] = [];
  for (;;) {
    const next = [...left].find(([, { after }]) => ![...after].some((key) => left.has(key)));
    if (!next) return { actions, stuck: [...left.keys()].filter((key) => !key.startsWith(' ')) };
    left.delete(next[0]);
    const { action } = next[1];
    // The agents of 0.1.0 refuse an order with days in it.
    actions.push({ ...action, timeout: action.timeout && toGoDuration(action.timeout) });
  }
}

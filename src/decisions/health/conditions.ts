import type { NodeCondition } from '../../api/builtin.js';
import { parseTimestamp } from '../../utils/timestamp.js';
import { type ConditionRule, msOf, type Policy } from './policy.js';

/** A rule that one of the node's conditions matches. */
export interface Symptom {
  readonly rule: ConditionRule;
  /** Its reporter has not written it for `staleAfter`. */
  readonly isStale: boolean;
}

/** The time is by the node's clock. A wrong clock can only make a condition look stale, which starts nothing. */
function isStale({ lastHeartbeatTime, lastTransitionTime }: NodeCondition, rule: ConditionRule, now: number): boolean {
  const limitMs = msOf(rule.staleAfter);
  return limitMs > 0 && Math.abs(now - (parseTimestamp(lastHeartbeatTime ?? lastTransitionTime) ?? 0)) > limitMs;
}

/** In the policy's order. */
export function symptomsOf(conditions: readonly NodeCondition[], policy: Policy | undefined, now: number): Symptom[] {
  return (policy?.spec.conditions ?? []).flatMap((rule) => {
    const found = conditions.find(({ type, status }) => type === rule.type && status === rule.status);
    return found ? [{ rule, isStale: isStale(found, rule, now) }] : [];
  });
}

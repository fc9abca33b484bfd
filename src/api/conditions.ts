import { truncate } from '../utils/text.js';
import { toSecondTimestamp } from '../utils/timestamp.js';
import type { Condition } from './fields.js';

const MAX_MESSAGE_LENGTH = 4096;

export type ConditionUpdate = Omit<Condition, 'lastTransitionTime'>;

export function findCondition(conditions: readonly Condition[] | undefined, type: string): Condition | undefined {
  return conditions?.find((condition) => condition.type === type);
}

/** Keeps the list's order. `lastTransitionTime` moves only when the status does. */
export function withCondition(
  conditions: readonly Condition[] | undefined,
  update: ConditionUpdate,
  now: number,
): Condition[] {
  const old = findCondition(conditions, update.type);
  const next: Condition = {
    ...update,
    message: truncate(update.message, MAX_MESSAGE_LENGTH),
    lastTransitionTime: old?.status === update.status ? old.lastTransitionTime : toSecondTimestamp(now),
  };
  const all = conditions ?? [];
  return old ? all.map((condition) => (condition === old ? next : condition)) : [...all, next];
}

import type { NodeHealth, RepairType } from '../../api/node-health.js';
import { DAY } from '../../utils/duration.js';
import { toTimestamp } from '../../utils/timestamp.js';
import { hasCome } from '../reboot/time.js';
import type { Facts } from './facts.js';
import { msOf, type Policy } from './policy.js';

export const DRY_RUN_KEPT_MS = 7 * DAY;
const DRY_RUNS_PER_NODE = 10;

function orNothing<T>(items: T[] | undefined): T[] | undefined {
  return items?.length ? items : undefined;
}

/** Drops what no longer counts. Without a policy the repairs are kept for a day, in case it is only being replaced. */
export function withoutExpired({ health, policy, now }: Facts): NodeHealth {
  const periodMs = policy && policy.faults.length === 0 ? msOf(policy.spec.maxRepairs.period) : DAY;
  return {
    ...health,
    repairs: orNothing(health.repairs?.filter(({ at }) => !hasCome(at, now, periodMs))),
    dryRuns: orNothing(health.dryRuns?.filter(({ at }) => !hasCome(at, now, DRY_RUN_KEPT_MS))),
  };
}

export function withRepairCounted(health: NodeHealth, id: string, type: RepairType, now: number): NodeHealth {
  const { repairs = [] } = health;
  if (repairs.some((each) => each.id === id)) return health;
  return { ...health, repairs: [...repairs, { id, type, at: toTimestamp(now) }] };
}

export function hasUsedAllRepairs({ repairs = [] }: NodeHealth, { spec }: Policy): boolean {
  return repairs.length >= spec.maxRepairs.count;
}

export function tooManyRepairs({ spec: { maxRepairs } }: Policy): string {
  return `It needed more than ${maxRepairs.count} repairs in ${maxRepairs.period}`;
}

export function quarantined(health: NodeHealth, message: string, now: number): NodeHealth {
  return { ...health, quarantine: health.quarantine ?? { since: toTimestamp(now), message }, repair: undefined };
}

/** Notes what would have been done, once for each spell of silence or illness. */
export function withDryRun({ health, now }: Facts, since: string, repair: RepairType, message: string): NodeHealth {
  const { dryRuns = [] } = health;
  const isNoted = dryRuns.some((each) => each.at >= since && each.message === message);
  return {
    ...health,
    dryRuns: isNoted ? dryRuns : [...dryRuns, { at: toTimestamp(now), repair, message }].slice(-DRY_RUNS_PER_NODE),
    waitingFor: { reason: 'DryRun', message: `${message}. A ${repair} would follow now, but this is a dry run` },
  };
}

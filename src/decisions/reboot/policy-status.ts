import { type ConditionUpdate, withCondition } from '../../api/conditions.js';
import { describeFaults } from '../../api/fault.js';
import type { RebootPolicy, RebootPolicyStatus } from '../../api/reboot-policy.js';
import { PAUSED_ANNOTATION, PolicyCondition } from '../../api/reboot-vocabulary.js';
import { compareText, shortList } from '../../utils/text.js';
import { toSecondTimestamp } from '../../utils/timestamp.js';
import { currentTally, type Tally } from './failures.js';
import type { Moment } from './moment.js';
import { type Policy, slotCount } from './policy.js';
import { holdsSlotOf } from './slots.js';
import type { Standing } from './standing.js';

const MAX_HOLDERS_SHOWN = 20;

function nextWindow({ calendar }: Policy, time: Moment): RebootPolicyStatus['nextWindow'] {
  if (!calendar) return undefined;
  const period = calendar.periodAt(time.now);
  if (!period) return { open: false };
  const open = time.reached(period.start) && !time.reached(period.end);
  return {
    open,
    start: open ? undefined : toSecondTimestamp(period.start),
    end: Number.isFinite(period.end) ? toSecondTimestamp(period.end) : undefined,
  };
}

export function haltMessage(policy: string, { failures = [] }: Tally): string {
  const culprits = shortList(failures.map(({ node, reason }) => `${node} (${reason})`));
  return `Halted after failures in a row: ${culprits}. Find the cause, then run: rekindle resume ${policy}`;
}

function conditionsOf(policy: Policy, tally: Tally): ConditionUpdate[] {
  const { Valid, Paused, Halted } = PolicyCondition;
  const pausedBy = policy.spec.paused ? 'spec.paused' : `the annotation ${PAUSED_ANNOTATION}`;
  return [
    policy.faults.length === 0
      ? { type: Valid, status: 'True', reason: 'Valid', message: '' }
      : { type: Valid, status: 'False', reason: 'InvalidSpec', message: describeFaults(policy.faults) },
    policy.paused
      ? { type: Paused, status: 'True', reason: 'Paused', message: `Paused by ${pausedBy}` }
      : { type: Paused, status: 'False', reason: 'NotPaused', message: '' },
    tally.haltedAt === undefined
      ? { type: Halted, status: 'False', reason: 'Running', message: '' }
      : { type: Halted, status: 'True', reason: 'TooManyFailures', message: haltMessage(policy.name, tally) },
  ];
}

export function nextPolicyStatus(
  object: RebootPolicy,
  policy: Policy,
  fleet: readonly Standing[],
  time: Moment,
): RebootPolicyStatus {
  const members = fleet.filter((node) => node.policy === policy.name);
  const holders = fleet.filter((node) => holdsSlotOf(policy.name, node)).sort((a, b) => compareText(a.name, b.name));
  const shown = holders.slice(0, MAX_HOLDERS_SHOWN).map(({ name, hold = '' }) => ({ node: name, reason: hold }));
  const tally = currentTally(object, policy.spec.maxFailures, time.now);
  const observedGeneration = object.metadata.generation;
  return {
    observedGeneration,
    nodes: members.length,
    due: members.filter(({ waitingSince }) => waitingSince !== undefined).length,
    inProgress: fleet.filter(({ workPolicy }) => workPolicy === policy.name).length,
    failed: members.filter(({ phase }) => phase === 'Failed').length,
    slots: slotCount(policy, members.length),
    unavailable: holders.length,
    slotHolders: shown.length > 0 ? shown : undefined,
    nextWindow: nextWindow(policy, time),
    ...tally,
    conditions: conditionsOf(policy, tally).reduce(
      (conditions, update) => withCondition(conditions, { ...update, observedGeneration }, time.now),
      object.status?.conditions,
    ),
  };
}

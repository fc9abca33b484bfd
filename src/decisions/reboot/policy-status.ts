import { type ConditionUpdate, withCondition } from '../../api/conditions.js';
import { describeFaults } from '../../api/fault.js';
import type { RebootPolicy, RebootPolicyStatus } from '../../api/reboot-policy.js';
import { PAUSED_ANNOTATION, PolicyCondition } from '../../api/reboot-vocabulary.js';
import { compareText, shortList } from '../../utils/text.js';
import { toSecondTimestamp } from '../../utils/timestamp.js';
import { currentTally, type Tally } from './failures.js';
import { type Availability, usesSlotOf } from './fleet.js';
import { type Policy, slotCount } from './policy.js';
import { selectionOf } from './shadowing.js';
import { hasCome } from './time.js';

const MAX_NODES_SHOWN = 20;

function nextWindow({ calendar }: Policy, now: number): RebootPolicyStatus['nextWindow'] {
  if (!calendar) return undefined;
  const period = calendar.periodAt(now);
  if (!period) return { open: false };
  const open = hasCome(period.start, now) && !hasCome(period.end, now);
  return {
    open,
    start: open ? undefined : toSecondTimestamp(period.start),
    end: Number.isFinite(period.end) ? toSecondTimestamp(period.end) : undefined,
  };
}

function overdueOf(policy: Policy, members: readonly Availability[]): RebootPolicyStatus {
  if (!policy.ms.deadline) return {};
  const names = members.flatMap(({ name, overdue }) => (overdue ? name : [])).sort(compareText);
  return { overdue: names.length, overdueNodes: names.length > 0 ? names.slice(0, MAX_NODES_SHOWN) : undefined };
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
  { fleet, policies }: { readonly fleet: readonly Availability[]; readonly policies: readonly Policy[] },
  now: number,
): RebootPolicyStatus {
  const members = fleet.filter((node) => node.policy === policy.name);
  const holders = fleet.filter((node) => usesSlotOf(policy.name, node)).sort((a, b) => compareText(a.name, b.name));
  const shown = holders
    .slice(0, MAX_NODES_SHOWN)
    .map(({ name, slotReason = '' }) => ({ node: name, reason: slotReason }));
  const tally = currentTally(object, policy.spec.maxFailures, now);
  const observedGeneration = object.metadata.generation;
  return {
    observedGeneration,
    nodes: members.length,
    due: members.filter(({ waitingSince }) => waitingSince !== undefined).length,
    inProgress: fleet.filter(({ workPolicy }) => workPolicy === policy.name).length,
    failed: members.filter(({ phase }) => phase === 'Failed').length,
    ...overdueOf(policy, members),
    slots: slotCount(policy, members.length),
    unavailable: holders.length,
    slotHolders: shown.length > 0 ? shown : undefined,
    nextWindow: nextWindow(policy, now),
    ...tally,
    conditions: [...conditionsOf(policy, tally), selectionOf(policy, policies, fleet)].reduce(
      (conditions, update) => withCondition(conditions, { ...update, observedGeneration }, now),
      object.status?.conditions,
    ),
  };
}

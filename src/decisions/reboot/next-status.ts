import { type ConditionUpdate, withCondition } from '../../api/conditions.js';
import type { NodeRebootStatus, Work } from '../../api/node-reboot.js';
import { bootIdOf } from '../../api/node.js';
import { type Phase, RebootCondition } from '../../api/reboot-vocabulary.js';
import { isUnfinished } from '../../api/remediation-state.js';
import type { Cause, Facts } from './facts.js';
import { fenceEntries, withEntries } from './history.js';
import type { Moment } from './moment.js';
import {
  checkedPlan,
  countRelapses,
  mustRebootInstead,
  type Need,
  needOf,
  rebootLoop,
  reboots,
  reportOf,
} from './need.js';
import { checkFailure, mayStart, obstacles } from './obstacles.js';
import { trackOutage } from './outage.js';
import { DEFAULT_POLICY } from './policy.js';
import { isUnlockedSince } from './standing.js';
import { advance, begin } from './work/advance.js';
import type { Change } from './work/pass.js';

function changed(facts: Facts, change: Change): Facts {
  return { ...facts, status: { ...facts.status, ...change } };
}

function bookkeeping(facts: Facts, time: Moment): Change {
  const { status, policy, remediations } = facts;
  const plan = status.rebootsInARow === undefined ? undefined : checkedPlan(facts);
  return {
    ...trackOutage(facts, time),
    policy: policy?.name,
    rebootsInARow: plan && !reboots(plan) ? undefined : status.rebootsInARow,
    rebootInstead: mustRebootInstead(facts) ? status.rebootInstead : undefined,
    history: withEntries(status.history, fenceEntries(remediations)),
  };
}

/** A failed reboot command is not tried again by itself. */
function standingFailure(facts: Facts, time: Moment): NodeRebootStatus['failure'] {
  const { failure, history } = facts.status;
  if (!failure || failure.bootId !== bootIdOf(facts.node) || isUnlockedSince(facts, failure.at, time)) return undefined;
  const wasRequested = history?.findLast(({ policy }) => policy)?.requestId !== undefined;
  return checkedPlan(facts)?.length === 0 && !wasRequested && !mustRebootInstead(facts) ? undefined : failure;
}

function notDue(facts: Facts): Change {
  const failed = checkFailure(facts);
  // A broken check says neither "due" nor "not due", so the node keeps its marks and its place in the queue.
  if (failed) return { waitingFor: [failed] };
  return { dueSince: undefined, plannedActions: undefined, backOff: undefined, waitingFor: undefined };
}

function waiting(facts: Facts, need: Need, time: Moment): Change {
  const { status, policy } = facts;
  const due = { dueSince: status.dueSince ?? time.timestamp, plannedActions: need.actions };
  if (facts.granted && policy && mayStart(facts, need, time))
    return { ...due, ...begin(facts, policy.name, need, time) };
  const waitingFor = [...obstacles(facts, need, time), ...facts.refusals()];
  // Or each new leader would rewrite every waiting node twice.
  return { ...due, waitingFor: facts.loading && status.waitingFor ? status.waitingFor : waitingFor };
}

function withoutWork(before: Facts, time: Moment): Facts {
  const facts = changed(before, { failure: standingFailure(before, time) });
  const need = needOf(facts);
  if (!need) return changed(facts, notDue(facts));
  const counted = changed(facts, { relapses: countRelapses(facts, need, time.now) });
  return changed(counted, waiting(counted, need, time));
}

function phaseOfWork(work: Work, stored: Phase | undefined): Phase {
  switch (work.step) {
    case 'Confirming':
      return 'Pending';
    case 'Ordered':
      return reboots(work.actions) ? 'Rebooting' : 'Applying';
    case 'AfterBoot':
    case 'Verifying':
      return 'Verifying';
    case 'Releasing':
      return work.result?.outcome === 'Succeeded' ? 'Verifying' : (stored ?? 'Draining');
    default:
      return 'Draining';
  }
}

function failureOf(facts: Facts): Cause<string> | undefined {
  const { failure, work } = facts.status;
  if (failure) return { reason: failure.reason, message: failure.message };
  const loop = work ? undefined : rebootLoop(facts, needOf(facts));
  return loop === undefined ? undefined : { reason: 'StillDue', message: loop };
}

function phaseOf({ status, remediations }: Facts, hasFailed: boolean): Phase {
  if (remediations.some(isUnfinished)) return 'Fencing';
  if (hasFailed) return 'Failed';
  if (status.work) return phaseOfWork(status.work, status.phase);
  return status.dueSince === undefined ? 'Idle' : 'Pending';
}

function requiredCondition(facts: Facts): ConditionUpdate {
  const type = RebootCondition.Required;
  const need = needOf(facts);
  if (need && reboots(need.actions)) {
    return { type, status: 'True', reason: need.request ? 'Requested' : 'Due', message: need.reason };
  }
  if (need) return { type, status: 'False', reason: 'LesserActionsSuffice', message: need.reason };
  const failed = checkFailure(facts);
  if (failed) return { type, status: 'Unknown', ...failed };
  if (!reportOf(facts)) return { type, status: 'Unknown', reason: 'NoReport', message: 'No report from this boot' };
  return { type, status: 'False', reason: 'NotDue', message: 'Nothing is due' };
}

function summarised(facts: Facts, time: Moment): NodeRebootStatus {
  const { status, effectProblem } = facts;
  const failure = failureOf(facts);
  const failed: ConditionUpdate = failure
    ? { type: RebootCondition.Failed, status: 'True', ...failure }
    : { type: RebootCondition.Failed, status: 'False', reason: 'NoFailure', message: '' };
  const waitingFor = (status.waitingFor ?? []).filter(({ reason }) => reason !== 'Marks');
  if (effectProblem !== undefined) waitingFor.push({ reason: 'Marks', message: effectProblem });
  return {
    ...status,
    phase: phaseOf(facts, failure !== undefined),
    waitingFor: waitingFor.length > 0 ? waitingFor : undefined,
    conditions: withCondition(withCondition(status.conditions, requiredCondition(facts), time.now), failed, time.now),
  };
}

/** The whole decision for one node. `time.wakeAt` then tells when to decide again. */
export function nextStatus(stored: Facts, time: Moment): NodeRebootStatus {
  let facts = changed(stored, bookkeeping(stored, time));
  const { work } = facts.status;
  if (work) {
    const policy = facts.workPolicy ?? DEFAULT_POLICY;
    facts = { ...changed(facts, { waitingFor: undefined, ...advance({ facts, work, policy, time }) }), granted: false };
  }
  return summarised(facts.status.work ? facts : withoutWork(facts, time), time);
}

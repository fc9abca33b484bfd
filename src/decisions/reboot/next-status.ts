import { type ConditionUpdate, withCondition } from '../../api/conditions.js';
import { isInMaintenance } from '../../api/maintenance-state.js';
import type { NodeRebootStatus, Work } from '../../api/node-reboot.js';
import { bootIdOf } from '../../api/node.js';
import { OLD_KERNEL, type Phase, RebootCondition } from '../../api/reboot-vocabulary.js';
import { isUnfinished } from '../../api/remediation-state.js';
import { toTimestamp } from '../../utils/timestamp.js';
import { missingAgent, NO_REPORT } from '../agent-presence.js';
import { isUnlockedSince } from './availability.js';
import { trackDeadline } from './deadline.js';
import { refusedDrill } from './drill-refusal.js';
import {
  checkedPlan,
  countRelapses,
  hostWorkOf,
  mustRebootInstead,
  type DueWork,
  dueWorkOf,
  ownWorkOf,
  policyOfWork,
  rebootLoop,
  reboots,
  reportOf,
} from './due-work.js';
import type { Cause, StatusFacts } from './facts.js';
import { withFences } from './history.js';
import { withChecks } from './kept-checks.js';
import { stillExpects, withKernels } from './kernel.js';
import { checkFailure, mayStart, obstacles } from './obstacles.js';
import { trackOutage } from './outage.js';
import { DEFAULT_POLICY } from './policy.js';
import { trackStages } from './stages/hold.js';
import { trackUptime } from './uptime.js';
import { advance } from './work/advance.js';
import { begin, fleetRefusals, type StatusChange } from './work/steps.js';
import { withEditedLimits } from './work/time-limits.js';

function changed(facts: StatusFacts, change: StatusChange): StatusFacts {
  return { ...facts, status: { ...facts.status, ...change } };
}

function bookkeeping(facts: StatusFacts, now: number): StatusChange {
  const { status, policy, remediations } = facts;
  const plan = status.rebootsInARow === undefined ? undefined : checkedPlan(facts);
  return {
    ...trackOutage(facts, now),
    uptime: trackUptime(facts, now),
    policy: policy?.name,
    agentOptional: policy?.spec.requireAgents === false || undefined,
    rebootsInARow: plan && !reboots(plan) ? undefined : status.rebootsInARow,
    rebootInstead: mustRebootInstead(facts) ? status.rebootInstead : undefined,
    unitsToCheck: status.work || mustRebootInstead(facts) ? status.unitsToCheck : undefined,
    work: status.work && withEditedLimits(withKernels(status.work, facts), facts.workPolicy),
    history: withFences(status.history, remediations),
  };
}

/** Neither a failed reboot command nor a kernel that did not boot is tried again by itself. */
function lastingFailure(facts: StatusFacts, now: number): NodeRebootStatus['failure'] {
  const { failure, history } = facts.status;
  if (!failure || failure.bootId !== bootIdOf(facts.node) || isUnlockedSince(facts, failure.at, now)) return undefined;
  if (failure.reason === OLD_KERNEL) return stillExpects(facts, failure) ? failure : undefined;
  const wasRequested = history?.findLast(({ policy }) => policy)?.requestId !== undefined;
  return checkedPlan(facts) && !hostWorkOf(facts) && !wasRequested ? undefined : failure;
}

function notDue(facts: StatusFacts): StatusChange {
  const failed = checkFailure(facts);
  // A broken check says neither "due" nor "not due", so the node keeps its marks and its place in the queue.
  if (failed) return { waitingFor: [failed] };
  return { dueSince: undefined, plannedActions: undefined, backOff: undefined, waitingFor: undefined };
}

function waiting(facts: StatusFacts, dueWork: DueWork, now: number): StatusChange {
  const { status } = facts;
  const policy = policyOfWork(facts, dueWork);
  const due = { dueSince: status.dueSince ?? toTimestamp(now), plannedActions: dueWork.actions };
  if (facts.granted && policy && facts.effectProblem === undefined && mayStart(facts, now))
    return { ...due, ...begin(facts, policy.name, dueWork, now) };
  const waitingFor = [...obstacles(facts, dueWork, now), ...facts.refusals];
  // The stored reasons stay until the answers are in, or each new leader would rewrite every waiting node twice.
  return { ...due, waitingFor: facts.loading && status.waitingFor ? status.waitingFor : waitingFor };
}

function withoutWork(before: StatusFacts, now: number): StatusFacts {
  const facts = changed(before, { failure: lastingFailure(before, now), ...refusedDrill(before, now) });
  const dueWork = dueWorkOf(facts);
  if (!dueWork) return changed(facts, notDue(facts));
  const { dueSince, waitingFor, rebootsInARow } = facts.status;
  const relapses = countRelapses(facts, dueWork, now);
  // A check that fails unless there is a sentinel never says "not due". A need that comes long after the work is new.
  const isNewNeed = (dueSince ?? relapses) === undefined && waitingFor?.some(({ reason }) => reason === 'CheckFailed');
  const counted = changed(facts, { relapses, rebootsInARow: isNewNeed ? undefined : rebootsInARow });
  return changed(counted, waiting(counted, dueWork, now));
}

function phaseOfWork(work: Work, stored: Phase | undefined): Phase {
  switch (work.step) {
    case 'Confirming':
      return 'Pending';
    case 'Ordered':
      if (work.maintenance) return isInMaintenance(work) ? 'Maintenance' : 'Verifying';
      return reboots(work.actions) ? 'Rebooting' : 'Applying';
    case 'AfterBoot':
    case 'Verifying':
      return 'Verifying';
    case 'Releasing':
      return work.undoing || work.result?.outcome === 'Succeeded' ? 'Verifying' : (stored ?? 'Draining');
    default:
      return 'Draining';
  }
}

function failureOf(facts: StatusFacts): Cause<string> | undefined {
  const { failure, work } = facts.status;
  if (failure) return { reason: failure.reason, message: failure.message };
  const loop = work ? undefined : rebootLoop(facts, dueWorkOf(facts));
  return loop === undefined ? undefined : { reason: 'StillDue', message: loop };
}

function phaseOf({ status, remediations }: StatusFacts, hasFailed: boolean): Phase {
  if (remediations.some(isUnfinished)) return 'Fencing';
  if (status.health?.quarantine && (hasFailed || !status.work)) return 'Quarantined';
  if (hasFailed) return 'Failed';
  if (status.work) return phaseOfWork(status.work, status.phase);
  return status.dueSince === undefined ? 'Idle' : 'Pending';
}

function requiredCondition(facts: StatusFacts): ConditionUpdate {
  const type = RebootCondition.Required;
  const dueWork = ownWorkOf(facts);
  if (dueWork && reboots(dueWork.actions)) {
    return { type, status: 'True', reason: dueWork.request ? 'Requested' : 'Due', message: dueWork.reason };
  }
  if (dueWork) return { type, status: 'False', reason: 'LesserActionsSuffice', message: dueWork.reason };
  const failed = checkFailure(facts);
  if (failed) return { type, status: 'Unknown', ...failed };
  if (!reportOf(facts)) return { type, status: 'Unknown', reason: 'NoReport', message: NO_REPORT };
  const missing = missingAgent(facts.status);
  if (missing) return { type, status: 'Unknown', reason: 'NoAgent', message: missing.message };
  return { type, status: 'False', reason: 'NotDue', message: 'Nothing is due' };
}

function summarised(facts: StatusFacts, now: number): NodeRebootStatus {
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
    conditions: withCondition(withCondition(status.conditions, requiredCondition(facts), now), failed, now),
  };
}

/** The status that a node should have now. */
export function nextStatus(stored: StatusFacts, now: number): NodeRebootStatus {
  let facts = changed(stored, bookkeeping(stored, now));
  const { work } = facts.status;
  if (work) {
    const context = { facts, work, policy: facts.workPolicy ?? DEFAULT_POLICY, now };
    facts = changed(facts, { waitingFor: undefined, ...advance(context) });
    // If the work has just ended, the slot loop has no answer for the node yet.
    if (!facts.status.work) facts = { ...facts, granted: false, refusals: fleetRefusals(context) };
    else facts = changed(facts, { work: withChecks(facts.status.work, facts.workPolicy) });
  }
  facts = changed(facts, trackStages(facts, stored.status, now));
  if (!facts.status.work) facts = withoutWork(facts, now);
  return summarised(changed(facts, { deadline: trackDeadline(stored.status, facts, now) }), now);
}

import { isInMaintenance } from '../../../api/maintenance-state.js';
import type { NodeRebootStatus, Work } from '../../../api/node-reboot.js';
import { bootIdOf } from '../../../api/node.js';
import { OLD_KERNEL } from '../../../api/reboot-vocabulary.js';
import { backoff } from '../../../utils/backoff.js';
import { HOUR, MINUTE, SECOND } from '../../../utils/duration.js';
import { sameJson } from '../../../utils/merge-patch.js';
import { truncate } from '../../../utils/text.js';
import { toTimestamp } from '../../../utils/timestamp.js';
import { isUnlockedSince } from '../availability.js';
import { failureOnDeletion } from '../deleted-node.js';
import {
  checkedPlan,
  drains,
  isLeftBroken,
  type DueWork,
  dueWorkOf,
  fences,
  needsAgent,
  pendingDrill,
  policyOfWork,
  reboots,
} from '../due-work.js';
import type { Cause } from '../facts.js';
import { NO_RESULT, withEntries, workEntry } from '../history.js';
import { isLeaving, isScaledDown } from '../neighbours.js';
import { checkFailure, obstacles } from '../obstacles.js';
import { hasCome } from '../time.js';
import { afterBoot, noticeClaim, rebooting, verifying } from './after-order.js';
import { applying, checkingUnits } from './applying.js';
import {
  awaitingClaim,
  beforeDrain,
  confirming,
  delaying,
  evicting,
  type Preparation,
  settling,
  waitingForPods,
} from './before-order.js';
import { noticeDeferral, unlessBusy } from './busy-host.js';
import { drilling } from './drill.js';
import { isEscalationOf } from './escalation.js';
import { handBack, inMaintenance, returning, unlessRequested } from './maintenance.js';
import { nextRepair, withoutFence } from './repair.js';
import { abort, endWork, type StatusChange, isAtOrAfter, type WorkContext, wait } from './steps.js';
import { undoing } from './undoing.js';

export const MARKS_TIMEOUT_MS = 30 * SECOND;
/** After these, trying again at once would only disturb the node again. */
const BACK_OFF_AFTER = ['DrainTimedOut', 'AgentSilent', 'MarksRefused', 'Unlocked', 'GateFailed', 'GateTimedOut'];

/** An unlock and the Node's removal end the work even after the claim, and wait for no gate. */
function reasonToAbandon({ facts, work, now }: WorkContext): Cause<string> | undefined {
  const since = work.handedBackAt ?? work.startedAt;
  if (isUnlockedSince(facts, since, now)) return { reason: 'Unlocked', message: 'The node was unlocked' };
  return isLeaving(facts.node) ? { reason: 'NodeLeaving', message: 'The Node is being removed' } : undefined;
}

function deletion({ facts, work }: WorkContext): Cause<string> | undefined {
  // After the claim the deletion waits, or the node would skip its gates and `verify`.
  return facts.deleted && !work.claimed ? { reason: 'Deleted', message: 'The NodeReboot was deleted' } : undefined;
}

function mayOutlastWindow({ work, policy }: WorkContext): boolean {
  if (work.step === 'WaitingForPods') return true;
  return policy.spec.schedule.onClose === 'Finish' && isAtOrAfter(work, 'Delaying');
}

function planChanged({ facts, work }: WorkContext, { actions, isRepair }: DueWork): boolean {
  if (isRepair !== work.repair || fences(actions) !== fences(work.actions)) return true;
  if (facts.status.order) return !sameJson(actions, work.actions);
  return drains(actions) !== drains(work.actions) || reboots(actions) !== reboots(work.actions);
}

function reasonToStop(context: WorkContext, dueWork: DueWork): Cause<string> | undefined {
  const { facts, work, now } = context;
  if (policyOfWork(facts, dueWork)?.name !== work.policy) {
    const message = work.policy ? `The node no longer follows policy ${work.policy}` : 'A policy now selects the node';
    return { reason: 'PolicyChanged', message };
  }
  if (planChanged(context, dueWork)) {
    const isCancelledDrill = fences(work.actions) && !work.repair && !pendingDrill(facts);
    const message = isCancelledDrill ? 'The drill was cancelled' : 'The node now needs other actions';
    return { reason: 'PlanChanged', message };
  }
  if (facts.effectProblem !== undefined && hasCome(work.stepSince, now, MARKS_TIMEOUT_MS)) {
    return { reason: 'MarksRefused', message: facts.effectProblem };
  }
  const tolerated = mayOutlastWindow(context) ? ['Window', 'Freeze'] : [];
  return obstacles(facts, dueWork, now).find(({ reason }) => !tolerated.includes(reason));
}

function nextPreparation(context: Preparation): StatusChange {
  switch (context.work.step) {
    case 'Confirming':
      return confirming(context);
    case 'BeforeDrain':
      return beforeDrain(context);
    case 'Delaying':
      return delaying(context);
    case 'WaitingForPods':
      return waitingForPods(context);
    case 'Evicting':
      return evicting(context);
    case 'Settling':
      return settling(context);
    default:
      return awaitingClaim(context);
  }
}

function prepare(context: WorkContext): StatusChange {
  const { facts, work } = context;
  if (bootIdOf(facts.node) !== work.bootId) {
    return abort(context, { reason: 'RebootedMeanwhile', message: 'The node rebooted without an order' });
  }
  const dueWork = dueWorkOf(facts);
  if (work.maintenance && !dueWork?.isMaintenance)
    return abort(context, { reason: 'NoLongerDue', message: 'Its MaintenanceRequest was deleted' });
  if (!dueWork || (work.repair && !dueWork.isRepair)) {
    const message = work.repair ? 'Its HealthPolicy has taken the repair back' : 'The node is no longer due';
    return abort(context, checkFailure(facts) ?? { reason: 'NoLongerDue', message });
  }
  const stop = reasonToStop(context, dueWork);
  if (stop) return abort(context, stop);
  if (facts.effectProblem !== undefined) return wait();
  const preparation = { ...context, dueWork, work: { ...work, actions: dueWork.actions } };
  const change = nextPreparation(preparation);
  return needsAgent(work) ? unlessBusy(preparation, change) : change;
}

function followUp(context: WorkContext): StatusChange {
  const { facts, work } = context;
  if (work.escalation && !work.escalation.created && facts.remediations.some((each) => isEscalationOf(work, each))) {
    return { work: { ...work, escalation: { ...work.escalation, created: true } } };
  }
  if (work.step === 'AfterBoot') return afterBoot(context);
  if (work.step === 'Verifying') return verifying(context);
  return (
    drilling(context) ??
    withoutFence(context) ??
    checkingUnits(context) ??
    (work.maintenance ? returning(context) : undefined) ??
    (reboots(work.actions) ? rebooting(context) : applying(context))
  );
}

function nextBackOff(
  { facts, work, now }: WorkContext,
  result: NonNullable<Work['result']>,
): NodeRebootStatus['backOff'] {
  const { backOff } = facts.status;
  // A restart that itself changes a watched file would otherwise repeat without a pause.
  const wasApplied = result.outcome === 'Succeeded' && !reboots(work.actions) && !(work.repair ?? work.maintenance);
  const isDueAgain = wasApplied && !!checkedPlan(facts)?.length;
  if (!isDueAgain && !BACK_OFF_AFTER.includes(result.reason)) return result.outcome === 'Aborted' ? backOff : undefined;
  const attempts = (backOff?.attempts ?? 0) + 1;
  const cause = isDueAgain
    ? { reason: 'DueAgain', message: 'The node was due again right after its reload or restart' }
    : { reason: result.reason, message: truncate(result.message, 1024) };
  return { ...cause, attempts, until: toTimestamp(now + backoff(attempts, MINUTE, 6 * HOUR)) };
}

function resultOf({ facts, work }: WorkContext): NonNullable<Work['result']> {
  const result = work.result ?? NO_RESULT;
  const isBroken = !work.maintenance && isLeftBroken(facts) && !isLeaving(facts.node);
  if (result.outcome !== 'Aborted' || result.reason === 'Unlocked' || !isBroken) return result;
  // This must count toward the halt, or a change that takes nodes down would take one more after each lockTtl.
  const message = `The node is not Ready after a failed action, and could not be rebooted: ${result.message}`;
  return { outcome: 'Failed', reason: 'ActionFailed', message };
}

function failureAfter(
  { facts, work, now }: WorkContext,
  result: NonNullable<Work['result']>,
): NodeRebootStatus['failure'] {
  const { outcome, reason, message } = result;
  // After a repair that failed, its HealthPolicy decides what follows. A failed drill must not hold up patching.
  if (outcome !== 'Failed' || (work.repair ?? work.drill)) return undefined;
  const failure = { reason, message, at: toTimestamp(now), bootId: work.bootId };
  if (reason !== OLD_KERNEL) return failure;
  return { ...failure, bootId: bootIdOf(facts.node) ?? work.bootId, kernelExpected: work.kernelExpected };
}

/** The marks are undone, so the slot can be freed. */
function finish(context: WorkContext): StatusChange {
  const { facts, work, now } = context;
  const { history, dueSince, returnedAt } = facts.status;
  const result = resultOf(context);
  const isBack = result.outcome === 'Succeeded' || result.reason === OLD_KERNEL;
  const requestId = work.claimed ? work.requestId : dueWorkOf(facts)?.request?.id;
  // It is the cause that calls for a back-off, also where the work counts as failed for another reason.
  const cause = work.result ?? result;
  // A start that was taken back before anything happened would only push real news out of the history.
  const isNews = (work.cordonedAt ?? work.orderedAt) !== undefined || BACK_OFF_AFTER.includes(cause.reason);
  return {
    work: undefined,
    history: isNews ? withEntries(history, [workEntry({ ...work, requestId }, result, toTimestamp(now))]) : history,
    backOff: nextBackOff(context, cause),
    failure: failureAfter(context, result),
    // A node that is due again goes to the back of the queue.
    dueSince: result.outcome === 'Succeeded' ? undefined : dueSince,
    returnedAt: isBack ? toTimestamp(now) : returnedAt,
  };
}

/** A maintenance that took over from failed work is not undone but handed back, so the node still passes that work's checks. */
function unlessOwing(context: WorkContext, change: StatusChange): StatusChange {
  const { facts, work } = context;
  const result = change.work?.result;
  if (!work.owesChecks || !result) return change;
  return { ...handBack(context, { requestId: facts.status.maintenance?.id }), backOff: nextBackOff(context, result) };
}

function unlessEnded(context: WorkContext): StatusChange {
  const { facts, work } = context;
  const lost = isLeaving(facts.node) && !isScaledDown(facts.node) && failureOnDeletion(facts.status);
  if (lost) return endWork(context, lost);
  const end = reasonToAbandon(context);
  if (end) return abort(context, end);
  if (work.claimed) return nextRepair(context) ?? unlessRequested(context, followUp(context));
  const deleted = deletion(context);
  return unlessOwing(context, deleted ? abort(context, deleted) : prepare(context));
}

/** The next change to work in hand. The effects that the stored status calls for have been tried before this. */
export function advance(context: WorkContext): StatusChange {
  const { facts, work } = context;
  if (isInMaintenance(work)) return inMaintenance(context);
  if (work.undoing) return unlessRequested(context, undoing(context, reasonToAbandon(context) !== undefined));
  if (work.step === 'Releasing') return facts.effectProblem === undefined ? finish(context) : wait();
  return noticeDeferral(context) ?? noticeClaim(context) ?? unlessEnded(context);
}

import type { NodeRebootStatus, Work } from '../../../api/node-reboot.js';
import { bootIdOf } from '../../../api/node.js';
import { backoff } from '../../../utils/backoff.js';
import { HOUR, MINUTE, SECOND } from '../../../utils/duration.js';
import { sameJson } from '../../../utils/merge-patch.js';
import { truncate } from '../../../utils/text.js';
import { toTimestamp } from '../../../utils/timestamp.js';
import type { Cause, Facts } from '../facts.js';
import { withEntries, workEntry } from '../history.js';
import type { Moment } from '../moment.js';
import { checkedPlan, drains, isLeftBroken, type Need, needOf, pendingRequest, reboots } from '../need.js';
import { isLeaving } from '../neighbours.js';
import { checkFailure, obstacles } from '../obstacles.js';
import { isUnlockedSince } from '../standing.js';
import { afterBoot, applying, noticeClaim, rebooting, verifying } from './after-order.js';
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
import { isEscalationOf } from './escalation.js';
import { abort, AGENT_TIMEOUT_MS, type Change, isAtOrAfter, type Pass, wait } from './pass.js';

const MARKS_TIMEOUT_MS = 30 * SECOND;
/** After these, trying again at once would only disturb the node again. */
const BACK_OFF_AFTER = ['DrainTimedOut', 'AgentSilent', 'MarksRefused', 'Unlocked'];

export function begin(facts: Facts, policy: string, need: Need, time: Moment): Change {
  const work: Work = {
    id: facts.newId(),
    policy,
    bootId: bootIdOf(facts.node) ?? '',
    actions: need.actions,
    reason: need.reason,
    startedAt: time.timestamp,
    step: 'Confirming',
    stepSince: time.timestamp,
    deadline: time.deadline(AGENT_TIMEOUT_MS),
  };
  return { work, failure: undefined, waitingFor: [{ reason: 'Agent', message: 'Waiting for the agent to confirm' }] };
}

/** These end the work even after the claim. */
function reasonToAbandon({ facts, work, time }: Pass): Cause<string> | undefined {
  if (isUnlockedSince(facts, work.startedAt, time)) return { reason: 'Unlocked', message: 'The node was unlocked' };
  if (isLeaving(facts.node)) return { reason: 'NodeLeaving', message: 'The Node is being removed' };
  // A node that is about to go down must keep its slot and its cordon.
  const isGoingDown = work.claimed && work.step === 'Ordered' && !facts.status.failure;
  return facts.deleted && !isGoingDown ? { reason: 'Deleted', message: 'The NodeReboot was deleted' } : undefined;
}

function mayOutlastWindow({ work, policy }: Pass): boolean {
  if (work.step === 'WaitingForPods') return true;
  return policy.spec.schedule.onClose === 'Finish' && isAtOrAfter(work, 'Delaying');
}

function planChanged({ facts, work }: Pass, { actions }: Need): boolean {
  if (facts.status.order) return !sameJson(actions, work.actions);
  return drains(actions) !== drains(work.actions) || reboots(actions) !== reboots(work.actions);
}

function reasonToStop(pass: Pass, need: Need): Cause<string> | undefined {
  const { facts, work, time } = pass;
  if (facts.policy?.name !== work.policy) {
    return { reason: 'PolicyChanged', message: `The node no longer follows policy ${work.policy}` };
  }
  if (planChanged(pass, need)) return { reason: 'PlanChanged', message: 'The node now needs other actions' };
  if (facts.effectProblem !== undefined && time.reached(work.stepSince, MARKS_TIMEOUT_MS)) {
    return { reason: 'MarksRefused', message: facts.effectProblem };
  }
  const tolerated = mayOutlastWindow(pass) ? ['Window', 'Freeze'] : [];
  return obstacles(facts, need, time).find(({ reason }) => !tolerated.includes(reason));
}

function nextPreparation(pass: Preparation): Change {
  switch (pass.work.step) {
    case 'Confirming':
      return confirming(pass);
    case 'BeforeDrain':
      return beforeDrain(pass);
    case 'Delaying':
      return delaying(pass);
    case 'WaitingForPods':
      return waitingForPods(pass);
    case 'Evicting':
      return evicting(pass);
    case 'Settling':
      return settling(pass);
    default:
      return awaitingClaim(pass);
  }
}

function prepare(pass: Pass): Change {
  const { facts, work } = pass;
  if (bootIdOf(facts.node) !== work.bootId) {
    return abort(pass, { reason: 'RebootedMeanwhile', message: 'The node rebooted without an order' });
  }
  const need = needOf(facts);
  if (!need) return abort(pass, checkFailure(facts) ?? { reason: 'NoLongerDue', message: 'The node is no longer due' });
  const stop = reasonToStop(pass, need);
  if (stop) return abort(pass, stop);
  if (facts.effectProblem !== undefined) return wait();
  return nextPreparation({ ...pass, need, work: { ...work, actions: need.actions } });
}

function followUp(pass: Pass): Change {
  const { facts, work } = pass;
  if (work.escalation && !work.escalation.created && facts.remediations.some((each) => isEscalationOf(work, each))) {
    return { work: { ...work, escalation: { ...work.escalation, created: true } } };
  }
  if (work.step === 'AfterBoot') return afterBoot(pass);
  if (work.step === 'Verifying') return verifying(pass);
  return reboots(work.actions) ? rebooting(pass) : applying(pass);
}

function nextBackOff({ facts, work, time }: Pass, result: NonNullable<Work['result']>): NodeRebootStatus['backOff'] {
  const { backOff } = facts.status;
  // A restart that itself changes a watched file would otherwise repeat without a pause.
  const isDueAgain = result.outcome === 'Succeeded' && !reboots(work.actions) && !!checkedPlan(facts)?.length;
  if (!isDueAgain && !BACK_OFF_AFTER.includes(result.reason)) return result.outcome === 'Aborted' ? backOff : undefined;
  const attempts = (backOff?.attempts ?? 0) + 1;
  const cause = isDueAgain
    ? { reason: 'DueAgain', message: 'The node was due again right after its actions' }
    : { reason: result.reason, message: truncate(result.message, 1024) };
  return { ...cause, attempts, until: toTimestamp(time.now + backoff(attempts, MINUTE, 6 * HOUR)) };
}

function resultOf({ facts, work }: Pass): NonNullable<Work['result']> {
  const result = work.result ?? { outcome: 'Aborted', reason: 'Unknown', message: 'The work ended without a result' };
  const isBroken = isLeftBroken(facts) && !isLeaving(facts.node);
  if (result.outcome !== 'Aborted' || result.reason === 'Unlocked' || !isBroken) return result;
  // Uncounted, a change that takes nodes down could spread from one lockTtl to the next.
  const message = `The node is not Ready after a failed action, and could not be rebooted: ${result.message}`;
  return { outcome: 'Failed', reason: 'ActionFailed', message };
}

/** The marks are undone, so the slot can go. */
function finish(pass: Pass): Change {
  const { facts, work, time } = pass;
  const { history, dueSince, returnedAt } = facts.status;
  const result = resultOf(pass);
  const { outcome, reason, message } = result;
  const requestId = work.claimed ? work.requestId : pendingRequest(facts)?.id;
  // A start that was taken back before anything happened would only push real news out of the history.
  const isNews = work.cordonedAt !== undefined || work.orderedAt !== undefined || BACK_OFF_AFTER.includes(reason);
  return {
    work: undefined,
    history: isNews ? withEntries(history, [workEntry({ ...work, requestId }, result, time.timestamp)]) : history,
    backOff: nextBackOff(pass, result),
    failure: outcome === 'Failed' ? { reason, message, at: time.timestamp, bootId: work.bootId } : undefined,
    // A node that is due again goes to the back of the queue.
    dueSince: outcome === 'Succeeded' ? undefined : dueSince,
    returnedAt: outcome === 'Succeeded' ? time.timestamp : returnedAt,
  };
}

/** The next change to work in hand. The effects that the stored status calls for have been tried before this. */
export function advance(pass: Pass): Change {
  const { facts, work } = pass;
  if (work.step === 'Releasing') return facts.effectProblem === undefined ? finish(pass) : wait();
  const claim = noticeClaim(pass);
  if (claim) return claim;
  const end = reasonToAbandon(pass);
  if (end) return abort(pass, end);
  return work.claimed ? followUp(pass) : prepare(pass);
}

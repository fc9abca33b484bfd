import type { Pod } from '../../../api/builtin.js';
import { bootIdOf } from '../../../api/node.js';
import { isFinished, isPodReady } from '../../../api/pod.js';
import type { FailureReason } from '../../../api/reboot-vocabulary.js';
import { isUnfinished } from '../../../api/remediation-state.js';
import { MINUTE, parseDuration, SECOND } from '../../../utils/duration.js';
import { printable } from '../../../utils/text.js';
import { parseTimestamp, toTimestamp } from '../../../utils/timestamp.js';
import { matches } from '../../selector.js';
import { reboots } from '../due-work.js';
import type { Cause } from '../facts.js';
import { failureEntryId, withEntries, workEntry } from '../history.js';
import { isInService, whyDown } from '../in-service.js';
import { oldKernelResult } from '../kernel.js';
import { podNames } from '../obstacles.js';
import { isSound } from '../policy.js';
import { deadlineAfter, hasCome } from '../time.js';
import { escalated, isEscalation, whyNotEscalated } from './escalation.js';
import { closedGates } from './gates.js';
import {
  type StatusChange,
  drillFailure,
  enter,
  enterGates,
  gatesOf,
  hasNewBoot,
  type WorkContext,
  endWork,
  wait,
} from './steps.js';

// Beyond the actions' own limits: for the agent's report, and for the node to be Ready again.
const APPLY_MARGIN_MS = 2 * MINUTE;
// A kubelet that has just started may report its node before it corrects the status of its pods.
export const STALE_POD_STATUS_MS = 15 * SECOND;

/** The record of a claim, once there is one. A new boot counts too: the claim may have gone with the old report. */
export function noticeClaim({ facts, work, policy, now }: WorkContext): StatusChange | undefined {
  const { order, agent, handledRequest, handledRepair } = facts.status;
  if (work.claimed || !order) return undefined;
  const hasRebooted = [agent?.bootId, bootIdOf(facts.node)].some((id) => id !== undefined && id !== order.bootId);
  if (agent?.claim?.orderId !== order.id && !hasRebooted) return undefined;
  const handled = work.repair
    ? { handledRepair: work.requestId ?? handledRepair }
    : { handledRequest: work.requestId ?? handledRequest };
  if (!reboots(work.actions)) {
    const limits = order.actions.map(({ timeout }) => parseDuration(timeout ?? '0s') ?? 0);
    const limitMs = limits.includes(0) ? 0 : limits.reduce((sum, ms) => sum + ms, APPLY_MARGIN_MS);
    return { work: { ...work, claimed: true, deadline: deadlineAfter(limitMs, now) }, ...handled };
  }
  return {
    work: { ...work, claimed: true, deadline: deadlineAfter(policy.ms.rebootTimeout, now) },
    ...handled,
  };
}

/** A failure that keeps its slot until the node recovers or is unlocked. */
export function fail(context: WorkContext, reason: FailureReason, message: string): StatusChange {
  const { facts, work, now } = context;
  const { failure, history } = facts.status;
  const entry = {
    ...workEntry(work, { outcome: 'Failed', reason, message }, toTimestamp(now)),
    id: failureEntryId(work),
  };
  return {
    failure: failure ?? { reason, message, at: toTimestamp(now), bootId: work.bootId },
    history: failure ? history : withEntries(history, [entry]),
    waitingFor: [{ reason: 'Failed', message: `${message}. rekindle waits until the node recovers or you unlock it` }],
  };
}

export function failAndEscalate(context: WorkContext, reason: FailureReason, message: string): StatusChange {
  const why = context.work.escalation ? undefined : whyNotEscalated(context);
  if (why !== undefined) return { ...fail(context, reason, `${message}. ${why}`), work: context.work };
  return { ...fail(context, reason, message), work: escalated(context) };
}

function succeed(context: WorkContext): StatusChange {
  const { facts, work } = context;
  const cause = work.drill?.verdict?.failure;
  if (cause !== undefined) return { ...endWork(context, drillFailure(cause)), failure: undefined };
  const oldKernel = oldKernelResult(work);
  if (oldKernel) return { ...endWork(context, oldKernel), failure: undefined };
  const isLate = facts.status.history?.some(({ id }) => id === failureEntryId(work)) ?? false;
  const usual = work.maintenance ? 'Maintained' : reboots(work.actions) ? 'Rebooted' : 'Applied';
  // With no order behind it, a maintenance has only seen out the failed work that it took over.
  const reason = isLate || (work.owesChecks && !work.orderedAt) ? 'ReturnedLate' : usual;
  return { ...endWork(context, { outcome: 'Succeeded', reason, message: work.reason }), failure: undefined };
}

function beginVerifying(context: WorkContext): StatusChange {
  const { policy, now } = context;
  const isUsed = policy.podsToVerify.length > 0 || !!policy.spec.verify.queries?.length || policy.ms.stableFor > 0;
  if (!isUsed && isSound(policy, 'spec.verify') && isUp(context)) return succeed(context);
  return enter(context, 'Verifying', { deadline: deadlineAfter(policy.ms.verifyTimeout, now) });
}

export function comeBack(context: WorkContext): StatusChange {
  const back = { ...context, work: { ...context.work, backAt: toTimestamp(context.now), leaseUntil: undefined } };
  const hasGates = gatesOf(context.policy, context.work, 'afterBoot').length > 0;
  return { ...(hasGates ? enterGates(back, 'AfterBoot') : beginVerifying(back)), order: undefined, failure: undefined };
}

/** In service, with no fence that is under way or whose taints we still have to take away. */
export function isUp({ facts }: WorkContext): boolean {
  return isInService(facts) && !facts.remediations.some((each) => isUnfinished(each) || isEscalation(each));
}

/** For a node that `isUp` refuses, to follow "The node". */
export function whyNotUp({ facts }: WorkContext): string {
  return isInService(facts) ? 'still has a FenceAgentsRemediation' : whyDown(facts);
}

export function claimResult({ facts: { status } }: WorkContext): { result?: string; message: string } {
  const claim = status.agent?.claim?.orderId === status.order?.id ? status.agent?.claim : undefined;
  return { result: claim?.result, message: printable(claim?.message ?? 'the agent gave no cause') };
}

export function rebooting(context: WorkContext): StatusChange {
  const { facts, work, policy, now } = context;
  // Ready alone proves nothing: a node that has yet to go down looks just the same.
  const hasBooted = hasNewBoot(context);
  if (hasBooted && isUp(context)) return { ...comeBack(context), rebootsInARow: (facts.status.rebootsInARow ?? 0) + 1 };
  const claim = claimResult(context);
  if (claim.result === 'Failed' && !hasBooted) {
    const message = `The reboot command failed: ${claim.message}`;
    if (!isUp(context) && policy.spec.escalation) return failAndEscalate(context, 'RebootCommandFailed', message);
    return endWork(context, { outcome: 'Failed', reason: 'RebootCommandFailed', message });
  }
  const missing = hasBooted ? `The node has booted but ${whyNotUp(context)}` : 'The node has no new boot';
  if (hasCome(work.deadline, now)) {
    return failAndEscalate(context, 'RebootTimedOut', `${missing} after rebootTimeout (${policy.spec.rebootTimeout})`);
  }
  // lockTtl is about to free its slot for the next node, so the failure must count toward the halt first.
  if (facts.status.lockExpired)
    return fail(context, 'RebootTimedOut', `${missing} after lockTtl (${policy.spec.lockTtl})`);
  return wait({ reason: 'Boot', message: hasBooted ? missing : 'Waiting for the node to boot' });
}

function lostAgain(context: WorkContext): StatusChange | undefined {
  if (!context.facts.status.lockExpired) return undefined;
  return fail(
    context,
    'VerifyTimedOut',
    `The node went down again, for longer than lockTtl (${context.policy.spec.lockTtl})`,
  );
}

export function afterBoot(context: WorkContext): StatusChange {
  const gates = closedGates(context, 'afterBoot');
  if (gates?.failure) return failAndEscalate(context, gates.failure.reason, gates.failure.message);
  if (context.facts.effectProblem !== undefined) return lostAgain(context) ?? wait();
  return lostAgain(context) ?? (gates ? wait(gates.waitingFor) : { ...beginVerifying(context), failure: undefined });
}

function isReadyInThisBoot(pod: Pod, { facts, work, now }: WorkContext): boolean {
  if (!isPodReady(pod)) return false;
  const since = pod.status?.conditions?.find(({ type }) => type === 'Ready')?.lastTransitionTime;
  const isRecent = (parseTimestamp(since) ?? 0) > (parseTimestamp(work.orderedAt) ?? 0);
  const hasBooted = work.maintenance ? bootIdOf(facts.node) !== work.bootId : reboots(work.actions);
  return isRecent || !hasBooted || hasCome(work.backAt, now, STALE_POD_STATUS_MS);
}

function unverifiedPods(context: WorkContext): string[] {
  const { facts, policy } = context;
  if (policy.podsToVerify.length > 0 && facts.podsProblem !== undefined) {
    return [`Cannot see the node's pods: ${facts.podsProblem}`];
  }
  const candidates = facts.pods.filter((pod) => !isFinished(pod) && pod.metadata.deletionTimestamp === undefined);
  return policy.podsToVerify.flatMap(({ text, selector }) => {
    const matching = candidates.filter(({ metadata }) => matches(selector, metadata.labels));
    if (matching.length === 0) return `No pod on the node matches ${printable(text)}`;
    const unready = matching.filter((pod) => !isReadyInThisBoot(pod, context));
    return unready.length > 0 ? `Pod ${podNames(unready)} is not Ready` : [];
  });
}

function unverified(context: WorkContext): string[] {
  const { facts, policy } = context;
  return [
    ...(isUp(context) ? [] : [`The node ${whyNotUp(context)}`]),
    ...(isSound(policy, 'spec.verify') ? [] : [`verify of policy ${policy.name} cannot be evaluated`]),
    ...(facts.effectProblem === undefined ? [] : [facts.effectProblem]),
    ...unverifiedPods(context),
    ...facts.alerts,
  ];
}

export function verifying(context: WorkContext): StatusChange {
  const { facts, policy, now } = context;
  if (facts.loading) return lostAgain(context) ?? wait();
  const unmet = unverified(context);
  const work = {
    ...context.work,
    stableSince: unmet.length > 0 ? undefined : (context.work.stableSince ?? toTimestamp(now)),
  };
  if (hasCome(work.stableSince, now, policy.ms.stableFor)) return succeed(context);
  if (unmet.length === 0) unmet.push(`The node must stay healthy for ${policy.spec.verify.stableFor}`);
  if (hasCome(work.deadline, now)) {
    const message = `verify timed out after ${policy.spec.verify.timeout}: ${unmet.join('; ')}`;
    return failAndEscalate({ ...context, work }, 'VerifyTimedOut', message);
  }
  return { work, ...(lostAgain(context) ?? wait(...unmet.map((message): Cause => ({ reason: 'Verify', message })))) };
}

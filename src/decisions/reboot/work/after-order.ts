import type { Pod } from '../../../api/builtin.js';
import { bootIdOf, isReady } from '../../../api/node.js';
import { isFinished, isPodReady } from '../../../api/pod.js';
import type { FailureReason } from '../../../api/reboot-vocabulary.js';
import { isUnfinished } from '../../../api/remediation-state.js';
import { MINUTE, parseDuration, SECOND } from '../../../utils/duration.js';
import { printable } from '../../../utils/text.js';
import { parseTimestamp } from '../../../utils/timestamp.js';
import { matches } from '../../selector.js';
import type { Cause } from '../facts.js';
import { failureEntryId, withEntries, workEntry } from '../history.js';
import { reboots } from '../need.js';
import { podNames } from '../obstacles.js';
import { isSound } from '../policy.js';
import { beginDrain } from './before-order.js';
import { escalated, isEscalation } from './escalation.js';
import { type Change, closedGates, enter, gatesOf, type Pass, release, wait } from './pass.js';

// Beyond the actions' own limits: for the agent's report, and for the node to be Ready again.
const APPLY_MARGIN_MS = 2 * MINUTE;
// A kubelet that has just started may report its node before it corrects the status of its pods.
const STALE_POD_STATUS_MS = 15 * SECOND;

/** The record of a claim, once there is one. A new boot counts too: the claim may have gone with the old report. */
export function noticeClaim({ facts, work, policy, time }: Pass): Change | undefined {
  const { order, agent, handledRequest } = facts.status;
  if (work.claimed || !order) return undefined;
  const hasRebooted = [agent?.bootId, bootIdOf(facts.node)].some((id) => id !== undefined && id !== order.bootId);
  if (agent?.claim?.orderId !== order.id && !hasRebooted) return undefined;
  if (!reboots(work.actions)) {
    const limits = order.actions.map(({ timeout }) => parseDuration(timeout ?? '0s') ?? 0);
    const limitMs = limits.includes(0) ? 0 : limits.reduce((sum, ms) => sum + ms, APPLY_MARGIN_MS);
    return { work: { ...work, claimed: true, deadline: time.deadline(limitMs) } };
  }
  return {
    work: { ...work, claimed: true, deadline: time.deadline(policy.ms.rebootTimeout) },
    handledRequest: work.requestId ?? handledRequest,
  };
}

/** A failure that keeps its slot until the node recovers or is unlocked. */
function fail(pass: Pass, reason: FailureReason, message: string): Change {
  const { facts, work, time } = pass;
  const { failure, history } = facts.status;
  const entry = {
    ...workEntry(work, { outcome: 'Failed', reason, message }, time.timestamp),
    id: failureEntryId(work),
  };
  return {
    failure: failure ?? { reason, message, at: time.timestamp, bootId: work.bootId },
    history: failure ? history : withEntries(history, [entry]),
    waitingFor: [{ reason: 'Failed', message: `${message}. It waits until it recovers or is unlocked` }],
  };
}

function failAndEscalate(pass: Pass, reason: FailureReason, message: string): Change {
  return { ...fail(pass, reason, message), work: escalated(pass) };
}

function succeed(pass: Pass): Change {
  const { facts, work } = pass;
  const isLate = facts.status.history?.some(({ id }) => id === failureEntryId(work)) ?? false;
  const reason = isLate ? 'ReturnedLate' : reboots(work.actions) ? 'Rebooted' : 'Applied';
  return { ...release(pass, { outcome: 'Succeeded', reason, message: work.reason }), failure: undefined };
}

function beginVerifying(pass: Pass): Change {
  const { policy, time } = pass;
  const isUsed = policy.podsToVerify.length > 0 || !!policy.spec.verify.queries?.length || policy.ms.stableFor > 0;
  if (!isUsed && isSound(policy, 'spec.verify') && isUp(pass)) return succeed(pass);
  return enter(pass, 'Verifying', { deadline: time.deadline(policy.ms.verifyTimeout) });
}

function comeBack(pass: Pass): Change {
  const back = { ...pass, work: { ...pass.work, backAt: pass.time.timestamp, leaseUntil: undefined } };
  const hasGates = gatesOf(pass.policy, pass.work, 'afterBoot').length > 0;
  return { ...(hasGates ? enter(back, 'AfterBoot') : beginVerifying(back)), order: undefined, failure: undefined };
}

/** Ready, with no fence that is under way or whose taints we still have to take away. */
function isUp({ facts }: Pass): boolean {
  return isReady(facts.node) && !facts.remediations.some((each) => isUnfinished(each) || isEscalation(each));
}

function claimResult({ facts: { status } }: Pass): { result?: string; message: string } {
  const claim = status.agent?.claim?.orderId === status.order?.id ? status.agent?.claim : undefined;
  return { result: claim?.result, message: printable(claim?.message ?? 'the agent gave no cause') };
}

export function rebooting(pass: Pass): Change {
  const { facts, work, policy, time } = pass;
  // Ready alone proves nothing: a node that has yet to go down looks just the same.
  const hasBooted = (bootIdOf(facts.node) ?? work.bootId) !== work.bootId;
  if (hasBooted && isUp(pass)) return { ...comeBack(pass), rebootsInARow: (facts.status.rebootsInARow ?? 0) + 1 };
  const claim = claimResult(pass);
  if (claim.result === 'Failed' && !hasBooted) {
    const message = `The reboot command failed: ${claim.message}`;
    if (!isUp(pass) && policy.spec.escalation) return failAndEscalate(pass, 'RebootCommandFailed', message);
    return release(pass, { outcome: 'Failed', reason: 'RebootCommandFailed', message });
  }
  const missing = hasBooted ? 'The node has booted but is not Ready' : 'The node has no new boot';
  if (time.reached(work.deadline)) {
    return failAndEscalate(pass, 'RebootTimedOut', `${missing} after rebootTimeout (${policy.spec.rebootTimeout})`);
  }
  // Its slot goes to the next node now, so this must count toward the halt now.
  if (facts.status.lockExpired)
    return fail(pass, 'RebootTimedOut', `${missing} after lockTtl (${policy.spec.lockTtl})`);
  return wait({ reason: 'Boot', message: hasBooted ? missing : 'Waiting for the node to boot' });
}

function rebootInstead(pass: Pass, cause: string): Change {
  const work = {
    ...pass.work,
    actions: [{ type: 'Drain' as const }, { type: 'Reboot' as const }],
    reason: `An action short of a reboot failed: ${cause}`,
    ...{ claimed: undefined, orderedAt: undefined, drainForced: undefined },
  };
  return { ...beginDrain({ ...pass, work }), order: undefined, rebootInstead: work.bootId };
}

export function applying(pass: Pass): Change {
  const { facts, work, time } = pass;
  const { result, message } = claimResult(pass);
  const hasBooted = (bootIdOf(facts.node) ?? work.bootId) !== work.bootId;
  if ((result === 'Succeeded' || hasBooted) && isUp(pass)) return comeBack(pass);
  if (result === 'Failed' && !hasBooted) return rebootInstead(pass, message);
  const missing = result === 'Succeeded' || hasBooted ? 'the node to be Ready' : "the agent's result";
  if (time.reached(work.deadline)) return rebootInstead(pass, `timed out waiting for ${missing}`);
  return wait({ reason: 'Agent', message: `Waiting for ${missing}` });
}

function lostAgain(pass: Pass): Change | undefined {
  if (!pass.facts.status.lockExpired) return undefined;
  return fail(
    pass,
    'VerifyTimedOut',
    `The node went down again, for longer than lockTtl (${pass.policy.spec.lockTtl})`,
  );
}

export function afterBoot(pass: Pass): Change {
  // Until the gates are set anew, a `done` may be left from before the drain.
  if (pass.facts.effectProblem !== undefined) return lostAgain(pass) ?? wait();
  const gates = closedGates(pass, 'afterBoot');
  return lostAgain(pass) ?? (gates ? wait(gates) : beginVerifying(pass));
}

function isReadyInThisBoot(pod: Pod, { work, time }: Pass): boolean {
  if (!isPodReady(pod)) return false;
  const since = pod.status?.conditions?.find(({ type }) => type === 'Ready')?.lastTransitionTime;
  const isRecent = (parseTimestamp(since) ?? 0) > (parseTimestamp(work.orderedAt) ?? 0);
  return isRecent || !reboots(work.actions) || time.reached(work.backAt, STALE_POD_STATUS_MS);
}

function unverifiedPods(pass: Pass): string[] {
  const { facts, policy } = pass;
  if (policy.podsToVerify.length > 0 && facts.podsProblem !== undefined) {
    return [`Cannot see the node's pods: ${facts.podsProblem}`];
  }
  const candidates = facts.pods.filter((pod) => !isFinished(pod) && pod.metadata.deletionTimestamp === undefined);
  return policy.podsToVerify.flatMap(({ text, selector }) => {
    const matching = candidates.filter(({ metadata }) => matches(selector, metadata.labels));
    if (matching.length === 0) return `No pod on the node matches ${printable(text)}`;
    const unready = matching.filter((pod) => !isReadyInThisBoot(pod, pass));
    return unready.length > 0 ? `Pod ${podNames(unready)} is not Ready` : [];
  });
}

function unverified(pass: Pass): string[] {
  const { facts, policy } = pass;
  return [
    ...(isUp(pass) ? [] : ['The node is not Ready']),
    ...(isSound(policy, 'spec.verify') ? [] : [`verify of policy ${policy.name} cannot be evaluated`]),
    ...(facts.effectProblem === undefined ? [] : [facts.effectProblem]),
    ...unverifiedPods(pass),
    ...facts.alerts,
  ];
}

export function verifying(pass: Pass): Change {
  const { facts, policy, time } = pass;
  if (facts.loading) return lostAgain(pass) ?? wait();
  const unmet = unverified(pass);
  const work = { ...pass.work, stableSince: unmet.length > 0 ? undefined : (pass.work.stableSince ?? time.timestamp) };
  if (time.reached(work.stableSince, policy.ms.stableFor)) return succeed(pass);
  if (unmet.length === 0) unmet.push(`It must stay healthy for ${policy.spec.verify.stableFor}`);
  if (time.reached(work.deadline)) {
    const message = `verify timed out after ${policy.spec.verify.timeout}: ${unmet.join('; ')}`;
    return failAndEscalate({ ...pass, work }, 'VerifyTimedOut', message);
  }
  return { work, ...(lostAgain(pass) ?? wait(...unmet.map((message): Cause => ({ reason: 'Verify', message })))) };
}

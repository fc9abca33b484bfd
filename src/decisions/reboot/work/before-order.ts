import type { Pod } from '../../../api/builtin.js';
import type { Order } from '../../../api/node-reboot.js';
import { formatDuration, MINUTE } from '../../../utils/duration.js';
import { parseTimestamp, toTimestamp } from '../../../utils/timestamp.js';
import { drainCauses, podsToLeave } from '../drain.js';
import type { Cause } from '../facts.js';
import { drains, isLeftBroken, type Need, reboots, reportOf } from '../need.js';
import { livePods, openUntil, podNames, scheduleObstacle } from '../obstacles.js';
import { leaseDeadline } from './escalation.js';
import { abort, AGENT_TIMEOUT_MS, type Change, closedGates, enter, gatesOf, type Pass, wait } from './pass.js';

// We withdraw an unclaimed order much sooner. The expiry is for a controller that has died, and leaves room for skew.
const ORDER_LIFE_MS = 2 * MINUTE;

/** The node is still due, and nothing stands in its way. */
export interface Preparation extends Pass {
  readonly need: Need;
}

const agentSilent = (what: string): Cause<string> => ({
  reason: 'AgentSilent',
  message: `The agent did not ${what} within ${formatDuration(AGENT_TIMEOUT_MS)}; check its pod and the node's clock`,
});

/** Nothing moves on while our view of the cluster or the node's pods is in doubt. */
function doubt({ facts }: Pass): Change | undefined {
  if (facts.loading) return { waitingFor: facts.status.waitingFor };
  const problem = facts.clusterProblem ?? facts.podsProblem;
  return problem === undefined ? undefined : wait({ reason: 'Cluster', message: `Cannot see the cluster: ${problem}` });
}

function isForced({ policy, need }: Preparation): boolean {
  return policy.spec.drain.onTimeout === 'Reboot' || need.request?.force === true;
}

function podsInTheWay(pass: Preparation): Pod[] {
  const { facts, work, policy, time } = pass;
  return !drains(work.actions) || (work.drainForced && isForced(pass)) ? [] : podsToLeave(facts, policy, time);
}

function startEvicting(pass: Pass): Change {
  const { work, policy, time } = pass;
  const cordonedAt = work.cordonedAt ?? time.timestamp;
  return enter(pass, 'Evicting', { cordonedAt, drainDeadline: time.deadline(policy.ms.drainTimeout) });
}

function cordon(pass: Pass): Change {
  const { work, policy, time } = pass;
  if (policy.podsToWaitFor.length === 0) return startEvicting(pass);
  const cordonedAt = work.cordonedAt ?? time.timestamp;
  return enter(pass, 'WaitingForPods', { cordonedAt, deadline: time.deadline(policy.ms.waitForPods) });
}

function delayDrain(pass: Pass): Change {
  const deadline = pass.time.deadline(pass.policy.ms.drainDelay);
  return deadline === undefined ? cordon(pass) : enter(pass, 'Delaying', { deadline });
}

export function beginDrain(pass: Pass): Change {
  return gatesOf(pass.policy, pass.work, 'beforeDrain').length > 0 ? enter(pass, 'BeforeDrain') : delayDrain(pass);
}

function giveOrder(pass: Preparation): Change {
  const { facts, work, policy, need, time } = pass;
  const quorum = facts.refusals().find(({ reason }) => reason === 'ControlPlane');
  if (quorum) return abort(pass, quorum);
  const mayOverrun = policy.spec.schedule.onClose === 'Finish';
  const closesAt = mayOverrun ? Infinity : (openUntil(policy, need, time) ?? time.now);
  const order: Order = {
    id: facts.newId(),
    bootId: work.bootId,
    expiresAt: toTimestamp(Math.min(time.now + ORDER_LIFE_MS, closesAt)),
    actions: work.actions.filter(({ type }) => type !== 'Drain'),
    changesId: reboots(work.actions) ? undefined : reportOf(facts)?.changesId,
  };
  const fields = {
    deadline: time.deadline(AGENT_TIMEOUT_MS),
    orderedAt: time.timestamp,
    requestId: need.request?.id,
    leaseUntil: leaseDeadline(pass),
  };
  return { ...enter(pass, 'Ordered', fields), order };
}

/** Giving the slot back, unlike waiting, cannot lock two nodes together. */
function lostRoom(pass: Pass): Change | undefined {
  const [refusal] = pass.facts.refusals();
  return refusal && abort(pass, refusal);
}

/** A wait may have taken days. A node that we broke holds a slot anyway, and only its reboot can free that. */
function checkAfterWait(pass: Pass): Change | undefined {
  return (isLeftBroken(pass.facts) ? undefined : lostRoom(pass)) ?? doubt(pass);
}

export function confirming(pass: Preparation): Change {
  const { facts, work, time } = pass;
  // Checked again now that the work is stored: of two grants that raced, at least one sees the other.
  const lost = lostRoom(pass);
  if (lost) return lost;
  if (reportOf(facts)?.confirmed !== work.id) {
    if (time.reached(work.deadline)) return abort(pass, agentSilent('confirm that it is alive'));
    return wait({ reason: 'Agent', message: 'Waiting for the agent to confirm' });
  }
  return doubt(pass) ?? (drains(work.actions) ? beginDrain(pass) : giveOrder(pass));
}

export function beforeDrain(pass: Preparation): Change {
  const gates = closedGates(pass, 'beforeDrain');
  return gates ? wait(gates) : (checkAfterWait(pass) ?? delayDrain(pass));
}

export function delaying(pass: Preparation): Change {
  if (pass.time.reached(pass.work.deadline)) return checkAfterWait(pass) ?? cordon(pass);
  return wait({ reason: 'Delay', message: `Waiting out drain.delay (${pass.policy.spec.drain.delay})` });
}

export function waitingForPods(pass: Preparation): Change {
  const { facts, work, policy, need, time } = pass;
  const running = time.reached(work.deadline) ? [] : livePods(facts.pods, policy.podsToWaitFor);
  const causes = [scheduleObstacle(policy, need, time) ?? []].flat();
  if (running.length > 0)
    causes.unshift({ reason: 'PodsToFinish', message: `Letting pod ${podNames(running)} finish` });
  return causes.length > 0 ? wait(...causes) : (checkAfterWait(pass) ?? startEvicting(pass));
}

function settle(pass: Preparation): Change {
  const deadline = pass.time.deadline(pass.policy.ms.rebootDelay);
  return deadline === undefined ? giveOrder(pass) : enter(pass, 'Settling', { deadline });
}

export function evicting(pass: Preparation): Change {
  const { facts, work, policy, time } = pass;
  const unsure = doubt(pass);
  const causes = drainCauses(podsInTheWay(pass), facts.refusedEvictions);
  if (!unsure && causes.length === 0 && facts.node.spec?.unschedulable) return settle(pass);
  if (facts.loading || !time.reached(work.drainDeadline)) return unsure ?? wait(...causes);
  if (isForced(pass) && !unsure) return { work: { ...work, drainForced: true } };
  const culprits = (unsure?.waitingFor ?? causes).map(({ message }) => message).join('; ');
  const message = `The drain timed out after ${policy.spec.drain.timeout}: ${culprits}`;
  return abort(pass, { reason: 'DrainTimedOut', message });
}

/** Undefined if the node is still cordoned and empty. The drain's time limit does not run in between. */
function drainAgain(pass: Preparation): Change | undefined {
  const { facts, work, time } = pass;
  if (!drains(work.actions) || (facts.node.spec?.unschedulable && podsInTheWay(pass).length === 0)) return undefined;
  const pausedMs = time.now - (parseTimestamp(work.stepSince) ?? time.now);
  const old = parseTimestamp(work.drainDeadline);
  const drainDeadline = old === undefined ? undefined : toTimestamp(old + pausedMs);
  const unordered = { orderedAt: undefined, requestId: undefined, leaseUntil: undefined };
  return { ...enter(pass, 'Evicting', { drainDeadline, ...unordered }), order: undefined };
}

export function settling(pass: Preparation): Change {
  const again = drainAgain(pass);
  if (again) return again;
  if (pass.time.reached(pass.work.deadline)) return doubt(pass) ?? giveOrder(pass);
  return wait({ reason: 'Delay', message: `Waiting out rebootDelay (${pass.policy.spec.rebootDelay})` });
}

export function awaitingClaim(pass: Preparation): Change {
  const { facts, work, time } = pass;
  if (time.reached(work.deadline)) return abort(pass, agentSilent('claim its order'));
  const changesId = facts.status.order?.changesId;
  if (changesId !== undefined && changesId !== reportOf(facts)?.changesId) {
    return abort(pass, { reason: 'PlanChanged', message: 'More has changed on the node since the order' });
  }
  return drainAgain(pass) ?? wait({ reason: 'Agent', message: 'Waiting for the agent to claim its order' });
}

/** The pods to evict now, by the stored status. */
export function podsToEvict({ facts, work, policy, time }: Pass): Pod[] {
  const isSafe = facts.node.spec?.unschedulable && !facts.loading && facts.podsProblem === undefined;
  if (work.step !== 'Evicting' || !isSafe || facts.clusterProblem !== undefined) return [];
  return podsToLeave(facts, policy, time).filter(({ metadata }) => metadata.deletionTimestamp === undefined);
}

import type { Work } from '../../../api/node-reboot.js';
import { bootIdOf, isReady } from '../../../api/node.js';
import { holdsWatchdog, mayHoldWatchdog } from '../../../api/watchdog-state.js';
import { DAY, HOUR, SECOND } from '../../../utils/duration.js';
import { toTimestamp } from '../../../utils/timestamp.js';
import { availabilityOf } from '../availability.js';
import { drainCauses, strayPods } from '../drain.js';
import { type DueWork, pendingMaintenance, policyOfWork } from '../due-work.js';
import type { Cause } from '../facts.js';
import { obstacles, strandedCause } from '../obstacles.js';
import { refusals } from '../slots.js';
import { deadlineAfter, hasCome, timeOf } from '../time.js';
import { comeBack, fail, failAndEscalate, isUp, whyNotUp } from './after-order.js';
import { leaseDeadline } from './escalation.js';
import { begin, enter, type StatusChange, wait, type WorkContext } from './steps.js';

// A maintenance is work whose order goes to a person: the node is handed over at the step `Ordered`, and handed back
// when its last request is deleted.

/** Long, because NodeHealthCheck would power-cycle a switched-off node if the Lease ran out while we were away. */
const LEASE_MS = DAY;
/** It is renewed when only this much is left. */
export const LEASE_RESERVE_MS = LEASE_MS - HOUR;
/** Time enough for an agent to see the work and disarm, even if its watch has just fallen silent. */
const DISARMING_MS = 90 * SECOND;

const AWAITING_DISARMING: Cause = {
  reason: 'Agent',
  message:
    'Waiting for the agent to disarm the watchdog. If this takes minutes, check that the agent runs and can reach the ' +
    'API server. If you cannot mend it, reboot the node by hand',
};

/** An agent gets its time anew under each leader, because an outage of the API server may have kept it from seeing the work. */
export function disarmedAt({ startedAt }: Work, watchdogsSince: number | undefined): number {
  return watchdogsSince === undefined ? -Infinity : Math.max(timeOf(startedAt), watchdogsSince) + DISARMING_MS;
}

function awaitsDisarming({ facts: { node, status, watchdogsSince }, work, now }: WorkContext): boolean {
  // No limit is safe, even for `Arming`: an agent that cannot write its next report goes on feeding under its witnesses.
  if (holdsWatchdog(status, bootIdOf(node)) && isReady(node)) return true;
  // A node that is not Ready may be alive all the same.
  return mayHoldWatchdog(status, bootIdOf(node)) && now < disarmedAt(work, watchdogsSince);
}

export function handOver(context: WorkContext, { request, reason }: DueWork): StatusChange {
  const { now } = context;
  // Whoever gets the node may stop its agent or pull its cables, and the watchdog would then reset it.
  if (awaitsDisarming(context)) return wait(AWAITING_DISARMING);
  const returnUndone = { handedBackAt: undefined, lastRenewal: undefined, escalation: undefined };
  const times = {
    orderedAt: toTimestamp(now),
    leaseUntil: toTimestamp(now + LEASE_MS),
    drainDeadline: undefined,
    evictingSince: undefined,
  };
  const fields = { ...returnUndone, ...times, claimed: true, requestId: request?.id, reason };
  return { ...enter(context, 'Ordered', fields), failure: undefined, lockExpired: undefined };
}

/** From here the node has a reboot's time to be Ready, and health checkers are kept away for no longer than that. */
export function handBack(context: WorkContext, fields: Partial<Work> = {}): StatusChange {
  const { policy, now } = context;
  return enter(context, 'Ordered', {
    ...{ claimed: true, handedBackAt: toTimestamp(now), leaseUntil: leaseDeadline(context), ...fields },
    deadline: deadlineAfter(policy.ms.rebootTimeout, now),
  });
}

function strayCauses({ facts, policy, now }: WorkContext): Cause[] {
  const pods = strayPods(facts, policy, now);
  // With no kubelet to stop them, an eviction never ends.
  if (pods.length > 0 && !isReady(facts.node)) return [strandedCause(facts.node, pods)];
  return drainCauses(pods, facts.evictions);
}

/** Nothing but the end of the last request leads out of here: no pause, hold, unlock, window or time limit. */
export function inMaintenance(context: WorkContext): StatusChange {
  const { facts, work, now } = context;
  const dueWork = pendingMaintenance(facts);
  if (!dueWork) return handBack(context);
  const isLeaseShort = hasCome(work.leaseUntil, now, -LEASE_RESERVE_MS);
  const leaseUntil = isLeaseShort ? toTimestamp(now + LEASE_MS) : work.leaseUntil;
  const seesPods = !facts.loading && facts.podsProblem === undefined;
  return {
    work: { ...work, leaseUntil, reason: dueWork.reason },
    waitingFor: seesPods ? strayCauses(context) : facts.status.waitingFor,
  };
}

/** A machine that has just been switched off still looks Ready, so its kubelet must be heard from once more. */
function awaitRenewal({ facts: { renewalRead }, work }: WorkContext): { work: Work; message: string } | undefined {
  if (!renewalRead || renewalRead.problem !== undefined) {
    return { work, message: `Cannot read the kubelet's Lease: ${renewalRead?.problem ?? 'not read yet'}` };
  }
  const { renewTime } = renewalRead;
  const lastRenewal = work.lastRenewal ?? renewTime;
  // A node that keeps no Lease has only its status to show.
  if (renewTime === undefined || renewTime !== lastRenewal) return undefined;
  return { work: { ...work, lastRenewal }, message: 'The kubelet has yet to renew its Lease' };
}

/** From the hand-back until the node is Ready. */
export function returning(stored: WorkContext): StatusChange {
  const { facts, policy, now } = stored;
  const missing = isUp(stored)
    ? awaitRenewal(stored)
    : { work: { ...stored.work, lastRenewal: undefined }, message: `The node ${whyNotUp(stored)}` };
  if (!missing) return comeBack(stored);
  const { work, message } = missing;
  const context = { ...stored, work };
  const late = (limit: string): string => `${message}, and ${limit} has passed since its maintenance ended`;
  if (hasCome(work.deadline, now))
    return failAndEscalate(context, 'RebootTimedOut', late(`rebootTimeout (${policy.spec.rebootTimeout})`));
  // lockTtl is about to free its slot for the next node, so the failure must count toward the halt first.
  if (facts.status.lockExpired) return fail(context, 'RebootTimedOut', late(`lockTtl (${policy.spec.lockTtl})`));
  return { work, ...wait({ reason: 'Boot', message }) };
}

/** What keeps a new request from a node that is out of service already. */
function obstaclesToNext({ facts, now }: WorkContext, dueWork: DueWork): Cause[] {
  const policy = policyOfWork(facts, dueWork);
  const node = { ...availabilityOf(facts, now), isMaintenance: true };
  // The node's own absence raises alerts.
  return [...obstacles({ ...facts, alerts: [] }, dueWork, now), ...(policy ? refusals(node, policy, facts.fleet) : [])];
}

function isAsHandedBack({ facts, work }: WorkContext): boolean {
  const wasHandedOver = work.maintenance === true && work.orderedAt !== undefined;
  return wasHandedOver && work.step === 'Ordered' && facts.node.spec?.unschedulable === true;
}

/** The checks that the work still owes are those of its own policy, and no other would ask for them. */
function followsSamePolicy({ facts: { policy }, work }: WorkContext): boolean {
  return (policy?.name ?? '') === work.policy && policy?.uid === work.checks?.policyUid;
}

/** Its own gates have failed before any hand-over. To begin again would only fail them once more, and halt the policy. */
function isStuckAtGates({ facts: { status }, work }: WorkContext): boolean {
  const isOfGate = status.failure?.reason === 'GateFailed' || status.failure?.reason === 'GateTimedOut';
  return isOfGate && work.maintenance === true && work.orderedAt === undefined;
}

function isBlind({ facts }: WorkContext): boolean {
  return facts.loading || (facts.clusterProblem ?? facts.podsProblem ?? facts.effectProblem) !== undefined;
}

/**
 * A new request need not wait for a return that may never come. A node that is still as it was handed back is handed
 * over again, and work that has failed passes on its slot and its cordon. Otherwise `usual` holds.
 */
export function unlessRequested(context: WorkContext, usual: StatusChange): StatusChange {
  const { facts, work, now } = context;
  const dueWork = pendingMaintenance(facts);
  if (!dueWork || facts.deleted || isBlind(context) || isStuckAtGates(context)) return usual;
  const canResume = isAsHandedBack(context);
  if (!(canResume || facts.status.failure) || !followsSamePolicy(context)) return usual;
  const causes = obstaclesToNext(context, dueWork);
  if (causes.length > 0) return usual.waitingFor ? { ...usual, waitingFor: [...usual.waitingFor, ...causes] } : usual;
  if (canResume) return { ...wait(...strayCauses(context)), ...handOver(context, dueWork) };
  const begun = begin(facts, work.policy, dueWork, now);
  const inherited = { cordonedAt: work.cordonedAt, checks: work.checks, owesChecks: true };
  return { ...begun, work: begun.work && { ...begun.work, ...inherited }, order: undefined };
}

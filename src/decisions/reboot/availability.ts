import type { Node } from '../../api/builtin.js';
import { isInMaintenance } from '../../api/maintenance-state.js';
import { bootIdOf, isReady, quorumsOf, readyCondition } from '../../api/node.js';
import { IGNORE_LABEL } from '../../api/reboot-vocabulary.js';
import { isUnfinished } from '../../api/remediation-state.js';
import { MINUTE } from '../../utils/duration.js';
import { parseTimestamp } from '../../utils/timestamp.js';
import { failureOnDeletion } from './deleted-node.js';
import { isForMaintenance, pendingDrill, pendingRepair } from './due-work.js';
import type { NodeFacts } from './facts.js';
import type { Availability, SlotReason } from './fleet.js';
import { hasLostNetwork, isInService } from './in-service.js';
import { isLeaving, isScaledDown } from './neighbours.js';
import { hasCome } from './time.js';
import { uptimeEndsAt } from './uptime.js';

export const JOINING_MS = 15 * MINUTE;
// Kubernetes takes up to a minute to notice that a machine was switched off.
export const STALE_READY_MS = 2 * MINUTE;

export function isIgnored(node: Node): boolean {
  return node.metadata.labels?.[IGNORE_LABEL] === 'true';
}

/** New, and never Ready so far. We may not have been watching, so its Ready condition must show that too. */
export function isJoining({ node, status }: Pick<NodeFacts, 'node' | 'status'>, now: number): boolean {
  if (status.seenReady || isReady(node)) return false;
  const created = parseTimestamp(node.metadata.creationTimestamp) ?? 0;
  const ready = readyCondition(node);
  const isUnchanged = ready?.status === 'False' && (parseTimestamp(ready.lastTransitionTime) ?? 0) < created + MINUTE;
  return (!ready || ready.reason === 'NodeStatusNeverUpdated' || isUnchanged) && !hasCome(created, now, JOINING_MS);
}

/** Whether a person has unlocked the node since this time. */
export function isUnlockedSince({ spec }: NodeFacts, since: string | undefined, now: number): boolean {
  const unlockedAt = parseTimestamp(spec.unlockedAt);
  return unlockedAt !== undefined && (parseTimestamp(since) ?? Infinity) <= unlockedAt && hasCome(unlockedAt, now);
}

function isBeingFenced({ node, remediations }: NodeFacts, now: number): boolean {
  return remediations.some((remediation) => {
    const { fencedAt, bootId } = remediation.status?.fencing ?? {};
    const onlyLooksReady = fencedAt !== undefined && bootId === bootIdOf(node) && isReady(node);
    return isUnfinished(remediation) || (onlyLooksReady && !hasCome(fencedAt, now, STALE_READY_MS));
  });
}

function isInGap({ status, policy }: NodeFacts, now: number): boolean {
  const gapMs = policy?.ms.lockReleaseDelay ?? 0;
  if (gapMs === 0) return false;
  // `downSince` on a Ready node means that it is only just back, and `returnedAt` is not stored yet.
  return status.downSince !== undefined || (status.returnedAt !== undefined && !hasCome(status.returnedAt, now, gapMs));
}

/** Work ends only once our own cordon is gone, so any that is left is somebody else's. */
function takenByOthers(facts: NodeFacts, now: number): SlotReason | undefined {
  const { node, policy, foreignLease } = facts;
  if (!policy?.spec.countCordoned || isJoining(facts, now)) return undefined;
  if (node.spec?.unschedulable) return 'Cordoned';
  return foreignLease && !hasCome(foreignLease.until, now) ? 'NodeLease' : undefined;
}

/** A Node that is being removed keeps its slot only until its policy has counted the failure. */
function countsInBudget({ node, status }: NodeFacts): boolean {
  if (isIgnored(node) || isScaledDown(node)) return false;
  return !isLeaving(node) || failureOnDeletion(status) !== undefined;
}

function slotReasonOf(facts: NodeFacts, isDown: boolean, isFenced: boolean, now: number): SlotReason | undefined {
  const { status } = facts;
  if (status.health?.quarantine && !status.work && !status.lockExpired) return 'Quarantined';
  // The stored flag decides, not the clock: the policy must have counted the failure before the slot is free.
  if (isDown && status.lockExpired) return undefined;
  if (status.work) return isInMaintenance(status.work) ? 'Maintenance' : 'InProgress';
  if (isDown && isUnlockedSince(facts, status.downSince, now)) return undefined;
  if (isFenced) return 'Fencing';
  if (isDown) return hasLostNetwork(facts) ? 'NetworkUnavailable' : 'NotReady';
  return isInGap(facts, now) ? 'LockReleaseDelay' : takenByOthers(facts, now);
}

/** A new `maxUptime` makes many nodes due at once. Each counts from when it passed it, so the longest uptime goes first. */
function waitingSince(facts: NodeFacts): number | undefined {
  const since = facts.status.work ? undefined : parseTimestamp(facts.status.dueSince);
  return since === undefined ? undefined : Math.min(since, uptimeEndsAt(facts));
}

export function availabilityOf(facts: NodeFacts, now: number): Availability {
  const { node, status } = facts;
  const counts = countsInBudget(facts);
  const isUp = isInService(facts) && !status.health?.quarantine;
  const down = counts && !isUp && !isJoining(facts, now);
  const isFenced = isBeingFenced(facts, now);
  return {
    name: node.metadata.name,
    labels: node.metadata.labels,
    policy: facts.policy?.name,
    workPolicy: status.work?.policy,
    quorums: quorumsOf(node),
    undisturbed: isUp && !status.work && !isFenced,
    down,
    slotReason: counts ? slotReasonOf(facts, down, isFenced, now) : undefined,
    waitingSince: waitingSince(facts),
    overdue: status.deadline?.overdue,
    isRepair: status.work ? status.work.repair : pendingRepair(facts)?.isRepair,
    isMaintenance: isForMaintenance(facts) || undefined,
    isDrill: pendingDrill(facts) && true,
    phase: status.phase,
  };
}

import type { Node } from '../../api/builtin.js';
import { bootIdOf, isControlPlane, isReady, readyCondition } from '../../api/node.js';
import { IGNORE_LABEL, type Phase } from '../../api/reboot-vocabulary.js';
import { isUnfinished } from '../../api/remediation-state.js';
import { MINUTE } from '../../utils/duration.js';
import { parseTimestamp } from '../../utils/timestamp.js';
import type { NodeFacts } from './facts.js';
import type { Moment } from './moment.js';
import { isLeaving } from './neighbours.js';

const JOINING_MS = 15 * MINUTE;
// Kubernetes takes up to a minute to notice that a machine was switched off.
const STALE_READY_MS = 2 * MINUTE;

export type HoldReason = 'InProgress' | 'Fencing' | 'NotReady' | 'LockReleaseDelay';

/** What one node means to the others. */
export interface Standing {
  readonly name: string;
  readonly labels?: Readonly<Record<string, string>>;
  readonly policy?: string;
  /** It may differ from `policy`; the node then counts against both. */
  readonly workPolicy?: string;
  readonly controlPlane: boolean;
  /** Ready, and neither being worked on nor being fenced. */
  readonly undisturbed: boolean;
  /** It counts toward `maxNotReady`. */
  readonly down: boolean;
  /** Why it holds a slot, if it does. */
  readonly hold?: HoldReason;
  /** Set if it is due and not being worked on. */
  readonly waitingSince?: number;
  readonly phase?: Phase;
}

export function isIgnored(node: Node): boolean {
  return node.metadata.labels?.[IGNORE_LABEL] === 'true';
}

/** Young and never Ready. We may not have been watching, so its Ready condition must tell the same story. */
export function isJoining({ node, status }: NodeFacts, time: Moment): boolean {
  if (status.seenReady || isReady(node)) return false;
  const created = parseTimestamp(node.metadata.creationTimestamp) ?? 0;
  const ready = readyCondition(node);
  const isUnchanged = ready?.status === 'False' && (parseTimestamp(ready.lastTransitionTime) ?? 0) < created + MINUTE;
  return (!ready || ready.reason === 'NodeStatusNeverUpdated' || isUnchanged) && !time.reached(created, JOINING_MS);
}

/** Whether a person has unlocked the node since this time. */
export function isUnlockedSince({ spec }: NodeFacts, since: string | undefined, time: Moment): boolean {
  const unlockedAt = parseTimestamp(spec.unlockedAt);
  return unlockedAt !== undefined && (parseTimestamp(since) ?? Infinity) <= unlockedAt && time.reached(unlockedAt);
}

function isBeingFenced({ node, remediations }: NodeFacts, time: Moment): boolean {
  return remediations.some((remediation) => {
    const { fencedAt, bootId } = remediation.status?.fencing ?? {};
    const onlyLooksReady = fencedAt !== undefined && bootId === bootIdOf(node) && isReady(node);
    return isUnfinished(remediation) || (onlyLooksReady && !time.reached(fencedAt, STALE_READY_MS));
  });
}

function isInGap({ status, policy }: NodeFacts, time: Moment): boolean {
  const gapMs = policy?.ms.lockReleaseDelay ?? 0;
  if (gapMs === 0) return false;
  // An outage that is still on record has only just ended.
  return status.downSince !== undefined || (status.returnedAt !== undefined && !time.reached(status.returnedAt, gapMs));
}

function holdOf(facts: NodeFacts, isDown: boolean, isFenced: boolean, time: Moment): HoldReason | undefined {
  const { status } = facts;
  // The stored flag decides, not the clock: the policy must have counted the failure before the slot is free.
  if (isDown && status.lockExpired) return undefined;
  if (status.work) return 'InProgress';
  if (isDown && isUnlockedSince(facts, status.downSince, time)) return undefined;
  if (isFenced) return 'Fencing';
  if (isDown) return 'NotReady';
  return isInGap(facts, time) ? 'LockReleaseDelay' : undefined;
}

export function standingOf(facts: NodeFacts, time: Moment): Standing {
  const { node, status } = facts;
  const counts = !isIgnored(node) && !isLeaving(node);
  const down = counts && !isReady(node) && !isJoining(facts, time);
  const isFenced = isBeingFenced(facts, time);
  return {
    name: node.metadata.name,
    labels: node.metadata.labels,
    policy: facts.policy?.name,
    workPolicy: status.work?.policy,
    controlPlane: isControlPlane(node),
    undisturbed: isReady(node) && !status.work && !isFenced,
    down,
    hold: counts ? holdOf(facts, down, isFenced, time) : undefined,
    waitingSince: status.work ? undefined : parseTimestamp(status.dueSince),
    phase: status.phase,
  };
}

import type { NodeRebootStatus } from '../../api/node-reboot.js';
import { isNetworkUnavailable, isReady, readyCondition } from '../../api/node.js';
import { parseTimestamp, toTimestamp } from '../../utils/timestamp.js';
import { isJoining, isUnlockedSince } from './availability.js';
import type { NodeFacts } from './facts.js';
import { hasLostNetwork, isInService } from './in-service.js';
import { hasCome, timeOf } from './time.js';

type Outage = Pick<NodeRebootStatus, 'seenReady' | 'seenNetwork' | 'downSince' | 'lockExpired' | 'returnedAt'>;

function startOfOutage({ node, status }: NodeFacts, now: number): number {
  if (isReady(node)) return now;
  // The node's own clock may be wrong: its outage began no earlier than its last return, or than our order.
  const known = [readyCondition(node)?.lastTransitionTime, status.returnedAt, status.work?.orderedAt];
  return Math.min(Math.max(...known.map((each) => parseTimestamp(each) ?? 0)) || now, now);
}

/** When an outage stops holding a slot. In maintenance it never does, and its time counts only from the hand-back. */
export function lockExpiresAt(
  { status: { work }, workPolicy, policy }: NodeFacts,
  downSince: string | undefined,
): number {
  const ttlMs = (workPolicy ?? policy)?.ms.lockTtl ?? 0;
  if (ttlMs === 0) return Infinity;
  return Math.max(timeOf(downSince), work?.maintenance ? timeOf(work.handedBackAt) : 0) + ttlMs;
}

/** Keeps its own start of an outage, because the condition's moves whenever False turns into Unknown or back. */
export function trackOutage(facts: NodeFacts, now: number): Outage {
  const { node, status } = facts;
  // An unlock says that the condition is wrong, as one is that a removed network plugin has left behind.
  const isExcused = hasLostNetwork(facts) && isUnlockedSince(facts, status.downSince, now);
  if (isInService(facts) || isExcused) {
    const returnedAt = status.downSince === undefined ? status.returnedAt : toTimestamp(now);
    const seenNetwork = !isNetworkUnavailable(node) || undefined;
    return { seenReady: true, seenNetwork, downSince: undefined, lockExpired: undefined, returnedAt };
  }
  if (isJoining(facts, now)) return {};
  const downSince = status.downSince ?? toTimestamp(startOfOutage(facts, now));
  return { downSince, lockExpired: hasCome(lockExpiresAt(facts, downSince), now) || undefined };
}

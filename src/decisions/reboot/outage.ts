import type { NodeRebootStatus } from '../../api/node-reboot.js';
import { isReady, readyCondition } from '../../api/node.js';
import { parseTimestamp, toTimestamp } from '../../utils/timestamp.js';
import { isJoining } from './availability.js';
import type { NodeFacts } from './facts.js';
import { hasCome } from './time.js';

type Outage = Pick<NodeRebootStatus, 'seenReady' | 'downSince' | 'lockExpired' | 'returnedAt'>;

/** Keeps its own start of an outage, because the condition's moves whenever False turns into Unknown or back. */
export function trackOutage(facts: NodeFacts, now: number): Outage {
  const { node, status } = facts;
  if (isReady(node)) {
    const returnedAt = status.downSince === undefined ? status.returnedAt : toTimestamp(now);
    return { seenReady: true, downSince: undefined, lockExpired: undefined, returnedAt };
  }
  if (isJoining(facts, now)) return {};
  // The node's own clock may be wrong: its outage began no earlier than its last return, or than our order.
  const known = [readyCondition(node)?.lastTransitionTime, status.returnedAt, status.work?.orderedAt];
  const began = Math.max(...known.map((each) => parseTimestamp(each) ?? 0)) || now;
  const downSince = status.downSince ?? toTimestamp(Math.min(began, now));
  const ttlMs = (facts.workPolicy ?? facts.policy)?.ms.lockTtl ?? 0;
  return { downSince, lockExpired: (ttlMs > 0 && hasCome(downSince, now, ttlMs)) || undefined };
}

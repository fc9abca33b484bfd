import type { NodeRebootStatus } from '../../api/node-reboot.js';
import { isReady, readyCondition } from '../../api/node.js';
import { parseTimestamp, toTimestamp } from '../../utils/timestamp.js';
import type { NodeFacts } from './facts.js';
import type { Moment } from './moment.js';
import { isJoining } from './standing.js';

type Outage = Pick<NodeRebootStatus, 'seenReady' | 'downSince' | 'lockExpired' | 'returnedAt'>;

/** Keeps its own start of an outage, because the condition's moves whenever False turns into Unknown or back. */
export function trackOutage(facts: NodeFacts, time: Moment): Outage {
  const { node, status } = facts;
  if (isReady(node)) {
    const returnedAt = status.downSince === undefined ? status.returnedAt : time.timestamp;
    return { seenReady: true, downSince: undefined, lockExpired: undefined, returnedAt };
  }
  if (isJoining(facts, time)) return {};
  // The node's own clock may be wrong: its outage began no earlier than its last return, or than our order.
  const known = [readyCondition(node)?.lastTransitionTime, status.returnedAt, status.work?.orderedAt];
  const began = Math.max(...known.map((each) => parseTimestamp(each) ?? 0)) || time.now;
  const downSince = status.downSince ?? toTimestamp(Math.min(began, time.now));
  const ttlMs = (facts.workPolicy ?? facts.policy)?.ms.lockTtl ?? 0;
  return { downSince, lockExpired: (ttlMs > 0 && time.reached(downSince, ttlMs)) || undefined };
}

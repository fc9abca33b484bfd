import { isInMaintenance } from '../../api/maintenance-state.js';
import type { NodeRebootStatus, Work } from '../../api/node-reboot.js';
import { toTimestamp } from '../../utils/timestamp.js';
import { failureEntryId, withEntries, workEntry } from './history.js';

// A cloud controller deletes the Node of a machine that never comes back. If that were no failure, one bad kernel
// would take every node in turn.

const NODE_DELETED = {
  outcome: 'Failed',
  reason: 'NodeDeleted',
  message: 'The Node was deleted after its agent had claimed the order',
} as const;

/** Quorums are counted by Nodes, so nothing would keep a second member from going down. This halts the policy. */
export const MEMBER_DELETED = {
  outcome: 'Failed',
  reason: 'QuorumMemberDeleted',
  message:
    'The Node of a control-plane or etcd node was deleted before it was back. Restore the quorum before you resume',
} as const;

/** The claim may not be noticed yet, and a reboot that follows a failed restart has had one before its own. */
export function hasActed({ order, agent, rebootInstead }: NodeRebootStatus, work: Work): boolean {
  if (work.claimed || rebootInstead === work.bootId) return true;
  return (
    order !== undefined && agent !== undefined && (agent.claim?.orderId === order.id || agent.bootId !== order.bootId)
  );
}

function losesMember(status: NodeRebootStatus, work: Work): boolean {
  if (work.result) return work.result.reason === MEMBER_DELETED.reason;
  return work.quorumMember === true && !work.backAt && hasActed(status, work);
}

/** The failure that has yet to be counted if the Node is deleted now, and not by an autoscaler. */
export function failureOnDeletion(status: NodeRebootStatus): Work['result'] {
  const { work, history } = status;
  if (work && losesMember(status, work)) return MEMBER_DELETED;
  if (!work || history?.some(({ id }) => id === failureEntryId(work))) return undefined;
  if (work.result) return work.result.outcome === 'Failed' ? work.result : undefined;
  // To remove the machine is one of the things that a maintenance is for.
  if (!hasActed(status, work) || isInMaintenance(work)) return undefined;
  return work.maintenance ? { ...NODE_DELETED, message: 'The Node was deleted before it was back' } : NODE_DELETED;
}

/** The last status of a NodeReboot whose Node is gone. */
export function withoutNode(status: NodeRebootStatus, wasScaledDown: boolean, now: number): NodeRebootStatus {
  const { work, order, waitingFor, ...rest } = status;
  const result = wasScaledDown ? undefined : failureOnDeletion(status);
  if (!work || !result) return rest;
  const at = toTimestamp(now);
  return {
    ...rest,
    phase: 'Failed',
    failure: { reason: result.reason, message: result.message, at, bootId: work.bootId },
    history: withEntries(status.history, [workEntry(work, result, at)]),
  };
}

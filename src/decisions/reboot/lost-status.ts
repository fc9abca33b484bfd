import type { Node } from '../../api/builtin.js';
import { MAINTENANCE_ANNOTATION } from '../../api/maintenance-vocabulary.js';
import type { NodeRebootStatus, Work } from '../../api/node-reboot.js';
import { bootIdOf, isQuorumMember } from '../../api/node.js';
import { parseTimestamp, toTimestamp } from '../../utils/timestamp.js';
import { roundOfAnnotation } from './marks.js';

const REASON = 'Maintenance';

/**
 * During a maintenance the NodeReboot's finalizer looks stuck for hours, and somebody may force it off. A blank status
 * would uncordon the node under the hands of whoever works on it, so the Node's own mark stands in for the lost work.
 * If no request is left, the node is then handed back as usual.
 */
export function withLostMaintenance(
  node: Node,
  status: NodeRebootStatus,
  { policy = '', leaseUntil = 0 }: { readonly policy?: string; readonly leaseUntil?: number },
): NodeRebootStatus {
  const time = status.phase === undefined && parseTimestamp(node.metadata.annotations?.[MAINTENANCE_ANNOTATION]);
  const id = time && roundOfAnnotation(node, MAINTENANCE_ANNOTATION);
  if (!time || !id) return status;
  const since = toTimestamp(time);
  const work: Work = {
    ...{ id, policy, maintenance: true, claimed: true, reason: REASON, actions: [{ type: 'Drain' }], step: 'Ordered' },
    ...{ startedAt: since, stepSince: since, cordonedAt: since, orderedAt: since, leaseUntil: toTimestamp(leaseUntil) },
    ...{ bootId: bootIdOf(node) ?? '', quorumMember: isQuorumMember(node) || undefined },
  };
  return { ...status, work, maintenance: status.maintenance ?? { id, requests: [], reason: REASON } };
}

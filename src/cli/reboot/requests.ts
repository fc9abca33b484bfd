import type { NodeReboot, RebootRequest } from '../../api/node-reboot.js';
import { isOrderClaimed, isRebooting, openRequest } from '../../insight/work-state.js';
import { sameJson } from '../../utils/merge-patch.js';
import { parseTimestamp } from '../../utils/timestamp.js';
import type { Edit } from '../cluster/outcomes.js';
import type { Target } from '../cluster/targets.js';

/**
 * Kubernetes does not record when a node booted. This gives a time since which it has certainly booted: the
 * time of the last order that brought it back, or else of its joining. In doubt, the node is rebooted.
 */
export function knownBootTime({ node, record }: Pick<Target, 'node' | 'record'>): number {
  const { history = [], work } = record.status ?? {};
  const reboots = history.filter(({ type }) => type === 'Reboot');
  const inHand = work?.actions.some(({ type }) => type === 'Reboot') ? [work] : [];
  const orders = [...reboots, ...inHand].flatMap(({ orderedAt, backAt }) => (backAt ? orderedAt : undefined) ?? []);
  return Math.max(...[node.metadata.creationTimestamp, ...orders].map((time) => parseTimestamp(time) ?? 0));
}

/** Asking twice gives one reboot: an open request keeps its id, and a reboot under way is not followed by another. */
export function request(record: NodeReboot, wanted: RebootRequest): Edit<NodeReboot> {
  const open = openRequest(record);
  if (!open && isRebooting(record)) {
    const { requestId, id } = record.status?.work ?? {};
    return { result: 'Unchanged', message: 'already rebooting', requestId: requestId ?? id };
  }
  const next = { ...wanted, id: open?.id ?? wanted.id, reason: wanted.reason ?? open?.reason };
  // To ask again changes nothing, not even who asked.
  if (sameJson(open, { ...next, requester: open?.requester }))
    return { result: 'Unchanged', message: 'already requested', requestId: next.id };
  const object = { ...record, spec: { ...record.spec, request: next } };
  return { result: 'Done', message: open ? 'request changed' : 'reboot requested', requestId: next.id, object };
}

function isDueAnyway({ status }: NodeReboot): boolean {
  return status?.agent?.due === true || status?.uptime?.exceeded === true;
}

export function cancel(record: NodeReboot): Edit<NodeReboot> {
  const { spec, status } = record;
  const requestId = spec?.request?.id;
  if (openRequest(record)) {
    let message = 'request cancelled';
    if (isDueAnyway(record)) message += ', but the node is due anyway; `hold` keeps it from rebooting';
    else if (status?.order && !isOrderClaimed(record))
      message += ', but its agent already has the order, and may still take it';
    return { result: 'Done', message, requestId, object: { ...record, spec: { ...spec, request: undefined } } };
  }
  if (requestId !== undefined && status?.work?.requestId === requestId && !status.work.backAt) {
    return { result: 'Failed', message: 'too late to cancel: its agent has taken the order', requestId };
  }
  return { result: 'Unchanged', message: 'no open request' };
}

import { type Node, nodes } from '../../api/builtin.js';
import { EVICTION_TAINT, OUT_OF_SERVICE_TAINT, REMEDIATION_TAINT } from '../../api/fencing-vocabulary.js';
import { normal, warning } from '../../decisions/fencing/events.js';
import { leftOffUntil, withLeftOff } from '../../decisions/fencing/left-off.js';
import { hasTaint, withFencingTaints } from '../../decisions/fencing/taints.js';
import { fencingRecordProblems } from '../../decisions/unreadable-records.js';
import { updateObject } from '../../kube/updates.js';
import { recordEvent } from '../fence-events.js';
import type { Services } from './services.js';

const EVENT_NAMES = [
  [REMEDIATION_TAINT, 'RemediationTaint'],
  [EVICTION_TAINT, 'EvictionTaint'],
  [OUT_OF_SERVICE_TAINT, 'OutOfServiceTaint'],
] as const;

/**
 * Makes a Node's taints those that its remediations have stored as needed, and removes the annotation
 * `rekindle.dev/left-off` from a node that is back. Undefined if the Node is gone.
 * `releasing` is asked anew after each conflict, so that a fence that was stopped meanwhile adds nothing.
 */
export async function syncTaints(
  services: Services,
  node: Node,
  releasing?: () => string | undefined,
): Promise<Node | undefined> {
  const { api, clock, events, index } = services;
  for (const problem of fencingRecordProblems(node))
    recordEvent(events, nodes, node, warning('UnreadableRecord', problem));
  let before = node;
  const after = await updateObject(api, nodes, node, (current) => {
    before = current;
    const remediations = index.ofNode(node.metadata.name).map(({ remediation }) => remediation);
    const unmarked = clock.now() < leftOffUntil(current) ? current : withLeftOff(current, undefined);
    return withFencingTaints(unmarked, { remediations, releasing: releasing?.(), now: clock.now() });
  });
  if (!after || after === node) return after;
  services.nodes.remember(after);
  for (const [taint, name] of EVENT_NAMES) {
    const has = hasTaint(after, taint);
    if (has === hasTaint(before, taint)) continue;
    const message = `${has ? 'Added' : 'Removed'} the taint ${taint.key}:${taint.effect}`;
    recordEvent(events, nodes, after, normal(`${has ? 'Add' : 'Remove'}${name}`, message));
  }
  return after;
}

import { nodes } from '../../../src/api/builtin.js';
import { findCondition } from '../../../src/api/conditions.js';
import { remediations } from '../../../src/api/fencing-vocabulary.js';
import { isReady } from '../../../src/api/node.js';
import type { Remediation } from '../../../src/api/remediation.js';
import { rolesOf } from '../safety/node-state.js';
import type { Stage } from './stage.js';
import type { World } from './world/world.js';

const waitOf = ({ status }: Remediation): string => findCondition(status?.conditions, 'Waiting')?.reason ?? '';
const nodeOf = ({ status }: Remediation): string => status?.fencing?.nodeName ?? '';

/** A member whose fence has begun does not count, even if its Node still says Ready. */
function isNeededForQuorum({ store }: World, target: string, role: string): boolean {
  const members = store.all(nodes).filter((node) => rolesOf(node).includes(role));
  const fenced = store
    .all(remediations)
    .filter(({ status }) => status?.fencing?.startedAt ?? status?.fencing?.fencedAt)
    .map(nodeOf);
  const ready = members.filter(isReady).map(({ metadata }) => metadata.name);
  const others = ready.filter((name) => name !== target && !fenced.includes(name));
  return ready.includes(target) && 2 * others.length <= members.length;
}

/** Whether it rightly waits for something that does not end with the faults. */
function hasLastingCause({ world, replicas }: Stage, remediation: Remediation): boolean {
  const [reason, node] = [waitOf(remediation), nodeOf(remediation)];
  if (reason === 'ControllerOnTarget') return replicas.every(({ nodeName }) => nodeName === node);
  if (reason === 'ControlPlaneQuorum')
    return rolesOf(world.store.get(nodes, node)).some((role) => isNeededForQuorum(world, node, role));
  return reason === 'NodeFenceLimit';
}

export function unfinishedFences(stage: Stage): string[] {
  const all = stage.world.store.all(remediations);
  const stuck = all.filter((each) => hasLastingCause(stage, each));
  const halfDone = stuck.filter(({ status }) => status?.fencing?.startedAt).map(nodeOf);
  const isHeldUp = (each: Remediation): boolean =>
    halfDone.includes(nodeOf(each)) || (halfDone.length > 0 && waitOf(each) === 'ConcurrentFenceLimit');
  return all.flatMap((each) => {
    const isOver = each.status?.fencing?.phase === 'Finished' && !each.metadata.deletionTimestamp;
    return isOver || stuck.includes(each) || isHeldUp(each)
      ? []
      : `remediation ${each.metadata.name} does not end, and has no cause to wait`;
  });
}

import { type Node, nodes } from '../../api/builtin.js';
import type { NodeReboot, NodeRebootStatus } from '../../api/node-reboot.js';
import { nodeReboots } from '../../api/reboot-resources.js';
import { WORK_FINALIZER } from '../../api/reboot-vocabulary.js';
import { withoutNode } from '../../decisions/reboot/deleted-node.js';
import { withCutShort, withLastBoot } from '../../decisions/records/with-records.js';
import { isConflict } from '../../kube/api-error.js';
import { updateObject, withoutFinalizer } from '../../kube/updates.js';
import type { OwnerReference } from '../../utils/kube-object.js';
import { ownerUid } from './cluster-view.js';
import type { Ports } from './ports.js';
import { storeStatus } from './store-status.js';

export function nodeOwner({ metadata: { name, uid } }: Node): OwnerReference {
  return { apiVersion: 'v1', kind: 'Node', name, uid };
}

async function create({ api, view }: Ports, node: Node): Promise<void> {
  const metadata = { name: node.metadata.name, ownerReferences: [nodeOwner(node)] };
  const created = await api.create(nodeReboots, { metadata, spec: {} }).catch((error: unknown) => {
    if (!isConflict(error)) throw error;
  });
  if (created) view.reboots.remember(created);
}

async function adopt({ api, view }: Ports, reboot: NodeReboot, node: Node): Promise<void> {
  const adopted = await updateObject(api, nodeReboots, reboot, (current) => {
    if (ownerUid(current) !== undefined) return current;
    const ownerReferences = [...(current.metadata.ownerReferences ?? []), nodeOwner(node)];
    return { ...current, metadata: { ...current.metadata, ownerReferences } };
  });
  if (adopted) view.reboots.remember(adopted);
}

function lastStatus({ view, clock, records }: Ports, reboot: NodeReboot): NodeRebootStatus {
  const { metadata, status = {} } = reboot;
  const last = withoutNode(status, view.wasScaledDown(reboot), clock.now());
  const loss = {
    subject: { nodeName: metadata.name, nodeUID: ownerUid(reboot) ?? '' },
    ...{ remediations: view.remediationsOf(metadata.name), reason: 'NodeDeleted', message: 'The Node was deleted' },
  };
  return records ? withCutShort(status, last, loss, clock.now()) : last;
}

/** What a NodeReboot must still store before it follows its Node. */
function statusToStore(ports: Ports, reboot: NodeReboot): NodeRebootStatus | undefined {
  const { view, records, dryRun, clock } = ports;
  const { metadata, status = {} } = reboot;
  // While we cannot see the cluster, we cannot tell whether a fence accounts for a boot.
  const lastBoot = records && view.problem === undefined && view.factsOfLastBoot(metadata.name);
  if (lastBoot) return withLastBoot({ ...lastBoot, status, dryRun }, clock.now());
  // With work, the finalizer has kept it from the garbage collector, so that any leader can count its failure.
  const isUnderWay = status.work ?? (records && status.records?.lastBoot?.unrecorded);
  return isUnderWay ? lastStatus(ports, reboot) : undefined;
}

async function discard(ports: Ports, reboot: NodeReboot): Promise<void> {
  const { api, view, records } = ports;
  // Our copy of the Nodes may simply be behind.
  const node = await api.get(nodes, { name: reboot.metadata.name });
  if (node) view.nodes.remember(node);
  if (node?.metadata.uid === ownerUid(reboot)) return;
  const status = statusToStore(ports, reboot);
  if (status) return storeStatus(ports, reboot, status);
  if (records && (records.mustKeep(reboot) || view.factsOfLastBoot(reboot.metadata.name))) return;
  await api.delete(nodeReboots, reboot.metadata, { uid: reboot.metadata.uid });
  await updateObject(api, nodeReboots, reboot, (current) => withoutFinalizer(current, WORK_FINALIZER));
}

/**
 * Keeps one NodeReboot for each Node. Gives it if all was in order; otherwise the change brings the node back to the
 * queue. One that a person made for a Node yet to come is left alone.
 */
export async function ensureNodeReboot(ports: Ports, name: string): Promise<NodeReboot | undefined> {
  const node = ports.view.nodes.get(name);
  const reboot = ports.view.reboots.get(name);
  const owner = reboot && ownerUid(reboot);
  if (reboot && owner !== undefined) {
    if (owner === node?.metadata.uid) return reboot;
    await discard(ports, reboot);
  } else if (node) {
    await (reboot ? adopt(ports, reboot, node) : create(ports, node));
  }
  return undefined;
}

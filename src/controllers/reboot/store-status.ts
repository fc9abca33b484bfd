import { nodes } from '../../api/builtin.js';
import type { NodeReboot, NodeRebootStatus } from '../../api/node-reboot.js';
import { nodeReboots } from '../../api/reboot-resources.js';
import { newWorkEntries } from '../../decisions/reboot/history.js';
import { updateStatus } from '../../kube/updates.js';
import { ownerUid } from './cluster-view.js';
import { eventsBetween } from './events.js';
import { recordOutcome } from './policy-status.js';
import type { Ports } from './ports.js';

/** Writes a node's status, with what follows from it for its policy's failures and for events. */
export async function storeStatus(ports: Ports, reboot: NodeReboot, status: NodeRebootStatus): Promise<void> {
  const { api, view, events } = ports;
  const before = reboot.status ?? {};
  for (const entry of newWorkEntries(before, status)) await recordOutcome(ports, reboot.metadata.name, entry);
  const stored = await updateStatus(api, nodeReboots, reboot, status);
  view.reboots.remember(stored);
  ports.records?.noteStored(status, stored);
  const node = { metadata: { name: reboot.metadata.name, uid: ownerUid(reboot) } };
  for (const event of eventsBetween(before, status)) {
    events.record(nodeReboots, reboot, event);
    // People look at the Node first.
    events.record(nodes, node, event);
  }
}

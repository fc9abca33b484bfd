import type { Node } from '../../api/builtin.js';
import type { NodeReboot } from '../../api/node-reboot.js';
import { nodeReboots } from '../../api/reboot-resources.js';
import type { Remediation } from '../../api/remediation.js';
import { type FenceFacts, fenceRecord } from '../../decisions/records/fence-record.js';
import { withUnwritten } from '../../decisions/records/record.js';
import type { KubeApi } from '../../kube/api.js';
import type { Cache } from '../../kube/cache.js';
import { updateStatus } from '../../kube/updates.js';
import { ownerUid } from '../reboot/cluster-view.js';
import type { RecordWriter } from './writer.js';

export interface FenceSources {
  readonly nodes: Cache<Node>;
  readonly nodeReboots: Cache<NodeReboot>;
}

/** Whatever belongs to another Node of that name is left out. */
export function observeFence(
  { nodes, nodeReboots: reboots }: FenceSources,
  remediation: Remediation,
): FenceFacts & { readonly reboot?: NodeReboot } {
  const { nodeName = '', nodeUid } = remediation.status?.fencing ?? {};
  const [node, found] = [nodes.get(nodeName), reboots.get(nodeName)];
  const reboot = found && ownerUid(found) === nodeUid ? found : undefined;
  return { remediation, node: node?.metadata.uid === nodeUid ? node : undefined, reboot, status: reboot?.status ?? {} };
}

/**
 * Whether a remediation that is being deleted may go. A new one may be waiting for its name, so a record that is not
 * written yet moves to the NodeReboot. Only if that fails too is the remediation kept, for a limited time.
 */
export async function releaseFence(
  ports: FenceSources & { readonly api: KubeApi; readonly writer: RecordWriter },
  remediation: Remediation,
  now: number,
): Promise<boolean> {
  const { api, writer } = ports;
  const { reboot, ...facts } = observeFence(ports, remediation);
  const record = fenceRecord(facts, now);
  if (!record || writer.isWritten(record.name)) return true;
  if (!reboot || !facts.node || reboot.metadata.deletionTimestamp) return !writer.mustKeep(record);
  writer.offer(record);
  return updateStatus(api, nodeReboots, reboot, withUnwritten(facts.status, [record])).then(
    (stored) => {
      ports.nodeReboots.remember(stored);
      return true;
    },
    () => !writer.mustKeep(record),
  );
}

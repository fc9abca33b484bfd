import type { Node } from '../../api/builtin.js';
import type { NodeReboot } from '../../api/node-reboot.js';
import { nodeReboots } from '../../api/reboot-resources.js';
import type { Remediation } from '../../api/remediation.js';
import { mayStillKeep } from '../../decisions/fencing/keeping.js';
import { withFenceNoted } from '../../decisions/records/boots.js';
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

interface Ports extends FenceSources {
  readonly api: KubeApi;
  readonly writer: RecordWriter;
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

/** A fence does not wait for the first list of NodeReboots, so it may have to read its own. */
async function canSeeReboot({ api, nodeReboots: cache }: Ports, { status }: Remediation): Promise<boolean> {
  const name = status?.fencing?.nodeName;
  if (cache.listed || name === undefined) return true;
  try {
    const reboot = await api.get(nodeReboots, { name });
    if (reboot) cache.remember(reboot);
    return true;
  } catch {
    return false;
  }
}

/**
 * Whether a remediation that is being deleted may go. A new one may be waiting for its name, so a record that is not
 * written yet moves to the NodeReboot. So does the note that it has ended a boot. Only if that write fails is the
 * remediation kept, for a limited time.
 */
export async function releaseFence(ports: Ports, remediation: Remediation, now: number): Promise<boolean> {
  const { api, writer } = ports;
  if (!(await canSeeReboot(ports, remediation)) && mayStillKeep(remediation, now)) return false;
  const { reboot, ...facts } = observeFence(ports, remediation);
  const unwritten = [fenceRecord(facts, now) ?? []].flat().filter(({ name }) => !writer.isWritten(name));
  const isKeptForRecord = (): boolean => unwritten.some((record) => writer.mustKeep(record));
  if (!reboot || !facts.node || reboot.metadata.deletionTimestamp) return !isKeptForRecord();
  for (const record of unwritten) writer.offer(record);
  const noted = withFenceNoted(facts.status, remediation, now);
  return updateStatus(api, nodeReboots, reboot, withUnwritten(noted, unwritten)).then(
    (stored) => {
      ports.nodeReboots.remember(stored);
      return true;
    },
    () => !isKeptForRecord() && (noted === facts.status || !mayStillKeep(remediation, now)),
  );
}

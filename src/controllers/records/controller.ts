import { isInMaintenance } from '../../api/maintenance-state.js';
import type { NodeReboot } from '../../api/node-reboot.js';
import { nodeReboots } from '../../api/reboot-resources.js';
import { isUnfinished, targetNodeName } from '../../api/remediation-state.js';
import type { Remediation } from '../../api/remediation.js';
import { withFenceNoted } from '../../decisions/records/boots.js';
import { fenceId, fenceRecord, fenceRecordDueAt } from '../../decisions/records/fence-record.js';
import { isExpired, type RecordLimits } from '../../decisions/records/pruning.js';
import { RETURN_WAIT_MS, unwrittenRecords, withOnlyUnwritten } from '../../decisions/records/record.js';
import { cutShort } from '../../decisions/records/with-records.js';
import { timeOf } from '../../decisions/reboot/time.js';
import type { KubeApi } from '../../kube/api.js';
import type { Cache } from '../../kube/cache.js';
import { updateStatus } from '../../kube/updates.js';
import type { Result } from '../../kube/work-queue.js';
import { SECOND } from '../../utils/duration.js';
import { Gauge } from '../../utils/metrics.js';
import type { Controller, Environment, Leading } from '../context.js';
import { remediationSource } from '../fencing/sources.js';
import { ownerUid } from '../reboot/cluster-view.js';
import { nodeRebootSource } from '../reboot/sources.js';
import { type FenceSources, observeFence } from './fences.js';
import { Pruner } from './pruner.js';
import type { RecordWriter } from './writer.js';

const OFFER_AGAIN_MS = 30 * SECOND;

interface RecordSettings {
  readonly writer: RecordWriter;
  readonly limits: RecordLimits;
}

interface Ports extends Environment, FenceSources, RecordSettings {
  readonly api: KubeApi;
  readonly remediations: Cache<Remediation>;
}

function remediationsOf({ remediations }: Ports, node: string): Remediation[] {
  return [...remediations.values()].filter((remediation) => targetNodeName(remediation) === node);
}

/** Gives the time at which to look again. */
function offerFence(ports: Ports, remediation: Remediation): number {
  const now = ports.clock.now();
  const facts = observeFence(ports, remediation);
  const dueAt = fenceRecordDueAt(facts);
  if (dueAt > now) return dueAt;
  // A remediation may outlast its record, which must not come back with each new leader.
  if (isExpired(timeOf(remediation.status?.fencing?.finishedAt, RETURN_WAIT_MS), ports.limits, now)) return Infinity;
  const record = fenceRecord(facts, now);
  return !record || ports.writer.offer(record) ? Infinity : now + OFFER_AGAIN_MS;
}

/** Offers a node's records to the writer, and takes those that are written out of its NodeReboot. */
async function reconcile(ports: Ports, node: string): Promise<Result> {
  const { api, writer, clock } = ports;
  const reboot = ports.nodeReboots.get(node);
  const unwritten = unwrittenRecords(reboot?.status).filter(({ name }) => !writer.isWritten(name));
  const requeueAt = Math.min(
    ...unwritten.map((record) => (writer.offer(record) ? Infinity : clock.now() + OFFER_AGAIN_MS)),
    ...remediationsOf(ports, node).map((remediation) => offerFence(ports, remediation)),
  );
  if (reboot?.status?.records?.unwritten) {
    const names = unwritten.map(({ name }) => name);
    ports.nodeReboots.remember(await updateStatus(api, nodeReboots, reboot, withOnlyUnwritten(reboot.status, names)));
  }
  return { requeueAt };
}

/** What has left a NodeReboot unwritten, past the limit or with the object, is now only in this process. */
function rescueUnwritten({ writer }: Ports, before: NodeReboot, now: NodeReboot | undefined): void {
  const kept = now?.status?.records?.unwritten?.map(({ name }) => name) ?? [];
  for (const record of unwrittenRecords(before.status)) if (!kept.includes(record.name)) writer.takeOver(record);
}

function rescueWork(ports: Ports, gone: NodeReboot): void {
  const { status = {} } = gone;
  const [nodeName, nodeUID] = [gone.metadata.name, ownerUid(gone)];
  if (nodeUID === undefined) return;
  // A maintenance goes on from the Node's own mark.
  if (isInMaintenance(status.work) && ports.nodes.get(nodeName)?.metadata.uid === nodeUID) return;
  const loss = {
    ...{ subject: { nodeName, nodeUID }, remediations: status.work ? remediationsOf(ports, nodeName) : [] },
    ...{ reason: 'Deleted', message: 'The NodeReboot was removed by force, so the end of the work is not known' },
  };
  for (const record of cutShort(status, status, loss, ports.clock.now())) ports.writer.takeOver(record);
}

/** A remediation's end is lost when it goes, and its failure when a person's confirmation opens it again. */
function rescueFence(ports: Ports, before: Remediation, now: Remediation | undefined): void {
  if (now && fenceId(now) === fenceId(before)) return;
  const isGone = now?.metadata.uid !== before.metadata.uid;
  // Fencing sees such a one to its end, and makes the record then.
  if (isGone && isUnfinished(before) && before.status?.fencing?.switched) return;
  const record = fenceRecord(observeFence(ports, before), ports.clock.now());
  if (record) ports.writer.takeOver(record);
}

/** A remediation that is removed by force has no finalizer with which to wait for this note. */
async function noteRemoved(ports: Ports, node: string, removed: Set<Remediation>): Promise<void> {
  for (const remediation of removed) {
    if (targetNodeName(remediation) !== node) continue;
    const { reboot, status } = observeFence(ports, remediation);
    const noted = withFenceNoted(status, remediation, ports.clock.now());
    if (reboot) ports.nodeReboots.remember(await updateStatus(ports.api, nodeReboots, reboot, noted));
    removed.delete(remediation);
  }
}

async function keepRecords(ports: Ports, leading: Leading, pruner: Pruner): Promise<void> {
  const { nodes, remediations, writer } = ports;
  const removed = new Set<Remediation>();
  const queue = leading.queue({
    ...{ name: 'records', workers: 2 },
    reconcile: (node) => noteRemoved(ports, node, removed).then(() => reconcile(ports, node)),
  });
  const pruning = leading.queue({ name: 'pruning', workers: 1, reconcile: () => pruner.run(leading.term.signal) });
  const fenced = new Set<string>();
  const unfollow = writer.follow(({ spec }) => {
    queue.add(spec.nodeName);
    if (pruner.noteWritten()) pruning.add('all');
  });
  ports.nodeReboots.onChange((name, now, before) => {
    if (before) rescueUnwritten(ports, before, now);
    if (before && before.metadata.uid !== now?.metadata.uid) rescueWork(ports, before);
    if (now?.status?.records?.unwritten || fenced.has(name)) queue.add(name);
  });
  remediations.onChange((_key, now, before) => {
    if (!before) return;
    rescueFence(ports, before, now);
    const node = targetNodeName(before);
    if (node === undefined || before.metadata.uid === now?.metadata.uid) return;
    removed.add(before);
    queue.add(node);
  });
  remediations.onChange((_key, now, before) => {
    const [from, to] = [before && targetNodeName(before), now && targetNodeName(now)];
    if (from !== undefined && from !== to && remediationsOf(ports, from).length === 0) fenced.delete(from);
    if (to === undefined || now?.status?.fencing?.finishedAt === undefined) return;
    fenced.add(to);
    queue.add(to);
  });
  nodes.onChange((name) => fenced.has(name) && queue.add(name));
  pruning.add('all');
  // Before that, the Node of a fence would look deleted.
  await Promise.all([nodes.untilListed(), ports.nodeReboots.untilListed()]);
  await Promise.all([queue.run(), pruning.run()]);
  unfollow();
}

/** Passes the records of what has ended to the writer, and deletes old ones. It neither caches nor watches them. */
export function recordController(environment: Environment, settings: RecordSettings): Controller {
  const failing = new Gauge({
    name: 'rekindle_records_pruning_failing',
    help: '1 while the leader cannot list or delete DisruptionRecords, as when their CRD is missing.',
    registers: [environment.registry],
  });
  const help = 'DisruptionRecords in the cluster, when the leader last pruned them.';
  const stored = new Gauge({ name: 'rekindle_records_stored', help, registers: [environment.registry] });
  stored.remove();
  return {
    run: async (leading) => {
      const { api, nodes } = leading;
      const caches = { nodeReboots: leading.cache(nodeRebootSource), remediations: leading.cache(remediationSource) };
      const ports = { ...environment, ...settings, ...caches, api, nodes };
      await keepRecords(ports, leading, new Pruner({ ...ports, failing, stored })).finally(() => {
        failing.set(0);
        stored.remove();
      });
    },
  };
}

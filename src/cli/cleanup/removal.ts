import { configMaps, type Node, nodes, secrets } from '../../api/builtin.js';
import { FENCING_FINALIZER, MACHINES_NAME, RECENT_FENCES_NAME, remediations } from '../../api/fencing-vocabulary.js';
import type { MaintenanceRequest } from '../../api/maintenance-request.js';
import { MAINTENANCE_FINALIZER, maintenanceRequests } from '../../api/maintenance-vocabulary.js';
import type { NodeReboot, NodeRebootStatus } from '../../api/node-reboot.js';
import { nodeReboots } from '../../api/reboot-resources.js';
import { NODE_LEASE, WORK_FINALIZER } from '../../api/reboot-vocabulary.js';
import type { Remediation } from '../../api/remediation.js';
import { WEBHOOK_CERT_SECRET } from '../../api/webhook.js';
import { ownerUid } from '../../controllers/reboot/cluster-view.js';
import { withLeftOff } from '../../decisions/fencing/left-off.js';
import { withFencingTaints } from '../../decisions/fencing/taints.js';
import { isHealthFence } from '../../decisions/health/exemptions.js';
import { NO_MARKS, withMarks } from '../../decisions/reboot/marks.js';
import { isEscalation } from '../../decisions/reboot/work/escalation.js';
import { withCutShort } from '../../decisions/records/with-records.js';
import { recordProblems } from '../../decisions/unreadable-records.js';
import { isOrderClaimed } from '../../insight/work-state.js';
import { leases } from '../../kube/lease.js';
import { list } from '../../kube/list.js';
import { withoutFinalizer } from '../../kube/updates.js';
import { keyOf, type KubeObject, type ObjectRef, type Resource } from '../../utils/kube-object.js';
import { mergePatch } from '../../utils/merge-patch.js';
import { editEach, type Outcome } from '../cluster/outcomes.js';
import type { Session } from '../cluster/session.js';
import { allLeaderLeases } from './controller.js';
import { endSurges } from './surges.js';

export interface Snapshot {
  readonly nodes: readonly Node[];
  readonly reboots: readonly NodeReboot[];
  readonly remediations: readonly Remediation[];
  readonly requests: readonly MaintenanceRequest[];
}

/** With no order for an agent to claim, and no work or repair for a later install to resume. */
export function withoutWork(record: NodeReboot): NodeRebootStatus {
  const { work, order, waitingFor, health, maintenance, ...rest } = record.status ?? {};
  // A request that was answered must not be answered again by a later install.
  const isForRequest = isOrderClaimed(record) && !(work?.repair ?? work?.drill ?? work?.maintenance);
  const handledRequest = (isForRequest ? work?.requestId : undefined) ?? rest.handledRequest;
  return { ...rest, handledRequest, phase: rest.failure ? 'Failed' : 'Idle' };
}

/** A later install writes the record of the work that is abandoned. */
export function withAbandonedWork(record: NodeReboot, now: number): NodeRebootStatus {
  const loss = {
    subject: { nodeName: record.metadata.name, nodeUID: ownerUid(record) ?? '' },
    ...{ remediations: [], reason: 'Uninstalled', message: 'The work was abandoned by rekindle cleanup' },
  };
  return withCutShort(record.status ?? {}, withoutWork(record), loss, now);
}

/** The controller made it, so it is not the user's to keep. */
export function isOurOwn(remediation: Remediation): boolean {
  return isEscalation(remediation) || isHealthFence(remediation);
}

function withoutOurMarks(node: Node): Node {
  return withMarks(withFencingTaints(withLeftOff(node, undefined), { remediations: [], now: 0 }), NO_MARKS);
}

/** fence-agents-remediation uses the same finalizer, and writes conditions but no `status.fencing`. */
function withoutOurFinalizer(remediation: Remediation): Remediation {
  const { fencing, conditions = [] } = remediation.status ?? {};
  return fencing || conditions.length === 0 ? withoutFinalizer(remediation, FENCING_FINALIZER) : remediation;
}

function nameOf({ kind }: Resource, ref: ObjectRef): string {
  return `${kind} ${keyOf(ref)}`;
}

function unreadableRecords(node: Node): Outcome[] {
  return recordProblems(node).map((message) => ({ name: nameOf(nodes, node.metadata), result: 'Failed', message }));
}

async function edit<T extends KubeObject>(
  session: Session,
  resource: Resource<T>,
  objects: readonly T[],
  { change, message }: { readonly change: (object: T) => T; readonly message: string },
): Promise<Outcome[]> {
  const due = objects.filter((object) => mergePatch(object, change(object)));
  const outcomes = await editEach(session, resource, due, (each) => ({
    result: 'Done',
    message,
    object: change(each),
  }));
  return outcomes.map((outcome, index) => ({ ...outcome, name: nameOf(resource, due[index]?.metadata ?? outcome) }));
}

async function remove({ api }: Session, resource: Resource, refs: readonly ObjectRef[]): Promise<Outcome[]> {
  const outcomes: Outcome[] = [];
  for (const ref of refs) {
    // With these, a Lease that somebody else has just taken is not deleted.
    const { uid, resourceVersion } = ref as Partial<KubeObject['metadata']>;
    const deleted = await api.delete(resource, ref, { uid, resourceVersion });
    if (deleted) outcomes.push({ name: nameOf(resource, ref), result: 'Done', message: 'deleted' });
  }
  return outcomes;
}

const metadataOf = ({ metadata }: KubeObject): ObjectRef => metadata;

/**
 * Finalizers go only after the marks, so that a cleanup that fails leaves a controller all that it needs. The nodes
 * `leftInMaintenance` keep their Leases, which end by themselves.
 */
export async function removeAll(
  session: Session,
  namespace: string,
  found: Snapshot,
  leftInMaintenance: readonly string[],
): Promise<Outcome[]> {
  const { api } = session;
  const unmarked = await edit(session, nodes, found.nodes, { change: withoutOurMarks, message: 'marks removed' });
  if (unmarked.some(({ result }) => result === 'Failed')) return unmarked;
  const nodeLeases = await list(api, leases, { namespace: NODE_LEASE.namespace });
  const kept = leftInMaintenance.map((node) => NODE_LEASE.prefix + node);
  const ourLeases = nodeLeases.filter(
    ({ metadata, spec }) => spec?.holderIdentity === NODE_LEASE.holder && !kept.includes(metadata.name),
  );
  const message = 'finalizer removed';
  const withoutWorkFinalizer = (record: NodeReboot): NodeReboot => withoutFinalizer(record, WORK_FINALIZER);
  const released = (request: MaintenanceRequest): MaintenanceRequest =>
    withoutFinalizer(request, MAINTENANCE_FINALIZER);
  const escalations = found.remediations
    .filter(isOurOwn)
    .map(({ metadata: { namespace, name, uid } }) => ({ namespace, name, uid }));
  return [
    ...unmarked,
    ...(await endSurges(api, namespace)),
    ...found.nodes.flatMap(unreadableRecords),
    ...(await edit(session, nodeReboots, found.reboots, { change: withoutWorkFinalizer, message })),
    ...(await edit(session, remediations, found.remediations, { change: withoutOurFinalizer, message })),
    ...(await edit(session, maintenanceRequests, found.requests, { change: released, message })),
    ...(await remove(session, remediations, escalations)),
    ...(await remove(session, leases, ourLeases.map(metadataOf))),
    ...(await remove(session, secrets, [{ namespace, name: WEBHOOK_CERT_SECRET }])),
    ...(await remove(
      session,
      configMaps,
      [RECENT_FENCES_NAME, MACHINES_NAME].map((name) => ({ namespace, name })),
    )),
    ...(await remove(session, leases, (await allLeaderLeases(api)).map(metadataOf))),
  ];
}

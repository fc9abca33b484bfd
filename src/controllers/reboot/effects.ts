import { type Node, nodes, pods } from '../../api/builtin.js';
import { FencingAnnotation, remediations } from '../../api/fencing-vocabulary.js';
import type { NodeReboot } from '../../api/node-reboot.js';
import { QUORUM_LABELS, quorumsOf } from '../../api/node.js';
import { trimPod } from '../../api/pod.js';
import { nodeReboots, rebootPolicies } from '../../api/reboot-resources.js';
import { WORK_FINALIZER } from '../../api/reboot-vocabulary.js';
import type { Remediation } from '../../api/remediation.js';
import type { Effect, LiveRead, Result } from '../../decisions/reboot/effects.js';
import { isHoldOver, withoutHold } from '../../decisions/reboot/hold.js';
import { type Marks, withMarks } from '../../decisions/reboot/marks.js';
import { wantedMarks } from '../../decisions/reboot/wanted-marks.js';
import { mustCreateEscalation, specForDrill } from '../../decisions/reboot/work/escalation.js';
import { hasStatus, isConflict } from '../../kube/api-error.js';
import { list } from '../../kube/list.js';
import { updateObject, withFinalizer, withoutFinalizer } from '../../kube/updates.js';
import { MINUTE } from '../../utils/duration.js';
import { messageOf } from '../../utils/errors.js';
import { keyOf } from '../../utils/kube-object.js';
import { printable, truncate } from '../../utils/text.js';
import { readBudgets, readRenewal, readVolumes } from './drain-reads.js';
import { evict } from './evict.js';
import { giveUpNodeLease, takeNodeLease } from './node-lease.js';
import type { Ports } from './ports.js';

type EffectOf<Kind> = Extract<Effect, { kind: Kind }>;

/** The objects that an effect is about. */
interface Subject {
  readonly node: Node;
  readonly reboot: NodeReboot;
}

const CHANGE_MARKS = "change the Node's cordon, taints, labels or annotations";
const CHANGE_LEASE = "change the node's medik8s Lease";
const CHANGE_ESCALATION = 'create or delete the remediation of the escalation';

function describeFailure(what: string, error: unknown): string {
  return truncate(printable(`Cannot ${what}: ${messageOf(error)}`), 512);
}

/** A failure becomes text for the node's status. A conflict only means that our copy is old, so the reconcile starts over. */
function failedTo(what: string): (error: unknown) => string {
  return (error) => {
    if (isConflict(error)) throw error;
    return describeFailure(what, error);
  };
}

async function syncFinalizer({ api, view }: Ports, reboot: NodeReboot): Promise<void> {
  const written = await updateObject(api, nodeReboots, reboot, (current) =>
    (current.status?.work ? withFinalizer : withoutFinalizer)(current, WORK_FINALIZER),
  );
  if (written) view.reboots.remember(written);
}

async function endHold({ api, view, events }: Ports, { node, reboot }: Subject, now: number): Promise<void> {
  const written = await updateObject(api, nodeReboots, reboot, (current) =>
    isHoldOver({ node, spec: current.spec ?? {} }, now) ? { ...current, spec: withoutHold(current.spec) } : current,
  );
  if (!written) return;
  view.reboots.remember(written);
  if (reboot.spec?.hold && !written.spec?.hold)
    events.record(nodeReboots, reboot, { type: 'Normal', reason: 'HoldEnded', message: 'The time of the hold is up' });
}

async function writeMarks(
  { api, view, events }: Ports,
  reboot: NodeReboot,
  { facts, now }: EffectOf<'writeMarks'>,
): Promise<void> {
  const { node, status } = facts;
  const write = (amend: (wanted: Marks) => Marks): Promise<Node | undefined> =>
    updateObject(api, nodes, node, (current) =>
      withMarks(current, amend(wantedMarks({ ...facts, node: current }, now))),
    );
  const written = await write((wanted) => wanted).catch(async (error: unknown) => {
    if (status.work?.step !== 'Releasing' || !hasStatus(error, 400, 403, 422)) throw error;
    // A label that admission refuses must not keep the cordon and the slot.
    const unlabelled = await write((wanted) => ({ ...wanted, lastingLabels: undefined }));
    const message = describeFailure('set the pre- or post-reboot labels', error);
    events.record(nodeReboots, reboot, { type: 'Warning', reason: 'LabelsRefused', message });
    return unlabelled;
  });
  if (written && written !== node) view.nodes.remember(written);
}

export async function deleteRemediations({ api }: Ports, spent: readonly Remediation[]): Promise<void> {
  for (const { metadata } of spent) await api.delete(remediations, metadata, { uid: metadata.uid });
}

async function createEscalation(
  { api, view }: Ports,
  reboot: NodeReboot,
  { facts, intent, template, isDrill }: EffectOf<'createEscalation'>,
): Promise<void> {
  const key = keyOf({ namespace: intent.namespace, name: template });
  const spec = view.templates.get(key)?.spec?.template.spec;
  if (!spec) throw new Error(`there is no FenceAgentsRemediationTemplate ${key}`);
  const { name, uid } = facts.node.metadata;
  // A power cycle cannot be undone, so the cache's word on the node is not enough.
  const node = await api.get(nodes, { name });
  if (node?.metadata.uid !== uid || !mustCreateEscalation({ ...facts, node })) return;
  const metadata = {
    namespace: intent.namespace,
    name: intent.name,
    annotations: {
      [FencingAnnotation.nodeName]: name,
      [FencingAnnotation.nodeUid]: uid,
      ...(isDrill && { [FencingAnnotation.purpose]: 'Drill' }),
    },
    ownerReferences: [{ apiVersion: nodeReboots.apiVersion, kind: nodeReboots.kind, name, uid: reboot.metadata.uid }],
  };
  view.remediations.remember(await api.create(remediations, { metadata, spec: isDrill ? specForDrill(spec) : spec }));
}

async function readLive(
  { api, view, clock }: Ports,
  { metadata: { name, uid } }: Node,
  policyName: string,
): Promise<LiveRead> {
  const [node, policy, livePods] = await Promise.all([
    api.get(nodes, { name }),
    policyName === '' ? undefined : api.get(rebootPolicies, { name: policyName }),
    list(api, pods, { fieldSelector: `spec.nodeName=${name}` }, { trim: trimPod }),
  ]);
  if (node?.metadata.uid !== uid || (!policy && policyName !== ''))
    throw new Error(`Node ${name} or its policy is gone`);
  view.nodes.remember(node);
  if (policy) view.policyObjects.remember(policy);
  const roles = quorumsOf(node).flatMap((quorum) => QUORUM_LABELS[quorum]);
  const members = await Promise.all(roles.map((labelSelector) => list(api, nodes, { labelSelector })));
  for (const member of members.flat()) view.nodes.remember(member);
  return { pods: livePods, at: clock.now() };
}

/** A Lease that lasts another minute will do for the order. The next reconcile extends it. */
function takeLease(ports: Ports, node: Node, { until, inFull }: EffectOf<'takeLease'>): Promise<string | undefined> {
  return takeNodeLease(ports, node, until, inFull ? until : Math.min(until, ports.clock.now() + MINUTE)).then(
    (isOurs) => (isOurs ? undefined : "Somebody else holds the node's medik8s Lease"),
    failedTo("take the node's medik8s Lease"),
  );
}

/** It throws where the reconcile cannot go on: after a conflict, and if the finalizer or the live read fails. */
export async function perform(ports: Ports, { node, reboot }: Subject, effect: Effect): Promise<Result> {
  const problemOf = (what: string, write: Promise<unknown>): Promise<string | undefined> =>
    write.then(() => undefined, failedTo(what));
  const { kind } = effect;
  switch (kind) {
    case 'syncFinalizer':
      await syncFinalizer(ports, reboot);
      return { kind };
    case 'endHold':
      return { kind, problem: await problemOf('end the hold', endHold(ports, { node, reboot }, effect.now)) };
    case 'writeMarks':
      return { kind, problem: await problemOf(CHANGE_MARKS, writeMarks(ports, reboot, effect)) };
    case 'reportMarks':
      return { kind, problem: effect.problem };
    case 'takeLease':
      return { kind, problem: await takeLease(ports, node, effect) };
    case 'extendLease':
      return { kind, problem: await problemOf(CHANGE_LEASE, takeNodeLease(ports, node, effect.until)) };
    case 'giveUpLease':
      return { kind, problem: await problemOf(CHANGE_LEASE, giveUpNodeLease(ports, node.metadata.name)) };
    case 'deleteEscalations':
      return { kind, problem: await problemOf(CHANGE_ESCALATION, deleteRemediations(ports, effect.remediations)) };
    case 'createEscalation':
      return { kind, problem: await problemOf(CHANGE_ESCALATION, createEscalation(ports, reboot, effect)) };
    case 'readLive':
      return { kind, live: await readLive(ports, node, effect.policy) };
    case 'readBudgets':
      return { kind, read: await readBudgets(ports, effect.namespaces, effect.work) };
    case 'readVolumes':
      return { kind, read: await readVolumes(ports, effect.claims) };
    case 'readRenewal':
      return { kind, read: await readRenewal(ports, node.metadata.name) };
    case 'evict':
      return { kind, round: await evict(ports, effect.pods, effect.gracePeriodSeconds) };
  }
}

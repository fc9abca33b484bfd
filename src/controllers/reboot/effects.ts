import { type Node, nodes } from '../../api/builtin.js';
import { FencingAnnotation, remediations } from '../../api/fencing-vocabulary.js';
import type { NodeReboot } from '../../api/node-reboot.js';
import { nodeReboots } from '../../api/reboot-resources.js';
import { WORK_FINALIZER } from '../../api/reboot-vocabulary.js';
import type { Remediation } from '../../api/remediation.js';
import type { NodeFacts } from '../../decisions/reboot/facts.js';
import { type Marks, withMarks } from '../../decisions/reboot/marks.js';
import type { Moment } from '../../decisions/reboot/moment.js';
import { wantedMarks } from '../../decisions/reboot/wanted-marks.js';
import { mustCreateEscalation, spentEscalations } from '../../decisions/reboot/work/escalation.js';
import { isAtOrAfter } from '../../decisions/reboot/work/pass.js';
import { hasStatus, isConflict } from '../../kube/api-error.js';
import { updateObject, withFinalizer, withoutFinalizer } from '../../kube/updates.js';
import { messageOf } from '../../utils/errors.js';
import { keyOf } from '../../utils/kube-object.js';
import { printable, truncate } from '../../utils/text.js';
import { parseTimestamp } from '../../utils/timestamp.js';
import { holdNodeLease, releaseNodeLease } from './node-lease.js';
import type { Ports } from './ports.js';

type Effect = (ports: Ports, facts: NodeFacts, reboot: NodeReboot, time: Moment) => Promise<void>;

const finalizer: Effect = async ({ api, view }, { deleted, status }, reboot) => {
  const isThere = reboot.metadata.finalizers?.includes(WORK_FINALIZER) ?? false;
  if (isThere === (status.work !== undefined) || (deleted && !isThere)) return;
  const written = await updateObject(api, nodeReboots, reboot, (current) =>
    (current.status?.work ? withFinalizer : withoutFinalizer)(current, WORK_FINALIZER),
  );
  if (written) view.reboots.remember(written);
};

const marks: Effect = async ({ api, view, events }, facts, reboot, time) => {
  const { node, status } = facts;
  const write = (amend: (wanted: Marks) => Marks): Promise<Node | undefined> =>
    updateObject(api, nodes, node, (current) =>
      withMarks(current, amend(wantedMarks({ ...facts, node: current }, time))),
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
};

const lease: Effect = async (ports, { node, status: { work } }, _reboot, time) => {
  const until = parseTimestamp(work?.leaseUntil);
  // It is taken just before the order is stored, so one that is there early may be from a pass that was cut short.
  const mayBeEarly = work !== undefined && !isAtOrAfter(work, 'Ordered');
  if (until !== undefined && !time.reached(until)) await holdNodeLease(ports, node, until);
  else if (!mayBeEarly) await releaseNodeLease(ports, node.metadata.name);
};

export async function deleteRemediations({ api }: Ports, spent: readonly Remediation[]): Promise<void> {
  for (const { metadata } of spent) await api.delete(remediations, metadata, { uid: metadata.uid });
}

const escalation: Effect = async (ports, facts, reboot) => {
  const { api, view } = ports;
  await deleteRemediations(ports, spentEscalations(facts));
  const { escalation: intent } = facts.status.work ?? {};
  const source = facts.workPolicy?.spec.escalation?.fenceTemplate;
  if (!intent || !source || !mustCreateEscalation(facts)) return;
  const key = keyOf({ namespace: intent.namespace, name: source.name });
  const spec = view.templates.get(key)?.spec?.template.spec;
  if (!spec) throw new Error(`there is no FenceAgentsRemediationTemplate ${key}`);
  const { name, uid } = facts.node.metadata;
  // A power cycle cannot be undone, so the cache's word that the node is down is not enough.
  const node = await api.get(nodes, { name });
  if (node?.metadata.uid !== uid || !mustCreateEscalation({ ...facts, node })) return;
  const metadata = {
    namespace: intent.namespace,
    name: intent.name,
    annotations: { [FencingAnnotation.nodeName]: name, [FencingAnnotation.nodeUid]: uid },
    ownerReferences: [{ apiVersion: nodeReboots.apiVersion, kind: nodeReboots.kind, name, uid: reboot.metadata.uid }],
  };
  view.remediations.remember(await api.create(remediations, { metadata, spec }));
};

const OUTSIDE_EFFECTS: readonly (readonly [string, Effect])[] = [
  ["change the Node's cordon, taints, labels or annotations", marks],
  ["change the node's medik8s Lease", lease],
  ['create or delete the remediation of the escalation', escalation],
];

export function describeFailure(what: string, error: unknown): string {
  return truncate(printable(`Cannot ${what}: ${messageOf(error)}`), 512);
}

/**
 * Makes the world match the stored status, and gives the first thing that went wrong. Nothing is done for a status that
 * is not stored yet, so a crash at any point leaves only effects that the next leader knows about.
 */
export async function applyEffects(ports: Ports, reboot: NodeReboot, time: Moment): Promise<string | undefined> {
  const facts = ports.view.factsOf(reboot.metadata.name);
  if (!facts) return undefined;
  await finalizer(ports, facts, reboot, time);
  let problem: string | undefined;
  for (const [what, effect] of ports.dryRun ? [] : OUTSIDE_EFFECTS) {
    try {
      await effect(ports, facts, reboot, time);
    } catch (error) {
      if (isConflict(error)) throw error;
      problem ??= describeFailure(what, error);
    }
  }
  return problem;
}

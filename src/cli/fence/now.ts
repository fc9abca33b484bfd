import { type Node, nodes } from '../../api/builtin.js';
import { plainAction, withAction } from '../../api/fence-action.js';
import { FencingAnnotation, remediations } from '../../api/fencing-vocabulary.js';
import { MAINTENANCE_ANNOTATION } from '../../api/maintenance-vocabulary.js';
import { RecordAnnotation } from '../../api/record-vocabulary.js';
import { isUnfinished } from '../../api/remediation-state.js';
import type { Remediation, RemediationSpec } from '../../api/remediation.js';
import { WATCHDOG_AGENT } from '../../api/watchdog-vocabulary.js';
import { knownWrongMachine } from '../../decisions/reboot/drill-refusal.js';
import { UserError } from '../../utils/errors.js';
import { keyOf } from '../../utils/kube-object.js';
import { askFirst } from '../cluster/ask.js';
import { reportOutcomes } from '../cluster/outcomes.js';
import { inSession, listAll, type Session } from '../cluster/session.js';
import { readNamed } from '../cluster/targets.js';
import { userName } from '../user-name.js';
import type { NowFlags } from './command.js';
import { remediationsOf } from './confirm.js';
import { awaitFence } from './now-progress.js';
import { findTemplates, templateFor } from './templates.js';

/** A node, and what it would be fenced with. */
export interface Subject {
  readonly node: Node;
  readonly template: { readonly namespace?: string; readonly name: string };
  readonly spec: RemediationSpec;
  readonly earlier: readonly Remediation[];
  /** Why the controller is known to refuse its only device. */
  readonly refusal?: string;
}

export async function subjectOf({ api }: Session, name: string, templateName: string | undefined): Promise<Subject> {
  const [node] = await readNamed(api, nodes, [name]);
  if (!node) throw new UserError('name a node.');
  const template = templateFor(await findTemplates(api, templateName), node);
  const { metadata, spec } = template;
  if (!spec) throw new UserError(`template ${keyOf(metadata)} has no spec.`);
  const earlier = remediationsOf(node, await listAll(api, remediations));
  const refusal = spec.template.spec.fallbacks?.length ? undefined : knownWrongMachine(template, name);
  return { node, template: metadata, spec: spec.template.spec, earlier, refusal };
}

/** The controller deletes it when the node is back, and Kubernetes does if the Node goes. */
export function createFence(
  { api }: Session,
  { node, template, spec }: Subject,
  more: Readonly<Record<string, string>> = {},
): Promise<Remediation> {
  const { name, uid } = node.metadata;
  const { nodeName, nodeUid, deleteWhenBack } = FencingAnnotation;
  const metadata = {
    namespace: template.namespace,
    generateName: `${name.slice(0, 40).replace(/[.-]+$/, '')}-by-hand-`,
    annotations: {
      [nodeName]: name,
      [nodeUid]: uid,
      [deleteWhenBack]: 'true',
      [RecordAnnotation.askedBy]: userName(),
      ...more,
    },
    ownerReferences: [{ apiVersion: nodes.apiVersion, kind: nodes.kind, name, uid }],
  };
  return api.create(remediations, { metadata, spec });
}

async function unfinishedFence({ api }: Session, node: Node): Promise<Remediation | undefined> {
  return remediationsOf(node, await listAll(api, remediations)).find(isUnfinished);
}

function consequence({ node: { metadata }, template, spec }: Subject): string {
  const end = plainAction(spec, metadata.name) === 'off' ? 'left off' : 'switched on again';
  const isInMaintenance = metadata.annotations?.[MAINTENANCE_ANNOTATION] !== undefined;
  const effect =
    spec.agent === WATCHDOG_AGENT
      ? `The watchdog of ${metadata.name} will reset it, with template ${keyOf(template)}. This cannot be called off. ` +
        'There is no drain, and no budget is respected. Its pods move only if the node stays silent.'
      : `The machine of ${metadata.name} will be switched off at once with template ${keyOf(template)}, and ${end}. ` +
        'Its pods are deleted with no drain, and no budget is respected.';
  return effect + (isInMaintenance ? ' It is in maintenance: somebody may be working on the machine.' : '');
}

/** `instead` says what the person can do. */
export function requirePowerSwitch({ template, spec }: Subject, instead: string): void {
  if (spec.agent !== WATCHDOG_AGENT) return;
  throw new UserError(`template ${keyOf(template)} fences with a watchdog, which can only reset a machine. ${instead}`);
}

function leavingOff(subject: Subject): Subject {
  requirePowerSwitch(subject, 'Leave out --leave-off.');
  return { ...subject, spec: withAction(subject.spec, 'off') };
}

export function now(name: string, flags: NowFlags): Promise<void> {
  return inSession(flags, async (session) => {
    const found = await subjectOf(session, name, flags.template);
    if (found.refusal !== undefined) throw new UserError(`${name} is not fenced. ${found.refusal}`);
    const subject = flags.leaveOff ? leavingOff(found) : found;
    const next = session.command('rekindle', 'explain', name);
    if (!flags.yes && !subject.earlier.some(isUnfinished))
      await askFirst(session, consequence(subject), `Fence ${name}?`);
    // A second remediation would give a second power cycle. One may also have come while the person was thinking.
    const running = subject.earlier.find(isUnfinished) ?? (await unfinishedFence(session, subject.node));
    if (running && flags.leaveOff && running.status?.fencing?.action !== 'off') {
      const message = `${keyOf(running.metadata)} is already fencing it, and may switch it on again. Try again afterwards`;
      return reportOutcomes(session, [{ name, result: 'Failed', message, next }]);
    }
    const fence = running ?? (await createFence(session, subject));
    if (flags.wait) return reportOutcomes(session, [await awaitFence(session, subject, fence, flags.timeout)]);
    const message = `${running ? 'already ' : ''}being fenced by ${keyOf(fence.metadata)}`;
    return reportOutcomes(session, [{ name, result: running ? 'Unchanged' : 'Done', message, next }]);
  });
}

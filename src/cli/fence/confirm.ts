import type { Node } from '../../api/builtin.js';
import { findCondition } from '../../api/conditions.js';
import { FencingAnnotation, FencingCondition, remediations } from '../../api/fencing-vocabulary.js';
import type { Condition } from '../../api/fields.js';
import { DEFAULT_NAMESPACE } from '../../api/install.js';
import { isReady } from '../../api/node.js';
import { RecordAnnotation } from '../../api/record-vocabulary.js';
import { isUnfinished, targetNodeName } from '../../api/remediation-state.js';
import { type Remediation, remediationSpec } from '../../api/remediation.js';
import { mayHaveRunSince } from '../../insight/earlier-outage.js';
import { counted } from '../../insight/wording.js';
import type { Draft, KubeApi } from '../../kube/api.js';
import { formatDuration } from '../../utils/duration.js';
import { UserError } from '../../utils/errors.js';
import { keyOf, refOf } from '../../utils/kube-object.js';
import { shortList } from '../../utils/text.js';
import { askFirst } from '../cluster/ask.js';
import { follow, pollUntil } from '../cluster/follow.js';
import { leaderLeases } from '../cluster/leader-leases.js';
import { forEach, type Outcome, reportOutcomes } from '../cluster/outcomes.js';
import { inSession, listAll, type Session } from '../cluster/session.js';
import { chosenNodes } from '../cluster/targets.js';
import { userName } from '../user-name.js';
import type { ConfirmFlags } from './command.js';

const NO_AGENT = 'fence_by_hand';

type Result = Omit<Outcome, 'name'>;

export function remediationsOf({ metadata }: Node, all: readonly Remediation[]): Remediation[] {
  return all.filter((remediation) => {
    const uid = remediation.status?.fencing?.nodeUid ?? metadata.uid;
    return (
      targetNodeName(remediation) === metadata.name && uid === metadata.uid && !remediation.metadata.deletionTimestamp
    );
  });
}

/** It names no device, so it can switch nothing even if the confirmation turns out to be false. */
function remediationFor({ metadata: { name, uid } }: Node, namespace: string): Draft<Remediation> {
  const { confirmedOff, nodeName, nodeUid } = FencingAnnotation;
  const generateName = `${name.slice(0, 40).replace(/[.-]+$/, '')}-off-`;
  const annotations = {
    [confirmedOff]: uid,
    [RecordAnnotation.confirmedBy]: userName(),
    [nodeName]: name,
    [nodeUid]: uid,
  };
  const metadata = { namespace, generateName, annotations };
  return { metadata, spec: remediationSpec.parse({ agent: NO_AGENT, remediationStrategy: 'Automatic' }) };
}

function succeededOf({ status }: Remediation): Condition | undefined {
  return findCondition(status?.conditions, FencingCondition.succeeded);
}

/** A remediation takes one confirmation, and releases once. After that, its result stands whatever is confirmed. */
function canAnswer(remediation: Remediation, node: Node): boolean {
  const succeeded = succeededOf(remediation)?.status;
  if (succeeded === 'True') return !mayHaveRunSince(remediation, node);
  return succeeded !== 'False' || remediation.status?.fencing?.proof !== 'Person';
}

/** Gives the remediations whose result will answer this confirmation. */
async function declareOff(
  api: KubeApi,
  node: Node,
  existing: readonly Remediation[],
  namespace: string,
): Promise<Remediation[]> {
  const annotations = {
    [FencingAnnotation.confirmedOff]: node.metadata.uid,
    [RecordAnnotation.confirmedBy]: userName(),
  };
  const answering = existing.filter((remediation) => canAnswer(remediation, node));
  // One from an earlier outage is told too if it may yet switch the machine on.
  const told = existing.filter((remediation) => answering.includes(remediation) || isUnfinished(remediation));
  await Promise.all(
    told.map(({ metadata }) => api.patch(remediations, metadata, { metadata: { uid: metadata.uid, annotations } })),
  );
  return answering.length > 0 ? answering : [await api.create(remediations, remediationFor(node, namespace))];
}

function answerTo(remediation: Remediation | undefined): Result | undefined {
  if (!remediation) return { result: 'Failed', message: 'its remediation was deleted meanwhile' };
  const { metadata, status } = remediation;
  const succeeded = succeededOf(remediation);
  if (succeeded?.status === 'True') {
    return { result: 'Done', message: 'its pods are released. When the machine is on again, remove its taints:' };
  }
  if (succeeded?.status === 'False' && status?.fencing?.proof === 'Person') {
    return { result: 'Failed', message: `confirmed, but not released: ${succeeded.message}` };
  }
  const confirmed = findCondition(status?.conditions, FencingCondition.confirmedOff);
  // While our annotation is there, a verdict that the node is running may be from an earlier confirmation.
  const isAnnotated = metadata.annotations?.[FencingAnnotation.confirmedOff] !== undefined;
  return confirmed?.status === 'False' && (!isAnnotated || confirmed.reason === 'WrongNode')
    ? { result: 'Failed', message: `refused: ${confirmed.message}` }
    : undefined;
}

async function awaitRelease(
  session: Session,
  keys: ReadonlyMap<string, readonly string[]>,
  timeoutMs: number,
): Promise<Map<string, Result>> {
  const cache = await follow(session, remediations);
  const results = new Map<string, Result>();
  await pollUntil(session, timeoutMs, () => {
    for (const [node, own] of keys) {
      const answers = own.map((key) => answerTo(cache.get(key)));
      const answer =
        answers.find((each) => each?.result === 'Done') ?? (answers.includes(undefined) ? undefined : answers[0]);
      if (answer) results.set(node, answer);
    }
    session.aside.show([[`Waiting for the controller: ${results.size} of ${keys.size} done ...`]]);
    return results.size === keys.size;
  });
  session.aside.show([]);
  return results;
}

/** The taints stay for as long as any of the node's remediations does. */
export function removal({ command }: Session, keys: readonly string[]): string {
  const refs = [...new Set(keys)].map(refOf);
  return refs
    .map(({ namespace = '', name }) => command('kubectl', 'delete', 'far', '-n', namespace, name))
    .join(' && ');
}

function ensureAllDown(nodes: readonly Node[]): void {
  const ready = nodes.filter(isReady).map(({ metadata }) => metadata.name);
  if (ready.length === 0) return;
  throw new UserError(
    `${shortList(ready)} ${ready.length > 1 ? 'are' : 'is'} Ready, so nothing was confirmed. ` +
      'Choose only machines that are off, and give Kubernetes a minute to notice.',
  );
}

export function confirm(words: readonly string[], flags: ConfirmFlags): Promise<void> {
  return inSession(flags, async (session) => {
    const { api } = session;
    const nodes = await chosenNodes(api, words, { selector: flags.selector });
    ensureAllDown(nodes);
    const all = await listAll(api, remediations);
    const namespace = flags.namespace ?? (await leaderLeases(session))[0]?.metadata.namespace ?? DEFAULT_NAMESPACE;
    if (!flags.yes) {
      const consequence =
        `The pods of ${shortList(
          nodes.map(({ metadata }) => metadata.name),
          10,
        )} will be started elsewhere. ` +
        'If a machine is in fact still running, both copies will write to the same data.';
      await askFirst(
        session,
        consequence,
        `Do you know that ${counted(nodes.length, 'machine is', 'machines are')} off?`,
      );
    }
    const keys = new Map<string, string[]>();
    const declared = await forEach(nodes, async (node) => {
      const { name } = node.metadata;
      const stored = await declareOff(api, node, remediationsOf(node, all), namespace);
      keys.set(
        name,
        stored.map(({ metadata }) => keyOf(metadata)),
      );
      const message = `confirmed, but not released within ${formatDuration(flags.timeout)}`;
      return { result: 'Failed', message, next: session.command('rekindle', 'explain', name) };
    });
    const answers = await awaitRelease(session, keys, flags.timeout);
    const outcomes = declared.map((outcome): Outcome => {
      const { name } = outcome;
      const answer = answers.get(name);
      if (!answer) return outcome;
      const node = nodes.find(({ metadata }) => metadata.name === name);
      const earlier = node ? remediationsOf(node, all).map(({ metadata }) => keyOf(metadata)) : [];
      const made = keys.get(name)?.filter((key) => !earlier.includes(key)) ?? [];
      if (answer.result === 'Done') return { name, ...answer, next: removal(session, [...earlier, ...made]) };
      if (made.length === 0) return { name, ...answer };
      const message = `${answer.message} To remove the remediation that this command made:`;
      return { name, ...answer, message, next: removal(session, made) };
    });
    await reportOutcomes(session, outcomes);
  });
}

import type { Node } from '../../api/builtin.js';
import { findCondition } from '../../api/conditions.js';
import { FencingAnnotation, FencingCondition, remediations } from '../../api/fencing-vocabulary.js';
import { isReady } from '../../api/node.js';
import type { Remediation, RemediationTemplate } from '../../api/remediation.js';
import { isStopped, targetNodeName } from '../../api/remediation-state.js';
import type { KubeApi } from '../../kube/api.js';
import { formatDuration } from '../../utils/duration.js';
import { UserError } from '../../utils/errors.js';
import { keyOf } from '../../utils/kube-object.js';
import { shortList } from '../../utils/text.js';
import { askFirst } from '../cluster/ask.js';
import { follow, pollUntil } from '../cluster/follow.js';
import { forEach, type Outcome, reportOutcomes } from '../cluster/outcomes.js';
import { inSession, listAll, type Session } from '../cluster/session.js';
import { chosenNodes } from '../cluster/targets.js';
import { counted } from '../terminal/wording.js';
import type { ConfirmFlags } from './command.js';
import { findTemplates } from './templates.js';

type Result = Omit<Outcome, 'name'>;

function remediationsOf({ metadata }: Node, all: readonly Remediation[]): Remediation[] {
  return all.filter((remediation) => {
    const uid = remediation.status?.fencing?.nodeUid ?? metadata.uid;
    return targetNodeName(remediation) === metadata.name && uid === metadata.uid && !isStopped(remediation);
  });
}

async function onlyTemplate(api: KubeApi, { template, namespace }: ConfirmFlags): Promise<RemediationTemplate> {
  const [first, ...others] = await findTemplates(api, template, namespace);
  if (first && others.length === 0) return first;
  if (!first) throw new UserError('there is no remediation to confirm, and no template to make one from.');
  const names = shortList([first, ...others].map(({ metadata }) => keyOf(metadata)));
  throw new UserError(`there is no remediation to confirm yet. Choose the template for one with --template: ${names}.`);
}

/** The confirmation is on a new remediation from its first moment, so that no device is ever called. */
async function declareOff(
  api: KubeApi,
  node: Node,
  existing: readonly Remediation[],
  template?: RemediationTemplate,
): Promise<Remediation[]> {
  const { name, uid } = node.metadata;
  const annotations = { [FencingAnnotation.confirmedOff]: uid };
  if (existing.length > 0) {
    return Promise.all(
      existing.map(({ metadata }) =>
        api.patch(remediations, metadata, { metadata: { uid: metadata.uid, annotations } }),
      ),
    );
  }
  const metadata = {
    namespace: template?.metadata.namespace,
    generateName: `${name.slice(0, 40).replace(/[.-]+$/, '')}-off-`,
    annotations: { ...annotations, [FencingAnnotation.nodeName]: name, [FencingAnnotation.nodeUid]: uid },
  };
  return [await api.create(remediations, { metadata, spec: template?.spec?.template.spec })];
}

function answerTo(remediation: Remediation | undefined, { command }: Session): Result | undefined {
  if (!remediation) return { result: 'Failed', message: 'its remediation was deleted meanwhile' };
  const { metadata, status } = remediation;
  const confirmed = findCondition(status?.conditions, FencingCondition.confirmedOff);
  if (findCondition(status?.conditions, FencingCondition.succeeded)?.status === 'True') {
    const next = command('kubectl', 'delete', 'far', '-n', metadata.namespace ?? '', metadata.name);
    return { result: 'Done', message: 'its pods are released. When the machine is on again, remove its taints:', next };
  }
  return confirmed?.status === 'False' ? { result: 'Failed', message: `refused: ${confirmed.message}` } : undefined;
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
      const answers = own.map((key) => answerTo(cache.get(key), session));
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
    const template = nodes.every((node) => remediationsOf(node, all).length > 0)
      ? undefined
      : await onlyTemplate(api, flags);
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
      const stored = await declareOff(api, node, remediationsOf(node, all), template);
      keys.set(
        name,
        stored.map(({ metadata }) => keyOf(metadata)),
      );
      const message = `confirmed, but not released within ${formatDuration(flags.timeout)}`;
      return { result: 'Failed', message, next: session.command('rekindle', 'explain', name) };
    });
    const answers = await awaitRelease(session, keys, flags.timeout);
    await reportOutcomes(
      session,
      declared.map((outcome) => ({ name: outcome.name, ...(answers.get(outcome.name) ?? outcome) })),
    );
  });
}

import { randomUUID } from 'node:crypto';
import type { Drill, NodeReboot } from '../../api/node-reboot.js';
import { nodeReboots } from '../../api/reboot-resources.js';
import { whyNoDrill } from '../../decisions/reboot/drill-refusal.js';
import { counted } from '../../insight/wording.js';
import { openDrill } from '../../insight/work-state.js';
import { formatDuration, SECOND } from '../../utils/duration.js';
import { UserError } from '../../utils/errors.js';
import { shortList } from '../../utils/text.js';
import { askFirst } from '../cluster/ask.js';
import { follow, pollUntil } from '../cluster/follow.js';
import { type Edit, editEach, type Outcome, reportOutcomes } from '../cluster/outcomes.js';
import { inSession, type Session } from '../cluster/session.js';
import { chosenTargets, type Target } from '../cluster/targets.js';
import { awaitReboots } from '../reboot/progress.js';
import { userName } from '../user-name.js';
import type { DrillFlags } from './command.js';
import { findTemplates, templateFor } from './templates.js';

/** Longer than a change of leader. */
const ANSWER_MS = 30 * SECOND;

type Wish = Omit<Drill, 'id'>;

/** Asking twice gives one drill. */
function request(record: NodeReboot, wanted: Drill): Edit<NodeReboot> {
  const { work } = record.status ?? {};
  const open = openDrill(record);
  if (!open && work?.drill && work.claimed) {
    return work.drill.fenceTemplate.name === wanted.fenceTemplate.name
      ? { result: 'Unchanged', message: 'already being drilled', requestId: work.requestId }
      : { result: 'Failed', message: `it is being drilled with template ${work.drill.fenceTemplate.name}` };
  }
  const drill = { ...wanted, id: open?.id ?? wanted.id };
  const object = { ...record, spec: { ...record.spec, drill } };
  return { result: 'Done', message: 'drill requested', requestId: drill.id, object };
}

export function cancel(record: NodeReboot): Edit<NodeReboot> {
  if (openDrill(record)) {
    return {
      result: 'Done',
      message: 'drill cancelled',
      object: { ...record, spec: { ...record.spec, drill: undefined } },
    };
  }
  const { work } = record.status ?? {};
  return work?.drill && work.claimed
    ? { result: 'Failed', message: 'too late to cancel: the fence has begun' }
    : { result: 'Unchanged', message: 'no open drill' };
}

/** Why the controller has not taken up the drill. An earlier release drops the field or ignores it. */
async function whyUnheard(session: Session, name: string, id: string): Promise<string | undefined> {
  const stored = await session.api.get(nodeReboots, { name });
  if (stored && !stored.spec?.drill) return "the cluster's NodeReboot CRD knows no drills. Apply this release's CRDs";
  const records = await follow(session, nodeReboots, { fieldSelector: `metadata.name=${name}` });
  const isHeard = await pollUntil(session, ANSWER_MS, () => {
    const { work, handledDrill, plannedActions = [] } = records.get(name)?.status ?? {};
    return work !== undefined || handledDrill === id || plannedActions.some(({ type }) => type === 'Fence');
  });
  if (isHeard || !stored) return undefined;
  await editEach(session, nodeReboots, [stored], cancel);
  return `the controller has not answered within ${formatDuration(ANSWER_MS)}, so the drill is withdrawn. Check that the controller runs, and has the same version as this command`;
}

async function drillOne(
  session: Session,
  name: string,
  wish: Wish,
  progress: { headline: string; timeoutMs: number },
): Promise<Outcome[]> {
  // Read afresh: the drills before this one may have taken hours.
  const record = await session.api.get(nodeReboots, { name });
  if (!record) return [{ name, result: 'Failed', message: 'the Node was deleted' }];
  const wanted = { ...wish, id: randomUUID() };
  const asked = await editEach(session, nodeReboots, [record], (current) => request(current, wanted));
  const id = asked[0]?.requestId;
  const message = id === undefined ? undefined : await whyUnheard(session, name, id);
  if (message !== undefined) return [{ name, result: 'Failed', message }];
  const outcomes = await awaitReboots(session, asked, progress.timeoutMs, progress.headline);
  const next = session.command('rekindle', 'fence', 'check', wish.fenceTemplate.name);
  const { history } = (await session.api.get(nodeReboots, { name }))?.status ?? {};
  const isDeviceAtFault = history?.some(({ requestId, reason }) => requestId === id && reason === 'DrillFailed');
  return isDeviceAtFault ? outcomes.map((outcome) => ({ ...outcome, next })) : outcomes;
}

/** All of them, or an error, so that a run does not stop halfway at what was known before. */
async function wishesFor({ api }: Session, targets: readonly Target[], flags: DrillFlags): Promise<Map<string, Wish>> {
  const templates = await findTemplates(api, flags.template);
  return new Map(
    targets.map(({ name, node }) => {
      const template = templateFor(templates, node);
      const why = whyNoDrill(template, node);
      if (why !== undefined) throw new UserError(`cannot drill ${name}. ${why}`);
      const fenceTemplate = { namespace: template.metadata.namespace, name: template.metadata.name };
      return [name, { fenceTemplate, requester: userName(), ignoreSchedule: flags.now }];
    }),
  );
}

export function drill(words: readonly string[], flags: DrillFlags): Promise<void> {
  return inSession(flags, async (session) => {
    const targets = await chosenTargets(session, words, flags);
    if (flags.cancel) {
      return reportOutcomes(
        session,
        await editEach(
          session,
          nodeReboots,
          targets.map(({ record }) => record),
          cancel,
        ),
      );
    }
    const wishes = await wishesFor(session, targets, flags);
    if (!flags.yes) {
      const consequence =
        `A drill drains a node, and really switches it off and on. It takes one node at a time: ${shortList(wishes.keys(), 5)}. ` +
        'If an address is wrong and its device cannot tell, another machine is switched off and on, with no drain.';
      await askFirst(session, consequence, `Drill ${counted(wishes.size, 'node', 'nodes')}?`);
    }
    const outcomes: Outcome[] = [];
    for (const [name, wish] of wishes) {
      if (outcomes.some(({ result }) => result === 'Failed')) {
        outcomes.push({ name, result: 'Unchanged', message: 'not drilled, because an earlier drill failed' });
        continue;
      }
      const headline = `Drill ${outcomes.length + 1} of ${wishes.size}. After Ctrl-C this one goes on, and no other starts.`;
      outcomes.push(...(await drillOne(session, name, wish, { headline, timeoutMs: flags.timeout })));
    }
    return reportOutcomes(session, outcomes);
  });
}

import { failureOf, hasGoAhead, isEnded, openRequestsFor, progressOf } from '../../api/go-ahead.js';
import type { MaintenanceRequest } from '../../api/maintenance-request.js';
import { maintenanceRequests } from '../../api/maintenance-vocabulary.js';
import type { Cache } from '../../kube/cache.js';
import { updateObject } from '../../kube/updates.js';
import { sleep } from '../../utils/clock.js';
import { formatDuration } from '../../utils/duration.js';
import { UserError } from '../../utils/errors.js';
import { shortList } from '../../utils/text.js';
import { askFirst } from '../cluster/ask.js';
import { follow } from '../cluster/follow.js';
import { type Outcome, reportOutcomes } from '../cluster/outcomes.js';
import type { Session } from '../cluster/session.js';
import type { MaintainFlags } from './command.js';
import { Ledger } from './ledger.js';
import { progressView, type Row } from './progress.js';
import { askedAt, byHandNames, claimOf, commandName, returnOf, type Subject, whyInUse, type Wish } from './requests.js';

const TICK_MS = 200;

type Look = Omit<Outcome, 'name'> | Omit<Row, 'name'>;

interface Wait {
  readonly requests: Cache<MaintenanceRequest>;
  readonly timeoutMs: number;
  /** Follows "2 of 3". */
  readonly headline: string;
  readonly look: (node: string) => Look | Promise<Look>;
}

/** Looks at every node until they all have an outcome at the same time. */
async function awaitAll(session: Session, subjects: readonly Subject[], wait: Wait): Promise<void> {
  const { clock, aside } = session;
  const show = progressView(session, wait.requests);
  const deadline = clock.monotonic() + (wait.timeoutMs || Infinity);
  for (;;) {
    const [outcomes, rows]: [Outcome[], Row[]] = [[], []];
    for (const { name } of subjects) {
      const seen = await wait.look(name);
      if ('result' in seen) outcomes.push({ name, ...seen });
      else rows.push({ name, ...seen });
    }
    if (rows.length === 0 || clock.monotonic() >= deadline) {
      aside.show([]);
      const late = rows.map(({ name, state, detail }): Outcome => {
        return { name, result: 'Failed', message: `still ${state} after ${formatDuration(wait.timeoutMs)}: ${detail}` };
      });
      return reportOutcomes(session, [...outcomes, ...late]);
    }
    const ended = outcomes.map(({ name, result, message }) => ({ name, state: result, detail: message }));
    show(`${outcomes.length} of ${subjects.length} ${wait.headline}`, [...rows, ...ended]);
    await sleep(clock, TICK_MS);
  }
}

function doneCommand({ command }: Session, node: string, { requester }: MaintainFlags): string {
  return command('rekindle', 'maintain', node, '--done', ...(requester ? ['--requester', requester] : []));
}

function standing(request: MaintenanceRequest, requests: Cache<MaintenanceRequest>, next: string): Look {
  if (!hasGoAhead(request)) return { state: request.status?.phase ?? 'Queued', detail: progressOf(request) };
  const others = openRequestsFor(request.spec.nodeName, requests.values()).filter((other) => other !== request);
  const company = others.length > 0 ? `, but others may be at work on it too: ${described(others)}` : '';
  return { result: 'Done', message: `drained and in maintenance${company}`, next };
}

/** The name of the person's open request, or else a name that is free. */
function nameToAskBy(names: readonly string[], requests: Cache<MaintenanceRequest>): string | undefined {
  const open = names.flatMap((name) => requests.get(name) ?? []).find((request) => !isEnded(request));
  return open?.metadata.name ?? names.find((name) => !requests.get(name));
}

export async function begin(
  session: Session,
  subjects: readonly Subject[],
  wish: Wish,
  flags: MaintainFlags,
): Promise<void> {
  const { api } = session;
  const requests = await follow(session, maintenanceRequests);
  if (subjects.length > 1 && !flags.yes) {
    const consequence =
      `${subjects.length} nodes will be drained, and stay out of service until --done: ` +
      `${shortList(
        subjects.map(({ name }) => name),
        5,
      )}. If the budget has no room for them all, the rest wait until others are back.`;
    await askFirst(session, consequence, `Drain ${subjects.length} nodes?`);
  }
  /** The name of each node's request. */
  const asked = new Map<string, string>();
  const failed = new Map<string, Look>();

  async function look(node: string): Promise<Look> {
    const names = byHandNames(node, wish.requester);
    const name = asked.get(node) ?? nameToAskBy(names, requests);
    if (name === undefined) return { state: 'Waiting', detail: returnOf(requests.get(names[0] ?? '')) };
    const request = requests.get(name);
    if (!asked.has(node)) {
      const stored = await (request
        ? updateObject(api, maintenanceRequests, request, (old) => ({ ...old, spec: { ...old.spec, ...wish } }))
        : api.create(maintenanceRequests, { metadata: { name }, spec: { ...wish, nodeName: node } }));
      if (stored) requests.remember(stored);
      asked.set(node, name);
      return look(node);
    }
    if (!request || isEnded(request)) {
      return failed.get(node) ?? { result: 'Failed', message: 'somebody has ended its request' };
    }
    if (request.status?.phase !== 'Failed') return standing(request, requests, doneCommand(session, node, flags));
    const outcome = { result: 'Failed', message: failureOf(request) ?? progressOf(request) } as const;
    failed.set(node, outcome);
    await api.delete(maintenanceRequests, request.metadata, { uid: request.metadata.uid });
    return outcome;
  }

  const headline = 'drained. Ctrl-C only stops watching. --done withdraws the requests.';
  await awaitAll(session, subjects, { requests, timeoutMs: flags.timeout, headline, look });
}

function described(requests: readonly MaintenanceRequest[]): string {
  return shortList(requests.map(({ metadata, spec }) => `${metadata.name} of ${spec.requester ?? 'somebody'}`));
}

/** The person's own request, and that of a command which has ended. */
function requestsToEnd(
  node: string,
  requests: Cache<MaintenanceRequest>,
  { requester }: Wish,
  flags: MaintainFlags,
): MaintenanceRequest[] {
  const mine = byHandNames(node, requester).flatMap((name) => requests.get(name) ?? []);
  const ofCommand = requests.get(commandName(node));
  if (ofCommand?.spec.nodeName !== node || claimOf(ofCommand).run === undefined) return mine;
  if (isEnded(ofCommand) || flags.takeOver) return [...mine, ofCommand];
  const why =
    whyInUse(ofCommand) ??
    (ofCommand.spec.requester === requester ? undefined : `it was left in maintenance by ${described([ofCommand])}`);
  if (why === undefined) return [...mine, ofCommand];
  if (mine.length > 0) return mine;
  throw new UserError(
    `${node}: ${why}. Nothing was changed. Make sure that nothing still runs for the node, then add --take-over.`,
  );
}

export async function end(
  session: Session,
  subjects: readonly Subject[],
  wish: Wish,
  flags: MaintainFlags,
): Promise<void> {
  const { api } = session;
  const requests = await follow(session, maintenanceRequests);
  const ending = new Map(subjects.map(({ name }) => [name, requestsToEnd(name, requests, wish, flags)]));
  const all = subjects.flatMap(({ name, token }) => (ending.get(name) ?? []).map((request) => ({ request, token })));
  // Those that wait go first, or they would be drained in the slots that the others leave.
  for (const { request, token } of all.sort((a, b) => Number(hasGoAhead(a.request)) - Number(hasGoAhead(b.request)))) {
    if (isEnded(request)) continue;
    const { run, command, finished } = claimOf(request);
    const { uid, resourceVersion } = request.metadata;
    // Another run may have started its command since we looked.
    const guard = run !== undefined && hasGoAhead(request) ? { uid, resourceVersion } : { uid };
    await api.delete(maintenanceRequests, request.metadata, guard);
    if (run === undefined) continue;
    const ledger = new Ledger(run);
    for (const each of [...finished, ...(command ? [token] : [])]) ledger.add(each, askedAt(request));
  }

  function look(node: string): Look {
    const ours = ending.get(node) ?? [];
    const left = ours.flatMap(({ metadata: { name, uid } }) => {
      const request = requests.get(name);
      return request?.metadata.uid === uid ? request : [];
    });
    const failure = left.map(failureOf).find((text) => text !== undefined);
    if (failure !== undefined && left.every(({ status }) => status?.phase === 'Returning')) {
      return { result: 'Failed', message: `not back: ${failure}`, next: session.command('rekindle', 'explain', node) };
    }
    if (left[0])
      return { state: 'Returning', detail: left[0].status?.phase === 'Returning' ? progressOf(left[0]) : '' };
    const others = openRequestsFor(node, requests.values());
    const rest = `it is still asked for by ${described(others)}`;
    if (ours.length > 0) {
      const counts = ours.some((request) => claimOf(request).command) ? ', and its command counts as finished' : '';
      const message =
        others.length > 0 ? `your request is ended${counts}, but ${rest}` : `maintenance is over${counts}`;
      return { result: 'Done', message };
    }
    if (others.length === 0) return { result: 'Unchanged', message: 'not in maintenance' };
    const next = session.command(
      'kubectl',
      'delete',
      'maintenancerequest',
      ...others.map(({ metadata }) => metadata.name),
    );
    return {
      result: 'Failed',
      message: `${wish.requester} has no request for it, but ${rest}. If that work is over:`,
      next,
    };
  }

  const headline = 'back. Ctrl-C only stops watching.';
  await awaitAll(session, subjects, { requests, timeoutMs: flags.timeout, headline, look });
}

import { maintenanceRequests } from '../../api/maintenance-vocabulary.js';
import { counted } from '../../insight/wording.js';
import { digest } from '../../utils/digest.js';
import { shortList } from '../../utils/text.js';
import { toTimestamp } from '../../utils/timestamp.js';
import { askFirst } from '../cluster/ask.js';
import { follow } from '../cluster/follow.js';
import { type Outcome, reportOutcomes } from '../cluster/outcomes.js';
import type { Session } from '../cluster/session.js';
import { warn } from '../output.js';
import { paragraph } from '../terminal/layout.js';
import type { MaintainFlags } from './command.js';
import { interrupts } from './interrupts.js';
import { Ledger } from './ledger.js';
import { planJobs } from './plan.js';
import { isRunnerGone, runnerName, type Subject, type Wish } from './requests.js';
import { Rollout } from './rollout.js';
import type { Job } from './steps.js';

const UNREACHED = { result: 'Failed', message: 'the API server was out of reach, so its request may stay' } as const;

function consequence(todo: readonly Job[], total: number, { now }: MaintainFlags): string {
  const names = shortList(
    todo.map(({ name }) => name),
    5,
  );
  return (
    `${todo.length} nodes will be drained within their budgets, ${now ? 'without waiting for a window' : 'in their windows'}, ` +
    `and the command will run for each: ${names}.` +
    (todo.length < total ? ` An earlier run has finished the other ${total - todo.length}.` : '')
  );
}

function outcomeOf({ command }: Session, { name, stage, ending = UNREACHED }: Job): Outcome {
  return {
    name,
    ...ending,
    next: stage === 'succeeded' && ending.result === 'Failed' ? command('rekindle', 'explain', name) : undefined,
  };
}

/** Makes the ledger match the plan, and says which nodes are skipped. With `--yes` nothing else would, until the end. */
function carryOver(jobs: readonly Job[], ledger: Ledger): void {
  ledger.forget(jobs.flatMap(({ stage, token }) => (stage === 'todo' ? token : [])));
  for (const { token, finishedAt } of jobs) if (finishedAt !== undefined) ledger.add(token, finishedAt);
  const skipped = jobs.flatMap(({ name, finishedAt }) => (finishedAt === undefined ? [] : name));
  if (skipped.length > 0)
    warn(`skipping ${shortList(skipped)}, which an earlier run finished. To do every node, add --start-over.`);
}

export async function withCommand(
  session: Session,
  subjects: readonly Subject[],
  { command, wish }: { readonly command: readonly string[]; readonly wish: Wish },
  flags: MaintainFlags,
): Promise<void> {
  const { clock, aside } = session;
  const requests = await follow(session, maintenanceRequests);
  const run = digest([JSON.stringify(command)]);
  const ledger = new Ledger(run);
  const plan = (): Job[] => {
    const byName = new Map([...requests.values()].map((request) => [request.metadata.name, request]));
    const facts = { subjects, requests: byName, noted: ledger.read(), run, requester: wish.requester, isRunnerGone };
    const { takeOver, startOver, skipFinished } = flags;
    return planJobs({ ...facts, takeOver, startOver, skipFinished }, clock.now());
  };
  const todo = plan().filter(({ stage }) => stage === 'todo');
  if (todo.length > 1 && !flags.yes) {
    await askFirst(session, consequence(todo, subjects.length, flags), `Work on ${todo.length} nodes?`);
  }

  // Again, since the question may have stood for long.
  const planned = plan();
  carryOver(planned, ledger);
  const runner = runnerName(toTimestamp(clock.now()));
  const setup = { session, requests, ledger, command, wish, run, runner, ...interrupts(clock) };
  const jobs = await new Rollout(setup, planned).run();

  const outcomes = jobs.map((job) => outcomeOf(session, job));
  const rest = jobs.filter(({ stage, ending }) => stage !== 'succeeded' || (ending ?? UNREACHED).result === 'Failed');
  if (rest.length === 0) ledger.forget(jobs.map(({ token }) => token));
  await reportOutcomes(session, outcomes);
  if (rest.length === 0) return;
  process.exitCode = 1;
  const cutOff = jobs.filter(({ stage }) => stage === 'cutOff').map(({ name }) => name);
  const advice =
    `Stopped with ${counted(rest.length, 'node')} to go. Run the same command line again to go on.` +
    (cutOff.length > 0
      ? ` First make sure that nothing still runs for ${shortList(cutOff)}, then add --take-over.`
      : '');
  aside.print(paragraph(advice, aside.width));
}

import { isEnded } from '../../api/go-ahead.js';
import type { MaintenanceRequest } from '../../api/maintenance-request.js';
import { roughly } from '../../insight/wording.js';
import { DAY } from '../../utils/duration.js';
import { UserError } from '../../utils/errors.js';
import { shortList } from '../../utils/text.js';
import { askedAt, claimOf, commandName, type Subject, whyInUse } from './requests.js';
import type { Job } from './steps.js';

/** After this, the same command line may be a new round of work. It is under a week, so that a weekly job skips nothing. */
const STALE_MS = 5 * DAY;

interface PlanFacts {
  readonly subjects: readonly Subject[];
  readonly requests: ReadonlyMap<string, MaintenanceRequest>;
  /** From the ledger: when each token was finished. */
  readonly noted: ReadonlyMap<string, number>;
  readonly run: string;
  readonly requester: string;
  readonly takeOver?: boolean;
  readonly startOver?: boolean;
  readonly skipFinished?: boolean;
  readonly isRunnerGone: (runner: string) => boolean;
}

/** By token: when an earlier run finished the node. */
function finishTimes(facts: PlanFacts, open: readonly MaintenanceRequest[]): Map<string, number> {
  const { subjects, noted, run } = facts;
  const left = open.filter((request) => claimOf(request).run === run);
  // Whoever names one node that is in service wants it done.
  if (facts.startOver || (subjects.length === 1 && left.length === 0)) return new Map();
  const inCluster = left.flatMap((request) =>
    claimOf(request).finished.map((token) => [token, askedAt(request)] as const),
  );
  return new Map([...inCluster, ...noted]);
}

/** Each node goes by its own age, so that a recent finish does not vouch for the old ones. */
function refuseStale(jobs: readonly Job[], now: number): void {
  const stale = jobs.filter(({ finishedAt = now }) => now - finishedAt > STALE_MS);
  if (stale.length === 0) return;
  const oldest = Math.min(...stale.map(({ finishedAt = now }) => finishedAt));
  throw new UserError(
    `an unfinished run of this command did ${shortList(stale.map(({ name }) => name))}, as long as ` +
      `${roughly(now - oldest)} ago. Nothing was changed. To run the command on every node, add --start-over. ` +
      'To skip the nodes that are done, add --skip-finished.',
  );
}

function adopted(subject: Subject, request: MaintenanceRequest, isFinished: boolean, facts: PlanFacts): Job {
  const { name, uid } = request.metadata;
  const { run, command, runner } = claimOf(request);
  if (run === undefined || request.spec.nodeName !== subject.name) {
    throw new UserError(
      `${subject.name}: the MaintenanceRequest ${name} is in the way, and no run of maintain made it. Wait until it is gone.`,
    );
  }
  const isOver = isFinished && run === facts.run && command === 'started';
  const isForeign = run !== facts.run && request.spec.requester !== facts.requester;
  const why =
    (isOver && (runner === undefined || facts.isRunnerGone(runner))
      ? undefined
      : whyInUse(request, facts.isRunnerGone)) ??
    (isForeign
      ? `${request.spec.requester ?? 'somebody'} has left it in maintenance, after running a different command`
      : undefined);
  if (why !== undefined && !facts.takeOver) {
    throw new UserError(
      `${subject.name}: ${why}. Nothing was changed. Make sure that nothing still runs for the node. Then add ` +
        `--take-over to run the command for it. Or count it as finished: rekindle maintain ${subject.name} --done --take-over`,
    );
  }
  return { ...subject, uid, stage: isOver ? 'succeeded' : 'todo', isLeftOver: command !== undefined };
}

function jobOf(subject: Subject, request: MaintenanceRequest | undefined, isFinished: boolean, facts: PlanFacts): Job {
  if (request && !isEnded(request)) return adopted(subject, request, isFinished, facts);
  if (!isFinished) return { ...subject, stage: 'todo' };
  if (request) return { ...subject, stage: 'succeeded', uid: request.metadata.uid, isLeftOver: true };
  return { ...subject, stage: 'succeeded', ending: { result: 'Unchanged', message: 'finished by an earlier run' } };
}

/** Where each node stands after what earlier runs did. Throws if the run must not begin. */
export function planJobs(facts: PlanFacts, now: number): Job[] {
  const requestOf = ({ name }: Subject): MaintenanceRequest | undefined => facts.requests.get(commandName(name));
  const open = facts.subjects.flatMap((subject) => requestOf(subject) ?? []).filter((request) => !isEnded(request));
  const finished = finishTimes(facts, open);
  const jobs = facts.subjects.map((subject): Job => {
    const job = jobOf(subject, requestOf(subject), finished.has(subject.token), facts);
    return job.stage === 'succeeded' ? { ...job, finishedAt: finished.get(subject.token) } : job;
  });
  if (!facts.skipFinished) refuseStale(jobs, now);
  return jobs;
}

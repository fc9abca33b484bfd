import { isEnded } from '../../api/go-ahead.js';
import type { MaintenanceRequest } from '../../api/maintenance-request.js';
import { roughly } from '../../insight/wording.js';
import { DAY } from '../../utils/duration.js';
import { UserError } from '../../utils/errors.js';
import { claimOf, commandName, type Subject, whyInUse } from './requests.js';
import type { Job } from './steps.js';

/** After this, the same command line is as likely to be next month's round as the rest of the last one. */
const STALE_MS = 7 * DAY;

export interface PlanFacts {
  readonly subjects: readonly Subject[];
  readonly requests: ReadonlyMap<string, MaintenanceRequest>;
  /** The ledger. */
  readonly noted: ReadonlyMap<string, number>;
  readonly run: string;
  readonly requester: string;
  readonly takeOver?: boolean;
  readonly startOver?: boolean;
  readonly isRunnerGone: (runner: string) => boolean;
}

function finishedTokens(facts: PlanFacts, open: readonly MaintenanceRequest[], now: number): Set<string> {
  const { subjects, noted, run } = facts;
  const claims = open.map(claimOf).filter((claim) => claim.run === run);
  // Whoever names one node that is in service wants it done.
  if (facts.startOver || (subjects.length === 1 && claims.length === 0)) return new Set();
  const times = subjects.flatMap(({ token }) => noted.get(token) ?? []);
  const idleMs = now - Math.max(...times);
  if (times.length > 0 && claims.length === 0 && idleMs > STALE_MS && !facts.takeOver) {
    throw new UserError(
      `a run of this command finished ${times.length} of these nodes, and stopped ${roughly(idleMs)} ago. ` +
        'Add --take-over to go on with the others, or --start-over to do them all.',
    );
  }
  return new Set([...noted.keys(), ...claims.flatMap(({ finished }) => finished)]);
}

function adopted(subject: Subject, request: MaintenanceRequest, isFinished: boolean, facts: PlanFacts): Job {
  const { name, uid } = request.metadata;
  const { run, command, runner } = claimOf(request);
  if (run === undefined || request.spec.nodeName !== subject.name) {
    throw new UserError(
      `${subject.name}: the MaintenanceRequest ${name} is not of this command. Wait until it is gone.`,
    );
  }
  const isOver = isFinished && run === facts.run && command === 'started';
  const isForeign = run !== facts.run && request.spec.requester !== facts.requester;
  const why =
    (isOver && (runner === undefined || facts.isRunnerGone(runner))
      ? undefined
      : whyInUse(request, facts.isRunnerGone)) ??
    (isForeign
      ? `${request.spec.requester ?? 'somebody'} has left it in maintenance, from another command`
      : undefined);
  if (why !== undefined && !facts.takeOver) {
    throw new UserError(
      `${subject.name}: ${why}. Nothing was changed. Once you are sure that nothing runs, add --take-over to run ` +
        `the command for it; or count it as finished with: maintain ${subject.name} --done --take-over`,
    );
  }
  return { ...subject, uid, stage: isOver ? 'succeeded' : 'todo', isLeftOver: command !== undefined };
}

/** Where each node stands after what earlier runs did. Throws if the run must not begin. */
export function planJobs(facts: PlanFacts, now: number): Job[] {
  const requestOf = ({ name }: Subject): MaintenanceRequest | undefined => facts.requests.get(commandName(name));
  const open = facts.subjects.flatMap((subject) => requestOf(subject) ?? []).filter((request) => !isEnded(request));
  const finished = finishedTokens(facts, open, now);
  return facts.subjects.map((subject): Job => {
    const [request, isFinished] = [requestOf(subject), finished.has(subject.token)];
    if (request && !isEnded(request)) return adopted(subject, request, isFinished, facts);
    if (!isFinished) return { ...subject, stage: 'todo' };
    if (request) return { ...subject, stage: 'succeeded', uid: request.metadata.uid, isLeftOver: true };
    return { ...subject, stage: 'succeeded', ending: { result: 'Unchanged', message: 'finished by an earlier run' } };
  });
}

import { isGranted, lockOf } from '../../api/fleetlock.js';
import { failureOf, hasGoAhead, isEnded, progressOf } from '../../api/go-ahead.js';
import type { MaintenanceRequest } from '../../api/maintenance-request.js';
import { shortList } from '../../utils/text.js';
import type { Outcome } from '../cluster/outcomes.js';
import { claimOf, returnOf, type Subject } from './requests.js';

type Ending = Pick<Outcome, 'result' | 'message'>;

/** One node's part in a run. */
export interface Job extends Subject {
  /** What this process knows of its command. `cutOff` has ended here, but what it set going elsewhere may not have. */
  readonly stage: 'todo' | 'running' | 'succeeded' | 'failed' | 'cutOff';
  /** An earlier run started its command. It goes before all others, and is not given back until that succeeds. */
  readonly isLeftOver?: boolean;
  /** Of the request, once we have had one. */
  readonly uid?: string;
  /** Set if an earlier run finished it: when. */
  readonly finishedAt?: number;
  /** How its command failed, such as `exited with 3`. */
  readonly failure?: string;
  /** Set when nothing more is done for it. */
  readonly ending?: Ending;
}

export interface RunFacts {
  readonly request: MaintenanceRequest | undefined;
  /** The node's other open requests. */
  readonly others: readonly MaintenanceRequest[];
  readonly runner: string;
  readonly requester: string;
  readonly isStopping: boolean;
  readonly hasLeftOvers: boolean;
  /** Some job has not started, and so may have a request that would take a free slot. */
  readonly hasWaiting: boolean;
}

export type Step =
  | { readonly kind: 'wait'; readonly state: string; readonly detail: string }
  | { readonly kind: 'create' | 'start' | 'markFailed' | 'giveBack' | 'alarm' }
  /** `withdraw` deletes the request first. */
  | { readonly kind: 'close' | 'withdraw'; readonly ending: Ending };

const NOT_STARTED: Ending = { result: 'Unchanged', message: 'the run stopped before its turn' };
export const LOST = 'somebody else has ended its request or taken it over';

const wait = (state: string, detail = ''): Step => ({ kind: 'wait', state, detail });
const AFTER_LEFT_OVERS = wait('Waiting', 'The nodes that the last run left in maintenance go first');
const close = (result: Ending['result'], message: string): Step => ({ kind: 'close', ending: { result, message } });

/** The job's request, while it is open and nobody has taken it over. */
export function ownRequest({ request, runner }: Pick<RunFacts, 'request' | 'runner'>): MaintenanceRequest | undefined {
  return request && !isEnded(request) && claimOf(request).runner === runner ? request : undefined;
}

/** A FleetLock client that has not been granted its lock is waiting for us, and so is not at work. */
function isAtWork(other: MaintenanceRequest, requester: string): boolean {
  const lock = lockOf(other);
  return lock ? isGranted(lock) : other.spec.requester !== requester;
}

function withoutRequest(job: Job, { request, isStopping, hasLeftOvers }: RunFacts): Step {
  if (isStopping) return { kind: 'close', ending: NOT_STARTED };
  if (job.uid !== undefined) return close('Failed', LOST);
  if (hasLeftOvers) return AFTER_LEFT_OVERS;
  if (!request) return { kind: 'create' };
  if (!isEnded(request)) return close('Failed', 'another run of maintain is working on it');
  // A failed return may never end. Until it does, its request keeps the only name that a command's request can have.
  const failure = failureOf(request);
  if (failure === undefined || request.status?.phase !== 'Returning') return wait('Waiting', returnOf(request));
  const advice = `To work on it anyway, first run: rekindle maintain ${job.name}`;
  return close(
    'Failed',
    `the command did not run. The node never came back from its last maintenance: ${failure}. ${advice}`,
  );
}

function beforeCommand(job: Job, facts: RunFacts): Step {
  const request = ownRequest(facts);
  if (!request) return withoutRequest(job, facts);
  if (request.status?.phase === 'Failed') {
    return { kind: 'withdraw', ending: { result: 'Failed', message: failureOf(request) ?? progressOf(request) } };
  }
  if (facts.isStopping) {
    return job.isLeftOver
      ? close('Failed', 'the run stopped before it tried this node again. The node stays in maintenance')
      : { kind: 'withdraw', ending: NOT_STARTED };
  }
  if (!hasGoAhead(request)) return wait(request.status?.phase ?? 'Queued', progressOf(request));
  if (facts.hasLeftOvers && !job.isLeftOver) return AFTER_LEFT_OVERS;
  const busy = facts.others.filter((other) => isAtWork(other, facts.requester)).map(({ metadata }) => metadata.name);
  return busy.length > 0 ? wait('Waiting', `Others are at work on it: ${shortList(busy)}`) : { kind: 'start' };
}

function afterSuccess(job: Job, facts: RunFacts): Step {
  const { request, isStopping, hasWaiting } = facts;
  // Its slot must not pass to a node of a run that has stopped.
  if (ownRequest(facts)) return isStopping && hasWaiting ? wait('Finished') : { kind: 'giveBack' };
  if (!request || request.metadata.uid !== job.uid) return close('Done', 'finished');
  if (!isEnded(request)) return close('Failed', `the command succeeded, but ${LOST}`);
  const failure = failureOf(request);
  if (failure !== undefined) return close('Failed', `the command succeeded, but the node is not back: ${failure}`);
  return isStopping ? close('Done', 'finished, and on its way back') : wait('Returning', progressOf(request));
}

/** No step but `giveBack` ends the request of a node whose command has started. */
export function nextStep(job: Job, facts: RunFacts): Step {
  const own = ownRequest(facts);
  const failure = `the command ${job.failure ?? 'failed'}`;
  switch (job.stage) {
    case 'todo':
      return beforeCommand(job, facts);
    case 'running':
      return own || facts.isStopping ? wait('Running') : { kind: 'alarm' };
    case 'succeeded':
      return afterSuccess(job, facts);
    case 'failed':
    case 'cutOff':
      if (!own) return close('Failed', `${failure}, and ${LOST}`);
      if (job.stage === 'cutOff')
        return close('Failed', `${failure}. What it started may still be running. The node stays in maintenance`);
      return claimOf(own).command === 'failed'
        ? close('Failed', `${failure}. The node stays in maintenance`)
        : { kind: 'markFailed' };
  }
}

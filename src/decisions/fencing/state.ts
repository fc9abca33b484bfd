import { findCondition, withCondition, type ConditionUpdate } from '../../api/conditions.js';
import { type FailureReason, FencingCondition, type WaitReason } from '../../api/fencing-vocabulary.js';
import type { Condition } from '../../api/fields.js';
import type { Fencing, RemediationStatus, SwitchedDevice } from '../../api/remediation-status.js';
import { parseTimestamp, toSecondTimestamp } from '../../utils/timestamp.js';

export interface Cause<Reason extends string> {
  readonly reason: Reason;
  readonly message: string;
}
export type Failure = Cause<FailureReason>;
export type Wait = Cause<WaitReason>;
/** What became of the annotation `rekindle.dev/confirmed-off`. */
export type Verdict = Cause<'Accepted' | 'Checking' | 'NodeReady' | 'NodeStillRunning' | 'WrongNode'>;

/** A remediation's progress: `status.fencing`, and what only its conditions hold. */
export interface State extends Readonly<Fencing> {
  readonly released?: boolean;
  readonly failure?: Failure;
  readonly waiting?: Wait;
  readonly verdict?: Verdict;
}

/** `Succeeded` is True or False. */
export function isDecided({ released, failure }: State): boolean {
  return released === true || failure !== undefined;
}

/** Between the first attempt and the end of the release. Nothing may switch the machine on then. */
export function isActive({ phase }: Pick<State, 'phase'>): boolean {
  return phase === 'PoweringOff' || phase === 'Confirming' || phase === 'Releasing';
}

export function owedDevices({ switched = [] }: Pick<State, 'switched'>): SwitchedDevice[] {
  return switched.filter(({ restore }) => restore === 'Owed');
}

/** A time that is not set lies in the past. */
export function timeOf(timestamp: string | undefined): number {
  return parseTimestamp(timestamp) ?? -Infinity;
}

function causeOf<Reason extends string>({ reason, message }: Condition): Cause<Reason> {
  return { reason: reason as Reason, message };
}

/** The outcome in conditions that we or fence-agents-remediation wrote. */
export function readOutcome(status: RemediationStatus | undefined): Pick<State, 'released' | 'failure'> {
  const succeeded = findCondition(status?.conditions, FencingCondition.succeeded);
  if (succeeded?.status === 'False') return { failure: causeOf(succeeded) };
  return succeeded?.status === 'True' ? { released: true } : {};
}

/** Undefined for a remediation that we have not yet looked at. */
export function readState(status: RemediationStatus | undefined): State | undefined {
  if (!status?.fencing) return undefined;
  const waiting = findCondition(status.conditions, FencingCondition.waiting);
  const verdict = findCondition(status.conditions, FencingCondition.confirmedOff);
  return {
    ...status.fencing,
    ...readOutcome(status),
    waiting: waiting?.status === 'True' ? causeOf(waiting) : undefined,
    verdict: verdict && causeOf(verdict),
  };
}

type Reading = Omit<ConditionUpdate, 'type'>;

const STARTED = { reason: 'RemediationStarted', message: 'The node is being fenced.' };
const FINISHED = { reason: 'RemediationFinishedSuccessfully', message: 'The workloads of the node are released.' };

function outcomeConditions({ released, failure, fencedAt, proof }: State): ConditionUpdate[] {
  const ended = failure ?? (released ? FINISHED : undefined);
  const succeeded: Reading = ended
    ? { status: failure ? 'False' : 'True', ...ended }
    : { status: 'Unknown', ...STARTED };
  const fenced: Reading =
    proof === 'Person'
      ? { status: 'True', reason: 'ConfirmedByPerson', message: 'A person confirmed that the machine is off.' }
      : { status: 'True', reason: 'FenceAgentSucceeded', message: 'The machine was fenced.' };
  return [
    { type: FencingCondition.processing, status: ended ? 'False' : 'True', ...(ended ?? STARTED) },
    { type: FencingCondition.actionSucceeded, ...(fencedAt || released ? fenced : succeeded) },
    { type: FencingCondition.succeeded, ...succeeded },
  ];
}

function powerReading(state: State): Reading | undefined {
  const { switched = [], fencedAt, leaveOff, method, phase, lastError } = state;
  const error = lastError ? ` Last error: ${lastError}` : '';
  const relevant = switched.filter(({ restore }) => restore !== 'Never');
  const status = relevant.some(({ power }) => power === 'Off') ? 'False' : 'Unknown';
  if (relevant.some(({ restore }) => restore === 'Abandoned')) {
    return { status, reason: 'PowerOnAbandoned', message: `The machine may be off. Switch it on by hand.${error}` };
  }
  if (relevant.length > 0) {
    if (relevant.every(({ power }) => power === 'On')) {
      return { status: 'True', reason: 'PoweredOn', message: 'The machine is on.' };
    }
    if (phase === 'PoweringOn') return { status, reason: 'PoweringOn', message: `Switching the machine on.${error}` };
    return { status, reason: 'Fencing', message: 'The machine will be switched on when the fence has ended.' };
  }
  if (leaveOff && fencedAt) return { status: 'False', reason: 'LeftOff', message: 'The machine is meant to stay off.' };
  if (switched.length === 0) return undefined;
  const message = method === 'Fabric' ? 'The node is cut off, not switched off.' : 'The power is not being followed.';
  return { status: 'Unknown', reason: 'NotTracked', message };
}

const NOT_WAITING: Reading = { status: 'False', reason: 'NotWaiting', message: 'Nothing holds this remediation back.' };

function withConditions(
  old: RemediationStatus | undefined,
  updates: readonly ConditionUpdate[],
  now: number,
): RemediationStatus {
  const changed = updates.some(({ type, status }) => findCondition(old?.conditions, type)?.status !== status);
  return {
    ...old,
    conditions: updates.reduce((all, update) => withCondition(all, update, now), old?.conditions ?? []),
    lastUpdateTime: changed ? toSecondTimestamp(now) : old?.lastUpdateTime,
  };
}

/** Says why we wait, and leaves all else as it is. */
export function waitingStatus(old: RemediationStatus | undefined, wait: Wait, now: number): RemediationStatus {
  return withConditions(old, [{ type: FencingCondition.waiting, status: 'True', ...wait }], now);
}

export function writeState(old: RemediationStatus | undefined, state: State, now: number): RemediationStatus {
  const { released, failure, waiting, verdict, ...fencing } = state;
  const updates = outcomeConditions(state);
  const power = powerReading(state);
  if (power) updates.push({ type: FencingCondition.poweredOn, ...power });
  if (waiting) updates.push({ type: FencingCondition.waiting, status: 'True', ...waiting });
  else if (findCondition(old?.conditions, FencingCondition.waiting)) {
    updates.push({ type: FencingCondition.waiting, ...NOT_WAITING });
  }
  if (verdict) {
    const refused = verdict.reason === 'Checking' ? 'Unknown' : 'False';
    const status = verdict.reason === 'Accepted' ? 'True' : refused;
    updates.push({ type: FencingCondition.confirmedOff, status, ...verdict });
  }
  const status = withConditions(old, updates, now);
  const conditions = status.conditions?.filter(({ type }) => verdict ?? type !== FencingCondition.confirmedOff);
  return { ...status, conditions, fencing };
}

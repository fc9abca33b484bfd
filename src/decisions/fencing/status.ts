import { findCondition, withCondition, type ConditionUpdate } from '../../api/conditions.js';
import { FencingCondition, SUCCESS_REASON } from '../../api/fencing-vocabulary.js';
import type { Condition } from '../../api/fields.js';
import type { RemediationStatus, SwitchedDevice } from '../../api/remediation-status.js';
import { toSecondTimestamp } from '../../utils/timestamp.js';
import { localTime } from '../calendar/local-time.js';
import { type Cause, type State, timeOf, type Wait } from './state.js';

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

type ConditionValue = Omit<ConditionUpdate, 'type'>;

const STARTED = { reason: 'RemediationStarted', message: 'The node is being fenced.' };
const FINISHED = { reason: SUCCESS_REASON, message: 'The workloads of the node are released.' };

function outcomeConditions({ released, failure, fencedAt, proof }: State): ConditionUpdate[] {
  const ended = failure ?? (released ? FINISHED : undefined);
  const succeeded: ConditionValue = ended
    ? { status: failure ? 'False' : 'True', ...ended }
    : { status: 'Unknown', ...STARTED };
  const fenced: ConditionValue =
    proof === 'Person'
      ? { status: 'True', reason: 'ConfirmedByPerson', message: 'A person confirmed that the machine is off.' }
      : { status: 'True', reason: 'FenceAgentSucceeded', message: 'The machine was fenced.' };
  return [
    { type: FencingCondition.processing, status: ended ? 'False' : 'True', ...(ended ?? STARTED) },
    { type: FencingCondition.actionSucceeded, ...(fencedAt || released ? fenced : succeeded) },
    { type: FencingCondition.succeeded, ...succeeded },
  ];
}

export const WAS_OFF =
  'The virtual machine was already off, and may only be suspended. rekindle leaves it off, because resuming it would ' +
  'bring its old pods back. Discard any saved state before you start it.';

function poweringOnMessage({ retryAt, failures }: State): string {
  return retryAt && !failures
    ? `The device may still carry out an earlier off, so rekindle waits until ${localTime(timeOf(retryAt))} to switch the machine on.`
    : 'Switching the machine on.';
}

/** For the devices that were to be switched on again. */
function restoreCondition(state: State, devices: readonly SwitchedDevice[]): ConditionValue {
  const { phase, lastError, heartbeat } = state;
  const error = lastError ? ` Last error: ${lastError}` : '';
  const status = devices.some(({ power }) => power === 'Off') ? 'False' : 'Unknown';
  if (devices.some(({ restore }) => restore === 'Abandoned')) {
    return { status, reason: 'PowerOnAbandoned', message: `The machine may be off. Switch it on by hand.${error}` };
  }
  if (devices.every(({ power }) => power === 'On')) {
    return { status: 'True', reason: 'PoweredOn', message: 'The machine is on.' };
  }
  if (phase === 'PoweringOn') return { status, reason: 'PoweringOn', message: `${poweringOnMessage(state)}${error}` };
  const silence = heartbeat?.quietUntil
    ? ` The node must stay silent until ${localTime(timeOf(heartbeat.quietUntil))}.`
    : '';
  return { status, reason: 'Fencing', message: `The machine will be switched on when the fence has ended.${silence}` };
}

function notTracked(method: State['method']): string {
  if (method === 'Fabric')
    return 'The device cut the node off from its storage or network. It did not switch the machine off.';
  if (method === 'Watchdog')
    return 'A watchdog only resets the machine. If it does not boot, rekindle cannot switch it on.';
  return 'If the machine is off, rekindle will not switch it on.';
}

function powerCondition(state: State): ConditionValue | undefined {
  const { switched = [], fencedAt, leaveOff, method } = state;
  const toRestore = switched.filter(({ restore }) => restore !== 'Never');
  if (toRestore.length > 0) return restoreCondition(state, toRestore);
  if (leaveOff && fencedAt) {
    const message = switched.some(({ wasOff }) => wasOff) ? WAS_OFF : 'The machine is meant to stay off.';
    return { status: 'False', reason: 'LeftOff', message };
  }
  if (switched.length === 0) return undefined;
  return { status: 'Unknown', reason: 'NotTracked', message: notTracked(method) };
}

const NOT_WAITING: ConditionValue = {
  status: 'False',
  reason: 'NotWaiting',
  message: 'Nothing holds this remediation back.',
};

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
  const power = powerCondition(state);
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

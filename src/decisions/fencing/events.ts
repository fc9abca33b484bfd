import type { FailureReason } from '../../api/fencing-vocabulary.js';
import type { News } from '../news.js';
import { isDecided, levelDevices, type State } from './state.js';
import { WAS_OFF } from './status.js';

export interface FenceEvent extends News {
  readonly on: 'remediation' | 'node';
}

export const normal = (reason: string, message: string, on: FenceEvent['on'] = 'remediation'): FenceEvent => {
  return { on, type: 'Normal', reason, message };
};
export const warning = (reason: string, message: string, on: FenceEvent['on'] = 'remediation'): FenceEvent => {
  return { on, type: 'Warning', reason, message };
};

const onBoth = (event: FenceEvent): FenceEvent[] => [event, { ...event, on: 'node' }];

const STOPS: readonly FailureReason[] = ['RemediationInterruptedByNHC', 'RemediationDeleted'];

function* attemptEvents(before: State, after: State): Generator<FenceEvent> {
  const node = after.nodeName ?? '';
  const agents = levelDevices(after).map(({ agent }) => agent);
  if (after.lastError && after.lastError !== before.lastError && !after.failure) {
    yield warning('AttemptFailed', after.lastError);
  }
  if ((after.level ?? 0) > (before.level ?? 0)) {
    yield warning('TryingFallback', `Trying fallbacks[${(after.level ?? 0) - 1}] for node ${node}`);
  }
  if (!after.attempt || after.attempt.deadline === before.attempt?.deadline) return;
  yield normal('FenceAgentExecuted', `Running ${agents.join(' and ')} for node ${node}`);
  if (after.method === 'Unconfirmed') {
    yield warning(
      'UnconfirmedFence',
      `${agents.join()} cannot confirm that the machine is off with these options, so rekindle trusts its exit code`,
    );
  }
}

function* outcomeEvents(before: State, after: State): Generator<FenceEvent> {
  const { nodeName = '', failure } = after;
  if (after.fencedAt && !before.fencedAt && after.proof !== 'Person') {
    yield* onBoth(normal('FenceAgentSucceeded', `Node ${nodeName} is fenced`));
    if (after.switched?.some(({ wasOff }) => wasOff)) yield* onBoth(warning('LeftOff', WAS_OFF));
  }
  if (after.released && !before.released) {
    yield normal('RemediationFinished', `The workloads of node ${nodeName} are released`);
    yield normal('NodeRemediationCompleted', 'The node was fenced and its workloads are released', 'node');
  }
  if (!failure || failure.reason === before.failure?.reason) return;
  if (STOPS.includes(failure.reason)) yield* onBoth(normal('RemediationStopped', failure.message));
  else if (failure.reason === 'RemediationFinishedNodeNotFound') yield warning('NodeNotFound', failure.message);
  else yield* onBoth(warning(failure.reason, failure.message));
}

function* powerEvents(before: State, after: State): Generator<FenceEvent> {
  const abandoned = ({ switched = [] }: State): boolean => switched.some(({ restore }) => restore === 'Abandoned');
  const isOff = ({ switched = [] }: State): boolean => switched.some(({ power }) => power === 'Off');
  const node = after.nodeName ?? '';
  if (abandoned(after) && !abandoned(before)) {
    const message = `The machine of node ${node} may be off. Switch it on by hand. ${after.lastError ?? ''}`;
    yield* onBoth(warning('PowerOnAbandoned', message));
  } else if (before.phase === 'PoweringOn' && isOff(before)) {
    if (!isOff(after)) yield* onBoth(normal('PoweredOn', `The device of node ${node} is switched on again`));
    else if (after.lastError && after.failures) yield* onBoth(warning('PowerOnFailed', after.lastError));
  }
}

function* noticeEvents(before: State, after: State): Generator<FenceEvent> {
  const { waiting, verdict } = after;
  if (waiting && waiting.reason !== before.waiting?.reason) yield warning(waiting.reason, waiting.message);
  if (verdict && verdict.reason !== before.verdict?.reason && verdict.reason !== 'Checking') {
    if (verdict.reason === 'Accepted') yield* onBoth(normal('ConfirmedOff', verdict.message));
    else yield warning('ConfirmationRefused', verdict.message);
  }
  if (before.taints?.length && after.taints?.length === 0) {
    const message =
      'The node has booted but is not Ready. Lifting the fencing taints, in case they keep its network plugin from starting';
    yield* onBoth(warning('TaintsLifted', message));
  }
}

/** What to tell people about one stored change. */
export function eventsBetween(stored: State | undefined, after: State): FenceEvent[] {
  if (!stored && after.inheritedTaints) return [normal('TakenOver', 'Taken over from fence-agents-remediation')];
  const before = stored ?? { phase: 'Pending' };
  const isStart = !stored && !isDecided(after);
  return [
    ...(isStart ? onBoth(normal('RemediationStarted', `Fencing of node ${after.nodeName ?? ''} was requested`)) : []),
    ...attemptEvents(before, after),
    ...outcomeEvents(before, after),
    ...powerEvents(before, after),
    ...noticeEvents(before, after),
  ];
}

import {
  DEFAULT_AGENT_TIMEOUT_MS,
  type FenceAction,
  type FenceMethod,
  type RetryPolicy,
} from '../../api/fencing-spec.js';
import { type FailureReason, REMEDIATION_TAINT } from '../../api/fencing-vocabulary.js';
import type { PinnedDevice, SwitchedDevice } from '../../api/remediation-status.js';
import { MINUTE, SECOND } from '../../utils/duration.js';
import { toTimestamp } from '../../utils/timestamp.js';
import { type Failure, owedDevices, type State, timeOf } from './state.js';

export interface Moment {
  readonly now: number;
  readonly policy: RetryPolicy;
}

/** What the decisions need to know of a resolved device. */
export interface DeviceTraits {
  readonly path: string;
  readonly action: FenceAction;
  readonly method: FenceMethod;
  readonly command: FenceAction;
  readonly canSwitchOn: boolean;
}

const RELEASE_LIMIT_MS = 5 * MINUTE;
const RELEASE_RETRY_MS = 2 * SECOND;
const VOLUME_WAIT_MS = 30 * SECOND;

/** One `timeout`, also where the agent itself has no limit. */
export function oneTimeout({ timeoutMs }: RetryPolicy): number {
  return timeoutMs || DEFAULT_AGENT_TIMEOUT_MS;
}

export function levelDevices({ levels, level = 0 }: State): readonly PinnedDevice[] {
  return levels?.[level]?.devices ?? [];
}

function changeLevel(state: State, change: (device: SwitchedDevice) => SwitchedDevice): State {
  const paths = levelDevices(state).map(({ path }) => path);
  return {
    ...state,
    switched: state.switched?.map((device) => (paths.includes(device.path) ? change(device) : device)),
  };
}

export function withTaints(state: State, ...keys: readonly string[]): State {
  return { ...state, taints: [...new Set([...(state.taints ?? []), ...keys])] };
}

export function started(state: State, facts: Pick<State, 'bootId' | 'action'>, now: number): State {
  const begun: State = { ...state, ...facts, phase: 'PoweringOff', level: 0, startedAt: toTimestamp(now) };
  return withTaints({ ...begun, waiting: undefined }, REMEDIATION_TAINT.key);
}

/** To be stored before any agent runs: from here on the machine may be off. */
export function attemptBegun(state: State, devices: readonly DeviceTraits[], { now, policy }: Moment): State {
  const earlier = state.switched ?? [];
  const added = devices
    .filter(({ path }) => !earlier.some((device) => device.path === path))
    .map(({ path, action, canSwitchOn }): SwitchedDevice => {
      return { path, power: 'Unknown', restore: action === 'reboot' && canSwitchOn ? 'Owed' : 'Never' };
    });
  const power = devices.filter(({ method }) => method !== 'Fabric');
  return {
    ...state,
    attempt: {
      deadline: toTimestamp(now + oneTimeout(policy)),
      repeatable: devices.every(({ command }) => command === 'off'),
    },
    switched: [...earlier, ...added],
    method: power[0]?.method ?? 'Fabric',
    leaveOff: power.length > 0 && power.every(({ action }) => action === 'off'),
    retryAt: undefined,
    waiting: undefined,
  };
}

/** Ends an attempt. Its devices that are not confirmed off may still go off later, so they are watched. */
export function attemptClosed(state: State, confirmedOff: readonly string[], { now, policy }: Moment): State {
  if (!state.attempt) return state;
  const watchUntil = toTimestamp(Math.max(now + oneTimeout(policy), timeOf(state.attempt.deadline)));
  return changeLevel({ ...state, attempt: undefined }, (device) =>
    confirmedOff.includes(device.path) ? { ...device, power: 'Off' } : { ...device, power: 'Unknown', watchUntil },
  );
}

/** Every device of the level has done its part. What is left is to see the node fall silent. */
export function levelSucceeded(state: State): State {
  const proof = state.method === 'Unconfirmed' ? 'ExitCode' : 'Status';
  const closed = changeLevel(state, (device) => ({ ...device, power: proof === 'Status' ? 'Off' : 'Unknown' }));
  return { ...closed, phase: 'Confirming', proof, attempt: undefined, retryAt: undefined, failures: undefined };
}

export function fenced(state: State, now: number): State {
  return {
    ...(state.leaveOff ? neverSwitchOn(state) : state),
    phase: 'Releasing',
    fencedAt: toTimestamp(now),
    releaseDeadline: toTimestamp(now + RELEASE_LIMIT_MS),
    heartbeat: undefined,
    retryAt: undefined,
    lastError: undefined,
    waiting: undefined,
  };
}

/** The node's machine is to stay off. Another that was switched off by mistake is not. */
export function neverSwitchOn(state: State): State {
  const switched = state.switched?.map((device): SwitchedDevice => {
    return device.restore === 'Done' || device.wrongMachine ? device : { ...device, restore: 'Never' };
  });
  return { ...state, switched };
}

/** The only way out of the fencing phases. Nothing but a person's confirmation leads back. */
function decided(state: State, now: number): State {
  return {
    ...state,
    phase: owedDevices(state).length > 0 ? 'PoweringOn' : 'Finished',
    finishedAt: toTimestamp(now),
    failures: undefined,
    retryAt: undefined,
    waiting: undefined,
    heartbeat: undefined,
    releaseDeadline: undefined,
    volumesDeadline: undefined,
  };
}

export function failed(state: State, failure: Failure, moment: Moment): State {
  return decided({ ...attemptClosed(state, [], moment), failure }, moment.now);
}

export function released(state: State, now: number): State {
  return decided({ ...state, released: true, lastError: undefined }, now);
}

export interface Setback {
  readonly reason: FailureReason;
  readonly message: string;
}

export function levelFailed(state: State, { reason, message }: Setback, moment: Moment): State {
  const { level = 0, levels = [], nodeName = '' } = state;
  const closed = { ...attemptClosed(state, [], moment), lastError: message };
  if (level + 1 < levels.length) {
    return { ...closed, level: level + 1, failures: undefined, retryAt: undefined, method: undefined };
  }
  const meaning = `Node ${nodeName} may still be running, so its pods stay where they are.`;
  return failed(closed, { reason, message: `${meaning} ${message}` }, moment);
}

export function attemptFailed(state: State, setback: Setback, moment: Moment): State {
  const failures = (state.failures ?? 0) + 1;
  if (failures >= moment.policy.attempts) return levelFailed(state, setback, moment);
  const retryAt = toTimestamp(moment.now + moment.policy.intervalMs);
  return { ...attemptClosed(state, [], moment), failures, retryAt, lastError: setback.message };
}

/** The node lives although its device is off, so some other machine is. That one must not stay off. */
export function wrongMachine(state: State, moment: Moment): State {
  const message =
    `Node ${state.nodeName ?? ''} renewed its Lease after its device reported the machine off, so the options ` +
    'name another machine. Nothing was released, and that machine is being switched on again. Correct the options.';
  const owed = changeLevel(state, (device) => ({ ...device, restore: 'Owed', wrongMachine: true }));
  return failed({ ...owed, leaveOff: undefined }, { reason: 'NodeStillRunning', message }, moment);
}

export function podsDeleted(state: State, now: number): State {
  if (state.strategy !== 'OutOfServiceTaint') return released(state, now);
  return { ...state, volumesDeadline: toTimestamp(now + VOLUME_WAIT_MS), retryAt: undefined, lastError: undefined };
}

export function releaseFailed(state: State, error: string, moment: Moment): State {
  if (moment.now < timeOf(state.releaseDeadline)) {
    return { ...state, lastError: error, retryAt: toTimestamp(moment.now + RELEASE_RETRY_MS) };
  }
  const message = `The machine was fenced, but not all of its workloads could be released: ${error}`;
  return failed({ ...state, lastError: error }, { reason: 'ReleaseFailed', message }, moment);
}

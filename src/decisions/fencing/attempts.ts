import type { FenceMethod } from '../../api/fencing-spec.js';
import type { SwitchedDevice } from '../../api/remediation-status.js';
import { toTimestamp } from '../../utils/timestamp.js';
import { localTime } from '../calendar/local-time.js';
import type { SessionDevice, Timing } from './facts.js';
import { type Failure, levelPaths, type State, switchedAt, timeOf } from './state.js';
import { allAttempts, fenceCallLimit } from './timeouts.js';
import { changeLevel, confirming, failed } from './transitions.js';

/** A device of an attempt. One that `wasOff` is sent nothing, and is only asked. */
export interface AttemptDevice extends SessionDevice {
  readonly wasOff?: boolean;
}

export function methodOf({ method, wasOff }: AttemptDevice): FenceMethod {
  return wasOff ? 'Power' : method;
}

/** Notes how the level in use fences. `devices` are all of that level. */
export function withMethod(state: State, devices: readonly AttemptDevice[]): State {
  const power = devices.filter(({ method }) => method !== 'Fabric');
  return {
    ...state,
    method: power[0] ? methodOf(power[0]) : 'Fabric',
    leaveOff: power.length > 0 && power.every(({ action, wasOff }) => wasOff === true || action === 'off'),
  };
}

/** To be stored before any agent runs: from here on the machine may be off. */
export function attemptBegun(state: State, devices: readonly AttemptDevice[], { now, policy }: Timing): State {
  const added = devices
    .filter(({ path }) => !switchedAt(state, path))
    .map(({ path, action, canSwitchOn, wasOff }): SwitchedDevice => {
      const restore = action === 'reboot' && canSwitchOn && !wasOff ? 'Owed' : 'Never';
      return { path, power: 'Unknown', restore, wasOff };
    });
  // A Secret may have changed since the last attempt.
  const withOptions = (switched: SwitchedDevice): SwitchedDevice => {
    const device = devices.find(({ path }) => path === switched.path);
    return device ? { ...switched, optionsDigest: device.optionsDigest, systemUUID: device.systemUUID } : switched;
  };
  return {
    ...withMethod(state, devices),
    attempt: {
      deadline: toTimestamp(now + fenceCallLimit(policy)),
      repeatable: devices.every(({ command, wasOff }) => wasOff === true || command === 'off'),
    },
    // The wait for a Secret or for a free agent must not use up the time of the attempts.
    startedAt: state.switched ? state.startedAt : toTimestamp(now),
    switched: [...(state.switched ?? []), ...added].map(withOptions),
    retryAt: undefined,
    waiting: undefined,
  };
}

const PROOFS = { Power: 'Status', Fabric: 'Status', Unconfirmed: 'ExitCode', Watchdog: 'Watchdog' } as const;

export function levelSucceeded(state: State, now: number): State {
  const proof = PROOFS[state.method ?? 'Power'];
  const power = proof === 'Status' ? 'Off' : 'Unknown';
  return confirming(
    changeLevel(state, (device) => ({ ...device, power })),
    proof,
    now,
  );
}

/** Ends the fence with nothing released. */
export function notFenced(state: State, { reason, message }: Failure, timing: Timing): State {
  const meaning = `Node ${state.nodeName ?? ''} may still be running, so its pods stay where they are.`;
  return failed({ ...state, lastError: message }, { reason, message: `${meaning} ${message}` }, timing);
}

/** When every attempt at every level would have ended, had each taken its whole `timeout`. */
export function attemptsDeadline({ startedAt, levels = [] }: State, { policy }: Timing): number {
  return timeOf(startedAt) + levels.length * allAttempts(policy);
}

/** The levels whose devices were all told to switch off, and may be the node's. */
export function switchedLevels(state: State): number[] {
  const isSwitched = (level: number): boolean => {
    const paths = levelPaths({ ...state, level });
    return paths.length > 0 && paths.every((path) => switchedAt(state, path) && !switchedAt(state, path)?.wrongMachine);
  };
  return [...(state.levels ?? []).keys()].filter(isSwitched);
}

export function awaitsLateOff({ waiting }: State): boolean {
  return waiting?.reason === 'OffUnconfirmed';
}

/**
 * Goes on to the next level. After the last one the fence fails, unless `mayBeLate`: then the devices are asked for
 * the time that the attempts did not use. A cloud's agent fails at once for as long as its machine is still stopping.
 */
export function levelFailed(state: State, failure: Failure, timing: Timing, mayBeLate: boolean): State {
  const { level = 0, levels = [] } = state;
  const ended = { ...state, lastError: failure.message, retryAt: undefined, waiting: undefined };
  if (level + 1 < levels.length) return { ...ended, level: level + 1, failures: undefined, method: undefined };
  const deadline = attemptsDeadline(state, timing);
  if (!mayBeLate || timing.now >= deadline || switchedLevels(state).length === 0) {
    return notFenced(state, failure, timing);
  }
  const message =
    'Every attempt has failed, but the machine may only be slow to switch off. ' +
    `rekindle keeps asking the device until ${localTime(deadline)}.`;
  return { ...ended, failures: timing.policy.attempts, waiting: { reason: 'OffUnconfirmed', message } };
}

/** Ends a fence by watchdog. No fallback follows, because it could be a second reset of a node that is running. */
export function calledOff(state: State, why: string, timing: Timing): State {
  const node = state.nodeName ?? '';
  const message =
    `Node ${node} was alive during the fence, so its pods were not moved. ${why}. Its pods start again where they ` +
    `were. If the node stays down, make sure that the machine is off, and then run: rekindle fence confirm ${node}`;
  return failed(state, { reason: 'NodeStillRunning', message }, timing);
}

export function attemptFailed(state: State, failure: Failure, timing: Timing, mayBeLate: boolean): State {
  const failures = (state.failures ?? 0) + 1;
  if (failures >= timing.policy.attempts) return levelFailed(state, failure, timing, mayBeLate);
  const retryAt = toTimestamp(timing.now + timing.policy.intervalMs);
  return { ...state, failures, retryAt, lastError: failure.message, waiting: undefined };
}

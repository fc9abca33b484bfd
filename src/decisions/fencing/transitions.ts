import type { SwitchedDevice } from '../../api/remediation-status.js';
import { toTimestamp } from '../../utils/timestamp.js';
import type { Timing } from './facts.js';
import { type Failure, levelPaths, owedDevices, type State, timeOf } from './state.js';
import { fenceCallLimit, GIVE_UP_AFTER_MS } from './timeouts.js';

/** Changes the switched devices of the level in use. */
export function changeLevel(state: State, change: (device: SwitchedDevice) => SwitchedDevice): State {
  const paths = levelPaths(state);
  return {
    ...state,
    switched: state.switched?.map((device) => (paths.includes(device.path) ? change(device) : device)),
  };
}

export function withTaints(state: State, ...keys: readonly string[]): State {
  return { ...state, taints: [...new Set([...(state.taints ?? []), ...keys])] };
}

/** The device was not seen off after an `off`, which may land until then. */
export function withOffPending(device: SwitchedDevice, until: number): SwitchedDevice {
  if (device.wasOff) return device;
  return { ...device, power: 'Unknown', watchUntil: toTimestamp(Math.max(until, timeOf(device.watchUntil))) };
}

/**
 * Closes an attempt whose result nobody has seen. A former leader may be frozen, with its agent still running. That
 * agent started before now and ends at its own limit, so the wait needs no other machine's clock.
 */
export function attemptCutShort(state: State, { now, policy }: Timing): State {
  if (!state.attempt) return state;
  const until = Math.max(now + fenceCallLimit(policy), timeOf(state.attempt.deadline));
  return changeLevel({ ...state, attempt: undefined }, (device) => withOffPending(device, until));
}

/** The node's machine is to stay off. A machine that was switched off by mistake is still switched on. */
export function neverSwitchOn(state: State): State {
  const switched = state.switched?.map((device): SwitchedDevice => {
    return device.restore === 'Done' || device.wrongMachine ? device : { ...device, restore: 'Never' };
  });
  return { ...state, switched };
}

/** The device has done its part. What is left is to see the node fall silent. */
export function confirming(state: State, proof: State['proof'], now: number): State {
  return {
    ...state,
    ...{ phase: 'Confirming', proof, releaseDeadline: toTimestamp(now + GIVE_UP_AFTER_MS) },
    ...{ attempt: undefined, retryAt: undefined, failures: undefined, waiting: undefined },
  };
}

export function fenced(state: State, now: number): State {
  return {
    ...(state.leaveOff ? neverSwitchOn(state) : state),
    phase: 'Releasing',
    fencedAt: state.fencedAt ?? toTimestamp(now),
    releaseDeadline: toTimestamp(now + GIVE_UP_AFTER_MS),
    ...{ heartbeat: undefined, retryAt: undefined, lastError: undefined, waiting: undefined },
  };
}

/** The only way out of the fencing phases. Nothing but a person's confirmation leads back. */
function decided(state: State, now: number): State {
  return {
    ...state,
    phase: owedDevices(state).length > 0 ? 'PoweringOn' : 'Finished',
    finishedAt: toTimestamp(now),
    ...{ failures: undefined, retryAt: undefined, waiting: undefined, heartbeat: undefined },
    ...{ releaseDeadline: undefined, volumesDeadline: undefined },
  };
}

export function failed(state: State, failure: Failure, timing: Timing): State {
  return decided({ ...attemptCutShort(state, timing), failure }, timing.now);
}

export function released(state: State, now: number): State {
  return decided({ ...state, released: true, lastError: undefined }, now);
}

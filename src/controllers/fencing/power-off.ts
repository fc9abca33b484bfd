import { warning } from '../../decisions/fencing/events.js';
import type { State } from '../../decisions/fencing/state.js';
import {
  attemptBegun,
  attemptClosed,
  attemptFailed,
  failed,
  levelDevices,
  levelFailed,
  levelSucceeded,
  releaseFailed,
} from '../../decisions/fencing/transitions.js';
import type { Device } from '../../fence/device.js';
import { type CallFailure, type PowerReading, readPower, switchDevice } from '../../fence/device-calls.js';
import { UNCONFIRMED_IN_GROUP } from '../../fence/method.js';
import { describeObstacle, isObstacle, type Obstacle } from '../device-resolver.js';
import type { Pass } from './pass.js';
import { asSwitched, powerOnPorts } from './power-on.js';
import { handOverIfOnTarget, pollFor, type TaskResult } from './start.js';

/** With the Secrets as they are now. */
async function resolveLevel(pass: Pass): Promise<Device[] | Obstacle> {
  const { state, nodeName, resolver } = pass;
  const results = await Promise.all(levelDevices(state).map((one) => resolver.resolve(one, nodeName, state.action)));
  const devices: Device[] = [];
  for (const result of results) {
    if (isObstacle(result)) return result;
    if (result.method === 'Unconfirmed' && results.length > 1) {
      return { faults: [{ path: `spec.${result.path}.agent`, message: UNCONFIRMED_IN_GROUP }] };
    }
    devices.push(result);
  }
  // With no device, "all of them are off" would be true.
  return devices.length > 0 ? devices : { faults: [{ path: 'status.fencing.levels', message: 'names no device' }] };
}

/** The devices that were told to switch off, even if a Secret names other machines by now. */
async function switchedLevel(pass: Pass): Promise<Device[] | Obstacle> {
  const devices = await resolveLevel(pass);
  return isObstacle(devices) ? devices : devices.map((device) => asSwitched(pass.entry, device));
}

/** A Secret was corrected between two attempts, so the machine that it named before may have gone off by mistake. */
async function restoreFormer(pass: Pass, device: Device): Promise<void> {
  const former = pass.entry.lastDevices.get(device.path);
  if (!former?.canSwitchOn || former.address === device.address) return;
  const ports = powerOnPorts(pass);
  const reading = await readPower(former, ports);
  const isOn = reading.power === 'On' || (reading.power === 'Off' && !(await switchDevice(former, 'on', ports)));
  const fate = isOn ? 'The one that they named before is on.' : 'Check that the one that they named before is on.';
  pass.record(warning('DeviceChanged', `The options of ${device.agent} now name another machine. ${fate}`));
}

function readPowers(pass: Pass, devices: readonly Device[]): Promise<PowerReading[]> {
  return Promise.all(devices.map((device) => readPower(device, pass.callPorts)));
}

function seenOff(pass: Pass, state: State): State {
  pass.entry.seenOffAt = pass.services.clock.monotonic();
  return state;
}

/** For each device, why it is not known to be off. */
async function runLevel(pass: Pass, devices: readonly Device[]): Promise<(CallFailure | undefined)[]> {
  const ports = pass.callPorts;
  const failures = await Promise.all(devices.map((device) => switchDevice(device, device.command, ports)));
  // Only when every `off` has returned, so that the feeds are seen off at the same time.
  const confirming = devices.map(async (device, index): Promise<CallFailure | undefined> => {
    if (failures[index] ?? device.method === 'Unconfirmed') return failures[index];
    const reading = await readPower(device, ports);
    if (reading.power === 'Unknown') return reading.failure;
    const message = `${device.agent} off reported success, but status says that the machine is on`;
    return reading.power === 'On' ? { message, timedOut: false, exited: true } : undefined;
  });
  return Promise.all(confirming);
}

function afterAttempt(pass: Pass, devices: readonly Device[], failures: readonly (CallFailure | undefined)[]): State {
  const { state, moment } = pass;
  const index = failures.findIndex(Boolean);
  const [failure, path] = [failures[index], devices[index]?.path];
  if (!failure) return seenOff(pass, levelSucceeded(state));
  // The attempt stays open, and is treated like one that a crash cut short.
  if (pass.signal.aborted) return state;
  const message = path ? `${path}: ${failure.message}` : failure.message;
  const setback = { reason: failure.timedOut ? 'FenceAgentTimedOut' : 'FenceAgentFailed', message } as const;
  const off = devices.filter((_, at) => !failures[at]).map((device) => device.path);
  const mayRepeat = failure.exited || state.attempt?.repeatable;
  return (mayRepeat ? attemptFailed : levelFailed)(attemptClosed(state, off, moment), setback, moment);
}

function afterObstacle(pass: Pass, obstacle: Obstacle): TaskResult {
  const { state, moment } = pass;
  const message = describeObstacle(obstacle);
  // Waiting without end is only right while no fallback could help and no machine may be off.
  if ('wait' in obstacle && state.levels?.length === 1 && !state.switched) return pollFor(pass, obstacle.wait);
  const setback = {
    reason: 'wait' in obstacle || state.switched ? 'FenceAgentFailed' : 'InvalidSpec',
    message,
  } as const;
  const history = state.lastError && 'faults' in obstacle ? `${state.lastError}; then ${message}` : message;
  pass.state =
    'wait' in obstacle
      ? attemptFailed(state, setback, moment)
      : levelFailed(state, { ...setback, message: history }, moment);
  return undefined;
}

/** One attempt at the present level. */
export async function switchOff(pass: Pass): Promise<TaskResult> {
  const handOver = handOverIfOnTarget(pass);
  if (handOver) return handOver;
  const devices = await resolveLevel(pass);
  if (isObstacle(devices)) return afterObstacle(pass, devices);
  await Promise.all(devices.map((device) => restoreFormer(pass, device)));
  for (const device of devices) pass.entry.lastDevices.set(device.path, device);
  pass.state = attemptBegun(pass.state, devices, pass.moment);
  // The write is refused if the remediation was deleted or timed out since we read it.
  await pass.commit();
  pass.applyResult(afterAttempt(pass, devices, await runLevel(pass, devices)));
  return undefined;
}

/** Finds out what an attempt did that was cut short. It does not count as a failure. */
export async function recover(pass: Pass): Promise<TaskResult> {
  const devices = await switchedLevel(pass);
  const readings = isObstacle(devices) ? [] : await readPowers(pass, devices);
  if (pass.signal.aborted) return {};
  const isOff = readings.length > 0 && readings.every(({ power }) => power === 'Off');
  pass.applyResult(isOff ? seenOff(pass, levelSucceeded(pass.state)) : attemptClosed(pass.state, [], pass.moment));
  return undefined;
}

/** Before a release that does not directly follow the off: someone may have switched the machine on since. */
export async function confirmAgain(pass: Pass): Promise<TaskResult> {
  const devices = await switchedLevel(pass);
  const readings = isObstacle(devices) ? [] : await readPowers(pass, devices);
  if (pass.signal.aborted) return {};
  const { state, moment } = pass;
  const [unknown] = readings.flatMap((reading) => (reading.power === 'Unknown' ? reading.failure.message : []));
  const error = isObstacle(devices) ? describeObstacle(devices) : unknown;
  if (readings.some(({ power }) => power === 'On')) {
    const message = 'The machine was switched on again before its workloads were released, so nothing more is.';
    pass.applyResult(failed(state, { reason: 'NodeStillRunning', message }, moment));
  } else {
    pass.applyResult(error === undefined ? seenOff(pass, state) : releaseFailed(state, error, moment));
  }
  return undefined;
}

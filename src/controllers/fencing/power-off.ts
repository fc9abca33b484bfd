import { FencingAnnotation, remediations } from '../../api/fencing-vocabulary.js';
import { isReady } from '../../api/node.js';
import { weighConfirmation as weigh } from '../../decisions/fencing/confirmation.js';
import { afterPulse, type Pulse } from '../../decisions/fencing/heartbeat.js';
import { type State, timeOf } from '../../decisions/fencing/state.js';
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
import { leases } from '../../kube/lease.js';
import { SECOND } from '../../utils/duration.js';
import { describeObstacle, isObstacle, type Obstacle } from './device-resolver.js';
import type { Pass } from './pass.js';
import { handOverIfOnTarget, pollFor, type TaskResult } from './start.js';

export const LISTEN_EVERY_MS = 2 * SECOND;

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
    pass.entry.lastDevices.set(result.path, result);
  }
  // With no device, "all of them are off" would be true.
  return devices.length > 0 ? devices : { faults: [{ path: 'status.fencing.levels', message: 'names no device' }] };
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
  pass.state = attemptBegun(pass.state, devices, pass.moment);
  // The write is refused if the remediation was deleted or timed out since we read it.
  await pass.commit();
  pass.applyResult(afterAttempt(pass, devices, await runLevel(pass, devices)));
  return undefined;
}

/** Finds out what an attempt did that was cut short. It does not count as a failure. */
export async function recover(pass: Pass): Promise<TaskResult> {
  const devices = await resolveLevel(pass);
  const readings = isObstacle(devices) ? [] : await readPowers(pass, devices);
  if (pass.signal.aborted) return {};
  const isOff = readings.length > 0 && readings.every(({ power }) => power === 'Off');
  pass.applyResult(isOff ? seenOff(pass, levelSucceeded(pass.state)) : attemptClosed(pass.state, [], pass.moment));
  return undefined;
}

/** Before a release that does not directly follow the off: someone may have switched the machine on since. */
export async function confirmAgain(pass: Pass): Promise<TaskResult> {
  const devices = await resolveLevel(pass);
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

export async function takePulse(pass: Pass): Promise<Pulse> {
  const { api, clock } = pass.services;
  const askedAt = clock.now();
  const ref = { namespace: 'kube-node-lease', name: pass.nodeName };
  const [lease] = await Promise.all([api.get(leases, ref), pass.refreshNode()]);
  const { renewTime, leaseDurationSeconds } = lease?.spec ?? {};
  return { askedAt, renewTime, leaseDurationSeconds, isReady: pass.node !== undefined && isReady(pass.node) };
}

export async function listen(pass: Pass): Promise<TaskResult> {
  const pulse = await takePulse(pass);
  pass.state = afterPulse(pass.state, pulse, pass.moment);
  if (pass.state.phase !== 'Confirming') return undefined;
  return { requeueAt: Math.min(pass.moment.now + LISTEN_EVERY_MS, timeOf(pass.state.heartbeat?.quietUntil)) };
}

export async function weighConfirmation(pass: Pass): Promise<TaskResult> {
  const pulse = await takePulse(pass);
  // Another remediation may be switching the machine on at this very moment.
  if (!pass.node || pass.facts.peers.some(({ isClaimed }) => isClaimed)) return {};
  pass.state = weigh(pass.state, pulse, pass.moment);
  pass.hasWeighed = true;
  if (pass.state.verdict?.reason !== 'NodeStillRunning') return undefined;
  await pass.commit();
  const metadata = {
    annotations: { [FencingAnnotation.confirmedOff]: null },
    resourceVersion: pass.remediation.metadata.resourceVersion,
  };
  pass.services.remediations.remember(
    await pass.services.api.patch(remediations, pass.remediation.metadata, { metadata }),
  );
  return {};
}

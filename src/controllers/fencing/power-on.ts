import type { SwitchedDevice } from '../../api/remediation-status.js';
import { powerChecked, type PowerReport } from '../../decisions/fencing/power-on.js';
import { owedDevices } from '../../decisions/fencing/state.js';
import { oneTimeout } from '../../decisions/fencing/transitions.js';
import type { Device } from '../../fence/device.js';
import { type CallPorts, readPower, switchDevice } from '../../fence/device-calls.js';
import { MINUTE } from '../../utils/duration.js';
import { parseTimestamp } from '../../utils/timestamp.js';
import { describeObstacle, isObstacle } from '../device-resolver.js';
import type { Entry } from './ledger.js';
import { takePulse } from './listen.js';
import type { Pass } from './pass.js';
import type { TaskResult } from './start.js';

/** Whatever the spec's `timeout`, an agent that hangs must give way to the next try. */
const LONGEST_CALL_MS = 10 * MINUTE;

/** Nothing but the end of the term may cut a power-on short. */
export function powerOnPorts({ callPorts, services, moment }: Pass): CallPorts {
  return {
    ...callPorts,
    timeoutMs: Math.min(oneTimeout(moment.policy), LONGEST_CALL_MS),
    signal: services.term.signal,
  };
}

/** The device as it was switched off, if its Secrets have since moved it to another machine or lost its login. */
export function asSwitched({ lastDevices }: Entry, device: Device): Device {
  const former = lastDevices.get(device.path);
  if (!former) return device;
  const hasLostLogin = former.secrets.length > 0 && device.secrets.length === 0;
  return former.address !== device.address || hasLostLogin ? former : device;
}

/** A string says why there is none. */
async function findDevice({ state, resolver, nodeName, entry }: Pass, path: string): Promise<Device | string> {
  const pinned = state.levels?.flatMap(({ devices }) => devices).find((device) => device.path === path);
  if (!pinned) return 'the device is no longer in status.fencing.levels';
  const result = await resolver.resolve(pinned, nodeName, state.action);
  return isObstacle(result) ? (entry.lastDevices.get(path) ?? describeObstacle(result)) : asSwitched(entry, result);
}

async function restore(
  { path, power }: SwitchedDevice,
  device: Device | string,
  ports: CallPorts,
): Promise<PowerReport> {
  const failed = (error: string, seen: PowerReport['power'] = 'Unknown'): PowerReport => {
    return { path, power: seen, error: path ? `${path}: ${error}` : error };
  };
  if (typeof device === 'string') return failed(device);
  const failure = power === 'Off' ? await switchDevice(device, 'on', ports) : undefined;
  if (failure) return failed(failure.message);
  const reading = await readPower(device, ports);
  if (reading.power === 'Unknown') return failed(reading.failure.message);
  if (power !== 'Off' || reading.power === 'On') return { path, power: reading.power };
  return failed(`${device.agent} on reported success, but status says that the machine is off`, 'Off');
}

/** Switches on the devices that are off, and asks those whose `off` may still land. */
export async function switchOn(pass: Pass): Promise<TaskResult> {
  const { entry, state } = pass;
  const owed = owedDevices(state);
  const switchesOn = owed.some(({ power }) => power === 'Off');
  // Claimed in the same tick as the decision, so that no other fence of this node starts under the `on`.
  if (switchesOn) entry.claim = state;
  const ports = switchesOn ? powerOnPorts(pass) : { ...powerOnPorts(pass), signal: pass.signal };
  const devices = await Promise.all(owed.map(async (one) => [one, await findDevice(pass, one.path)] as const));
  const beganAt = pass.moment.now;
  const reports = await Promise.all(devices.map(([one, device]) => restore(one, device, ports)));
  if (ports.signal.aborted) return {};
  const isUnsure = !switchesOn && pass.node && reports.some(({ power }) => power === 'Unknown');
  const pulse = isUnsure ? await takePulse(pass) : undefined;
  const aliveAt = pulse?.isReady ? parseTimestamp(pulse.renewTime) : undefined;
  pass.applyResult(powerChecked(state, { beganAt, reports, aliveAt }, pass.moment));
  return undefined;
}

import type { SwitchedDevice } from '../../api/remediation-status.js';
import { backoff } from '../../utils/backoff.js';
import { MINUTE, SECOND } from '../../utils/duration.js';
import { toTimestamp } from '../../utils/timestamp.js';
import { owedDevices, type State, timeOf } from './state.js';
import { type Moment, oneTimeout } from './transitions.js';

export interface PowerReport {
  readonly path: string;
  /** What `status` said, after an `on` if the device had been off. */
  readonly power: SwitchedDevice['power'];
  readonly error?: string;
}

export interface PowerRound {
  /** Only a check that began after the watch had ended proves that no `off` is still to land. */
  readonly beganAt: number;
  readonly reports: readonly PowerReport[];
  /** The last renewal of the Lease, if the node is Ready. */
  readonly aliveAt?: number;
}

const LONGEST_PAUSE_MS = 5 * MINUTE;
const LONGEST_GRACE_MS = 10 * MINUTE;

/** A deletion waits for the power only as long as all the attempts can take. */
export function withPowerOnDeadline(state: State, { now, policy }: Moment): State {
  const owed = owedDevices(state);
  const { attempts, intervalMs } = policy;
  const grace = Math.min(attempts * oneTimeout(policy) + (attempts - 1) * intervalMs, LONGEST_GRACE_MS);
  const deadline = Math.max(now + grace, ...owed.map(({ watchUntil }) => timeOf(watchUntil)));
  return { ...state, powerOnDeadline: toTimestamp(deadline), retryAt: undefined };
}

/** With two feeds, a node lives on although one of them is off. */
function isSoleSupply({ levels = [] }: State, path: string): boolean {
  return levels.some(({ devices }) => devices.length === 1 && devices[0]?.path === path);
}

function afterReport(device: SwitchedDevice, report: PowerReport, round: PowerRound): SwitchedDevice {
  const watchUntil = timeOf(device.watchUntil);
  const isWatched = round.beganAt < watchUntil;
  if (report.power === 'On') return { ...device, power: 'On', restore: isWatched ? 'Owed' : 'Done' };
  if (report.power === 'Off' || device.power === 'Off') return { ...device, power: 'Off' };
  // The device never answered, but a node that has outlived every `off` is plainly on.
  const isAlive = !isWatched && (round.aliveAt ?? -Infinity) > watchUntil;
  return isAlive ? { ...device, power: 'On', restore: 'Done' } : { ...device, power: 'Unknown' };
}

export function powerChecked(state: State, round: PowerRound, { now, policy }: Moment): State {
  const deadline = state.powerOnDeadline === undefined ? Infinity : timeOf(state.powerOnDeadline);
  const switched = (state.switched ?? []).map((device): SwitchedDevice => {
    const report = round.reports.find(({ path }) => path === device.path);
    if (!report) return device;
    const next = afterReport(
      device,
      report,
      isSoleSupply(state, device.path) ? round : { ...round, aliveAt: undefined },
    );
    const givesUp = report.error !== undefined && next.restore === 'Owed' && now >= deadline;
    return givesUp ? { ...next, restore: 'Abandoned' } : next;
  });
  const lastError = round.reports.find(({ error }) => error)?.error;
  const owed = owedDevices({ switched });
  if (owed.length === 0) {
    const next = { ...state, switched, lastError: lastError ?? state.lastError };
    return { ...next, phase: 'Finished', failures: undefined, retryAt: undefined };
  }
  const failures = lastError ? (state.failures ?? 0) + 1 : undefined;
  const next = { ...state, switched, failures, lastError: lastError ?? state.lastError };
  const isNewlyOff = owed.some(({ path, power }) => {
    return power === 'Off' && state.switched?.find((device) => device.path === path)?.power !== 'Off';
  });
  if (isNewlyOff) return { ...withPowerOnGrace(next, { now, policy }), retryAt: undefined };
  const pause = Math.min(Math.max(policy.intervalMs, SECOND), 5 * SECOND);
  const watchEnds = owed.map(({ watchUntil }) => timeOf(watchUntil)).filter((end) => end > round.beganAt);
  const backsOff = watchEnds.length === 0 && failures !== undefined;
  const wakes = [now + (backsOff ? backoff(failures, pause, LONGEST_PAUSE_MS) : pause), ...watchEnds];
  if (deadline > now) wakes.push(deadline);
  return { ...next, retryAt: toTimestamp(Math.min(...wakes)) };
}

/** An `off` that shows late in a deletion still gets all the attempts to undo it. */
function withPowerOnGrace(state: State, moment: Moment): State {
  return state.powerOnDeadline === undefined ? state : withPowerOnDeadline(state, moment);
}

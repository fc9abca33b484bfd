import { FencingAnnotation } from '../../api/fencing-vocabulary.js';
import { isReady } from '../../api/node.js';
import type { SwitchedDevice } from '../../api/remediation-status.js';
import { backoff } from '../../utils/backoff.js';
import { MINUTE } from '../../utils/duration.js';
import { toTimestamp } from '../../utils/timestamp.js';
import {
  aboutDevice,
  type Decision,
  deviceProblems,
  type Outcome,
  perform,
  sessionFor,
  store,
  storeIfChanged,
  usableDevices,
  waitFor,
} from './decision.js';
import type { Effect, SwitchReport, ValueOf } from './effects.js';
import type { Facts } from './facts.js';
import { awaitsConfirmation, forbidsPowerOn, overrulesPowerOn } from './peers.js';
import { isActive, offLandsUntil, owedDevices, type State, switchedAt, timeOf } from './state.js';
import { allAttempts, powerOnCallLimit, statusInterval } from './timeouts.js';
import { neverSwitchOn } from './transitions.js';

const LONGEST_PAUSE_MS = 5 * MINUTE;
const LONGEST_GRACE_MS = 10 * MINUTE;
const LEAST_FAILED_REQUESTS = 5;

/** An `off` that landed after the `on` would be a second power cycle, of a node that may have new pods by then. */
function lastOffLandsAt({ state, peers }: Facts): number {
  return Math.max(offLandsUntil(state), ...peers.map((peer) => offLandsUntil(peer.state)));
}

/** After a deletion, the finalizer waits for the power only as long as all the attempts can take. */
function withDeadline(state: State, facts: Facts): State {
  const graceMs = Math.min(allAttempts(facts.policy), LONGEST_GRACE_MS);
  const deadline = Math.max(facts.now, lastOffLandsAt(facts)) + graceMs;
  return { ...state, powerOnDeadline: toTimestamp(deadline), retryAt: undefined };
}

/** A confirmation cannot be checked once the Node or the remediation is going, so it is then taken as it is. */
function isConfirmedForGood({ remediation: { metadata }, state, peers, node }: Facts): boolean {
  const isConfirmed = metadata.annotations?.[FencingAnnotation.confirmedOff] === state.nodeUid;
  if (node) return isConfirmed && metadata.deletionTimestamp !== undefined && !isReady(node);
  return isConfirmed || peers.some((peer) => peer.awaitsConfirmation && peer.state.nodeUid === state.nodeUid);
}

function finished(state: State): State {
  return { ...state, phase: 'Finished', retryAt: undefined, failures: undefined, waiting: undefined };
}

function switchOn(facts: Facts): Decision {
  const { state, policy } = facts;
  const owed = owedDevices(state);
  const off = owed.filter(({ power }) => power === 'Off').map(({ path }) => path);
  const session = sessionFor(facts, {
    purpose: 'powerOn',
    paths: owed.map(({ path }) => path),
    priority: off.length > 0 && !state.failures ? 'MachineOff' : 'Retry',
    timeoutMs: powerOnCallLimit(policy),
    isUninterruptible: off.length > 0,
  });
  if ('kind' in session) return session;
  // After a wrong address every device is owed, but a fabric is never reconnected.
  const unable = usableDevices(session).filter(({ canSwitchOn }) => !canSwitchOn);
  const switched = state.switched?.map((device): SwitchedDevice => {
    return device.wrongMachine && unable.some(({ path }) => path === device.path)
      ? { ...device, restore: 'Never' }
      : device;
  });
  return storeIfChanged(state, { ...state, switched }) ?? perform({ type: 'powerOn', send: off });
}

export function whilePoweringOn(facts: Facts): Decision {
  const { remediation, state, peers, node, now } = facts;
  const { creationTimestamp, deletionTimestamp } = remediation.metadata;
  const isOverruled = peers.some((peer) => overrulesPowerOn(peer, state, timeOf(creationTimestamp)));
  const overruled = isOverruled || isConfirmedForGood(facts) ? storeIfChanged(state, neverSwitchOn(state)) : undefined;
  if (overruled) return overruled;
  if (owedDevices(state).length === 0) return store(finished(state));
  if (deletionTimestamp && !state.powerOnDeadline) return store(withDeadline(state, facts));
  const rival = peers.find(forbidsPowerOn);
  if (rival) {
    const message = `${rival.key} is fencing the same node. The machine is switched on when that has ended.`;
    // Without `retryAt` this power-on counts as due, so it goes before the node's next fence.
    const queued = isActive(rival.state) ? storeIfChanged(state, { ...state, retryAt: undefined }) : undefined;
    return queued ?? waitFor(state, { reason: 'OtherRemediationActive', message });
  }
  if (state.waiting) return store({ ...state, waiting: undefined });
  // The condition ConfirmedOff says why.
  if (node && awaitsConfirmation(remediation, state)) return { kind: 'wait' };
  const dueAt = Math.max(timeOf(state.retryAt), lastOffLandsAt(facts));
  if (now >= dueAt) return switchOn(facts);
  return storeIfChanged(state, { ...state, retryAt: toTimestamp(dueAt) }) ?? { kind: 'wait', until: dueAt };
}

interface Finding {
  readonly path: string;
  readonly power: SwitchedDevice['power'];
  readonly error?: string;
  /** It is no reason to give up, even past the deadline. */
  readonly mayPass?: boolean;
}

function findingOf({ path, sent, status }: SwitchReport, agent: string): Finding {
  if (sent && !sent.ok) return { path, power: 'Unknown', error: sent.failure.message };
  if (!status || status.power === 'Unknown') return { path, power: 'Unknown', error: status?.failure.message };
  if (status.power === 'On') return { path, power: 'On' };
  const error = sent && `${agent} on reported success, but status says that the machine is off`;
  return { path, power: 'Off', error };
}

/** With two feeds or two plugs, a node lives on although one of them is off. */
function isSoleSupply({ state, recent }: Facts, path: string): boolean {
  const level = state.levels?.find(({ devices }) => devices.some((device) => device.path === path));
  const traits = usableDevices(recent.session).find((device) => device.path === path);
  const hasSeveralPlugs = traits?.hasSeveralPlugs ?? level?.devices[0]?.parameters.plug?.includes(',');
  return level?.devices.length === 1 && !hasSeveralPlugs;
}

function afterFinding(facts: Facts, device: SwitchedDevice, finding: Finding, isAlive: boolean): SwitchedDevice {
  const { powerOnDeadline } = facts.state;
  // If the device never answered and the node still runs, the machine is plainly on. That does not hold for a device
  // that accepted the `off`: it has switched something, and that may have been another machine.
  const isUnheard = finding.power === 'Unknown' && device.power !== 'Off' && !device.tookOff;
  const isPlainlyOn = isAlive && isUnheard && !device.wrongMachine && isSoleSupply(facts, device.path);
  if (finding.power === 'On' || isPlainlyOn) return { ...device, power: 'On', restore: 'Done' };
  const power = finding.power === 'Off' || device.power === 'Off' ? 'Off' : 'Unknown';
  const isLate = powerOnDeadline !== undefined && facts.now >= timeOf(powerOnDeadline);
  const givesUp = isLate && finding.error !== undefined && !finding.mayPass;
  return { ...device, power, restore: givesUp ? 'Abandoned' : 'Owed' };
}

function afterFindings(facts: Facts, findings: readonly Finding[], isAlive: boolean): State {
  const { state, now, policy } = facts;
  const switched = state.switched?.map((device) => {
    const finding = findings.find(({ path }) => path === device.path);
    return finding ? afterFinding(facts, device, finding, isAlive) : device;
  });
  const failure = findings.find(({ error }) => error !== undefined);
  const lastError = failure ? aboutDevice(failure.path, failure.error ?? '') : state.lastError;
  const owed = owedDevices({ switched });
  if (owed.length === 0) return finished({ ...state, switched, lastError });
  const failures = failure ? (state.failures ?? 0) + 1 : undefined;
  const updated = { ...state, switched, failures, lastError, retryAt: undefined };
  if (owed.some(({ path, power }) => power === 'Off' && switchedAt(state, path)?.power !== 'Off')) {
    // An `off` that shows late in a deletion still gets all the attempts to undo it.
    return state.powerOnDeadline ? withDeadline(updated, facts) : updated;
  }
  const retryAt = now + backoff(failures ?? 1, statusInterval(policy), LONGEST_PAUSE_MS);
  const deadline = timeOf(state.powerOnDeadline);
  return { ...updated, retryAt: toTimestamp(deadline > now ? Math.min(retryAt, deadline) : retryAt) };
}

export function afterPowerOn(facts: Facts, _effect: Effect<'powerOn'>, result: ValueOf<'powerOn'>): Outcome {
  const { memory, recent, node } = facts;
  const { reports, lease } = result;
  if (reports.some(({ status }) => status?.power === 'Unknown' && status.failure.cause === 'Interrupted')) {
    return { recent: {} };
  }
  const agentOf = (path: string): string => usableDevices(recent.session).find((one) => one.path === path)?.agent ?? '';
  const findings = [
    ...deviceProblems(recent.session).map(({ path, problem }): Finding => ({ path, power: 'Unknown', error: problem })),
    ...reports.map((report) => findingOf(report, agentOf(report.path))),
  ];
  // Two different renewals are needed: the time in a single one is by the node's clock.
  const { renewalAfterOff = lease?.renewTime } = memory;
  const hasRenewed = lease?.renewTime !== undefined && lease.renewTime !== renewalAfterOff;
  const isAlive = hasRenewed && node !== undefined && isReady(node);
  return { state: afterFindings(facts, findings, isAlive), memory: { ...memory, renewalAfterOff }, recent: {} };
}

export function afterErrorWhilePoweringOn(facts: Facts, error: string): Outcome {
  // The deadline may have passed while nobody led, and the device has then not even been tried.
  const mayPass = (facts.state.failures ?? 0) + 1 < LEAST_FAILED_REQUESTS;
  const findings = owedDevices(facts.state).map(({ path }): Finding => ({ path, power: 'Unknown', error, mayPass }));
  return { state: afterFindings(facts, findings, false), recent: {} };
}

import type { CallFailure } from '../../api/fence-results.js';
import { cannotSayOff, type DeviceTraits, UNCONFIRMED_IN_GROUP } from '../../api/fencing-spec.js';
import { bootIdOf } from '../../api/node.js';
import type { SwitchedDevice } from '../../api/remediation-status.js';
import { CALLED_OFF } from '../../api/watchdog-vocabulary.js';
import { sentence } from '../../utils/text.js';
import {
  type AttemptDevice,
  attemptBegun,
  attemptFailed,
  attemptsDeadline,
  awaitsLateOff,
  calledOff,
  levelFailed,
  levelSucceeded,
  methodOf,
  notFenced,
  switchedLevels,
  withMethod,
} from './attempts.js';
import { isSaidNotSuspended, mustFindOff, purposeRefusal } from './by-hand.js';
import { hasRebooted } from './confirming.js';
import {
  aboutDevice,
  type Decision,
  deviceProblems,
  type Outcome,
  perform,
  POLL_MS,
  sessionFor,
  store,
  usableDevices,
  waitFor,
} from './decision.js';
import type { Effect, PathStatus, SwitchReport } from './effects.js';
import type { DeviceProblem, Facts, Session } from './facts.js';
import { handOverIfOnTarget } from './pending.js';
import { refusedAfterOff, refusedBeforeOff, refusedWhenFoundOff, withoutSpared } from './refused-machine.js';
import { type Failure, levelPaths, owedDevices, type State, switchedAt, timeOf } from './state.js';
import { fenceCallLimit, GIVE_UP_AFTER_MS, lateOffLimit, oneTimeout, statusInterval } from './timeouts.js';
import { attemptCutShort, changeLevel, withOffPending } from './transitions.js';

const CUT_SHORT = "The fence agent's reboot command was cut short";
const NOT_REPEATED = 'rekindle does not repeat it or try a fallback, because that could be a second power cycle.';

function failureOf(path: string, { cause, message }: CallFailure): Failure {
  const reason = cause === 'TimedOut' ? 'FenceAgentTimedOut' : 'FenceAgentFailed';
  return { reason, message: aboutDevice(path, message) };
}

function levelProblem(session: Session): DeviceProblem | undefined {
  const devices = usableDevices(session);
  const blind = devices.length > 1 ? devices.find(({ method }) => cannotSayOff(method)) : undefined;
  const [problem] = deviceProblems(session);
  if (problem) return problem;
  if (blind) return { path: blind.path, problem: `spec.${blind.path}.agent: ${UNCONFIRMED_IN_GROUP}` };
  // With no device, "all of them are off" would be true.
  return devices.length > 0 ? undefined : { path: '', problem: 'status.fencing.levels: names no device' };
}

function whileUnusable(facts: Facts, { problem, wait }: DeviceProblem): Decision {
  const { state, now } = facts;
  // Waiting without end is only right while no fallback could help and no machine may be off.
  if (wait && state.levels?.length === 1 && !state.switched) return waitFor(state, wait, now + POLL_MS);
  if (wait) return store(attemptFailed(state, { reason: 'FenceAgentFailed', message: problem }, facts, true));
  const message = state.lastError ? `${state.lastError}; then ${problem}` : problem;
  return store(
    levelFailed(state, { reason: state.switched ? 'FenceAgentFailed' : 'InvalidSpec', message }, facts, true),
  );
}

function plugAt({ levels = [] }: State, path: string): string | undefined {
  return levels.flatMap(({ devices }) => devices).find((device) => device.path === path)?.parameters.plug;
}

/**
 * A virtual machine that is off may only be suspended, unless one of our fences found it on and sent it an `off`.
 * That matters with `--action: off` too: a machine that proves to be the wrong one is switched on again.
 */
function mayBeSuspended(facts: Facts, { path, offMayBeSuspended }: DeviceTraits): boolean {
  const { state, peers } = facts;
  const ofPeers = peers.flatMap(({ state: other }) =>
    owedDevices(other).filter((device) => plugAt(other, device.path) === plugAt(state, path)),
  );
  const isOurOff = [...owedDevices(state), ...ofPeers].some(({ power, wasOff }) => power === 'Off' || wasOff === false);
  return offMayBeSuspended && !switchedAt(state, path) && !isOurOff && !isSaidNotSuspended(facts);
}

function attempt(facts: Facts): Decision {
  const { state, node, policy } = facts;
  const priority = state.failures ? 'Retry' : 'FirstAttempt';
  const paths = levelPaths(state);
  const session = sessionFor(facts, { purpose: 'fence', paths, priority, timeoutMs: fenceCallLimit(policy) });
  if ('kind' in session) return session;
  const problem = levelProblem(session);
  if (problem) return whileUnusable(facts, problem);
  // The cycle was interrupted, or 0.1.0 stored its failure as an attempt to repeat.
  if (usableDevices(session).some(({ path, command }) => command === 'reboot' && switchedAt(state, path)?.watchUntil)) {
    return store(
      notFenced(
        state,
        { reason: 'FenceAgentFailed', message: `${sentence(state.lastError ?? CUT_SHORT)} ${NOT_REPEATED}` },
        facts,
      ),
    );
  }
  // The node's watchdog has reset it since the last attempt. An order for the new boot would reset it again.
  const isWatchdog = usableDevices(session).some(({ method }) => method === 'Watchdog');
  if (isWatchdog && state.switched && hasRebooted(facts)) return store(calledOff(state, CALLED_OFF.booted, facts));
  const refused = refusedBeforeOff(facts, usableDevices(session));
  if (refused) return store(refused);
  const unfit = purposeRefusal(facts, usableDevices(session), session.statusBeforeOff);
  if (unfit) return store(notFenced(state, unfit, facts));
  // A cycle is sent only once, so it is not spent on a device that does not answer.
  const askFirst = usableDevices(session)
    .filter(
      (device) =>
        device.canSwitchOn && (device.command === 'reboot' || mustFindOff(facts) || mayBeSuspended(facts, device)),
    )
    .map(({ path }) => path);
  if (askFirst.length > 0 && !session.statusBeforeOff) {
    return perform({ type: 'readPower', why: 'beforeOff', paths: askFirst });
  }
  const devices = usableDevices(session).map((device): AttemptDevice => {
    const isOff = session.statusBeforeOff?.[device.path] === 'Off';
    return { ...device, wasOff: mayBeSuspended(facts, device) ? isOff : switchedAt(state, device.path)?.wasOff };
  });
  const send = devices.filter(({ wasOff }) => !wasOff).map(({ path }) => path);
  const confirm = devices.filter((device) => !cannotSayOff(methodOf(device))).map(({ path }) => path);
  const untouched = send.filter((path) => !switchedAt(state, path));
  // The node may have rebooted by itself since the start.
  const bootId = (node && bootIdOf(node)) ?? state.bootId;
  return perform({ type: 'fence', send, confirm, untouched }, attemptBegun({ ...state, bootId }, devices, facts));
}

function askDevices(facts: Facts, why: 'recover' | 'lateOff', paths: readonly string[]): Decision {
  const priority = why === 'recover' ? 'MachineOff' : 'Retry';
  const session = sessionFor(facts, { purpose: 'status', paths, priority, timeoutMs: oneTimeout(facts.policy) });
  if ('kind' in session) return session;
  const able = usableDevices(session).filter(({ method }) => !cannotSayOff(method));
  return perform({ type: 'readPower', why, paths: able.map(({ path }) => path) });
}

/** Whatever holds up the attempts must not keep a machine off that an earlier one may have reached. */
function mustGiveUp(facts: Facts): boolean {
  return facts.state.switched !== undefined && facts.now >= attemptsDeadline(facts.state, facts) + GIVE_UP_AFTER_MS;
}

export function whilePoweringOff(facts: Facts): Decision {
  const { state, now } = facts;
  // An attempt that is still stored was cut short, and nobody knows what it did.
  if (state.attempt?.repeatable) return askDevices(facts, 'recover', levelPaths(state));
  if (state.attempt) {
    if (now < timeOf(state.attempt.deadline)) return { kind: 'wait', until: timeOf(state.attempt.deadline) };
    const message = `${CUT_SHORT}. ${NOT_REPEATED}`;
    return store(notFenced(state, { reason: 'FenceAgentTimedOut', message }, facts));
  }
  if (awaitsLateOff(state)) {
    const paths = switchedLevels(state).flatMap((level) => levelPaths({ ...state, level }));
    return askDevices(facts, 'lateOff', paths);
  }
  if (now < timeOf(state.retryAt)) return { kind: 'wait', until: timeOf(state.retryAt) };
  const handOver = handOverIfOnTarget(facts);
  if (!handOver) return attempt(facts);
  const message =
    'The leading controller runs on that node, and no other replica took over. Start one on another node.';
  return mustGiveUp(facts) ? store(notFenced(state, { reason: 'FenceAgentFailed', message }, facts)) : handOver;
}

/** Why the device is not known to be off. */
function whyNotOff({ path, sent, status }: SwitchReport, devices: readonly DeviceTraits[]): CallFailure | undefined {
  if (sent && !sent.ok) return sent.failure;
  if (!status || status.power === 'Off') return undefined;
  if (status.power === 'Unknown') return status.failure;
  const agent = devices.find((device) => device.path === path)?.agent ?? '';
  return { cause: 'Failed', message: `${agent} off reported success, but status says that the machine is on` };
}

function succeeded({ now, monotonic }: Facts, state: State): Outcome {
  return { state: levelSucceeded(state, now), recent: { provenAt: monotonic } };
}

/** A watchdog has no power to confirm or to restore. Its one call has either waited out the reset or not. */
function afterWatchdog(facts: Facts, effect: Effect<'fence'>, report: SwitchReport): Outcome {
  const { path, sent } = report;
  if (sent?.ok) return succeeded(facts, { ...facts.state, lastRenewal: sent.lastRenewal });
  const closed = withoutSpared({ ...facts.state, attempt: undefined }, effect, [report]);
  if (!sent || sent.failure.cause === 'Interrupted') return { state: closed, recent: {} };
  const state =
    sent.failure.cause === 'NodeRunning'
      ? calledOff(closed, sent.failure.message, facts)
      : attemptFailed(closed, failureOf(path, sent.failure), facts, (closed.level ?? 0) > 0);
  return { state, recent: {} };
}

export function afterFence(facts: Facts, effect: Effect<'fence'>, reports: readonly SwitchReport[]): Outcome {
  const { state, now, policy } = facts;
  if (state.method === 'Watchdog' && reports[0]) return afterWatchdog(facts, effect, reports[0]);
  const devices = usableDevices(facts.recent.session);
  const failures = reports.flatMap((report) => {
    const failure = whyNotOff(report, devices);
    return failure ? { ...failure, path: report.path } : [];
  });
  const [first] = failures;
  // A virtual machine that was off, and has been started since, is one to switch off at the next attempt.
  const isOn = (at: string): boolean => reports.some(({ path, status }) => path === at && status?.power === 'On');
  const switched = state.switched?.filter(({ path, wasOff }) => !(wasOff && isOn(path)));
  const tookOff = ({ path: at, tookOff: before }: SwitchedDevice): true | undefined =>
    before === true || reports.some(({ path, sent }) => path === at && sent?.ok) || undefined;
  const closed = changeLevel({ ...state, switched, attempt: undefined }, (device) =>
    failures.some(({ path }) => path === device.path)
      ? withOffPending({ ...device, tookOff: tookOff(device) }, now + lateOffLimit(policy))
      : { ...device, power: 'Off' },
  );
  const refused = refusedAfterOff(facts, closed, effect, reports);
  if (refused) return { state: refused, recent: {} };
  if (!first) return succeeded(facts, state);
  // An interruption is no fault of the device. Whatever caused it decides what comes next.
  if (failures.some(({ cause }) => cause === 'Interrupted')) return { state: closed, recent: {} };
  const failure = failureOf(first.path, first);
  if (!state.attempt?.repeatable) {
    const message = `${sentence(failure.message)} ${NOT_REPEATED}`;
    return { state: notFenced(closed, { ...failure, message }, facts), recent: {} };
  }
  const mayBeLate = first.cause !== 'LoginRefused' && (state.method !== 'Unconfirmed' || (state.level ?? 0) > 0);
  return { state: attemptFailed(closed, failure, facts, mayBeLate), recent: {} };
}

export function afterStatusBeforeOff(facts: Facts, statuses: readonly PathStatus[]): Outcome {
  for (const { path, status } of statuses) {
    if (status.power !== 'Unknown') continue;
    return { state: attemptFailed(facts.state, failureOf(path, status.failure), facts, true), recent: {} };
  }
  const statusBeforeOff = Object.fromEntries(statuses.map(({ path, status }) => [path, status.power]));
  return { recent: { session: facts.recent.session && { ...facts.recent.session, statusBeforeOff } } };
}

function isLevelOff(state: State, statuses: readonly PathStatus[]): boolean {
  const paths = levelPaths(state);
  const isOff = (path: string): boolean => statuses.some((one) => one.path === path && one.status.power === 'Off');
  return paths.length > 0 && paths.every(isOff);
}

/** An attempt that was cut short does not count as a failure. */
export function afterRecoveryStatus(facts: Facts, statuses: readonly PathStatus[]): Outcome {
  const state = attemptCutShort(facts.state, facts);
  if (!isLevelOff(state, statuses)) return { state, recent: {} };
  const refused = refusedWhenFoundOff(facts, state, statuses);
  return refused ? { state: refused, recent: {} } : succeeded(facts, state);
}

export function afterLateOffStatus(facts: Facts, statuses: readonly PathStatus[]): Outcome {
  const { state, now, policy } = facts;
  const off = switchedLevels(state)
    .map((level) => ({ ...state, level }))
    .find((candidate) => isLevelOff(candidate, statuses));
  if (off) {
    const refused = refusedWhenFoundOff(facts, off, statuses);
    if (refused) return { state: refused, recent: {} };
    const devices = usableDevices(facts.recent.session).filter(({ path }) => levelPaths(off).includes(path));
    const withHistory = devices.map((device) => ({ ...device, wasOff: switchedAt(state, device.path)?.wasOff }));
    return succeeded(facts, withMethod(off, withHistory));
  }
  const deadline = attemptsDeadline(state, facts);
  if (now < deadline) return { recent: {}, waitUntil: Math.min(now + statusInterval(policy), deadline) };
  return { state: notFenced(state, { reason: 'FenceAgentFailed', message: state.lastError ?? '' }, facts), recent: {} };
}

export function afterErrorWhilePoweringOff(facts: Facts, message: string): Outcome {
  const { state, now } = facts;
  if (mustGiveUp(facts)) return { state: notFenced(state, { reason: 'FenceAgentFailed', message }, facts) };
  const waiting = awaitsLateOff(state) ? state.waiting : ({ reason: 'RequestFailed', message } as const);
  return { state: { ...state, waiting }, waitUntil: now + POLL_MS / 3 };
}

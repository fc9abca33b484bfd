import { cannotSayOff } from '../../api/fencing-spec.js';
import { bootIdOf } from '../../api/node.js';
import type { SwitchedDevice } from '../../api/remediation-status.js';
import { CALLED_OFF } from '../../api/watchdog-vocabulary.js';
import { formatDuration, HOUR } from '../../utils/duration.js';
import { sentence } from '../../utils/text.js';
import { toTimestamp } from '../../utils/timestamp.js';
import { localTime } from '../calendar/local-time.js';
import { calledOff } from './attempts.js';
import { type Decision, type Outcome, perform, store } from './decision.js';
import type { LeaseReading } from './effects.js';
import type { Facts } from './facts.js';
import { checkLease, type LeaseCheck, nextReadingAt, READ_LEASE_EVERY_MS, withFailedReading } from './node-lease.js';
import { levelPaths, type State, switchedAt, timeOf } from './state.js';
import { GIVE_UP_AFTER_MS, oneTimeout } from './timeouts.js';
import { confirming, failed, fenced } from './transitions.js';

const LONGEST_LEASE_MS = HOUR;

export function hasRebooted({ node, state }: Pick<Facts, 'node' | 'state'>): boolean {
  const bootId = node && bootIdOf(node);
  return state.bootId !== undefined && bootId !== undefined && bootId !== state.bootId;
}

/** After a watchdog's reset, any renewal may be from a boot that its kubelet has not reported yet. */
export function hasRenewedSinceOrder({ proof, lastRenewal }: State, { renewTime }: LeaseReading): boolean {
  return proof === 'Watchdog' && renewTime !== undefined && renewTime !== lastRenewal;
}

/** The device has reported success, and the node must bear that out by its silence. */
export function whileConfirming(facts: Facts): Decision {
  const { state, now } = facts;
  // A node that is cut off from its storage goes on renewing its Lease.
  if (state.method === 'Fabric') return store(fenced(state, now));
  if (cannotSayOff(state.method) && hasRebooted(facts)) {
    const message = `Node ${state.nodeName ?? ''} has booted again and may be running its pods, so they are not released.`;
    return store(failed(state, { reason: 'NodeStillRunning', message }, facts));
  }
  // 0.1.0 stored no deadline in this phase.
  if (!state.releaseDeadline) return store(confirming(state, state.proof, now));
  return perform({ type: 'readLease', why: 'afterOff' });
}

function unconfirmed(facts: Facts, cause: string): State {
  const { state } = facts;
  const message = `The device reported success, but nothing is released: ${cause}`;
  return failed(state, { reason: 'FenceUnconfirmed', message }, facts);
}

/** The node lives although its device is off, so some other machine is. That one must not stay off. */
export function wrongMachine(facts: Facts): State {
  const { state } = facts;
  const message =
    `Node ${state.nodeName ?? ''} renewed its Lease after its device reported the machine off, so the options ` +
    `name another machine. rekindle switches that machine on again. Nothing ${state.fencedAt ? 'more is' : 'was'} ` +
    "released. Correct the device's address or plug.";
  // An `off` of an earlier level may have reached that machine too.
  const switched = state.switched?.map((device): SwitchedDevice => {
    return device.wasOff ? device : { ...device, restore: 'Owed', wrongMachine: true };
  });
  // A node that has booted since may well have been off, and somebody has switched it on.
  const outlivedOptions = hasRebooted(facts) ? undefined : switchedAt(state, levelPaths(state)[0] ?? '')?.optionsDigest;
  return failed(
    { ...state, switched, outlivedOptions, leaveOff: undefined },
    { reason: 'NodeStillRunning', message },
    facts,
  );
}

/** The node has renewed its Lease after the `off`. Undefined if that may be, because the power has yet to go. */
function afterRenewal(facts: Facts, { heartbeat }: LeaseCheck): State | undefined {
  const { state, now, policy } = facts;
  if (state.method !== 'Unconfirmed') return wrongMachine(facts);
  // Such an agent may return before the power goes.
  if (!state.fencedAt && now < timeOf(heartbeat?.since) + oneTimeout(policy)) return undefined;
  const message = state.fencedAt
    ? 'The node has come back since fence-agents-remediation fenced it, so nothing is released.'
    : `The agent reported success, but node ${state.nodeName ?? ''} has not stopped renewing its Lease. ` +
      'Nothing was released. Check that the options name its machine.';
  return failed(state, { reason: 'NodeStillRunning', message }, facts);
}

function keepWaiting(facts: Facts, { heartbeat, history }: LeaseCheck): Outcome {
  const { state, memory, now } = facts;
  if (history.durationMs > LONGEST_LEASE_MS) {
    const cause = `the node's Lease lasts ${formatDuration(history.durationMs)}, which is too long to wait for a missed renewal.`;
    return { state: unconfirmed(facts, cause) };
  }
  const isRestarted = heartbeat?.quietUntil !== state.heartbeat?.quietUntil;
  // A new leader has no readings of its own yet, and may always wait once more.
  if (isRestarted && memory.lease && now >= timeOf(state.releaseDeadline)) {
    return {
      state: unconfirmed(
        facts,
        "rekindle could not read the node's Lease for long enough to see it miss a renewal. Check the API server.",
      ),
    };
  }
  const releaseDeadline = state.heartbeat
    ? state.releaseDeadline
    : toTimestamp(timeOf(heartbeat?.quietUntil) + GIVE_UP_AFTER_MS);
  return {
    state: { ...state, heartbeat, releaseDeadline, waiting: undefined },
    waitUntil: nextReadingAt(history, facts),
  };
}

export function afterLeaseReading(facts: Facts, reading: LeaseReading): Outcome {
  const { state, node, now, monotonic, recent } = facts;
  if (!node || (cannotSayOff(state.method) && hasRebooted(facts))) return {};
  if (hasRenewedSinceOrder(state, reading)) return { state: calledOff(state, CALLED_OFF.renewed, facts) };
  const check = checkLease(state.heartbeat, reading, facts);
  const { result, history } = check;
  const memory = { ...facts.memory, lease: history };
  if (result === 'silent') {
    // Only the device can renew a proof by status.
    const provenAt = state.proof === 'Status' ? recent.provenAt : monotonic;
    const bootId = state.bootId ?? bootIdOf(node);
    return {
      state: fenced({ ...state, bootId }, now),
      memory: { ...memory, silence: { renewTime: history.renewTime } },
      recent: { ...recent, provenAt },
    };
  }
  const refusal = result === 'renewed' ? afterRenewal(facts, check) : undefined;
  if (refusal) return { state: refusal, memory };
  return { ...keepWaiting(facts, check), memory };
}

export function afterErrorWhileConfirming(facts: Facts, error: string): Outcome {
  const { state, now } = facts;
  const cause = `rekindle cannot read the node and its Lease to check that the node is silent: ${sentence(error)}`;
  if (now >= timeOf(state.releaseDeadline)) return { state: unconfirmed(facts, cause) };
  const givesUpAt = localTime(timeOf(state.releaseDeadline));
  const message = `The device reported success, but ${cause} It gives up at ${givesUpAt}.`;
  return {
    state: { ...state, waiting: { reason: 'LeaseUnavailable', message } },
    memory: withFailedReading(facts.memory),
    waitUntil: now + READ_LEASE_EVERY_MS,
  };
}

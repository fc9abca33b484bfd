import { FencingAnnotation, REMEDIATION_TAINT } from '../../api/fencing-vocabulary.js';
import { bootIdOf, isReady } from '../../api/node.js';
import { type Decision, type Outcome, perform, storeIfChanged } from './decision.js';
import type { LeaseReading } from './effects.js';
import type { Facts } from './facts.js';
import { checkLease, withFailedReading } from './node-lease.js';
import { awaitsConfirmation, takesConfirmation } from './peers.js';
import type { State, Verdict } from './state.js';
import { attemptCutShort, fenced, neverSwitchOn, withTaints } from './transitions.js';

const { confirmedOff } = FencingAnnotation;

export const WRONG_NODE: Verdict = {
  reason: 'WrongNode',
  message: `${confirmedOff} must be the UID of this remediation's Node, and that Node must exist.`,
};
const NODE_READY: Verdict = {
  reason: 'NodeReady',
  message:
    'The node is still Ready, so nothing is released yet. If its machine is off, it stops being Ready within a minute.',
};
const CHECKING: Verdict = { reason: 'Checking', message: 'Waiting for the node to miss one renewal of its Lease.' };
const STILL_RUNNING: Verdict = {
  reason: 'NodeStillRunning',
  message: `The node renewed its Lease after it was said to be off, so ${confirmedOff} was removed. Check the machine.`,
};
const ACCEPTED: Verdict = {
  reason: 'Accepted',
  message: 'rekindle takes your word that the machine is off, and will not switch it on.',
};

/** Checks a person's confirmation that the machine is off. Undefined if the fence may go on. */
export function nextForConfirmation({ remediation, state, node, recent }: Facts): Decision | undefined {
  if (!takesConfirmation(state) || remediation.metadata.deletionTimestamp) return undefined;
  if (remediation.metadata.annotations?.[confirmedOff] === undefined) {
    const verdict = state.verdict?.reason === 'NodeStillRunning' ? state.verdict : undefined;
    return storeIfChanged(state, { ...state, confirmation: undefined, verdict });
  }
  if (!node || !awaitsConfirmation(remediation, state)) {
    return storeIfChanged(state, { ...state, confirmation: undefined, verdict: WRONG_NODE });
  }
  if (!recent.isConfirmationChecked) return perform({ type: 'readLease', why: 'confirmation' });
  // If a false confirmation stayed, it would release the pods of a running node at its next network fault.
  if (state.verdict?.reason === 'NodeStillRunning') return perform({ type: 'withdrawConfirmation' });
  return state.verdict?.message === CHECKING.message ? { kind: 'wait' } : undefined;
}

function accepted(facts: Facts): State {
  const { state, node, now } = facts;
  const off: State = {
    ...neverSwitchOn(attemptCutShort(state, facts)),
    ...{ proof: 'Person', leaveOff: true, verdict: ACCEPTED, confirmation: undefined, failures: undefined },
    bootId: node && bootIdOf(node),
  };
  if (state.released) return { ...off, phase: 'PoweringOn', retryAt: undefined, waiting: undefined };
  const reopened = {
    ...off,
    reopened: state.failure && true,
    failure: undefined,
    finishedAt: undefined,
    fencedAt: undefined,
  };
  return withTaints(fenced(reopened, now), REMEDIATION_TAINT.key);
}

export function afterConfirmationReading(facts: Facts, reading: LeaseReading): Outcome {
  const { state, node, peers, monotonic } = facts;
  if (!node) return {};
  // Another remediation may be switching the machine on at this very moment.
  if (peers.some(({ hasLock }) => hasLock)) return { waitUntil: Infinity };
  const { result, heartbeat: confirmation, history } = checkLease(state.confirmation, reading, facts);
  const memory = { ...facts.memory, lease: history };
  const recent = { ...facts.recent, isConfirmationChecked: true };
  if (result === 'renewed') return { state: { ...state, verdict: STILL_RUNNING }, memory, recent };
  if (result === 'silent' && !isReady(node)) {
    const inheritedRelease = state.phase === 'Releasing' || memory.deletion !== undefined;
    const silence = { renewTime: history.renewTime };
    return {
      state: accepted(facts),
      memory: { lease: history, silence, inheritedRelease },
      recent: { provenAt: monotonic },
    };
  }
  return { state: { ...state, confirmation, verdict: isReady(node) ? NODE_READY : CHECKING }, memory, recent };
}

/** The devices may still fence the node meanwhile. */
export function afterConfirmationError({ state, memory, recent }: Facts, error: string): Outcome {
  const message = `Cannot read the node and its Lease, so the confirmation cannot be checked: ${error}`;
  return {
    state: { ...state, verdict: { reason: 'Checking', message } },
    memory: withFailedReading(memory),
    recent: { ...recent, isConfirmationChecked: true },
  };
}

import { FencingAnnotation, REMEDIATION_TAINT } from '../../api/fencing-vocabulary.js';
import { listen, type Pulse } from './heartbeat.js';
import type { State, Verdict } from './state.js';
import { attemptClosed, fenced, type Moment, neverSwitchOn, withTaints } from './transitions.js';

const { confirmedOff } = FencingAnnotation;

export const WRONG_NODE: Verdict = {
  reason: 'WrongNode',
  message: `${confirmedOff} must be the UID of this remediation's Node, and that Node must exist.`,
};
const NODE_READY: Verdict = {
  reason: 'NodeReady',
  message: 'The node is Ready, so nothing is released. If its machine is off, that will change within a minute.',
};
const CHECKING: Verdict = { reason: 'Checking', message: 'Waiting for the node to miss one renewal of its Lease.' };
const STILL_RUNNING: Verdict = {
  reason: 'NodeStillRunning',
  message: `The node renewed its Lease after it was said to be off, so ${confirmedOff} was removed. Check the machine.`,
};
const ACCEPTED: Verdict = { reason: 'Accepted', message: 'The machine is taken to be off, and is not switched on.' };

/** Whether a confirmation can still change anything. */
export function takesConfirmation(state: Pick<State, 'proof' | 'released' | 'phase'>): boolean {
  return state.proof !== 'Person' && !(state.released && state.phase === 'Finished');
}

function accepted(state: State, moment: Moment): State {
  const { now } = moment;
  const off: State = {
    ...neverSwitchOn(attemptClosed(state, [], moment)),
    ...{ proof: 'Person', leaveOff: true, verdict: ACCEPTED, confirmation: undefined, failures: undefined },
  };
  if (state.released) return { ...off, phase: 'Finished', retryAt: undefined, waiting: undefined };
  return withTaints(fenced({ ...off, failure: undefined, finishedAt: undefined }, now), REMEDIATION_TAINT.key);
}

/** Weighs a person's word that the machine is off against what the node does. */
export function weighConfirmation(state: State, pulse: Pulse, moment: Moment): State {
  const hearing = listen(state.confirmation, pulse, moment.now);
  // Left standing, a false confirmation would release the pods of a running node at its next network fault.
  if (hearing.kind === 'renewed') return { ...state, verdict: STILL_RUNNING };
  const confirmation = hearing.kind === 'listening' ? hearing.heartbeat : state.confirmation;
  if (pulse.isReady) return { ...state, confirmation, verdict: NODE_READY };
  return hearing.kind === 'silent' ? accepted(state, moment) : { ...state, confirmation, verdict: CHECKING };
}

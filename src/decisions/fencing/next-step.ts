import type { Node } from '../../api/builtin.js';
import { EVICTION_TAINT, FencingAnnotation, OUT_OF_SERVICE_TAINT } from '../../api/fencing-vocabulary.js';
import { bootIdOf, isReady } from '../../api/node.js';
import type { Remediation } from '../../api/remediation.js';
import { MINUTE } from '../../utils/duration.js';
import { sameJson } from '../../utils/merge-patch.js';
import { toTimestamp } from '../../utils/timestamp.js';
import { takesConfirmation, WRONG_NODE } from './confirmation.js';
import { awaitsConfirmation, forbidsPowerOn, overrulesPowerOn, type Peer } from './peers.js';
import { withPowerOnDeadline } from './power-on.js';
import { type Failure, isActive, isDecided, owedDevices, type State, timeOf } from './state.js';
import {
  attemptClosed,
  failed,
  fenced,
  levelFailed,
  levelSucceeded,
  type Moment,
  neverSwitchOn,
  withTaints,
} from './transitions.js';

export interface Facts extends Moment {
  readonly remediation: Remediation;
  readonly state: State;
  /** Only the Node with the pinned UID. */
  readonly node: Node | undefined;
  /** The other remediations of this node. */
  readonly peers: readonly Peer[];
  /** This leader has itself seen the machine off. */
  readonly hasSeenOff: boolean;
  /** A person's confirmation has already been weighed in this pass. */
  readonly hasWeighed: boolean;
}

/** Work that needs the world. */
export type Task =
  | 'plan'
  | 'admit'
  | 'switchOff'
  | 'recover'
  | 'listen'
  | 'confirmAgain'
  | 'chooseStrategy'
  | 'release'
  | 'awaitVolumes'
  | 'switchOn'
  | 'weighConfirmation'
  | 'removeFinalizer';

export type Step =
  | { readonly kind: 'update'; readonly state: State }
  | { readonly kind: 'task'; readonly task: Task }
  | { readonly kind: 'wait'; readonly until?: number };

const LIFT_TAINTS_AFTER_MS = 2 * MINUTE;

const update = (state: State): Step => ({ kind: 'update', state });
const task = (name: Task): Step => ({ kind: 'task', task: name });
const updateIfChanged = (state: State, next: State): Step | undefined =>
  sameJson(state, next) ? undefined : update(next);

function hasRebooted({ node, state }: Facts): boolean {
  const bootId = node && bootIdOf(node);
  return state.bootId !== undefined && bootId !== undefined && bootId !== state.bootId;
}

function reasonToStop({ remediation: { metadata }, state, node }: Facts): Failure | undefined {
  if (metadata.deletionTimestamp) return { reason: 'RemediationDeleted', message: 'The remediation was deleted.' };
  // A person usually arrives long after NodeHealthCheck has given up.
  if (metadata.annotations?.[FencingAnnotation.timedOut] !== undefined && state.proof !== 'Person') {
    return { reason: 'RemediationInterruptedByNHC', message: 'NodeHealthCheck has given up on this remediation.' };
  }
  if (node) return undefined;
  return {
    reason: 'RemediationFinishedNodeNotFound',
    message: `Node ${state.nodeName ?? ''} was deleted or replaced.`,
  };
}

function confirmationStep({ remediation, state, node, hasWeighed }: Facts): Step | undefined {
  if (!takesConfirmation(state) || remediation.metadata.deletionTimestamp) return undefined;
  if (remediation.metadata.annotations?.[FencingAnnotation.confirmedOff] === undefined) {
    const verdict = state.verdict?.reason === 'NodeStillRunning' ? state.verdict : undefined;
    return updateIfChanged(state, { ...state, confirmation: undefined, verdict });
  }
  if (!node || !awaitsConfirmation(remediation, state)) {
    return updateIfChanged(state, { ...state, confirmation: undefined, verdict: WRONG_NODE });
  }
  if (!hasWeighed) return task('weighConfirmation');
  return state.verdict?.reason === 'Checking' ? { kind: 'wait' } : undefined;
}

/** Our taints may be what keeps the network plugin, and so the node, from becoming Ready. */
function liftStep(facts: Facts): Step | undefined {
  const { state, node, now } = facts;
  const isStuck = node && !isActive(state) && state.taints?.length && hasRebooted(facts) && !isReady(node);
  if (!isStuck) return state.liftTaintsAt ? update({ ...state, liftTaintsAt: undefined }) : undefined;
  if (!state.liftTaintsAt) return update({ ...state, liftTaintsAt: toTimestamp(now + LIFT_TAINTS_AFTER_MS) });
  return now >= timeOf(state.liftTaintsAt) ? update({ ...state, taints: [], liftTaintsAt: undefined }) : undefined;
}

function whenDue({ state, now }: Facts, step: Step): Step {
  return now < timeOf(state.retryAt) ? { kind: 'wait', until: timeOf(state.retryAt) } : step;
}

function poweringOffStep(facts: Facts): Step {
  const { state, now } = facts;
  const { attempt, method } = state;
  if (method === 'Unconfirmed' && hasRebooted(facts) && !state.leaveOff) return update(levelSucceeded(state));
  if (!attempt) return whenDue(facts, task('switchOff'));
  // An attempt that is still here was cut short, and nobody knows what it did.
  if (attempt.repeatable) return method === 'Unconfirmed' ? update(attemptClosed(state, [], facts)) : task('recover');
  if (now < timeOf(attempt.deadline)) return { kind: 'wait', until: timeOf(attempt.deadline) };
  const message = "The agent's own reboot was cut short, and is not repeated because that could be a second cycle.";
  return update(levelFailed(state, { reason: 'FenceAgentTimedOut', message }, facts));
}

function confirmingStep(facts: Facts): Step {
  const { state, now } = facts;
  const needsNoSilence = state.method === 'Fabric' || (state.method === 'Unconfirmed' && hasRebooted(facts));
  return needsNoSilence ? update(fenced(state, now)) : task('listen');
}

/** A proof that no device can give again does not outlast the node's return: it may be running new pods. */
function hasOutlivedProof(facts: Facts): boolean {
  const { state, node, hasSeenOff } = facts;
  if (!node || !isReady(node)) return false;
  return state.proof === 'Person' || (state.proof === 'ExitCode' && !hasSeenOff && hasRebooted(facts));
}

function releasingStep(facts: Facts): Step {
  const { state } = facts;
  if (state.volumesDeadline) return task('awaitVolumes');
  if (hasOutlivedProof(facts)) {
    const message = 'The node is Ready again, so nothing more is released.';
    return update(failed(state, { reason: 'NodeStillRunning', message }, facts));
  }
  if (!state.strategy) return task('chooseStrategy');
  if (state.proof === 'Status' && !facts.hasSeenOff) return whenDue(facts, task('confirmAgain'));
  if (state.strategy === 'OutOfServiceTaint') {
    const listed = updateIfChanged(state, withTaints(state, EVICTION_TAINT.key, OUT_OF_SERVICE_TAINT.key));
    if (listed) return listed;
  }
  return whenDue(facts, task('release'));
}

/** A person's word can no longer be weighed once the Node or the remediation is going. It is then taken as it is. */
function isSaidOffForGood({ remediation: { metadata }, state, peers, node }: Facts): boolean {
  const isSaid = metadata.annotations?.[FencingAnnotation.confirmedOff] === state.nodeUid;
  if (node) return isSaid && metadata.deletionTimestamp !== undefined && !isReady(node);
  return isSaid || peers.some((peer) => peer.awaitsConfirmation && peer.state.nodeUid === state.nodeUid);
}

function poweringOnStep(facts: Facts): Step {
  const { remediation, state, peers, node } = facts;
  const { creationTimestamp, deletionTimestamp } = remediation.metadata;
  const isOverruled = peers.some((peer) => overrulesPowerOn(peer, state, timeOf(creationTimestamp)));
  const overruled = isOverruled || isSaidOffForGood(facts) ? updateIfChanged(state, neverSwitchOn(state)) : undefined;
  if (overruled) return overruled;
  if (owedDevices(state).length === 0)
    return update({ ...state, phase: 'Finished', retryAt: undefined, failures: undefined });
  if (deletionTimestamp && !state.powerOnDeadline) return update(withPowerOnDeadline(state, facts));
  if (peers.some(forbidsPowerOn) || (node && awaitsConfirmation(remediation, state))) return { kind: 'wait' };
  return whenDue(facts, task('switchOn'));
}

function phaseStep(facts: Facts): Step {
  switch (facts.state.phase) {
    case 'Pending':
      return task(facts.state.levels ? 'admit' : 'plan');
    case 'PoweringOff':
      return poweringOffStep(facts);
    case 'Confirming':
      return confirmingStep(facts);
    case 'Releasing':
      return releasingStep(facts);
    case 'PoweringOn':
      return poweringOnStep(facts);
    case 'Finished':
      return facts.remediation.metadata.deletionTimestamp ? task('removeFinalizer') : { kind: 'wait' };
  }
}

/** What a remediation needs next. It follows from what is stored, so a restart at any point is harmless. */
export function nextStep(facts: Facts): Step {
  const stop = isDecided(facts.state) ? undefined : reasonToStop(facts);
  if (stop) return update(failed(facts.state, stop, facts));
  return confirmationStep(facts) ?? liftStep(facts) ?? phaseStep(facts);
}

import { FencingAnnotation } from '../../api/fencing-vocabulary.js';
import { isReady } from '../../api/node.js';
import { MINUTE } from '../../utils/duration.js';
import { parseTimestamp, toTimestamp } from '../../utils/timestamp.js';
import { deletionTime } from './by-hand.js';
import { nextForConfirmation } from './confirmation.js';
import { hasRebooted, whileConfirming } from './confirming.js';
import { type Decision, perform, POLL_MS, store, waitFor } from './decision.js';
import type { EffectType } from './effects.js';
import type { Facts } from './facts.js';
import { leftOffAnnotation } from './left-off.js';
import { READ_LEASE_EVERY_MS } from './node-lease.js';
import { awaitsConfirmation } from './peers.js';
import { DRY_RUN, whilePending } from './pending.js';
import { whilePoweringOff } from './powering-off.js';
import { whilePoweringOn } from './powering-on.js';
import { whileReleasing } from './releasing.js';
import { type Failure, isActive, isDecided, timeOf } from './state.js';
import { failed } from './transitions.js';

const LIFT_TAINTS_AFTER_MS = 2 * MINUTE;
const DRY_RUN_EFFECTS: readonly EffectType[] = ['plan', 'checkStart'];

function reasonToStop({ remediation: { metadata }, state, node }: Facts): Failure | undefined {
  if (metadata.deletionTimestamp) return { reason: 'RemediationDeleted', message: 'The remediation was deleted.' };
  // A person usually arrives long after NodeHealthCheck has given up.
  if (metadata.annotations?.[FencingAnnotation.timedOut] !== undefined && state.proof !== 'Person') {
    return { reason: 'RemediationInterruptedByNHC', message: 'NodeHealthCheck has given up on this remediation.' };
  }
  if (node) return undefined;
  const message = `Node ${state.nodeName ?? ''} was deleted or replaced.`;
  return { reason: 'RemediationFinishedNodeNotFound', message };
}

/** Our taints may be what keeps the network plugin, and so the node, from becoming Ready. */
function liftTaints(facts: Facts): Decision | undefined {
  const { state, node, now } = facts;
  const isStuck = node && !isActive(state) && state.taints?.length && hasRebooted(facts) && !isReady(node);
  if (!isStuck) return state.liftTaintsAt ? store({ ...state, liftTaintsAt: undefined }) : undefined;
  if (!state.liftTaintsAt) return store({ ...state, liftTaintsAt: toTimestamp(now + LIFT_TAINTS_AFTER_MS) });
  return now >= timeOf(state.liftTaintsAt) ? store({ ...state, taints: [], liftTaintsAt: undefined }) : undefined;
}

function whileFinished(facts: Facts): Decision {
  const { remediation, state, node, taintError, now } = facts;
  if (!remediation.metadata.deletionTimestamp) {
    const until = deletionTime(facts);
    if (until === Infinity) return { kind: 'wait' };
    return now >= until ? perform({ type: 'deleteRemediation' }) : { kind: 'wait', until };
  }
  if (taintError !== undefined) return { kind: 'wait' };
  return perform({ type: 'removeFinalizer', leftOff: leftOffAnnotation(state, node, now) });
}

function nextInPhase(facts: Facts): Decision {
  switch (facts.state.phase) {
    case 'Pending':
      return whilePending(facts);
    case 'PoweringOff':
      return whilePoweringOff(facts);
    case 'Confirming':
      return whileConfirming(facts);
    case 'Releasing':
      return facts.node ? whileReleasing(facts, facts.node) : { kind: 'wait' };
    case 'PoweringOn':
      return whilePoweringOn(facts);
    case 'Finished':
      return whileFinished(facts);
  }
}

/** What a remediation needs next. It follows from what is stored, so a restart at any point is harmless. */
export function next(facts: Facts): Decision {
  const { state, settings } = facts;
  const stop = isDecided(state) ? undefined : reasonToStop(facts);
  if (stop) return store(failed(state, stop, facts));
  if (!settings.dryRun && state.waiting?.reason === 'DryRun') return store({ ...state, waiting: undefined });
  const lifting = liftTaints(facts);
  if (lifting) return lifting;
  if (settings.dryRun && state.phase === 'PoweringOn') return waitFor(state, DRY_RUN);
  const decision = nextForConfirmation(facts) ?? nextInPhase(facts);
  const isForbidden = settings.dryRun && decision.kind === 'effect' && !DRY_RUN_EFFECTS.includes(decision.effect.type);
  return isForbidden ? waitFor(state, DRY_RUN) : decision;
}

/** The earliest of a wait's own time and the timers that run beside every phase. */
export function wakeAt({ remediation, state, node, taintError, now }: Facts, until = Infinity): number {
  const confirmationAt = node && awaitsConfirmation(remediation, state) ? now + READ_LEASE_EVERY_MS : Infinity;
  const taintsAt = taintError === undefined ? (parseTimestamp(state.liftTaintsAt) ?? Infinity) : now + POLL_MS;
  return Math.min(until, confirmationAt, taintsAt);
}

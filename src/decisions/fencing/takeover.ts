import type { Node } from '../../api/builtin.js';
import { findCondition } from '../../api/conditions.js';
import {
  FENCING_FINALIZER,
  FENCING_TAINTS,
  FencingCondition,
  OUT_OF_SERVICE_TAINT,
} from '../../api/fencing-vocabulary.js';
import type { Remediation } from '../../api/remediation.js';
import { isDecided, type State } from './state.js';
import { readOutcome } from './status.js';
import { hasTaint } from './taints.js';
import { confirming } from './transitions.js';

/** fence-agents-remediation has worked on it, and we have not. */
export function isLeftByFar({ metadata, status }: Remediation): boolean {
  if (status?.fencing) return false;
  const hasFinalizer = metadata.finalizers?.includes(FENCING_FINALIZER) ?? false;
  return hasFinalizer || findCondition(status?.conditions, FencingCondition.succeeded) !== undefined;
}

/** Carries on where fence-agents-remediation stopped. What it has fenced is never fenced again. */
export function takeOver(remediation: Remediation, fresh: State, node: Node | undefined, now: number): State {
  const { spec, status } = remediation;
  const action = findCondition(status?.conditions, FencingCondition.actionSucceeded);
  const fencedAt = action?.status === 'True' ? action.lastTransitionTime : undefined;
  // It adds the out-of-service taint only after a fence, but a later time-out resets the condition.
  const mayHaveTainted =
    spec?.remediationStrategy === 'OutOfServiceTaint' && (action?.status ?? 'Unknown') !== 'Unknown';
  const taints = FENCING_TAINTS.filter((taint) => node && hasTaint(node, taint))
    .filter((taint) => taint !== OUT_OF_SERVICE_TAINT || mayHaveTainted)
    .map(({ key }) => key);
  const state: State = { ...fresh, ...readOutcome(status), inheritedTaints: taints, taints };
  if (isDecided(state)) return { ...state, phase: 'Finished', fencedAt, finishedAt: status?.lastUpdateTime };
  if (!fencedAt || !node) return state;
  // The machine may have come back since, so the node must still be seen to be silent.
  return confirming({ ...state, method: 'Unconfirmed', fencedAt }, 'ExitCode', now);
}

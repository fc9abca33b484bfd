import type { GateMoment } from '../../../api/gate.js';
import type { NodeRebootStatus, Work } from '../../../api/node-reboot.js';
import { bootIdOf, isQuorumMember } from '../../../api/node.js';
import { type Step, STEPS } from '../../../api/reboot-vocabulary.js';
import { SECOND } from '../../../utils/duration.js';
import { toTimestamp } from '../../../utils/timestamp.js';
import { availabilityOf } from '../availability.js';
import { drains, type DueWork, needsAgent } from '../due-work.js';
import type { Cause, StatusFacts } from '../facts.js';
import { withKernels } from '../kernel.js';
import type { Policy } from '../policy.js';
import { refusals } from '../slots.js';
import { deadlineAfter } from '../time.js';

/** How long the agent has to confirm, or to claim an order. */
export const AGENT_TIMEOUT_MS = 30 * SECOND;

export const AWAITING_CONFIRMATION: Cause = { reason: 'Agent', message: 'Waiting for the agent to confirm' };

/** What each step of a node's work decides on. */
export interface WorkContext {
  readonly facts: StatusFacts;
  readonly work: Work;
  /** The one that granted the work. */
  readonly policy: Policy;
  readonly now: number;
}

/** What a step changes in the status. A member that is present and undefined is removed. */
export type StatusChange = Omit<NodeRebootStatus, 'agent' | 'phase' | 'conditions'>;

export function isAtOrAfter({ step }: Work, first: Step): boolean {
  return STEPS.indexOf(step) >= STEPS.indexOf(first);
}

/** A Node that reports no boot ID has not shown a new one. */
export function hasNewBoot({ facts, work }: WorkContext): boolean {
  return (bootIdOf(facts.node) ?? work.bootId) !== work.bootId;
}

export function begin(facts: StatusFacts, policy: string, dueWork: DueWork, now: number): StatusChange {
  const work: Work = {
    id: facts.freshId,
    policy,
    repair: dueWork.isRepair,
    maintenance: dueWork.isMaintenance,
    drill: dueWork.drill && { fenceTemplate: dueWork.drill.fenceTemplate },
    bootId: bootIdOf(facts.node) ?? '',
    actions: dueWork.actions,
    reason: dueWork.reason,
    quorumMember: isQuorumMember(facts.node) || undefined,
    startedAt: toTimestamp(now),
    step: 'Confirming',
    stepSince: toTimestamp(now),
    deadline: deadlineAfter(AGENT_TIMEOUT_MS, now),
  };
  return {
    work: withKernels(work, facts),
    failure: undefined,
    waitingFor: needsAgent(dueWork) ? [AWAITING_CONFIRMATION] : undefined,
  };
}

export function enter({ work, now }: WorkContext, step: Step, fields: Partial<Work> = {}): StatusChange {
  return { work: { ...work, step, stepSince: toTimestamp(now), deadline: undefined, ...fields } };
}

export function wait(...waitingFor: readonly Cause[]): StatusChange {
  return { waitingFor: [...waitingFor] };
}

/** Whether `afterBoot` would still have to run if the work were undone now. A repair may inherit that with its cordon. */
export function owesUndo(work: Work, policy: Policy): boolean {
  if (!policy.spec.gates?.undo || isAtOrAfter(work, 'AfterBoot')) return false;
  const hasBegun = isAtOrAfter(work, 'BeforeDrain') || work.cordonedAt !== undefined;
  return hasBegun && gatesOf(policy, work, 'afterBoot').length > 0;
}

/** Takes back the order and begins to undo the marks. The node keeps its slot until that is done. */
export function endWork(context: WorkContext, result: NonNullable<Work['result']>): StatusChange {
  const { work, policy, now } = context;
  const undo = owesUndo(work, policy) && { undoing: true, deadline: deadlineAfter(policy.ms.gateTimeout, now) };
  return { ...enter(context, 'Releasing', { result, leaseUntil: undefined, ...undo }), order: undefined };
}

export function drillFailure(cause: string): NonNullable<Work['result']> {
  return { outcome: 'Failed', reason: 'DrillFailed', message: `The drill failed. ${cause}` };
}

export function abort(context: WorkContext, { reason, message }: Cause<string>): StatusChange {
  return endWork(context, { outcome: 'Aborted', reason, message });
}

/** Gates come in pairs around a drain, so work without one has neither kind. */
export function gatesOf(policy: Policy, work: Work, when: GateMoment): readonly string[] {
  const isOwed = when === 'afterBoot' && work.repair && work.cordonedAt !== undefined;
  return drains(work.actions) || isOwed ? (policy.spec.gates?.[when] ?? []) : [];
}

export function enterGates(context: WorkContext, step: 'BeforeDrain' | 'AfterBoot'): StatusChange {
  return enter(context, step, { deadline: deadlineAfter(context.policy.ms.gateTimeout, context.now) });
}

/** Why the rest of the fleet would leave no room for this work, if it were to begin now. */
export function fleetRefusals({ facts, now }: WorkContext): Cause[] {
  return facts.workPolicy ? refusals(availabilityOf(facts, now), facts.workPolicy, facts.fleet) : [];
}

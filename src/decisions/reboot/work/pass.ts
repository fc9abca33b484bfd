import type { NodeRebootStatus, Work } from '../../../api/node-reboot.js';
import { GATE_PREFIX, type Step, STEPS } from '../../../api/reboot-vocabulary.js';
import { SECOND } from '../../../utils/duration.js';
import { shortList } from '../../../utils/text.js';
import type { Cause, Facts } from '../facts.js';
import type { Moment } from '../moment.js';
import { drains } from '../need.js';
import type { Policy } from '../policy.js';

/** How long the agent has to confirm, or to claim an order. */
export const AGENT_TIMEOUT_MS = 30 * SECOND;

/** One look at a node that is being worked on. */
export interface Pass {
  readonly facts: Facts;
  readonly work: Work;
  /** The one that granted the work. */
  readonly policy: Policy;
  readonly time: Moment;
}

/** What a step changes in the status. A member that is present and undefined is removed. */
export type Change = Omit<NodeRebootStatus, 'agent' | 'phase' | 'conditions'>;

export function isAtOrAfter({ step }: Work, first: Step): boolean {
  return STEPS.indexOf(step) >= STEPS.indexOf(first);
}

export function enter({ work, time }: Pass, step: Step, fields: Partial<Work> = {}): Change {
  return { work: { ...work, step, stepSince: time.timestamp, deadline: undefined, ...fields } };
}

export function wait(...waitingFor: readonly Cause[]): Change {
  return { waitingFor: [...waitingFor] };
}

/** Takes back the order and begins to undo the marks. The slot is held until that is done. */
export function release(pass: Pass, result: NonNullable<Work['result']>): Change {
  return { ...enter(pass, 'Releasing', { result, leaseUntil: undefined }), order: undefined };
}

export function abort(pass: Pass, { reason, message }: Cause<string>): Change {
  return release(pass, { outcome: 'Aborted', reason, message });
}

/** Gates come in pairs around a drain, so work without one has neither kind. */
export function gatesOf(policy: Policy, work: Work, when: 'beforeDrain' | 'afterBoot'): readonly string[] {
  return drains(work.actions) ? (policy.spec.gates?.[when] ?? []) : [];
}

export function closedGates({ facts, policy, work }: Pass, when: 'beforeDrain' | 'afterBoot'): Cause | undefined {
  const closed = gatesOf(policy, work, when)
    .map((name) => GATE_PREFIX + name)
    .filter((key) => facts.node.metadata.annotations?.[key]?.trim().toLowerCase() !== 'done');
  if (closed.length === 0) return undefined;
  return { reason: 'Gate', message: `Waiting for the Node annotation ${shortList(closed)} to be set to done` };
}

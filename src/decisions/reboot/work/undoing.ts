import { fail } from './after-order.js';
import { closedGates } from './gates.js';
import { type StatusChange, wait, type WorkContext } from './steps.js';

/** Work that was given up waits for its `afterBoot` gates. What they have not put right keeps the slot, as after a boot. */
export function undoing(context: WorkContext, isAbandoned: boolean): StatusChange {
  const { facts, work, policy } = context;
  const gates = isAbandoned || !policy.spec.gates?.undo ? undefined : closedGates(context, 'afterBoot');
  if (!gates) return { work: { ...work, undoing: undefined, deadline: undefined } };
  const undone = `The work is being undone (${work.result?.reason ?? 'Unknown'})`;
  if (gates.failure) return fail(context, gates.failure.reason, `${undone}. ${gates.failure.message}`);
  // lockTtl is about to free its slot for the next node, so the failure must count toward the halt first.
  if (facts.status.lockExpired)
    return fail(context, 'GateTimedOut', `${undone}, and the node has been down for longer than lockTtl`);
  return wait({ reason: 'Gate', message: `${undone}. ${gates.waitingFor.message}` });
}

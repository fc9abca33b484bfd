import { bootIdOf } from '../../../api/node.js';
import { hasCome } from '../time.js';
import { claimResult, comeBack, isUp } from './after-order.js';
import { beginDrain } from './before-order.js';
import { type StatusChange, wait, type WorkContext } from './steps.js';

function rebootInstead(context: WorkContext, cause: string): StatusChange {
  const work = {
    ...context.work,
    actions: [{ type: 'Drain' as const }, { type: 'Reboot' as const }],
    reason: `An action short of a reboot failed: ${cause}`,
    ...{ claimed: undefined, orderedAt: undefined, drainForced: undefined },
  };
  return { ...beginDrain({ ...context, work }), order: undefined, rebootInstead: work.bootId };
}

export function applying(context: WorkContext): StatusChange {
  const { facts, work, now } = context;
  const { result, message } = claimResult(context);
  const hasBooted = (bootIdOf(facts.node) ?? work.bootId) !== work.bootId;
  if ((result === 'Succeeded' || hasBooted) && isUp(context)) return comeBack(context);
  if (result === 'Failed' && !hasBooted) return rebootInstead(context, message);
  const missing = result === 'Succeeded' || hasBooted ? 'the node to be Ready' : "the agent's result";
  if (hasCome(work.deadline, now)) return rebootInstead(context, `timed out waiting for ${missing}`);
  return wait({ reason: 'Agent', message: `Waiting for ${missing}` });
}

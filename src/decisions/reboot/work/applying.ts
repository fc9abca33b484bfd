import { printable, shortList } from '../../../utils/text.js';
import { DRAIN_AND_REBOOT, reportOf } from '../due-work.js';
import { hasCome } from '../time.js';
import { claimResult, comeBack, fail, isUp } from './after-order.js';
import { beginDrain } from './before-order.js';
import { endWork, hasNewBoot, type StatusChange, wait, type WorkContext } from './steps.js';

function rebootInstead(context: WorkContext, cause: string): StatusChange {
  // Only its HealthPolicy may choose a stronger repair.
  if (context.work.repair)
    return endWork(context, { outcome: 'Failed', reason: 'RepairFailed', message: `The restart failed: ${cause}` });
  const work = {
    ...context.work,
    actions: [...DRAIN_AND_REBOOT],
    reason: `An action short of a reboot failed: ${cause}`,
    ...{ claimed: undefined, orderedAt: undefined, drainForced: undefined },
  };
  return { ...beginDrain({ ...context, work }), order: undefined, rebootInstead: work.bootId };
}

function awaitResult(context: WorkContext): StatusChange {
  const { work, now } = context;
  const { result, message } = claimResult(context);
  const hasBooted = hasNewBoot(context);
  if ((result === 'Succeeded' || hasBooted) && isUp(context)) return comeBack(context);
  if (result === 'Failed' && !hasBooted) return rebootInstead(context, message);
  const missing = result === 'Succeeded' || hasBooted ? 'the node to be Ready' : "the agent's result";
  if (hasCome(work.deadline, now)) return rebootInstead(context, `timed out waiting for ${missing}`);
  return wait({ reason: 'Agent', message: `Waiting for ${missing}` });
}

export function applying(context: WorkContext): StatusChange {
  const { agent, order, unitsToCheck } = context.facts.status;
  // An older agent would never answer.
  const canCheck = agent?.claim?.orderId === order?.id && agent?.claim?.checksUnits;
  if (unitsToCheck || !canCheck || context.work.repair) return awaitResult(context);
  return { unitsToCheck: context.work.actions.flatMap(({ unit }) => unit ?? []) };
}

/**
 * A reboot does not mend a bad file. So a node whose actions ended in one stays cordoned, and keeps its slot, until their
 * units have stayed up. Undefined if there is nothing to wait for.
 */
export function checkingUnits(context: WorkContext): StatusChange | undefined {
  const { facts, work, now } = context;
  const units = facts.status.unitsToCheck;
  if (!units || !hasNewBoot(context) || !isUp(context)) return undefined;
  const check = reportOf(facts)?.unitCheck;
  if (check?.workId === work.id) {
    if (check.error === undefined) return undefined;
    return fail(context, 'UnitFailed', `A unit does not work after the reboot: ${printable(check.error)}`);
  }
  if (hasCome(work.deadline, now))
    return fail(context, 'UnitFailed', `The agent has not checked ${shortList(units)} since the reboot`);
  return wait({ reason: 'Agent', message: `Waiting for the agent to see ${shortList(units)} stay up` });
}

import { bootIdOf } from '../../../api/node.js';
import { MINUTE } from '../../../utils/duration.js';
import { printable } from '../../../utils/text.js';
import { toTimestamp } from '../../../utils/timestamp.js';
import { drains, reportOf } from '../due-work.js';
import type { Cause } from '../facts.js';
import { busyHost } from '../obstacles.js';
import { hasCome } from '../time.js';
import { abort, enter, type StatusChange, wait, type WorkContext } from './steps.js';

/** A drained node waits this long for its host. That spares its pods a second drain, and the others a long wait. */
export const BUSY_PATIENCE_MS = 30 * MINUTE;

/** Takes back any order. A drained node waits for the next one; any other has nothing to lose, and gives up its slot. */
function putOff(context: WorkContext, cause: Cause): StatusChange {
  const { now } = context;
  const unordered = { claimed: undefined, orderedAt: undefined, requestId: undefined, leaseUntil: undefined };
  const work = { ...context.work, ...unordered, busySince: context.work.busySince ?? toTimestamp(now) };
  const isDrained = drains(work.actions) && work.step !== 'Confirming';
  if (!isDrained || hasCome(work.busySince, now, BUSY_PATIENCE_MS)) return abort({ ...context, work }, cause);
  if (work.step === 'Settling') return { work, ...wait(cause) };
  return {
    ...enter({ ...context, work }, 'Settling', { deadline: toTimestamp(now) }),
    order: undefined,
    ...wait(cause),
  };
}

/**
 * What becomes of a step before the claim if the host is busy. Gates and the drain go on, because the package manager
 * may be the very work behind a gate.
 */
export function unlessBusy(context: WorkContext, change: StatusChange): StatusChange {
  const cause = busyHost(context.facts);
  const { step } = context.work;
  const matters = step === 'Confirming' || step === 'Ordered' || change.order !== undefined;
  return cause && matters ? putOff(context, cause) : change;
}

/** The agent has claimed the order, then found the host busy and did nothing. So the request is still open. */
export function noticeDeferral(context: WorkContext): StatusChange | undefined {
  const { facts, work } = context;
  const { order, failure, handledRequest, handledRepair } = facts.status;
  const claim = reportOf(facts)?.claim;
  if (!claim?.deferred || claim.orderId !== order?.id || bootIdOf(facts.node) !== work.bootId || failure) return;
  const message = `The agent did not act, because ${printable(claim.message ?? 'the host is busy')}`;
  return {
    ...putOff(context, { reason: 'HostBusy', message }),
    handledRequest: handledRequest === work.requestId ? undefined : handledRequest,
    handledRepair: handledRepair === work.requestId ? undefined : handledRepair,
  };
}

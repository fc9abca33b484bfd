import type { Work } from '../../../api/node-reboot.js';
import { bootIdOf } from '../../../api/node.js';
import { toTimestamp } from '../../../utils/timestamp.js';
import { type DueWork, dueWorkOf, fences, policyOfWork } from '../due-work.js';
import { withEntries, workEntry } from '../history.js';
import { obstacles } from '../obstacles.js';
import { deadlineAfter } from '../time.js';
import { leaseDeadline } from './escalation.js';
import { abort, begin, enter, type StatusChange, type WorkContext } from './steps.js';

// A HealthPolicy's repairs are work like any other. These are the few places where they differ.

/** No agent is involved. The health controller sees this step, and makes the remediation. */
export function handOverToFence(context: WorkContext, { request }: DueWork): StatusChange {
  const { policy, now } = context;
  const fields: Partial<Work> = {
    ...{ claimed: true, requestId: request?.id, orderedAt: toTimestamp(now), leaseUntil: leaseDeadline(context) },
    deadline: deadlineAfter(policy.ms.rebootTimeout, now),
  };
  return { ...enter(context, 'Ordered', fields), handledRepair: request?.id };
}

/** Undefined unless the node was drained for a fence that will not come. */
export function withoutFence(context: WorkContext): StatusChange | undefined {
  const { facts, work } = context;
  const { repair, fence } = facts.status.health ?? {};
  const isWaiting = fences(work.actions) && work.step === 'Ordered' && bootIdOf(facts.node) === work.bootId;
  if (!isWaiting || fence || repair?.id === work.requestId) return undefined;
  return abort(context, { reason: 'NotFenced', message: 'The fence was called off, or has switched nothing' });
}

/** Work that has failed, or a repair that has not helped, hands its slot and its cordon to the next repair. */
export function nextRepair({ facts, work, now }: WorkContext): StatusChange | undefined {
  const { failure, history } = facts.status;
  const dueWork = work.claimed && (work.repair ?? failure) ? dueWorkOf(facts) : undefined;
  if (!dueWork?.isRepair || obstacles(facts, dueWork, now).length > 0) return undefined;
  const begun = begin(facts, policyOfWork(facts, dueWork)?.name ?? '', dueWork, now);
  const result = {
    outcome: 'Failed',
    reason: 'RepairFailed',
    message: `${work.reason}. That repair did not help`,
  } as const;
  return {
    ...begun,
    work: begun.work && { ...begun.work, cordonedAt: work.cordonedAt },
    order: undefined,
    history: failure ? history : withEntries(history, [workEntry(work, result, toTimestamp(now))]),
  };
}

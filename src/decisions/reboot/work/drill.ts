import { findCondition } from '../../../api/conditions.js';
import { FencingCondition } from '../../../api/fencing-vocabulary.js';
import type { Drill, Work } from '../../../api/node-reboot.js';
import type { Remediation } from '../../../api/remediation.js';
import { formatDuration, MINUTE } from '../../../utils/duration.js';
import { keyOf } from '../../../utils/kube-object.js';
import { printable, truncate } from '../../../utils/text.js';
import { toTimestamp } from '../../../utils/timestamp.js';
import { rivals } from '../obstacles.js';
import { deadlineAfter, hasCome } from '../time.js';
import { fail, isUp, rebooting } from './after-order.js';
import { DRILL_START_MS, intentOf, isEscalationOf, leaseDeadline } from './escalation.js';
import { drillFailure, endWork, enter, hasNewBoot, type StatusChange, wait, type WorkContext } from './steps.js';

// A drill is work whose escalation is made on purpose, for a node that is up.

const FENCE_MS = 10 * MINUTE;
/** A node that was switched off stays Ready for less than this. */
export const READY_LAPSES_MS = MINUTE;

type Verdict = Omit<NonNullable<NonNullable<Work['drill']>['verdict']>, 'at'>;

export function handOverToDrill(context: WorkContext, { id, fenceTemplate }: Drill): StatusChange {
  const deadline = deadlineAfter(FENCE_MS, context.now);
  const fields: Partial<Work> = {
    ...{ claimed: true, requestId: id, orderedAt: toTimestamp(context.now), deadline, leaseUntil: deadline },
    ...{ drill: { fenceTemplate }, escalation: intentOf(context, fenceTemplate.namespace) },
  };
  return { ...enter(context, 'Ordered', fields), handledDrill: id };
}

function verdictWithoutFence({ facts, work, now }: WorkContext): Verdict | undefined {
  if (work.escalation?.created) return { failure: 'Its remediation was deleted', mayReboot: true };
  if (!hasCome(work.orderedAt, now, DRILL_START_MS)) return undefined;
  const cause = facts.effectProblem ?? rivals(facts, now)[0]?.message ?? 'The node was held, went down or rebooted';
  return { failure: `The fence could not start. ${cause}` };
}

function verdictOnEnd({ fencing, conditions }: NonNullable<Remediation['status']>, work: Work): Verdict | undefined {
  if (fencing?.phase !== 'Finished') return undefined;
  const end = findCondition(conditions, FencingCondition.succeeded);
  if (end?.status !== 'True') return { failure: end?.message ?? '', mayReboot: fencing.switched !== undefined };
  // Neither a person's word nor a boot that came by itself says anything about the device.
  const isProof = fencing.proof !== 'Person' && !fencing.leaveOff && fencing.bootId === work.bootId;
  if (!isProof) return { failure: 'The node went down for another reason', mayReboot: true };
  return { optionsDigest: fencing.switched?.[0]?.optionsDigest };
}

function verdictOnFence({ status = {} }: Remediation, { work, now }: WorkContext): Verdict | undefined {
  const { fencing, conditions } = status;
  if (fencing?.switched || fencing?.finishedAt || !hasCome(work.deadline, now)) return verdictOnEnd(status, work);
  const cause = findCondition(conditions, FencingCondition.waiting)?.message ?? '';
  return { failure: `The fence did not start within ${formatDuration(FENCE_MS)}. ${cause}`, mayReboot: true };
}

function awaitVerdict(context: WorkContext, drill: NonNullable<Work['drill']>): StatusChange {
  const { facts, work, policy, now } = context;
  const fence = facts.remediations.find((each) => isEscalationOf(work, each));
  const found = fence ? verdictOnFence(fence, context) : verdictWithoutFence(context);
  if (found) {
    const failure = found.failure === undefined ? undefined : truncate(printable(found.failure), 1024);
    const times = { deadline: deadlineAfter(policy.ms.rebootTimeout, now), leaseUntil: leaseDeadline(context) };
    return { work: { ...work, ...times, drill: { ...drill, verdict: { ...found, failure, at: toTimestamp(now) } } } };
  }
  if (!fence) return wait({ reason: 'Remediation', message: 'Starting the fence of the drill' });
  const key = keyOf(fence.metadata);
  if (hasCome(work.deadline, now)) {
    return fail(
      context,
      'RebootTimedOut',
      `The drill's fence, ${key}, has not ended after ${formatDuration(FENCE_MS)}`,
    );
  }
  return wait({ reason: 'Remediation', message: `Being fenced by ${key}` });
}

/** From the hand-over until the node is back. Undefined for other work. */
export function drilling(context: WorkContext): StatusChange | undefined {
  const { facts, work, now } = context;
  if (!work.drill) return undefined;
  const { verdict } = work.drill;
  if (!verdict) return awaitVerdict(context, work.drill);
  const hasBooted = hasNewBoot(context);
  if (verdict.failure === undefined || hasBooted || !isUp(context)) {
    const isProven = verdict.failure === undefined && hasBooted && isUp(context);
    return { ...rebooting(context), drilledOptions: isProven ? verdict.optionsDigest : facts.status.drilledOptions };
  }
  if (verdict.mayReboot && !hasCome(verdict.at, now, READY_LAPSES_MS)) {
    const message = `The drill has failed. Waiting to see whether the node stays up. ${verdict.failure}`;
    return wait({ reason: 'Boot', message });
  }
  return { ...endWork(context, drillFailure(verdict.failure)), failure: undefined };
}

import type { NodeRebootStatus, Work } from '../../api/node-reboot.js';
import { OLD_KERNEL } from '../../api/reboot-vocabulary.js';
import { printable, truncate } from '../../utils/text.js';
import { parseTimestamp, toTimestamp } from '../../utils/timestamp.js';
import { localTime } from '../calendar/local-time.js';
import { checkedPlan, dueWorkOf, hostWorkOf, isPatchWork, pendingRequest, reportOf } from './due-work.js';
import type { NodeFacts } from './facts.js';
import { runningKernel } from './kernel.js';
import type { CompiledPolicy } from './policy.js';
import { timeOf } from './time.js';

const MAX_NEWS_LENGTH = 1024;

interface Deadline {
  /** When the node fell due. */
  readonly since: number;
  readonly at: number;
  readonly overdue: boolean;
}

/** Undefined if the node is not due, or its policy has no `deadline`. */
export function deadlineOf(
  status: NodeRebootStatus | undefined,
  policy: Pick<CompiledPolicy, 'ms'> | undefined,
  now: number,
): Deadline | undefined {
  const since = parseTimestamp(status?.deadline?.since);
  if (since === undefined || !policy?.ms.deadline) return undefined;
  const at = since + policy.ms.deadline;
  return { since, at, overdue: at <= now };
}

/** Other work neither starts the time to a deadline, nor starts it afresh. */
function isPatching(work: Work | undefined): work is Work {
  return work !== undefined && isPatchWork(work);
}

function isPatchingNext(facts: NodeFacts): boolean {
  if (facts.status.work) return isPatching(facts.status.work);
  const { isRepair, drill, isMaintenance } = dueWorkOf(facts) ?? {};
  return !(isRepair ?? drill ?? isMaintenance);
}

function hasJustPatched({ work: ended }: NodeRebootStatus, { work }: NodeRebootStatus): boolean {
  return isPatching(ended) && ended.result?.outcome === 'Succeeded' && work?.id !== ended.id;
}

/** The kernel that a reboot failed to replace. An unlock patches nothing, so only another kernel or a pin ends this. */
function oldKernelOf(before: NodeRebootStatus, facts: NodeFacts): string | undefined {
  const running = runningKernel(facts);
  if (facts.status.failure?.reason === OLD_KERNEL) return running;
  const isPinned = reportOf(facts)?.kernel?.next === running;
  return before.deadline?.oldKernel === running && !isPinned ? running : undefined;
}

function neededSince(before: NodeRebootStatus, facts: NodeFacts, now: number): string | undefined {
  const { dueSince, work, failure } = facts.status;
  const earlier = before.deadline?.since;
  // The boot has taken the sentinel away, but the node is not patched.
  if (oldKernelOf(before, facts) !== undefined) return earlier ?? dueSince ?? failure?.at;
  if (dueSince === undefined) return undefined;
  const stored = hasJustPatched(before, facts.status) ? undefined : earlier;
  // A check that fails says nothing, so the time runs on.
  if (stored !== undefined && !checkedPlan(facts)) return stored;
  if (!isPatching(work) && !(pendingRequest(facts) ?? hostWorkOf(facts))) return undefined;
  return stored ?? (isPatchingNext(facts) ? dueSince : toTimestamp(now));
}

/** `facts` have the rest of the status that follows `before`. */
export function trackDeadline(before: NodeRebootStatus, facts: NodeFacts, now: number): NodeRebootStatus['deadline'] {
  const since = facts.policy?.ms.deadline ? neededSince(before, facts, now) : undefined;
  if (since === undefined) return undefined;
  const deadline = deadlineOf({ deadline: { since, at: since } }, facts.policy, now);
  const oldKernel = oldKernelOf(before, facts);
  return deadline && { since, at: toTimestamp(deadline.at), overdue: deadline.overdue || undefined, oldKernel };
}

/** Why the time to the deadline runs on for a node that is neither due nor failed. */
export function leftOnOldKernel({ deadline, failure, dueSince }: NodeRebootStatus = {}): string | undefined {
  if (deadline?.oldKernel === undefined || (failure ?? dueSince) !== undefined) return undefined;
  const cure = 'Request a reboot, or pin that kernel in the boot loader';
  return `The node still runs its old kernel ${printable(deadline.oldKernel)}. ${cure}`;
}

/** Set if the node has become overdue between two statuses: when its deadline was, and what it waits for. */
export function overdueNews(
  before: NodeRebootStatus | undefined,
  after: NodeRebootStatus | undefined,
): string | undefined {
  if (!after?.deadline?.overdue || before?.deadline?.overdue) return undefined;
  const waits = after.waitingFor?.map(({ reason, message }) => `${reason}: ${message}`) ?? [];
  const parts = [`Its deadline was ${localTime(timeOf(after.deadline.at))}`, ...waits, leftOnOldKernel(after)];
  return truncate(parts.filter(Boolean).join('. '), MAX_NEWS_LENGTH);
}

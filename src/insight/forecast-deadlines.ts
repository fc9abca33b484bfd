import { missingAgent } from '../decisions/agent-presence.js';
import { deadlineOf } from '../decisions/reboot/deadline.js';
import type { NodeFacts } from '../decisions/reboot/facts.js';
import { timeOf } from '../decisions/reboot/time.js';
import { uptimeEndsAt } from '../decisions/reboot/uptime.js';
import { toSecondTimestamp, toTimestamp } from '../utils/timestamp.js';
import { compareNames } from './wording.js';

// These are part of what `forecast -o json` prints, so their fields are public.

/** A node that is not due, and will be for its uptime. With no `start`, nobody can tell when its turn comes. */
interface UpcomingReboot {
  readonly name: string;
  readonly policy: string;
  readonly dueAt: string;
  readonly start?: string;
}

/** With no `end`, it has no estimate, and stays on course to be late until somebody frees it. */
interface LateNode {
  readonly name: string;
  readonly policy: string;
  readonly deadline: string;
  readonly end?: string;
}

export interface DeadlineOutlook {
  /** The soonest first. */
  readonly upcoming?: readonly UpcomingReboot[];
  /** The earliest deadline first. */
  readonly late?: readonly LateNode[];
}

interface Times {
  readonly start: string;
  readonly end: string;
}

/** The node as it will be once `maxUptime` has made it due. Undefined if it is due already, or never will be. */
export function whenUpTooLong(facts: NodeFacts, now: number): NodeFacts | undefined {
  const { status } = facts;
  const dueAt = uptimeEndsAt(facts);
  if ((status.dueSince ?? status.work ?? status.failure) !== undefined || dueAt === Infinity) return undefined;
  const since = toTimestamp(Math.max(now, dueAt));
  const isStuck = (status.downSince ?? missingAgent(status)) !== undefined;
  const waitingFor = isStuck ? [{ reason: 'NodeNotReady', message: 'it is down, or has no agent' }] : undefined;
  const uptime = status.uptime && { ...status.uptime, exceeded: true };
  return { ...facts, status: { ...status, uptime, dueSince: since, deadline: { since, at: since }, waitingFor } };
}

/** `foreseen` names the nodes that came from `whenUpTooLong`. */
export function deadlineOutlook(
  nodes: readonly NodeFacts[],
  foreseen: ReadonlySet<string>,
  turns: ReadonlyMap<string, Times>,
  now: number,
): DeadlineOutlook {
  const upcoming: UpcomingReboot[] = [];
  const late: LateNode[] = [];
  for (const { node, status, policy } of nodes) {
    const { name } = node.metadata;
    const [turn, deadline] = [turns.get(name), deadlineOf(status, policy, now)];
    const which = { name, policy: policy?.name ?? '' };
    if (foreseen.has(name))
      upcoming.push({ ...which, dueAt: toSecondTimestamp(timeOf(status.dueSince)), start: turn?.start });
    if (deadline && (turn ? timeOf(turn.end) > deadline.at : !foreseen.has(name)))
      late.push({ ...which, deadline: toSecondTimestamp(deadline.at), end: turn?.end });
  }
  upcoming.sort((a, b) => timeOf(a.dueAt) - timeOf(b.dueAt) || compareNames(a.name, b.name));
  late.sort((a, b) => timeOf(a.deadline) - timeOf(b.deadline) || compareNames(a.name, b.name));
  return { upcoming: upcoming.length > 0 ? upcoming : undefined, late: late.length > 0 ? late : undefined };
}

import type { HistoryEntry, NodeRebootStatus } from '../../../api/node-reboot.js';
import { bootIdOf, readyCondition } from '../../../api/node.js';
import type { Soak } from '../../../api/stages.js';
import { toTimestamp } from '../../../utils/timestamp.js';
import { missingAgent } from '../../agent-presence.js';
import { reportOf } from '../due-work.js';
import type { NodeFacts } from '../facts.js';
import { newWorkEntries } from '../history.js';
import { isInService } from '../in-service.js';
import { timeOf } from '../time.js';
import { isDueByItself, isPatched, isPatching } from './own-need.js';

// What a canary has been through. It is stored with the node, so a new leader goes on from it, and finds out from the
// boot ID and the condition Ready what happened while nobody looked.

const MAX_FINISHED = 32;
const MAX_KERNELS = 16;

type Finished = NonNullable<Soak['finished']>;

interface Step {
  readonly facts: NodeFacts;
  /** The status that was stored. */
  readonly before: NodeRebootStatus;
  readonly ended: readonly HistoryEntry[];
  readonly now: number;
}

/** The node may go down for an order of ours, and that is no setback. Otherwise tomorrow's patch would undo today's soak. */
export function isUnderOrder({ work, failure }: NodeRebootStatus): boolean {
  return work?.orderedAt !== undefined && !(work.repair ?? work.maintenance) && !failure;
}

function failedAfter(failed: string | undefined, entries: readonly HistoryEntry[]): string | undefined {
  return entries.filter(isPatching).reduce((sofar, { outcome, reason }) => {
    if (reason === 'Rebooted') return undefined;
    if (outcome === 'Failed') return reason;
    return reason === 'ReturnedLate' ? (sofar ?? reason) : sofar;
  }, failed);
}

/** Nothing is known of its past. So it counts as due ever since its Node was made, and its first soak starts now. */
function firstSoak({ node, status }: NodeFacts, now: number): Soak {
  const since = toTimestamp(now);
  return {
    since,
    dueSince: node.metadata.creationTimestamp,
    failed: failedAfter(undefined, status.history ?? []),
  };
}

/** A machine that has registered again is older than its Node, and so may its need be. */
function withAgeOfHost(soak: Soak, { facts }: Step): Soak {
  const bootedAt = timeOf(reportOf(facts)?.bootedAt);
  return !soak.finished && bootedAt < timeOf(soak.dueSince) ? { ...soak, dueSince: toTimestamp(bootedAt) } : soak;
}

/** Joins the two neighbours that span the least time. That can only make a node wait a little longer. */
function withinLimit(finished: Finished): Finished {
  if (finished.length <= MAX_FINISHED) return finished;
  const spans = finished.slice(1).map(({ at }, index) => timeOf(at) - timeOf(finished[index]?.dueSince));
  const first = spans.indexOf(Math.min(...spans));
  const [earlier, later] = finished.slice(first);
  return earlier && later ? finished.toSpliced(first, 2, { dueSince: earlier.dueSince, at: later.at }) : finished;
}

function withNeedMet(soak: Soak, { facts, ended, now }: Step): Soak {
  const { dueSince, finished = [] } = soak;
  const isMet = isPatched(ended) || (!facts.status.work && isDueByItself(facts) === false);
  if (dueSince === undefined || !isMet) return soak;
  const soaking = finished.filter(({ at }) => timeOf(at, facts.policy?.longestSoakMs) > now);
  return { ...soak, dueSince: undefined, finished: withinLimit([...soaking, { dueSince, at: toTimestamp(now) }]) };
}

export function hasUnrecordedNeed({ agent, soak }: NodeRebootStatus = {}): boolean {
  return agent?.due === true && soak !== undefined && soak.dueSince === undefined;
}

function withNewNeed(soak: Soak, { facts, now }: Step): Soak {
  const isBlind = reportOf(facts)?.error !== undefined || missingAgent(facts.status) !== undefined;
  if (soak.dueSince !== undefined || !(isDueByItself(facts) ?? isBlind)) return soak;
  const lastKnown = facts.fellDueUnseen ? soak.finished?.at(-1)?.at : undefined;
  return { ...soak, dueSince: lastKnown ?? toTimestamp(now) };
}

function setbackOf(soak: Soak, { facts: { node }, before }: Step): string | undefined {
  if (soak.bootId === undefined || isUnderOrder(before)) return undefined;
  if (soak.bootId !== bootIdOf(node)) return 'had a boot that was not planned';
  const wasDown = before.downSince !== undefined || soak.readySince !== readyCondition(node)?.lastTransitionTime;
  return wasDown ? 'was down' : undefined;
}

function withReturn(soak: Soak, step: Step): Soak {
  const { facts, now } = step;
  if (!isInService(facts)) return soak;
  const message = setbackOf(soak, step);
  const seen = { bootId: bootIdOf(facts.node), readySince: readyCondition(facts.node)?.lastTransitionTime };
  return { ...soak, ...seen, setback: message === undefined ? soak.setback : { at: toTimestamp(now), message } };
}

const versions = new Intl.Collator('en', { numeric: true });

/** A kernel that a canary has left still counts, unless it was rolled back or the canary had trouble with it. */
function withKernel(soak: Soak, { facts, now }: Step): Soak {
  const running = reportOf(facts)?.kernel?.running;
  const { kernels = [], setback, failed } = soak;
  if (running === undefined || running === kernels.at(-1) || facts.status.work?.orderedAt !== undefined) return soak;
  const isDoubtful = failed !== undefined || (setback && timeOf(setback.at, facts.policy?.longestSoakMs) > now);
  const sound = isDoubtful ? kernels.slice(0, -1) : kernels;
  const older = sound.filter((kernel) => versions.compare(kernel, running) < 0);
  return { ...soak, kernels: [...older, running].slice(-MAX_KERNELS) };
}

/** A canary's `status.soak` as it should be now. `before` is the stored status, if `facts` has a newer one. */
export function soakOf(facts: NodeFacts, now: number, before = facts.status): Soak | undefined {
  if (facts.policy?.longestSoakMs === undefined) return undefined;
  const ended = newWorkEntries(before, facts.status);
  const step = { facts, before, ended, now };
  const old = before.soak ?? firstSoak(facts, now);
  const returned = withKernel(withReturn(withAgeOfHost(old, step), step), step);
  return { ...withNewNeed(withNeedMet(returned, step), step), failed: failedAfter(old.failed, ended) };
}

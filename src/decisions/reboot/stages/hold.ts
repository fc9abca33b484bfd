import type { NodeRebootStatus } from '../../../api/node-reboot.js';
import { printable } from '../../../utils/text.js';
import { toTimestamp } from '../../../utils/timestamp.js';
import { localTime } from '../../calendar/local-time.js';
import { type DueWork, dueWorkOf, mustRebootInstead, reboots, reportOf } from '../due-work.js';
import type { Cause, StageFacts } from '../facts.js';
import { newWorkEntries } from '../history.js';
import { timeOf } from '../time.js';
import { canaryNames, missingPolicy } from './canaries.js';
import type { EarlierStage } from './earlier-stage.js';
import type { Link } from './links.js';
import { isPromoted, stageOf } from './own-need.js';
import { soakOf } from './soak.js';

// Each change of a message rewrites every node that waits. With more canaries than this, they are not named.
const MAX_CANARIES_NAMED = 3;

export interface StageHold {
  readonly causes: readonly Cause[];
  /** Set if time alone will end it. */
  readonly until?: number;
}

interface Waiter {
  readonly policy: string;
  readonly dueSince: number;
  /** The one that it will boot, if that is new to it. */
  readonly kernel?: string;
  readonly timeZone?: string;
}

/** Those who ask for work have decided for themselves, and a node that a failed restart has broken cannot wait. */
function linksOf(facts: StageFacts, dueWork: DueWork | undefined): readonly Link[] {
  const after = facts.policy?.after ?? [];
  return after.length === 0 || !dueWork || dueWork.request || mustRebootInstead(facts) || isPromoted(facts)
    ? []
    : after;
}

function unfinished({ policy }: Link, { due, paused }: EarlierStage, cutoff: number): Cause | undefined {
  const awaited = due.slice(0, MAX_CANARIES_NAMED + 1).filter(({ since }) => since <= cutoff);
  if (awaited.length === 0) return undefined;
  const who = awaited.length > MAX_CANARIES_NAMED ? 'the canaries' : canaryNames(awaited.map(({ name }) => name));
  const held = due.find(({ since, isHeld }) => isHeld && since <= cutoff);
  const message = `Waiting for ${who} of policy ${policy} to finish`;
  if (paused) return { reason: 'StageBlocked', message: `${message}, but that policy is paused` };
  return held
    ? { reason: 'StageBlocked', message: `${message}, but ${held.name} is held` }
    : { reason: 'Stage', message };
}

function untriedKernel({ policy }: Link, stage: EarlierStage, waiter: Waiter): Cause | undefined {
  const { kernel, dueSince } = waiter;
  if (kernel === undefined || stage.kernels.includes(kernel)) return undefined;
  // A middle stage is always a soak behind. Once it has had its turn, a kernel that came since is for the first to try.
  const hasHadTurn = stage.finished.some(({ at }) => at > dueSince);
  if (hasHadTurn && stage.kernelsAhead?.includes(kernel)) return undefined;
  const message =
    `The node would boot kernel ${printable(kernel)}, which no canary of policy ${policy} runs. ` +
    'It waits until one does, with no time limit. ' +
    `If no canary will get that kernel, add one that has it, or run: rekindle promote ${waiter.policy}`;
  return { reason: 'Stage', message };
}

function holdOfLink(link: Link, stage: EarlierStage | undefined, waiter: Waiter, now: number): StageHold {
  const { policy, soakMs } = link;
  if (!stage || stage.problem !== undefined)
    return { causes: [{ reason: 'StageBlocked', message: stage?.problem ?? missingPolicy(policy) }] };
  // What falls due on a canary later than this is the next patch. To wait for that too would be to wait for ever.
  const cutoff = waiter.dueSince + soakMs;
  const cause = unfinished(link, stage, cutoff) ?? untriedKernel(link, stage, waiter);
  if (cause) return { causes: [cause] };
  const finishedAt = stage.finished.findLast(({ dueSince }) => dueSince <= cutoff)?.at ?? -Infinity;
  const until = Math.max(waiter.dueSince, finishedAt, stage.start.at) + soakMs;
  if (until <= now) return { causes: [], until };
  const { at, setback } = stage.start;
  const again = setback !== undefined && until === at + soakMs ? `. It began again, because ${setback}` : '';
  const message = `The soak of policy ${policy} ends at ${localTime(until, waiter.timeZone)}${again}`;
  return { causes: [{ reason: 'Soak', message }], until };
}

function waiterOf(facts: StageFacts, dueWork: DueWork | undefined, now: number): Waiter {
  const { running, next } = reportOf(facts)?.kernel ?? {};
  return {
    policy: facts.policy?.name ?? '',
    dueSince: timeOf(stageOf(facts, now)?.dueSince ?? now),
    kernel: reboots(dueWork?.actions) && next !== running ? next : undefined,
    timeZone: facts.policy?.spec.schedule.timeZone,
  };
}

/** The earlier policies that hold the node for its kernel, though they have had a whole soak to get that kernel. */
export function stagesWithoutKernel(facts: StageFacts, now: number): string[] {
  const dueWork = dueWorkOf(facts);
  const waiter = waiterOf(facts, dueWork, now);
  return linksOf(facts, dueWork).flatMap((link) => {
    const stage = facts.stages?.get(link.policy);
    return stage && waiter.dueSince + link.soakMs <= now && untriedKernel(link, stage, waiter) ? link.policy : [];
  });
}

/** Why `after` keeps the node from this work. */
export function stageHold(facts: StageFacts, dueWork: DueWork | undefined, now: number): StageHold {
  const links = linksOf(facts, dueWork);
  if (links.length === 0) return { causes: [] };
  const waiter = waiterOf(facts, dueWork, now);
  const holds = links.map((link) => holdOfLink(link, facts.stages?.get(link.policy), waiter, now));
  const until = Math.max(...holds.map((hold) => hold.until ?? Infinity));
  const causes = new Map(holds.flatMap((hold) => hold.causes).map((cause) => [cause.message, cause]));
  return { causes: [...causes.values()], until: until > now && until < Infinity ? until : undefined };
}

/**
 * A canary that is away holds up only the order. It is usually back in minutes, which is not worth undoing a drain or
 * rewriting every node that waits.
 */
export function awayCanary(facts: StageFacts, dueWork: DueWork | undefined): Cause | undefined {
  const away = linksOf(facts, dueWork).flatMap(({ policy }) => facts.stages?.get(policy)?.away ?? []);
  return away.length > 0 ? { reason: 'Stage', message: `Waiting for ${canaryNames(away)} to be back` } : undefined;
}

/** When `stageHold` can change with time alone. */
export function soaksEndAt(facts: StageFacts, now: number): number[] {
  const { policy } = facts;
  if (!policy?.after.length) return [];
  const dueWork = dueWorkOf(facts);
  const alone = (link: Link): StageFacts => ({ ...facts, policy: { ...policy, after: [link] } });
  return policy.after.flatMap((link) => stageHold(alone(link), dueWork, now).until ?? []);
}

/** The parts of a node's next status that are about stages. `before` is the stored one. */
export function trackStages(
  facts: StageFacts,
  before: NodeRebootStatus,
  now: number,
): Pick<NodeRebootStatus, 'stage' | 'soak'> {
  const soak = soakOf(facts, now, before);
  const stage = facts.policy?.after.length ? stageOf(facts, now, newWorkEntries(before, facts.status)) : undefined;
  if (!stage) return { soak, stage };
  const { until } = stageHold({ ...facts, status: { ...facts.status, stage } }, dueWorkOf(facts), now);
  return { soak, stage: { ...stage, soakEndsAt: until === undefined ? undefined : toTimestamp(until) } };
}

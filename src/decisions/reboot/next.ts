import type { Pod } from '../../api/builtin.js';
import { isInMaintenance } from '../../api/maintenance-state.js';
import type { NodeRebootStatus } from '../../api/node-reboot.js';
import type { Step } from '../../api/reboot-vocabulary.js';
import { SECOND } from '../../utils/duration.js';
import { sameJson } from '../../utils/merge-patch.js';
import { bootsChangeAt } from '../records/boots.js';
import { type RecordFacts, withRecords } from '../records/with-records.js';
import { missingRead } from './drain-reads.js';
import { podsToLeave, strayPods } from './drain.js';
import { type Effect, type EffectFacts, type LiveRead, missingEffects, type Result } from './effects.js';
import { afterRound, nextRoundAt, podsInTurn } from './evictions.js';
import type { BudgetRead, Evictions, RenewalRead, StatusFacts, VolumeRead } from './facts.js';
import { isInService } from './in-service.js';
import { nextStatus } from './next-status.js';
import { contestedPods, evictionHolds, withoutHeld } from './returning-pods.js';
import { timeOf } from './time.js';
import { statusChangesAt } from './wake.js';

const EFFECT_RETRY_MS = { duringWork: 2 * SECOND, otherwise: 15 * SECOND };
const READ_AGAIN_MS = 3 * SECOND;

/** How far one reconcile of a node has got. It tries each effect once, and stores once. */
export interface Progress {
  /** The step that was stored when it began. */
  readonly step?: Step;
  readonly tried: readonly Result['kind'][];
  /** The first effect that failed, and why. */
  readonly effectProblem?: string;
  readonly live?: LiveRead;
  readonly budgetRead?: BudgetRead;
  readonly volumeRead?: VolumeRead;
  readonly renewalRead?: RenewalRead;
  /** The one part that is carried over to the node's next reconcile. */
  readonly evictions?: Evictions;
}

export interface Facts extends StatusFacts, EffectFacts, RecordFacts, Progress {}

type Decision =
  | { readonly kind: 'store'; readonly status: NodeRebootStatus }
  | { readonly kind: 'effect'; readonly effect: Effect }
  | { readonly kind: 'wait'; readonly until: number };

export function firstProgress({ work }: NodeRebootStatus, evictions: Evictions | undefined): Progress {
  const evicts = work?.step === 'Evicting' || isInMaintenance(work);
  return { step: work?.step, tried: [], evictions: evicts ? evictions : undefined };
}

export function after(progress: Progress, result: Result): Progress {
  const tried = [...progress.tried, result.kind];
  switch (result.kind) {
    case 'readLive':
      // What a budget allows is only worth as much as the pods that it is compared with.
      return { ...progress, tried, live: result.live, budgetRead: undefined };
    case 'readBudgets':
      return { ...progress, tried, budgetRead: result.read };
    case 'readVolumes':
      return { ...progress, tried, volumeRead: result.read };
    case 'readRenewal':
      return { ...progress, tried, renewalRead: result.read };
    case 'evict':
      return { ...progress, tried, evictions: afterRound(progress.evictions, result.round) };
    default:
      return { ...progress, tried, effectProblem: progress.effectProblem ?? result.problem };
  }
}

/** A claimed order or a hand-over cannot be taken back, so it rests on what the API server says now, and on the Lease. */
function effectBeforeOrder(facts: Facts, { order, work }: NodeRebootStatus): Effect | undefined {
  const handsOver = isInMaintenance(work) && !isInMaintenance(facts.status.work);
  if (!work || !(handsOver || (order && order.id !== facts.status.order?.id))) return undefined;
  if (!facts.live) return { kind: 'readLive', policy: work.policy };
  if (facts.tried.includes('takeLease')) return undefined;
  return { kind: 'takeLease', until: timeOf(work.leaseUntil), ...(handsOver && { inFull: true }) };
}

const isStaying = ({ metadata }: Pod): boolean => metadata.deletionTimestamp === undefined;

function straysToEvict(facts: Facts, now: number): Pod[] {
  const { node, spec, status, workPolicy, loading, dryRun, cannotDrain } = facts;
  const isBarred = dryRun || cannotDrain || spec.hold || !status.maintenance || !node.spec?.unschedulable;
  if (!workPolicy || isBarred || loading || (facts.podsProblem ?? facts.clusterProblem) !== undefined) return [];
  return strayPods(facts, workPolicy, now).filter(isStaying);
}

function podsToEvict(facts: Facts, now: number): Pod[] {
  const { node, status, workPolicy, loading } = facts;
  if (status.work?.step !== 'Evicting' || status.work.drainForced || !workPolicy) return [];
  const problem = facts.effectProblem ?? facts.podsProblem ?? facts.clusterProblem;
  if (!node.spec?.unschedulable || loading || problem !== undefined) return [];
  // A blocking pod may have come while the status was being stored, and must not be evicted.
  if (facts.tried.includes('store') && nextStatus(facts, now).work?.step !== 'Evicting') return [];
  const pods = podsToLeave(facts, workPolicy, now).filter(isStaying);
  return withoutHeld(pods, evictionHolds(contestedPods(pods, facts), facts.budgetRead));
}

function retryAt({ status, effectProblem, live, budgetRead, volumeRead, renewalRead }: Facts, now: number): number {
  // No order came of the live read, so our copy of the pods may be behind. No watch need tell us when it has caught up.
  if (live) return now + SECOND;
  if (renewalRead) return now + (status.failure ? READ_AGAIN_MS : SECOND);
  // Nothing watches budgets or claims.
  const waitsOnRead = status.work?.step === 'Evicting' && (budgetRead ?? volumeRead?.problem) !== undefined;
  if (effectProblem === undefined) return waitsOnRead ? now + READ_AGAIN_MS : Infinity;
  return now + (status.work ? EFFECT_RETRY_MS.duringWork : EFFECT_RETRY_MS.otherwise);
}

function recordsChangeAt(facts: Facts, now: number): number {
  // No watch tells us when the writer has given up.
  return facts.awaitsRecords ? now + READ_AGAIN_MS : bootsChangeAt(facts, now);
}

function evictOrWait(facts: Facts, now: number): Decision {
  const { evictions, workPolicy } = facts;
  const pods = isInMaintenance(facts.status.work) ? straysToEvict(facts, now) : podsToEvict(facts, now);
  const evictAt = nextRoundAt(pods, evictions);
  if (evictAt > now)
    return {
      kind: 'wait',
      until: Math.min(evictAt, retryAt(facts, now), statusChangesAt(facts, now), recordsChangeAt(facts, now)),
    };
  const gracePeriodSeconds = workPolicy?.spec.drain.gracePeriodSeconds ?? -1;
  return { kind: 'effect', effect: { kind: 'evict', pods: podsInTurn(pods, evictions, now), gracePeriodSeconds } };
}

function missingRenewal(facts: Facts): Effect | undefined {
  const { work } = facts.status;
  const isAwaited = work?.step === 'Ordered' && work.handedBackAt !== undefined && isInService(facts);
  return isAwaited && !facts.renewalRead ? { kind: 'readRenewal' } : undefined;
}

function missingEffect(facts: Facts, now: number): Effect | undefined {
  const { live, tried } = facts;
  const write = live ? undefined : missingEffects(facts, now).find(({ kind }) => !tried.includes(kind));
  return write ?? missingRead(facts, live?.at ?? now) ?? missingRenewal(facts);
}

/** What a node needs next: first the effects that its stored status calls for, then a new status, then evictions. */
export function next(facts: Facts, now: number): Decision {
  const { status, tried, live } = facts;
  // The effects tried so far were those of another step, or the answers to evictions are news. Both need a fresh start.
  if (status.work?.step !== facts.step || tried.includes('evict')) return { kind: 'wait', until: now };
  // A deadline may have passed while the status was being stored. The write brings the node back, which sees to that.
  if (tried.includes('store')) return evictOrWait(facts, now);
  const missing = missingEffect(facts, now);
  if (missing) return { kind: 'effect', effect: missing };
  // An order is dated by the live read, so that the Lease taken for it ends when the stored status says.
  const decidedAt = live?.at ?? now;
  const wanted = nextStatus(facts, decidedAt);
  const effect = effectBeforeOrder(facts, wanted);
  if (effect) return { kind: 'effect', effect };
  const noted = facts.recordKeeping ? withRecords(facts, wanted, decidedAt) : wanted;
  // Notes that the CRD drops would otherwise be written again on every pass.
  const isSame = sameJson(facts.recordKeeping === 'Stored' ? noted : wanted, status);
  return isSame ? evictOrWait(facts, decidedAt) : { kind: 'store', status: noted };
}

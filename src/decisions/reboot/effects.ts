import type { Pod } from '../../api/builtin.js';
import type { Work } from '../../api/node-reboot.js';
import type { Remediation } from '../../api/remediation.js';
import { sameJson } from '../../utils/merge-patch.js';
import { parseTimestamp } from '../../utils/timestamp.js';
import { hasUnnotedBoot } from '../records/boots.js';
import type { DrainRead } from './drain-reads.js';
import { marksRecordProblem } from '../unreadable-records.js';
import type { EvictionRound } from './evictions.js';
import type { BudgetRead, NodeFacts, RenewalRead, StartFacts, VolumeRead } from './facts.js';
import { isHoldOver } from './hold.js';
import { withMarks } from './marks.js';
import { wantedMarks } from './wanted-marks.js';
import { escalationToCreate, spentEscalations } from './work/escalation.js';
import { isAtOrAfter } from './work/steps.js';

export type Effect =
  | { readonly kind: 'syncFinalizer' }
  /** The marks follow from these, and are worked out again if the Node has changed meanwhile. */
  | { readonly kind: 'writeMarks'; readonly facts: NodeFacts; readonly now: number }
  /** In place of `writeMarks`. It fails like a write that is refused, so the work waits. */
  | { readonly kind: 'reportMarks'; readonly problem: string }
  /** `inFull`: a shorter Lease of ours will not do for now. */
  | { readonly kind: 'takeLease'; readonly until: number; readonly inFull?: true }
  | { readonly kind: 'extendLease'; readonly until: number }
  | { readonly kind: 'giveUpLease' }
  | { readonly kind: 'endHold'; readonly now: number }
  | { readonly kind: 'deleteEscalations'; readonly remediations: readonly Remediation[] }
  | {
      readonly kind: 'createEscalation';
      readonly facts: NodeFacts;
      readonly intent: NonNullable<Work['escalation']>;
      readonly template: string;
      readonly isDrill: boolean;
    }
  /** Reads the Node, the policy and the pods from the API server, not from the caches. */
  | { readonly kind: 'readLive'; readonly policy: string }
  | DrainRead
  | { readonly kind: 'readRenewal' }
  | { readonly kind: 'evict'; readonly pods: readonly Pod[]; readonly gracePeriodSeconds: number };

export interface LiveRead {
  readonly pods: readonly Pod[];
  readonly at: number;
}

export type Result =
  | { readonly kind: 'readLive'; readonly live: LiveRead }
  | { readonly kind: 'evict'; readonly round: EvictionRound }
  | { readonly kind: 'readBudgets'; readonly read: BudgetRead }
  | { readonly kind: 'readVolumes'; readonly read: VolumeRead }
  | { readonly kind: 'readRenewal'; readonly read: RenewalRead }
  | {
      readonly kind: Exclude<Effect['kind'], 'readLive' | 'readRenewal' | 'evict' | DrainRead['kind']> | 'store';
      readonly problem?: string;
    };

export interface EffectFacts extends StartFacts {
  readonly hasFinalizer: boolean;
  /** What the CRD does with `status.records`. Unset where no records are kept. */
  readonly recordKeeping?: 'Stored' | 'Dropped';
  /** It holds a record that is about to be written. */
  readonly awaitsRecords?: boolean;
  /** When the node's medik8s Lease ends, if it is ours. */
  readonly ourLeaseUntil?: number;
}

function finalizerEffects(facts: EffectFacts): Effect[] {
  const { status, deleted, hasFinalizer, awaitsRecords = false, recordKeeping } = facts;
  // A new NodeReboot would know nothing of the boot that has ended.
  const awaitsBoot = deleted && recordKeeping === 'Stored' && hasUnnotedBoot(facts);
  const isWanted = status.work !== undefined || (hasFinalizer && (awaitsRecords || awaitsBoot));
  // The API server allows no new finalizer on an object that is being deleted.
  return hasFinalizer === isWanted || (deleted && isWanted) ? [] : [{ kind: 'syncFinalizer' }];
}

function marksEffects(facts: EffectFacts, now: number): Effect[] {
  const problem = marksRecordProblem(facts.node);
  if (problem !== undefined) return [{ kind: 'reportMarks', problem }];
  const marked = withMarks(facts.node, wantedMarks(facts, now));
  return marked === facts.node || sameJson(marked, facts.node) ? [] : [{ kind: 'writeMarks', facts, now }];
}

function leaseEffects({ status: { work, health }, ourLeaseUntil }: EffectFacts, now: number): Effect[] {
  const until = Math.max(...[work, health?.fence].map((holder) => parseTimestamp(holder?.leaseUntil) ?? 0));
  if (until > now) return (ourLeaseUntil ?? 0) >= until ? [] : [{ kind: 'extendLease', until }];
  // It is taken just before the order is stored, so one that is there early may be from a reconcile that was cut short.
  const mayBeEarly = work !== undefined && !isAtOrAfter(work, 'Ordered');
  return ourLeaseUntil === undefined || mayBeEarly ? [] : [{ kind: 'giveUpLease' }];
}

function spentEscalationEffects(facts: EffectFacts): Effect[] {
  const remediations = spentEscalations(facts);
  return remediations.length > 0 ? [{ kind: 'deleteEscalations', remediations }] : [];
}

function newEscalationEffects(facts: EffectFacts, now: number): Effect[] {
  const [intent, wanted] = [facts.status.work?.escalation, escalationToCreate(facts, now)];
  // Without the Lease, a health checker could add a power cycle of its own to the drill's.
  if (!intent || !wanted || (wanted.isDrill && (facts.ourLeaseUntil ?? 0) <= now)) return [];
  return [{ kind: 'createEscalation', facts, intent, ...wanted }];
}

/**
 * What it takes to make the world match the stored status. Nothing is done for a status that is not stored yet, so a
 * crash at any point leaves only effects that the next leader knows about.
 */
export function missingEffects(facts: EffectFacts, now: number): Effect[] {
  if (facts.dryRun) return finalizerEffects(facts);
  return [
    ...finalizerEffects(facts),
    ...(isHoldOver(facts, now) ? [{ kind: 'endHold', now } as const] : []),
    ...marksEffects(facts, now),
    ...leaseEffects(facts, now),
    ...spentEscalationEffects(facts),
    ...newEscalationEffects(facts, now),
  ];
}

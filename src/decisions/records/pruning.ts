import type { ObjectMeta } from '../../utils/kube-object.js';
import { parseTimestamp } from '../../utils/timestamp.js';

/** One pass deletes no more, which bounds what it must remember. */
export const PRUNE_BATCH = 1000;

/** In each, 0 is no limit. */
export interface RecordLimits {
  readonly retentionMs: number;
  readonly maxRecords: number;
}

interface Candidate {
  readonly name: string;
  readonly uid: string;
  readonly at: number;
}

/** What a pass through the records keeps of them. */
export interface Census {
  readonly count: number;
  /** Oldest first. */
  readonly oldest: readonly Candidate[];
}

export const NO_RECORDS: Census = { count: 0, oldest: [] };

/** The time is the API server's, which no edit can change. One that a finalizer holds is no longer ours to count. */
export function withPage({ count, oldest }: Census, page: readonly ObjectMeta[]): Census {
  const added = page
    .filter(({ deletionTimestamp }) => deletionTimestamp === undefined)
    .map(({ name, uid, creationTimestamp }) => ({ name, uid, at: parseTimestamp(creationTimestamp) ?? Infinity }));
  return {
    count: count + added.length,
    oldest: [...oldest, ...added].sort((a, b) => a.at - b.at).slice(0, PRUNE_BATCH),
  };
}

export function isExpired(at: number, { retentionMs }: RecordLimits, now: number): boolean {
  return retentionMs > 0 && at + retentionMs <= now;
}

export function toPrune(
  { count, oldest }: Census,
  limits: RecordLimits,
  now: number,
): { readonly expired: readonly Candidate[]; readonly surplus: readonly Candidate[] } {
  const expired = oldest.filter(({ at }) => isExpired(at, limits, now));
  const excess = limits.maxRecords > 0 ? Math.max(0, count - limits.maxRecords) : 0;
  return { expired, surplus: oldest.slice(expired.length, excess) };
}

/** A pass reads every record, so a full store may run over by a hundredth before the next. */
export function isOverfull(count: number, { maxRecords }: RecordLimits): boolean {
  return maxRecords > 0 && count > maxRecords * 1.01;
}

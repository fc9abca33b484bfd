import { z } from 'zod';
import { asker, recordSpec } from '../../api/disruption-record.js';
import { parseDuration } from '../../utils/duration.js';
import type { KubeObject } from '../../utils/kube-object.js';
import { compareText, shortList } from '../../utils/text.js';
import { parseTimestamp, toTimestamp } from '../../utils/timestamp.js';
import { counted } from '../wording.js';

// These types are what `report -o json` prints, so their fields are public.

// A word from a newer controller must not hide its record.
const word = z.string();
const readableSpec = recordSpec.extend({
  type: word,
  trigger: word,
  outcome: word,
  overrides: z.array(word).optional(),
  askedBy: z.array(asker.extend({ source: word })).optional(),
  actions: z.array(z.object({ type: word, unit: word.optional(), timeout: word.optional() })).optional(),
});
type ReadableSpec = z.output<typeof readableSpec>;

export const TIMES = [
  'dueAt',
  'startedAt',
  'cordonedAt',
  'orderedAt',
  'fencedAt',
  'handedBackAt',
  'backAt',
  'finishedAt',
] as const;

/** A DisruptionRecord's spec. Its `TIMES` are all in UTC and spelled alike, so they sort as text. */
export interface Disruption extends ReadableSpec {
  /** Of the DisruptionRecord. */
  readonly name: string;
  /** When the API server stored it. */
  readonly writtenAt: string;
  /** It has been deleted, and only a finalizer keeps it. */
  readonly expired?: true;
  /** Set if this work ended a need whose deadline had passed. */
  readonly missedDeadlineAt?: string;
}

export interface Unreadable {
  readonly name: string;
  readonly problem: string;
}

interface Period {
  /** What was asked for. */
  readonly since?: string;
  /** The later of `since` and the end of the oldest record. Unset if there are no records. */
  readonly from?: string;
  readonly to: string;
  /** The records are known to reach back to `since`. */
  readonly complete: boolean;
}

export interface History {
  readonly period: Period;
  /** In the order in which they started. */
  readonly records: readonly Disruption[];
  readonly unreadable: readonly Unreadable[];
}

const USUAL_TIME = /^\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])T([01]\d|2[0-3]):[0-5]\d:[0-5]\d\.\d{3}Z$/;

function inUtc(text: string): string | undefined {
  // A pattern costs far less than parsing, and a full report holds over 100,000 times.
  if (USUAL_TIME.test(text)) return text;
  const ms = parseTimestamp(text);
  return ms === undefined ? undefined : toTimestamp(ms);
}

function missedDeadline({ outcome, dueAt, deadline, finishedAt }: ReadableSpec): string | undefined {
  // Work that did not succeed leaves the node due. It is then late now, or in a later record.
  if (outcome !== 'Succeeded') return undefined;
  const limit = deadline === undefined ? undefined : parseDuration(deadline);
  if (dueAt === undefined || !limit) return undefined;
  const deadlineAt = Date.parse(dueAt) + limit;
  return deadlineAt < Date.parse(finishedAt) ? toTimestamp(deadlineAt) : undefined;
}

export function readRecord({ metadata, spec }: KubeObject & { spec?: unknown }): Disruption | Unreadable {
  const { name, creationTimestamp: writtenAt } = metadata;
  const parsed = readableSpec.safeParse(spec);
  if (!parsed.success) {
    const [{ path, message } = { path: [], message: '' }] = parsed.error.issues;
    return { name, problem: `${['spec', ...path.map(String)].join('.')}: ${message}` };
  }
  const { data } = parsed;
  for (const field of TIMES) {
    const text = data[field];
    if (text === undefined) continue;
    const time = inUtc(text);
    if (time === undefined) return { name, problem: `spec.${field}: not a time` };
    data[field] = time;
  }
  const expired = metadata.deletionTimestamp !== undefined || undefined;
  return Object.assign(data, { name, writtenAt, expired, missedDeadlineAt: missedDeadline(data) });
}

function byAge(a: Disruption, b: Disruption): number {
  return compareText(a.writtenAt, b.writtenAt) || compareText(a.finishedAt, b.finishedAt);
}

/** Records expire in the order of their writing. One that was written late, or is held back, says nothing of others. */
function startOfRecords(records: readonly Disruption[], to: string): string | undefined {
  if (records.length === 0) return undefined;
  const kept = records.filter(({ expired }) => !expired);
  return kept.length > 0 ? kept.reduce((a, b) => (byAge(a, b) <= 0 ? a : b)).finishedAt : to;
}

function periodOf(records: readonly Disruption[], now: number, sinceMs: number | undefined): Period {
  const [since, to] = [sinceMs === undefined ? undefined : toTimestamp(sinceMs), toTimestamp(now)];
  const oldest = startOfRecords(records, to);
  const complete = since !== undefined && oldest !== undefined && oldest <= since;
  return { since, from: complete ? since : oldest, to, complete };
}

/** The disruptions that finished at `since` or later. */
export function history(read: readonly (Disruption | Unreadable)[], now: number, since?: number): History {
  const all = read.filter((each): each is Disruption => !('problem' in each));
  const period = periodOf(all, now, since);
  const records = all
    .filter(({ finishedAt }) => finishedAt >= (period.since ?? ''))
    .sort((a, b) => compareText(a.startedAt, b.startedAt) || compareText(a.name, b.name));
  return { period, records, unreadable: read.filter((each) => 'problem' in each) };
}

export function unreadableWarning({ unreadable }: History): string | undefined {
  const [first] = unreadable;
  if (!first) return undefined;
  const names = shortList(unreadable.map(({ name }) => name));
  return `Left out ${counted(unreadable.length, 'record')} that cannot be read: ${names}. In ${first.name}, ${first.problem}.`;
}

export function durationOf({ startedAt, finishedAt }: Disruption): number {
  return Math.max(0, Date.parse(finishedAt) - Date.parse(startedAt));
}

/** Milliseconds past the deadline. */
export function latenessOf({ missedDeadlineAt, finishedAt }: Disruption): number | undefined {
  return missedDeadlineAt === undefined ? undefined : Date.parse(finishedAt) - Date.parse(missedDeadlineAt);
}

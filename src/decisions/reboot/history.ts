import { findCondition } from '../../api/conditions.js';
import { FencingCondition } from '../../api/fencing-vocabulary.js';
import type { HistoryEntry, NodeRebootStatus, Work } from '../../api/node-reboot.js';
import type { Remediation } from '../../api/remediation.js';
import { truncate } from '../../utils/text.js';
import { parseTimestamp } from '../../utils/timestamp.js';
import { reboots } from './due-work.js';

const MAX_ENTRIES = 10;
const MAX_MESSAGE_LENGTH = 512;

type History = NodeRebootStatus['history'];

/** Work that fails and keeps its slot gets this entry at once, and another when it ends. */
export const failureEntryId = (work: Work): string => `${work.id}-failed`;

/** Sorted by time, so that an old fence whose remediation still exists drops out for good. */
export function withEntries(history: History, entries: readonly HistoryEntry[]): History {
  const fresh = entries.filter(({ id }) => !history?.some((old) => old.id === id));
  if (fresh.length === 0) return history;
  const timeOf = ({ finishedAt }: HistoryEntry): number => parseTimestamp(finishedAt) ?? 0;
  return [...(history ?? []), ...fresh].sort((a, b) => timeOf(a) - timeOf(b)).slice(-MAX_ENTRIES);
}

export function workEntry(work: Work, result: NonNullable<Work['result']>, finishedAt: string): HistoryEntry {
  const { id, policy, requestId, startedAt, cordonedAt, orderedAt, backAt } = work;
  return {
    ...{ id, policy, requestId, startedAt, cordonedAt, orderedAt, backAt, finishedAt },
    ...result,
    type: reboots(work.actions) ? 'Reboot' : 'Apply',
    message: truncate(result.message, MAX_MESSAGE_LENGTH),
  };
}

export function fenceEntries(remediations: readonly Remediation[]): HistoryEntry[] {
  return remediations.flatMap(({ metadata, status }) => {
    const { startedAt, finishedAt } = status?.fencing ?? {};
    const verdict = findCondition(status?.conditions, FencingCondition.succeeded);
    if (startedAt === undefined || finishedAt === undefined || !verdict) return [];
    const outcome = verdict.status === 'True' ? 'Succeeded' : 'Failed';
    const message = truncate(verdict.message, MAX_MESSAGE_LENGTH);
    return { id: metadata.uid, type: 'Fence', outcome, reason: verdict.reason, message, startedAt, finishedAt };
  });
}

/** The entries that planned work added between two statuses. */
export function newWorkEntries(before: NodeRebootStatus, after: NodeRebootStatus): HistoryEntry[] {
  const added = after.history?.filter(({ id }) => !before.history?.some((old) => old.id === id)) ?? [];
  return added.filter(({ type }) => type !== 'Fence');
}

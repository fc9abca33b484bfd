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

export const NO_RESULT = { outcome: 'Aborted', reason: 'Unknown', message: 'The work ended without a result' } as const;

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
  const { id, policy, requestId, repair, startedAt, cordonedAt, orderedAt, backAt, kernelBefore, kernelAfter } = work;
  return {
    ...{
      id,
      policy,
      requestId,
      repair,
      startedAt,
      cordonedAt,
      orderedAt,
      backAt,
      finishedAt,
      kernelBefore,
      kernelAfter,
    },
    ...result,
    drill: work.drill && true,
    type: work.maintenance ? 'Maintenance' : reboots(work.actions) ? 'Reboot' : 'Apply',
    message: truncate(result.message, MAX_MESSAGE_LENGTH),
  };
}

function endedBoot({ fencing }: Remediation['status'] = {}): string | undefined {
  return fencing?.method === 'Fabric' ? undefined : fencing?.bootId;
}

function fenceEntry({ metadata: { uid }, status }: Remediation, history: History): HistoryEntry | undefined {
  const { startedAt, fencedAt, finishedAt, proof } = status?.fencing ?? {};
  const verdict = findCondition(status?.conditions, FencingCondition.succeeded);
  const isConfirmed = proof === 'Person';
  const first = history?.find(({ id }) => id === uid);
  // A person's confirmation can end a failed remediation once more. The failure keeps its own entry.
  const isSecondEnd = isConfirmed && first !== undefined && first.finishedAt !== finishedAt;
  const began = isSecondEnd ? fencedAt : (startedAt ?? fencedAt);
  if (began === undefined || finishedAt === undefined || !verdict) return undefined;
  const message = isConfirmed ? `A person confirmed that the machine is off. ${verdict.message}` : verdict.message;
  return {
    id: isSecondEnd ? `${uid}-confirmed` : uid,
    type: 'Fence',
    outcome: verdict.status === 'True' ? 'Succeeded' : 'Failed',
    reason: verdict.reason,
    message: truncate(message, MAX_MESSAGE_LENGTH),
    bootId: endedBoot(status),
    startedAt: began,
    fencedAt,
    finishedAt,
  };
}

/** The history with an entry for each end of these remediations. */
export function withFences(history: History, remediations: readonly Remediation[]): History {
  const unrecorded = remediations.filter(
    ({ metadata }) => !history?.some(({ id }) => id === `${metadata.uid}-confirmed`),
  );
  return withEntries(
    history,
    unrecorded.flatMap((remediation) => fenceEntry(remediation, history) ?? []),
  );
}

/** The entries that planned work added between two statuses. */
export function newWorkEntries(before: NodeRebootStatus, after: NodeRebootStatus): HistoryEntry[] {
  const added = after.history?.filter(({ id }) => !before.history?.some((old) => old.id === id)) ?? [];
  return added.filter(({ type }) => type !== 'Fence');
}

import type { RecordSpec } from '../../api/disruption-record.js';
import type { NodeRebootStatus, Work } from '../../api/node-reboot.js';
import type { RecordDraft } from '../../api/record-keeping.js';
import type { Override, RecordType } from '../../api/record-terms.js';
import { toTimestamp } from '../../utils/timestamp.js';
import { hasActed } from '../reboot/deleted-node.js';
import { fences, reboots } from '../reboot/due-work.js';
import { union } from './draft.js';
import { type NamedRecord, recordName, shortText, type Subject } from './record.js';

type End = NonNullable<Work['result']>;

function typeOf({ maintenance, actions }: Work): RecordType {
  if (maintenance) return 'Maintenance';
  if (fences(actions)) return 'Fence';
  return reboots(actions) ? 'Reboot' : 'Apply';
}

/** Work that an earlier release began, or whose status was lost, has no draft. */
function draftOf({ records }: NodeRebootStatus, work: Work): RecordDraft {
  if (records?.draft?.workId === work.id) return records.draft;
  const asked = work.maintenance === true || work.requestId !== undefined ? 'Request' : 'Due';
  return { workId: work.id, trigger: work.drill ? 'Drill' : work.repair ? 'Repair' : asked };
}

/** A start that was taken back before the cordon and the claim has disturbed nobody. */
function hasDisrupted(status: NodeRebootStatus, work: Work): boolean {
  // The action that failed has its own record.
  return work.cordonedAt !== undefined || hasActed({ ...status, rebootInstead: undefined }, work);
}

/** The record of the work in `status`, if it ends now. `part` tells apart two records of one work. */
export function workRecord(
  subject: Subject,
  status: NodeRebootStatus,
  { outcome, reason, message, part }: End & { readonly part?: string },
  now: number,
): NamedRecord[] {
  const { work } = status;
  if (!work || !hasDisrupted(status, work)) return [];
  const { workId, fenceId, podsToMove, ...noted } = draftOf(status, work);
  const { startedAt, cordonedAt, orderedAt, handedBackAt, backAt, kernelBefore, kernelAfter } = work;
  const spec: RecordSpec = {
    ...{ ...subject, type: typeOf(work), cause: shortText(work.reason), ...noted },
    overrides: union<Override>(noted.overrides, work.drainForced ? ['ForcedDrain'] : []),
    ...{ policy: work.policy || undefined, actions: work.actions, outcome, reason, message: shortText(message) },
    ...{ startedAt, cordonedAt, orderedAt, handedBackAt, backAt, finishedAt: toTimestamp(now) },
    ...{ bootIdBefore: work.bootId || undefined, kernelBefore, kernelAfter },
  };
  return [{ name: recordName(subject, fenceId ?? (part ? `${workId}-${part}` : workId)), spec }];
}

/** How the work in `before` has ended, now that `after` is without it. */
export function endOfWork(before: NodeRebootStatus, after: NodeRebootStatus, otherwise: End): End {
  const { work, failure } = before;
  // Work that has failed passes its slot to a repair or a maintenance with no result.
  const handedOn = failure && ({ outcome: 'Failed', reason: failure.reason, message: failure.message } as const);
  return after.history?.find(({ id }) => id === work?.id) ?? work?.result ?? handedOn ?? otherwise;
}

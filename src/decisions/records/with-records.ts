import type { NodeRebootStatus } from '../../api/node-reboot.js';
import type { RecordDraft } from '../../api/record-keeping.js';
import { isUnfinished } from '../../api/remediation-state.js';
import type { Remediation } from '../../api/remediation.js';
import { reboots } from '../reboot/due-work.js';
import { NO_RESULT } from '../reboot/history.js';
import { type BootFacts, bootRecord, trackBoots } from './boots.js';
import { type DraftFacts, nextDraft } from './draft.js';
import { hasBegun, isFenceOfWork } from './fence-record.js';
import { type NamedRecord, type Subject, withUnwritten } from './record.js';
import { endOfWork, workRecord } from './work-record.js';

// A record is stored in the same write that ends its work. So it is neither lost nor made twice, whenever we crash.

export interface RecordFacts extends DraftFacts {
  readonly clusterProblem?: string;
}

function subjectOf({ node: { metadata } }: BootFacts): Subject {
  return { nodeName: metadata.name, nodeUID: metadata.uid };
}

function withDraft(status: NodeRebootStatus, draft: RecordDraft | undefined): NodeRebootStatus {
  return { ...status, records: { ...status.records, draft } };
}

/** A fence that outlasts its work writes the record itself, when it knows how it has ended. */
function leavesFence(status: NodeRebootStatus, remediations: readonly Remediation[]): boolean {
  return remediations.some((each) => hasBegun(each) && isUnfinished(each) && isFenceOfWork(status, each));
}

function endedWork(subject: Subject, facts: RecordFacts, after: NodeRebootStatus, now: number): NamedRecord[] {
  const { status, remediations } = facts;
  const { work } = status;
  if (!work || work.id === after.work?.id || leavesFence(status, remediations)) return [];
  const noted = withDraft(status, nextDraft(facts, work, status, now));
  return workRecord(subject, noted, endOfWork(status, after, NO_RESULT), now);
}

/** A lesser action that fails turns into a reboot within the same work. */
function failedAction(subject: Subject, status: NodeRebootStatus, after: NodeRebootStatus, now: number): NamedRecord[] {
  const { work } = status;
  if (!work?.claimed || after.work?.id !== work.id || reboots(work.actions) || !reboots(after.work.actions)) return [];
  const end = { outcome: 'Failed', reason: 'ActionFailed', message: after.work.reason, part: 'action' } as const;
  return workRecord(subject, status, end, now);
}

/** The status `after`, with what records need noted, and with the records of what has just ended. */
export function withRecords(facts: RecordFacts, after: NodeRebootStatus, now: number): NodeRebootStatus {
  const subject = subjectOf(facts);
  const { boots, made } = trackBoots(subject, facts, after, now);
  const [action] = failedAction(subject, facts.status, after, now);
  const noted = after.work && nextDraft(facts, after.work, after, now);
  const draft = noted && action ? { ...noted, partOf: action.name, pods: undefined } : noted;
  const records = [...endedWork(subject, facts, after, now), ...(action ? [action] : []), ...made];
  if (!(after.records ?? boots.boot ?? draft)) return withUnwritten(after, records);
  return withUnwritten({ ...after, records: { ...after.records, ...boots, draft } }, records);
}

/** For a Node that was deleted before its last boot was noted. */
export function withLastBoot(facts: BootFacts, now: number): NodeRebootStatus {
  const { status } = facts;
  const { boots, made } = trackBoots(subjectOf(facts), facts, status, now);
  return withUnwritten({ ...status, records: { ...status.records, ...boots } }, made);
}

interface Loss {
  readonly subject: Subject;
  readonly remediations: readonly Remediation[];
  /** Why work ends that has no result of its own. */
  readonly reason: string;
  readonly message: string;
}

/** The records of all that was under way in `before`, which no reconcile will see to its end. */
export function cutShort(
  before: NodeRebootStatus,
  after: NodeRebootStatus,
  { subject, remediations, reason, message }: Loss,
  now: number,
): NamedRecord[] {
  const end = endOfWork(before, after, { outcome: 'Aborted', reason, message });
  return [
    ...(leavesFence(before, remediations) ? [] : workRecord(subject, before, end, now)),
    ...bootRecord(subject, before, false, now),
  ];
}

/** The status `after`, with those records. */
export function withCutShort(
  before: NodeRebootStatus,
  after: NodeRebootStatus,
  loss: Loss,
  now: number,
): NodeRebootStatus {
  const { records } = after;
  const lastBoot = records?.lastBoot && { ...records.lastBoot, unrecorded: undefined };
  const closed = { ...after, records: records && { ...records, lastBoot, draft: undefined } };
  return withUnwritten(closed, cutShort(before, after, loss, now));
}

import { SECOND } from '../../utils/duration.js';
import { printable } from '../../utils/text.js';
import { actionName, age, counted, roughly } from '../wording.js';
import { type Disruption, durationOf, type History, latenessOf } from './disruptions.js';
import type { NodeStanding } from './standing.js';

// The sentences that the forms of the report share.

export const CLAIMED_NOTE =
  'Only the names of policies are verified. Any other name, even in a cause, is only claimed: whoever wrote ' +
  "the request chose it. The API server's audit log shows who that was.";

type Asker = NonNullable<Disruption['askedBy']>[number];

/** `2026-06-01 12:00`, from a time in UTC. */
export function toMinute(timestamp: string): string {
  return `${timestamp.slice(0, 10)} ${timestamp.slice(11, 16)}`;
}

/** The period that the records really cover, which may be less than was asked for. */
export function coverage({ period: { since, from, to, complete } }: History): string {
  if (from === undefined)
    return 'There are no records: nothing has finished since recording began, or all have expired.';
  const covered = `Covers what finished from ${toMinute(from)} to ${toMinute(to)} UTC`;
  if (complete) return `${covered}.`;
  const asked = since === undefined ? '' : `, not from ${toMinute(since)} as asked`;
  return `${covered}${asked}. Before that, records have expired or were not yet kept.`;
}

export function tally(records: readonly Disruption[]): string {
  const count = (has: (record: Disruption) => boolean, what: string): string[] => {
    const found = records.filter(has).length;
    return found > 0 ? [`${found} ${what}`] : [];
  };
  return [
    counted(records.length, 'disruption'),
    ...count(({ outcome }) => outcome === 'Failed', 'failed'),
    ...count(({ outcome }) => outcome === 'Aborted', 'aborted'),
    ...count(({ missedDeadlineAt }) => missedDeadlineAt !== undefined, 'late'),
  ].join(', ');
}

const SOURCES = new Map([
  ['CommandLine', 'command line'],
  ['Requester', 'requester'],
  ['FieldManager', 'field manager'],
  ['Owner', 'owner'],
]);

/** A claimed name is quoted, so that it cannot pass for a policy or end its own mark. */
export function askerName({ name, source, verified }: Asker): string {
  if (verified) return `${source} ${name}`;
  return `${SOURCES.get(source) ?? source} ${JSON.stringify(printable(name))}`;
}

export function askers({ askedBy = [] }: Disruption): Asker[] {
  return askedBy.filter(({ confirmed }) => !confirmed);
}

export function confirmers({ askedBy = [] }: Disruption): Asker[] {
  return askedBy.filter(({ confirmed }) => confirmed);
}

/** A boot that nobody ordered is no success. Its outcome only says whether the node was Ready again. */
export function outcomeText({ type, outcome }: Disruption): string {
  if (type !== 'UnorderedBoot') return outcome;
  return outcome === 'Succeeded' ? 'Back' : 'Not back';
}

/** A node that boots quickly never leaves Ready, so nobody knows for how long it was away. */
export function durationText(record: Disruption): string | undefined {
  const ms = durationOf(record);
  return record.type === 'UnorderedBoot' && ms === 0 ? undefined : roughly(ms);
}

export function kernelChange({ kernelBefore: before, kernelAfter: after }: Disruption): string | undefined {
  if (after === undefined) return before === undefined ? undefined : `${before} before`;
  if (before === undefined) return `${after} after`;
  return before === after ? `${after}, unchanged` : `${before} to ${after}`;
}

export function actionNames({ actions = [] }: Disruption): string[] {
  return actions.map(actionName);
}

export function deviceNames({ fence }: Disruption): string[] {
  return (fence?.devices ?? []).map(({ agent, address, plug }) =>
    [agent, address && `at ${address}`, plug && `plug ${plug}`].filter(Boolean).join(' '),
  );
}

/** What went wrong or was set aside. Empty for ordinary work. */
export function troubles({ outcome, message, failure, overrides = [] }: Disruption): string[] {
  const ending = outcome === 'Succeeded' ? undefined : message;
  return [
    ending,
    failure && failure.message !== ending ? `Failed on the way: ${failure.message}` : undefined,
    overrides.length > 0 ? `Overrides: ${overrides.join(', ')}` : undefined,
  ].filter((text) => text !== undefined);
}

/** The troubles, and a missed deadline. */
export function exceptions(record: Disruption): string[] {
  const late = latenessOf(record);
  return late === undefined ? troubles(record) : [...troubles(record), `${roughly(late)} past its deadline`];
}

export function uptimeText({ uptimeSeconds, uptimeIsMinimum }: NodeStanding): string | undefined {
  return uptimeSeconds === undefined ? undefined : `${uptimeIsMinimum ? '>' : ''}${roughly(uptimeSeconds * SECOND)}`;
}

/** `3d late`, `5h left`, or why there is no such time. */
export function deadlineText({ standing, deadlineAt = '', dueSince }: NodeStanding, at: string): string {
  const left = Date.parse(deadlineAt) - Date.parse(at);
  switch (standing) {
    case 'Overdue':
      return `${roughly(-left)} late`;
    case 'Due':
      return `${roughly(left)} left`;
    case 'NotDue':
      return 'not due';
    case 'Unknown':
      return 'not known';
    case 'NoDeadline':
      return dueSince === undefined ? 'none' : `none; due ${age(dueSince, Date.parse(at))}`;
  }
}

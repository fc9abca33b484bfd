import { describe, expect, it } from '@jest/globals';
import { at, NOON } from '../../../test/support/reboot-facts.js';
import { historyOf, recordOf } from '../../../test/support/report-facts.js';
import { DAY, MINUTE } from '../../utils/duration.js';
import { readRecord, unreadableWarning } from './disruptions.js';
import { coverage } from './phrases.js';

const names = ({ records }) => records.map(({ name }) => name);

describe('the period', () => {
  const kept = [recordOf('new', { daysAgo: 1 }), recordOf('old', { daysAgo: 10 })];
  const held = recordOf('held', { daysAgo: 400 });
  held.metadata.deletionTimestamp = at(-310 * DAY);
  const oldest = NOON - 10 * DAY + 5 * MINUTE;
  it.each([
    {
      name: 'starts at the oldest record',
      want: ['old', 'new'],
      says: 'from 2026-05-22 12:05 to 2026-06-01 12:00 UTC. Before',
    },
    { name: 'is what was asked for', since: NOON - 2 * DAY, want: ['new'], says: /from 2026-05-30 12:00 to .* UTC\.$/ },
    { name: 'holds a record that ends as it starts', since: oldest, want: ['old', 'new'], says: /12:05 to .* UTC\.$/ },
    { name: 'leaves out one that ends before', since: oldest + 1, want: ['new'], says: /UTC\.$/ },
    { name: 'may be quiet', since: NOON - MINUTE, want: [], says: /from 2026-06-01 11:59 to .* UTC\.$/ },
    {
      name: 'is shorter than asked for',
      since: NOON - 30 * DAY,
      want: ['old', 'new'],
      says: 'from 2026-05-22 12:05 to 2026-06-01 12:00 UTC, not from 2026-05-02 12:00 as asked',
    },
    {
      name: 'is not stretched by a record that was written late',
      records: [...kept, recordOf('delayed', { daysAgo: 40, writtenAt: at(0) })],
      since: NOON - 30 * DAY,
      want: ['old', 'new'],
      says: 'from 2026-05-22 12:05',
    },
    {
      name: 'nor by one that a finalizer holds',
      records: [...kept, held],
      want: ['held', 'old', 'new'],
      says: 'from 2026-05-22',
    },
    { name: 'is empty with only such a record', records: [held], want: ['held'], says: 'from 2026-06-01 12:00 to' },
    { name: 'is not known with no records', records: [], since: NOON - DAY, want: [], says: 'There are no records' },
  ])('$name', ({ records = kept, since, want, says }) => {
    const history = historyOf(records, since);
    expect(names(history)).toEqual(want);
    expect(coverage(history)).toMatch(says);
  });
});

it('orders times of any zone and precision, and gives them in UTC', () => {
  const { records } = historyOf([
    recordOf('third', { startedAt: '2026-05-01T10:00:00.5Z' }),
    recordOf('second', { startedAt: '2026-05-01T10:00:00Z' }),
    recordOf('first', { startedAt: '2026-05-01T11:00:00+02:00' }),
  ]);
  expect(names({ records })).toEqual(['first', 'second', 'third']);
  expect(records[0].startedAt).toBe('2026-05-01T09:00:00.000Z');
});

it.each([
  { name: 'no spec', spec: undefined, problem: /^spec: / },
  { name: 'a missing field', spec: recordOf('', { nodeName: undefined }).spec, problem: /^spec\.nodeName: / },
  {
    name: 'a wrong type',
    spec: recordOf('', { pods: { total: 1, names: [7] } }).spec,
    problem: /^spec\.pods\.names\.0: /,
  },
  { name: 'a word for a time', spec: recordOf('', { backAt: 'soon' }).spec, problem: /^spec\.backAt: not a time/ },
  { name: 'month 13', spec: recordOf('', { dueAt: '2026-13-01T00:00:00.000Z' }).spec, problem: /^spec\.dueAt: / },
])('names a record with $name, and goes on', ({ spec, problem }) => {
  const history = historyOf([{ metadata: { name: 'bad' }, spec }, recordOf('good')]);
  expect(names(history)).toEqual(['good']);
  expect(history.unreadable).toEqual([{ name: 'bad', problem: expect.stringMatching(problem) }]);
  expect(unreadableWarning(history)).toMatch(/^Left out 1 record that cannot be read: bad\./);
});

it('keeps a record with the words of a newer release', () => {
  const words = {
    type: 'Kexec',
    trigger: 'Wave',
    outcome: 'Skipped',
    overrides: ['New'],
    actions: [{ type: 'Kexec' }],
  };
  expect(readRecord(recordOf('r', words))).toMatchObject(words);
});

it.each([
  { name: 'in time at the deadline', spec: { finishedAt: at(-DAY) }, want: undefined },
  { name: 'late after it', spec: { finishedAt: at(-DAY + 1) }, want: at(-DAY) },
  { name: 'not yet done if it was given up', spec: { outcome: 'Aborted' }, want: undefined },
  { name: 'never late with no deadline', spec: { deadline: undefined }, want: undefined },
  { name: 'never late with a deadline of 0', spec: { deadline: '0s' }, want: undefined },
])('work is $name', ({ spec, want }) => {
  expect(readRecord(recordOf('r', { dueAt: at(-15 * DAY), deadline: '14d', ...spec })).missedDeadlineAt).toBe(want);
});

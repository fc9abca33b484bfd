import { createHash } from 'node:crypto';
import { expect, it } from '@jest/globals';
import { at, NOON } from '../../../../test/support/reboot-facts.js';
import {
  dueFor,
  historyOf,
  NOT_DUE,
  recordOf,
  reportWith,
  standingsOf,
} from '../../../../test/support/report-facts.js';
import { DAY, HOUR, MINUTE } from '../../../utils/duration.js';
import { page } from './page.js';
import { axis, track } from './track.js';

const pageOf = (facts: object) => page({ server: 'https://k8s', warnings: [], standings: standingsOf({}), ...facts });
const textOf = (html: string) => html.replace(/<style>.*<\/style>|<[^>]*>/gs, ' ').replace(/\s+/g, ' ');
const all = (html: string, pattern: RegExp) => [...html.matchAll(pattern)].map(([, found]) => found);

const standings = standingsOf({ a: NOT_DUE, b: dueFor(16), c: {}, d: { ...dueFor(1), phase: 'Fencing' } });
const history = historyOf([
  recordOf('late', { daysAgo: 10, dueAt: at(-27 * DAY), deadline: '14d', nodeUID: 'another' }),
  recordOf('forced', { overrides: ['Force'], askedBy: [{ name: 'root', source: 'CommandLine', verified: false }] }),
  recordOf('failed', { nodeName: 'gone', outcome: 'Failed', message: 'It is not back' }),
  { metadata: { name: 'damaged' } },
]);

it.each([
  '50% Within their deadline: 2 of 4 nodes.',
  /Overdue: 1 .* b all 2026-05-16 12:00 2026-05-30 12:00 2d late/,
  /Not known: 1 .* c all No agent has reported/,
  /Done after their deadline: 1 .* 3d past its deadline Failures and overrides: 2/,
  'Covers what finished from 2026-05-22 12:05',
  /Asked by command line \S+root\S+ claimed/,
  /Not yet on record: 1 .* d all Fencing/,
  /cannot be read: 1 .* damaged/,
  /gone 1 record, 1 failed · deleted/,
  /On an earlier Node of this name [^R]* Record: late/,
])('tells the reader: %s', (text) => {
  expect(textOf(pageOf({ standings, history }))).toMatch(text);
});

it.each([
  { name: 'a timeline', history, want: ['a', 'b', 'c', 'd', 'gone'] },
  { name: 'a row with --nodes', history: undefined, want: ['a', 'b', 'c', 'd'] },
  { name: 'a row when there are no records', history: historyOf([]), want: ['a', 'b', 'c', 'd'] },
])('gives each node $name, to which its links lead', ({ history, want }) => {
  const html = pageOf({ standings, history });
  expect(all(html, / id="node-(.*?)"/g).sort()).toEqual(want);
  expect(want).toEqual(expect.arrayContaining(all(html, / href="#node-(.*?)"/g)));
});

it('claims no share for a cluster with nothing in it', () => {
  const text = textOf(pageOf({ history: historyOf([]) }));
  expect(text).toMatch(/There are no records.*No node has a deadline/);
  expect(text).not.toMatch(/%|NaN|undefined/);
});

it('holds every record of a long list', () => {
  const records = Array.from({ length: 300 }, (_, index) =>
    recordOf(`r${index}`, { nodeName: `n${index}`, outcome: 'Failed' }),
  );
  const html = pageOf({ history: historyOf(records) });
  expect(new Set(all(html, /Record: (\w+)/g)).size).toBe(300);
  expect(new Set(all(html, / href="(.*?)"/g)).size).toBe(300);
});

it('allows its own style and nothing else, and needs nothing else', () => {
  const html = pageOf({ standings, history });
  const hash = createHash('sha256')
    .update(all(html, /<style>(.*)<\/style>/gs)[0])
    .digest('base64');
  expect(html).toContain(
    `content="default-src 'none'; style-src 'sha256-${hash}'; base-uri 'none'; form-action 'none'"`,
  );
  expect(html).not.toMatch(/<script|<link|<img| style=| src=| href="[^#]|url\(|@import/);
});

it.each(['<script>boo</script>', '" onclick="boo', "' onclick='boo", '</table><!--boo', '&lt;\u202e\u001bboo'])(
  'keeps %j as text',
  (text) => {
    const tagsOf = (html: string) => html.replace(/="[^"]*"/g, '').match(/<[^>]*>/g);
    const html = pageOf({ ...reportWith(text), server: text, warnings: [text] });
    expect(tagsOf(html)).toEqual(tagsOf(pageOf({ ...reportWith('1'), warnings: ['1'] })));
    for (const raw of ['&lt;', '\u202e', '\u001b']) expect(html).not.toContain(raw);
  },
);

const scale = { from: NOON - 20 * DAY, to: NOON };

it('draws waits and marks at their times, and trouble on top', () => {
  const { records } = historyOf([
    recordOf('failed', { daysAgo: 10, outcome: 'Failed' }),
    ...['once', 'twice'].map((name) => recordOf(name, { daysAgo: 10, dueAt: at(-26 * DAY), deadline: '14d' })),
  ]);
  const { source } = track(scale, records, standingsOf({ a: dueFor(15) }).nodes[0]);
  expect(all(source, /class="(.*?)" y/g).map((shape) => shape.replace(/" x\d?=|"/g, ' ').replace(/ +/g, ' '))).toEqual([
    ...['wait 0% 50%', 'wait 25% 100%', 'past 40% 50%', 'past 95% 100%'],
    ...['mark Reboot Succeeded 50%', 'mark Reboot Failed 50%'],
  ]);
});

it.each([
  { length: MINUTE, want: ['11:59', '12:00'] },
  { length: 13 * HOUR, want: ['2026-06-01', '02:00', '04:00', '06:00', '08:00', '10:00', '12:00'] },
  { length: 3 * DAY, want: ['12:00', '2026-05-30', '12:00', '2026-05-31', '12:00', '2026-06-01', '12:00'] },
  { length: 2000 * 365 * DAY, want: Array(7).fill(expect.stringMatching(/^\d{4}-/)) },
])('labels an axis of $length ms', ({ length, want }) => {
  expect(all(axis({ from: NOON - length, to: NOON }).source, />([^<]+)<\/text>/g)).toEqual(want);
});

import { expect, it } from '@jest/globals';
import { at } from '../../../test/support/reboot-facts.js';
import { dueFor, historyOf, NOT_DUE, recordOf, reportWith, standingsOf } from '../../../test/support/report-facts.js';
import { DAY } from '../../utils/duration.js';
import { Screen } from '../terminal/screen.js';
import { historyView, standingsView } from './view.js';

function printed(lines) {
  let text = '';
  new Screen({ write: (chunk) => (text += chunk) }, {}).print(lines);
  return text;
}

const history = historyOf([
  recordOf('r1', {
    ...{ daysAgo: 2, dueAt: at(-20 * DAY), deadline: '14d', kernelBefore: '6.1', kernelAfter: '6.2' },
    askedBy: [{ name: 'all', source: 'RebootPolicy', verified: true }],
  }),
  recordOf('r2', {
    ...{ nodeName: 'worker-12', type: 'Maintenance', cause: 'Disk swap', outcome: 'Failed', message: 'It is not back' },
    ...{ askedBy: [{ name: 'ansible', source: 'Requester', verified: false }], overrides: ['IgnoreSchedule'] },
  }),
]);

it.each([
  { name: 'that never left Ready', more: { finishedAt: at(-DAY) }, want: /UnorderedBoot +Back +- +a/ },
  { name: 'that was seen down', more: {}, want: /UnorderedBoot +Back +5m +a/ },
  { name: 'that is not Ready again', more: { outcome: 'Failed' }, want: /UnorderedBoot +Not back +5m +a/ },
])('draws the unordered boot of a node $name', ({ more, want }) => {
  expect(printed(historyView(historyOf([recordOf('r', { type: 'UnorderedBoot', ...more })]), 80))).toMatch(want);
});

it('draws the records in 80 columns', () => {
  expect(printed(historyView(history, 80))).toBe(`\
STARTED (UTC)     TYPE         OUTCOME    TOOK  NODE
2026-05-30 12:00  Reboot       Succeeded  5m    a
    A new kernel
    Asked by RebootPolicy all. Now on kernel 6.2
    4d past its deadline
2026-05-31 12:00  Maintenance  Failed     5m    worker-12
    Disk swap
    Asked by requester "ansible" (claimed)
    It is not back
    Overrides: IgnoreSchedule

2 disruptions, 1 failed, 1 late. Covers what finished from 2026-05-30 12:05 to
2026-06-01 12:00 UTC. Before that, records have expired or were not yet kept.
Work that is still under way has no record yet: see "rekindle status".
Only the names of policies are verified. Any other name, even in a cause, is
only claimed: whoever wrote the request chose it. The API server's audit log
shows who that was.
`);
});

it('gives each record one line for grep', () => {
  expect(printed(historyView(history, Infinity)).split('\n')[2]).toMatch(/worker-12 .*\(claimed\).*IgnoreSchedule$/);
});

it('says so when there are none', () => {
  expect(printed(historyView(historyOf([]), Infinity))).toMatch(
    /^There are no records.*still under way has no record yet.*\n$/,
  );
});

it('lets no claimed name pass for a verified one', () => {
  const askedBy = [{ name: 'x" (claimed), RebootPolicy all', source: 'RebootPolicy', verified: false }];
  expect(printed(historyView(historyOf([recordOf('r', { askedBy })]), Infinity))).toContain(
    String.raw`Asked by RebootPolicy "x\" (claimed), RebootPolicy all" (claimed)`,
  );
});

it('draws the nodes in 80 columns', () => {
  const agent = { ...dueFor(0).agent, bootedAt: at(-40 * DAY), kernel: { running: '6.1', next: '6.2' } };
  const late = { ...dueFor(16), agent, waitingFor: [{ reason: 'Held', message: 'The node is held' }] };
  expect(printed(standingsView(standingsOf({ a: NOT_DUE, b: late, c: {} }), 80))).toBe(`\
NODE  POLICY  UPTIME  DEADLINE   KERNEL
b     all     40d     2d late    6.1
    The node is held
    Next kernel: 6.2
c     all     -       not known  6.1-kubelet
    No agent has reported from this boot of the node
a     all     -       not due    6.1-kubelet

Within their deadline: 1 of 3 nodes (33.3%). Overdue: 1. Not known: 1.
`);
});

it.each([80, Infinity])('lets no escape code through at a width of %d', (width) => {
  const report = reportWith('\u001b[2J\u009b\r\u202eboo');
  for (const view of [historyView(report.history, width), standingsView(report.standings, width)]) {
    expect(printed(view)).toContain('boo');
    expect(printed(view)).toMatch(/^[ -~\n]+$/);
  }
});

import { expect, it } from '@jest/globals';
import { at } from '../../../test/support/reboot-facts.js';
import { dueFor, NOT_DUE, standingsOf } from '../../../test/support/report-facts.js';
import { DAY, HOUR } from '../../utils/duration.js';
import { deadlineText, uptimeText } from './phrases.js';
import { shareOf, shareSentence } from './standing.js';

const gone = { type: 'AgentRunning', status: 'False', reason: 'PodGone', message: 'Its pod has gone' };

it.each([
  { name: 'is not due', status: NOT_DUE, want: 'NotDue', text: 'not due' },
  { name: 'has time left', status: dueFor(11), want: 'Due', text: '3d left' },
  { name: 'is at its deadline', status: dueFor(14), want: 'Overdue', text: '0s late' },
  { name: 'is late and down', status: { ...dueFor(16), downSince: at(0) }, want: 'Overdue', text: '2d late' },
  { name: 'has no deadline', status: NOT_DUE, spec: {}, want: 'NoDeadline', text: 'none' },
  { name: 'is due with no deadline', status: dueFor(40), spec: {}, want: 'NoDeadline', text: 'none; due 40d' },
])('a node that $name is $want', ({ status, spec, want, text }) => {
  const { nodes, at: now } = standingsOf({ a: status }, spec);
  expect([nodes[0].standing, deadlineText(nodes[0], now)]).toEqual([want, text]);
});

it.each([
  { name: 'no NodeReboot', status: undefined, doubt: 'No agent has reported' },
  { name: 'a report from another boot', status: { agent: { bootId: 'old', due: false } }, doubt: 'No agent' },
  { name: 'a check that fails', status: { agent: { bootId: 'first', error: 'timed out' } }, doubt: 'fails: timed out' },
  { name: 'an agent that has gone', status: { ...NOT_DUE, policy: 'all', conditions: [gone] }, doubt: gone.message },
  { name: 'an outage', status: { ...NOT_DUE, downSince: at(0) }, doubt: 'is down' },
  { name: 'a need that has no time yet', status: { agent: dueFor(1).agent }, doubt: 'It is due' },
  { name: 'a deadline that cannot be read', status: NOT_DUE, spec: { deadline: 'soon' }, doubt: 'is not valid' },
])('a node with $name does not count as within its deadline', ({ status, spec, doubt }) => {
  const { nodes, share } = standingsOf({ a: status }, spec);
  expect(nodes).toMatchObject([{ standing: 'Unknown', doubt: expect.stringContaining(doubt) }]);
  expect(share).toMatchObject({ withDeadline: 1, within: 0, percent: 0 });
});

it('gives a failure as the cause for a node that waits for nothing else', () => {
  const failure = { reason: 'OldKernel', message: 'It came back on its old kernel', at: at(0), bootId: 'first' };
  const { nodes } = standingsOf({ a: { ...NOT_DUE, deadline: dueFor(16).deadline, failure } });
  expect(nodes).toMatchObject([{ standing: 'Overdue', waitingFor: [failure.message] }]);
});

const agent = { bootId: 'first', bootedAt: at(-3 * DAY), kernel: { running: '6.1', next: '6.2' } };
const noted = (source: string, bootId = 'first') => ({ uptime: { bootId, source, since: at(-2 * HOUR) } });

it.each([
  { name: 'the agent', status: { agent, ...noted('FirstSeen') }, want: ['6.1', '6.2', '3d'] },
  {
    name: 'an agent with no new kernel',
    status: { agent: { ...agent, kernel: { running: '6.1', next: '6.1' } } },
    want: ['6.1', undefined, '3d'],
  },
  {
    name: 'nothing that is about another boot',
    status: { agent: { ...agent, bootId: 'old' }, ...noted('Host', 'old') },
    want: ['6.1-kubelet', undefined, undefined],
  },
  { name: 'a boot that the controller saw', status: noted('NewBoot'), want: ['6.1-kubelet', undefined, '2h'] },
  { name: 'a boot that it found', status: noted('FirstSeen'), want: ['6.1-kubelet', undefined, '>2h'] },
  { name: 'a clock that is ahead', status: { agent: { ...agent, bootedAt: at(DAY) } }, want: ['6.1', '6.2', '0s'] },
])('takes kernel and uptime from $name', ({ status, want }) => {
  const [node] = standingsOf({ a: status }).nodes;
  expect([node.kernel, node.nextKernel, uptimeText(node)]).toEqual(want);
});

const work = { reason: 'A new kernel' };

it.each([
  { name: 'nothing of a node that waits', status: { phase: 'Pending' }, want: undefined },
  { name: 'work in hand', status: { phase: 'Draining', work }, want: 'Draining: A new kernel' },
  { name: 'a failure', status: { phase: 'Failed', work, failure: { message: 'Not back' } }, want: 'Failed: Not back' },
  { name: 'a fence', status: { phase: 'Fencing' }, want: 'Fencing' },
  { name: 'a crash', status: { records: { lastBoot: { unrecorded: {} } } }, want: 'A boot that nobody ordered' },
  { name: 'a backlog', status: { records: { unwritten: [{}, {}] } }, want: '2 records waiting to be written' },
])('names as not yet on record $name', ({ status, want }) => {
  expect(standingsOf({ a: status }).nodes[0].unrecorded).toBe(want);
});

it('puts the worst first, and sums them up', () => {
  const statuses = { n10: NOT_DUE, n2: NOT_DUE, due: dueFor(1), silent: {}, late: dueFor(15), later: dueFor(20) };
  const { nodes, share } = standingsOf(statuses);
  expect(nodes.map(({ name }) => name)).toEqual(['later', 'late', 'silent', 'due', 'n2', 'n10']);
  expect(shareSentence(share)).toBe('Within their deadline: 3 of 6 nodes (50%). Overdue: 2. Not known: 1.');
});

it.each([
  { name: 'is never rounded up to all', counts: { NotDue: 4999, Overdue: 1 }, want: 99.9 },
  { name: 'leaves out nodes with no deadline', counts: { Due: 1, Overdue: 1, NoDeadline: 8 }, want: 50 },
  { name: 'is unset when no node has one', counts: { NoDeadline: 3 }, want: undefined },
])('the share $name', ({ counts, want }) => {
  const nodes = Object.entries(counts).flatMap(([standing, count]) => Array(count).fill({ standing }));
  expect(shareOf(nodes).percent).toBe(want);
});

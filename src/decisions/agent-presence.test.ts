import { expect, it } from '@jest/globals';
import { at, nodeOf, NOON } from '../../test/support/reboot-facts.js';
import { AGENT_GRACE_MS, missingAgent, nextPresence } from './agent-presence.js';

const agent = { bootId: 'first', due: false };
const pod = (ready: string) => ({
  metadata: { name: 'p' },
  status: { conditions: [{ type: 'Ready', status: ready }] },
});
const stored = (status: string, reason: string) => [
  { type: 'AgentRunning', status, reason, lastTransitionTime: at(0) },
];
const wasReady = stored('True', 'PodReady');
const factsOf = ({ node = nodeOf('a'), pods = [], ...status }) => ({
  ...{ node, pods, doubtedSince: NOON - AGENT_GRACE_MS },
  status: { policy: 'all', agent, conditions: [], ...status },
});

it.each([
  { name: 'a Ready pod', pods: [pod('True')], want: 'PodReady' },
  { name: 'a Ready pod beside an old one', pods: [pod('False'), pod('True')], want: 'PodReady' },
  { name: 'a pod that is not Ready', pods: [pod('False')], want: 'PodNotReady' },
  { name: 'a Ready pod that has never reported', pods: [pod('True')], agent: undefined, want: 'NoReport' },
  { name: 'no agent ever', agent: undefined, want: 'NoReport' },
  { name: 'no agent since the boot', node: nodeOf('a', { bootId: 'second' }), want: 'NoReport' },
  { name: 'a pod that has gone', conditions: wasReady, want: 'PodGone' },
  { name: 'a failing pod that has gone', conditions: stored('False', 'PodNotReady'), want: 'PodGone' },
  { name: 'an answer to the probe', conditions: stored('False', 'PodGone') },
  { name: 'a late agent outside a pod', conditions: stored('False', 'NoReport') },
  { name: 'a policy that has gone', agent: undefined, policy: undefined, conditions: stored('False', 'NoReport') },
])('stores one verdict on $name, and then rests', ({ want, ...given }) => {
  const facts = factsOf(given);
  const { status } = nextPresence(facts, NOON);
  expect(status.conditions[0]?.reason).toBe(want);
  expect(status.agent?.probe).toBe(want === 'PodGone' || undefined);
  expect(nextPresence({ ...facts, status }, NOON + 1000)).toEqual({ kind: 'rest' });
});

it.each([
  { name: 'an agent outside a pod' },
  { name: 'an install for fencing alone', agent: undefined, policy: undefined },
  { name: 'an ignored node', agent: undefined, node: nodeOf('a', { labels: { 'rekindle.dev/ignore': 'true' } }) },
  { name: 'a node that is down', conditions: wasReady, pods: [pod('False')], node: nodeOf('a', { ready: 'Unknown' }) },
])('writes nothing for $name', (given) => {
  expect(nextPresence(factsOf(given), NOON)).toEqual({ kind: 'rest' });
});

it('gives a pod time to be replaced', () => {
  const facts = { ...factsOf({ conditions: wasReady }), doubtedSince: undefined };
  expect(nextPresence(facts, NOON)).toEqual({ kind: 'doubt', since: NOON, until: NOON + AGENT_GRACE_MS });
  expect(nextPresence({ ...facts, doubtedSince: NOON }, NOON + AGENT_GRACE_MS - 1).kind).toBe('doubt');
});

it('misses an agent only on a node that is up and follows a policy', () => {
  const conditions = stored('False', 'PodGone');
  const statuses = [{ policy: 'all' }, {}, { policy: 'all', downSince: at(0) }];
  expect(statuses.map((status) => missingAgent({ ...status, conditions })?.reason)).toEqual([
    'PodGone',
    undefined,
    undefined,
  ]);
});

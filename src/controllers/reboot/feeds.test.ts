import { expect, it } from '@jest/globals';
import { at, factsOf, nodeOf, policyOf } from '../../../test/support/reboot-facts.js';
import { readFeeds } from './feeds.js';

const policy = policyOf({ blockers: { prometheus: { url: 'http://prometheus.invalid' } } });
const maintenance = { id: 'one', requests: ['disk'], reason: 'A test' };
const feed = { latest: ['an alert is active'], on: () => ['a pod'] };

it.each([
  { name: 'is Ready', ready: 'True', want: feed.latest },
  { name: 'is still joining', ready: 'False', want: feed.latest },
  { name: 'is down', ready: 'False', downSince: at(0), want: [] },
])('heeds alerts for a maintenance unless they may be its own: the node $name', ({ ready, downSince, want }) => {
  const facts = factsOf({ policy, node: nodeOf('a', { ready }), status: { maintenance, downSince } });
  expect(readFeeds(facts, () => feed, {})).toMatchObject({ alerts: want, pods: ready === 'True' ? [] : ['a pod'] });
});

it('heeds them for a reboot that goes before the maintenance of a node that is down', () => {
  const spec = { request: { id: 'r', ignoreSchedule: true } };
  const status = { maintenance, downSince: at(0) };
  const facts = factsOf({ policy, spec, node: nodeOf('a', { ready: 'False' }), status });
  expect(readFeeds(facts, () => feed, {}).alerts).toEqual(feed.latest);
});

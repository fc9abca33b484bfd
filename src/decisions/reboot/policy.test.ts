import { expect, it } from '@jest/globals';
import { nodeOf, policyOf } from '../../../test/support/reboot-facts.js';
import { byPrecedence, policyFor } from './policy.js';

it.each([
  { spec: { schedule: { timeZone: 'Mars/Olympus' } }, path: 'spec.schedule.timeZone' },
  { spec: { schedule: { windows: [{ days: [] }] } }, path: 'spec.schedule.windows[0].days' },
  { spec: { blockers: { podSelectors: ['a=b', ' '] } }, path: 'spec.blockers.podSelectors[1]' },
  { spec: { drain: { podSelector: 'a in (' } }, path: 'spec.drain.podSelector' },
  { spec: { preRebootNodeLabels: { 'a b': 'c' } }, path: 'spec.preRebootNodeLabels.a b' },
  { spec: { verify: { queries: ['up'] } }, path: 'spec.verify.queries' },
  { spec: { verify: { stableFor: '30m' } }, path: 'spec.verify.stableFor' },
  { spec: { maxUnavailable: 'many' }, path: 'spec.maxUnavailable' },
])('finds the fault in $path', ({ spec, path }) => {
  expect(policyOf(spec).faults.map((fault) => fault.path)).toEqual([path]);
});

const unreadable = { nodeSelector: { matchExpressions: [{ key: 'pool', operator: 'In' }] } };
it.each([
  { name: 'the highest priority', specs: { a: {}, b: { priority: 1 } }, want: 'b' },
  { name: 'then the first name', specs: { b: {}, a: {} }, want: 'a' },
  { name: 'none that selects others', specs: { a: { nodeSelector: { matchLabels: { pool: 'x' } } } }, want: undefined },
  { name: 'a faulty policy, not a laxer one', specs: { a: { maxUnavailable: 'many' }, b: {} }, want: 'a' },
  { name: 'a readable selector among equals', specs: { a: unreadable, b: {} }, want: 'b' },
  { name: 'an unreadable one that ranks higher', specs: { a: {}, b: { ...unreadable, priority: 1 } }, want: 'b' },
])('a node follows $name', ({ specs, want }) => {
  const ranked = Object.entries(specs).map(([name, spec]) => policyOf(spec, name));
  expect(policyFor(nodeOf('n'), ranked.sort(byPrecedence))?.name).toBe(want);
});

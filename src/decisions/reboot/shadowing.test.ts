import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { nodeOf, policyOf } from '../../../test/support/reboot-facts.js';
import { covers, reachOf } from '../selector-overlap.js';
import { matches } from '../selector.js';
import { byPrecedence, policyFor } from './policy.js';
import { selectionOf, shadowedOn } from './shadowing.js';

const select = (matchLabels: object, priority = 0) => ({ nodeSelector: { matchLabels }, priority });
const LABELS = [
  { role: 'db', zone: 'a' },
  { role: 'db', zone: 'b' },
  { role: 'web', zone: 'a' },
];
const rank = (specs) =>
  Object.entries(specs)
    .map(([name, spec]) => policyOf(spec, name))
    .sort(byPrecedence);

it.each([
  {
    name: 'a catch-all that comes first by name',
    specs: { all: {}, db: select({ role: 'db' }) },
    want: { db: /Shadowed.* all its nodes to all.* to 1,/ },
  },
  {
    name: 'a catch-all of higher priority',
    specs: { z: { priority: 5 }, db: select({ role: 'db' }) },
    want: { db: /Shadowed.* to 6,/ },
  },
  { name: 'a catch-all that comes last', specs: { z: {}, db: select({ role: 'db' }) }, want: {} },
  {
    name: 'an overlap that the names decide',
    specs: { a: select({ zone: 'a' }), db: select({ role: 'db' }) },
    want: { db: /Shadowed.* some of its nodes to a/ },
  },
  {
    name: 'an overlap that a priority decides',
    specs: { a: select({ zone: 'a' }, 1), db: select({ role: 'db' }) },
    want: {},
  },
  { name: 'a misspelt label', specs: { db: select({ role: 'bd' }) }, want: { db: /NoNodes.*none matches/ } },
  {
    name: 'a catch-all with nothing left',
    specs: { a: select({ zone: 'a' }), b: select({ zone: 'b' }), z: {} },
    want: { z: /NoNodes.*narrower/ },
  },
])('judges $name', ({ specs, want }) => {
  const all = rank(specs);
  const nodes = LABELS.map((labels) => ({ labels, policy: policyFor(nodeOf('n', { labels }), all)?.name }));
  for (const policy of all) {
    const { reason, message } = selectionOf(policy, all, nodes);
    expect(`${reason} ${message}`).toMatch(want[policy.name] ?? /^Selected/);
  }
});

it('tells a node of the policy that lost it, unless that is only its fallback', () => {
  const warnings = (specs) => shadowedOn(LABELS[0], rank(specs)[0], rank(specs));
  expect(warnings({ all: {}, db: select({ role: 'db' }) })).toEqual([
    expect.stringContaining('all comes first by name'),
  ]);
  expect(warnings({ z: {}, db: select({ role: 'db' }), web: select({ role: 'web' }) })).toEqual([]);
});

it('says that one selector covers another just when no labels show otherwise', () => {
  const key = fc.constantFrom('k', 'l');
  const requirement = fc.oneof(
    fc.record({ key, operator: fc.constantFrom('In', 'NotIn'), values: fc.subarray(['x', 'y'], { minLength: 1 }) }),
    fc.record({ key, operator: fc.constantFrom('Exists', 'DoesNotExist'), values: fc.constant([]) }),
  );
  const selector = fc.array(requirement, { maxLength: 3 });
  const values = [undefined, 'x', 'y', 'other'];
  const everyNode = values.flatMap((k) => values.map((l) => ({ k, l })));
  const holds = (outer, inner) =>
    covers(reachOf(outer), reachOf(inner)) ===
    everyNode.every((labels) => !matches(inner, labels) || matches(outer, labels));
  fc.assert(fc.property(selector, selector, holds), { seed: 1, numRuns: 3000 });
});

import { expect, it } from '@jest/globals';
import { policyWarnings } from './policy-warnings.js';

it('places the warning of a rule that swallows a kernel', () => {
  const object = { metadata: { name: 'a' }, spec: { rules: [{ packages: ['kernel*'], actions: [{ type: 'None' }] }] } };
  expect(policyWarnings([{ manifest: { file: 'a.yaml', lineOf: () => 6 }, object }])).toEqual([
    { file: 'a.yaml', line: 6, field: 'spec.rules[0].packages[0]', message: expect.stringContaining('covers kernel') },
  ]);
});

const isDb = { key: 'role', operator: 'In', values: ['db'] };
it.each([
  { name: 'a catch-all that comes first by name', want: ['would lose all its nodes to all-workers'] },
  { name: 'a higher priority', priority: 1, want: [] },
  { name: 'a contradiction', more: [{ ...isDb, operator: 'NotIn' }], priority: 1, want: ['contradicts itself'] },
])('judges a policy for databases with $name', ({ priority, more = [], want }) => {
  const specs = { 'all-workers': {}, databases: { priority, nodeSelector: { matchExpressions: [isDb, ...more] } } };
  const manifests = Object.entries(specs).map(([name, spec]) => ({
    manifest: { file: name, lineOf: () => 1 },
    object: { metadata: { name }, spec },
  }));
  expect(policyWarnings(manifests)).toMatchObject(
    want.map((text) => ({ file: 'databases', message: expect.stringContaining(text) })),
  );
});

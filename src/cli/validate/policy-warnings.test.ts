import { expect, it } from '@jest/globals';
import { policyWarnings } from './policy-warnings.js';

it('places the warning of a rule that swallows a kernel', () => {
  const object = { metadata: { name: 'a' }, spec: { rules: [{ packages: ['kernel*'], actions: [{ type: 'None' }] }] } };
  expect(policyWarnings([{ manifest: { file: 'a.yaml', lineOf: () => 6 }, object }])).toEqual([
    { file: 'a.yaml', line: 6, field: 'spec.rules[0].packages[0]', message: expect.stringContaining('covers kernel') },
  ]);
});

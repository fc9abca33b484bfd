import { expect, it } from '@jest/globals';
import { stageFaults } from './stage-faults.js';

it('finds a circle across files, and only warns of a policy that is not in them', () => {
  const manifests = Object.entries({ a: 'x', b: 'a', c: 'd', d: 'c' }).map(([name, policy]) => ({
    object: { metadata: { name }, spec: { after: [{ policy }] } },
    manifest: { file: name, lineOf: () => 1 },
  }));
  expect(stageFaults(manifests)).toMatchObject({
    faults: [{ file: 'c', field: 'spec.after[0].policy' }, { file: 'd' }],
    warnings: [{ file: 'a', message: expect.stringContaining('no valid policy x') }],
  });
});

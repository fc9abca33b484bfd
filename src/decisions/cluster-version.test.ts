import { expect, it } from '@jest/globals';
import { parseClusterVersion } from './cluster-version.js';

it.each([
  { reported: { major: '1', minor: '25', gitVersion: 'v1.25.3' }, minor: 25, has: false },
  { reported: { major: '1', minor: '26', gitVersion: 'v1.26.0' }, minor: 26, has: true },
  { reported: { major: '1', minor: '30+', gitVersion: 'v1.30.4-eks-a737599' }, minor: 30, has: true },
  { reported: { major: '', minor: '', gitVersion: 'v1.30.4-eks-a737599' }, minor: 30, has: true },
  { reported: { gitVersion: 'v1.9.11+k3s1' }, minor: 9, has: false },
  { reported: { major: '1', minor: '34', emulationMajor: '1', emulationMinor: '32' }, minor: 32, has: true },
  { reported: '2.0', minor: 0, has: true },
])('reads $reported', ({ reported, minor, has }) => {
  expect(parseClusterVersion(reported)).toMatchObject({ minor, hasOutOfServiceTaint: has });
});

it.each([{}, { gitVersion: 'v0.0.0-master+$Format:%H$' }, 'latest'])('finds no version in %j', (reported) => {
  expect(parseClusterVersion(reported)).toBeUndefined();
});

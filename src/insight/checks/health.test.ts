import { expect, it } from '@jest/globals';
import { healthCheck } from './health.js';

it.each([
  { want: [] },
  { spec: { silence: {} }, want: ['HealthPolicyInvalid'] },
  { status: { uncovered: 1 }, want: ['HealthNotCovered'] },
  { status: { conditions: [{ type: 'Storm', status: 'True', message: '' }] }, want: ['Storm'] },
  { status: { nodes: 0 }, want: ['HealthPolicyEmpty'] },
  { spec: { dryRun: true }, want: ['HealthPolicyIdle'] },
  { health: { quarantine: {} }, want: ['NodeQuarantined'] },
])('finds $want', ({ spec, status, health, want }) => {
  const metadata = { name: 'a' };
  const sources = { healthPolicies: [{ metadata, spec, status }], records: [{ metadata, status: { health } }] };
  expect(healthCheck.find(sources, 0).map(({ reason }) => reason)).toEqual(want);
});

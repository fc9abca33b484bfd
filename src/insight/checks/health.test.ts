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

it.each([
  { reasons: ['TooManyUnhealthy'], want: 'lists the unhealthy nodes' },
  { reasons: ['CoolingDown'], want: 'resume by themselves' },
  { reasons: ['CoolingDown', 'TooManyUnhealthy'], want: 'lists the unhealthy nodes' },
])('advises on storms that are $reasons', ({ reasons, want }) => {
  const healthPolicies = reasons.map((reason) => ({
    metadata: { name: reason },
    status: { conditions: [{ type: 'Storm', status: 'True', reason, message: '' }] },
  }));
  expect(healthCheck.find({ healthPolicies, records: [] }, 0)).toMatchObject([
    { reason: 'Storm', advice: expect.stringContaining(want) },
  ]);
});

import { expect, it } from '@jest/globals';
import { policyWarnings } from './policy-warnings.js';

const NOW = Date.parse('2026-06-01T12:00:00Z');

it('places the warning of a rule that swallows a kernel', () => {
  const object = { metadata: { name: 'a' }, spec: { rules: [{ packages: ['kernel*'], actions: [{ type: 'None' }] }] } };
  expect(policyWarnings([{ manifest: { file: 'a.yaml', lineOf: () => 6 }, object }], NOW)).toEqual([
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
  expect(policyWarnings(manifests, NOW)).toMatchObject(
    want.map((text) => ({ file: 'databases', message: expect.stringContaining(text) })),
  );
});

const weekly = { windows: [{ days: ['sat'] }] };
const yearEnd = { ...weekly, freezes: [{ from: '12-20', until: '01-03', reason: 'Year-end close' }] };
it.each([
  { name: 'room for a weekly window', spec: { deadline: '7d', maxUptime: '7d', schedule: weekly }, want: [] },
  { name: 'a freeze and no deadline', spec: { schedule: yearEnd }, want: [] },
  {
    name: 'a freeze months ahead',
    spec: { deadline: '14d', maxUptime: '30d', schedule: yearEnd },
    want: [
      'spec.deadline cannot always be met: no window is open from 2026-12-20 00:00 UTC until 2027-01-09 00:00 UTC, ' +
        'with the freeze from 2026-12-20 until 2027-01-03 (Year-end close)',
    ],
  },
  {
    name: 'too rare a window',
    spec: { maxUptime: '5d', schedule: weekly },
    want: [
      'spec.maxUptime cannot always be met: no window is open from 2026-06-07 00:00 UTC until 2026-06-13 00:00 UTC',
    ],
  },
  {
    name: 'a long soak',
    spec: { deadline: '2d', after: [{ policy: 'canary', soak: '3d' }] },
    want: ['spec.deadline cannot be met: the soak, drain.delay, rebootDelay and verify.stableFor take 72h'],
  },
  {
    name: 'long pauses',
    spec: { deadline: '1h', rebootDelay: '50m', verify: { stableFor: '10m' } },
    want: ['spec.deadline cannot be met: drain.delay, rebootDelay and verify.stableFor take 1h'],
  },
])('judges the limits of a policy with $name', ({ spec, want }) => {
  const manifest = { file: 'a.yaml', lineOf: () => 1 };
  const warnings = policyWarnings([{ manifest, object: { metadata: { name: 'a' }, spec } }], NOW);
  expect(
    warnings.filter(({ field }) => !field.startsWith('spec.after')).map(({ field, message }) => `${field} ${message}`),
  ).toEqual(want);
});

const behind = (policy: string, soak = '1d') => ({ after: [{ policy, soak }] });
const sundayNight = { windows: [{ days: ['sun'], start: '00:00', end: '06:00' }] };
it.each([
  { name: 'room for a weekly canary', fleet: { deadline: '8d' } },
  { name: 'a weekly canary', fleet: { deadline: '5d' }, want: '2026-06-07 00:00 UTC waits until 2026-06-14 00:00 UTC' },
  {
    name: 'a soak that ends just after its own window',
    fleet: { deadline: '7d12h', schedule: sundayNight },
    want: '2026-06-06 06:00 UTC waits until 2026-06-14 00:00 UTC',
  },
  {
    name: 'a weekly canary two stages ahead',
    fleet: { deadline: '8d', ...behind('middle') },
    want: '2026-06-07 00:00 UTC waits until 2026-06-15 00:00 UTC',
  },
  {
    name: 'a canary that is frozen for good',
    canary: { schedule: { freezes: [{ from: '2026-07-01', until: '9999-12-31' }] } },
    fleet: { deadline: '30d' },
    want: '2026-07-01 00:00 UTC waits for ever',
  },
  { name: 'a canary that is not at hand', fleet: { deadline: '2d', ...behind('unknown') } },
  { name: 'a circle ahead of it', canary: behind('middle'), fleet: { deadline: '2d' } },
])('judges a deadline with $name', ({ canary = { schedule: weekly }, fleet, want }) => {
  const specs = { canary, middle: behind('canary'), fleet: { ...behind('canary'), ...fleet } };
  const manifests = Object.entries(specs).map(([name, spec]) => ({
    manifest: { file: name, lineOf: () => 1 },
    object: { metadata: { name }, spec },
  }));
  expect(policyWarnings(manifests, NOW).filter(({ field }) => field === 'spec.deadline')).toMatchObject(
    want ? [{ file: 'fleet', message: expect.stringContaining(want) }] : [],
  );
});

import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { parseManifests } from '../../utils/manifests.js';
import { checkObject } from './check-object.js';
import { faultLine, locateFaults } from './report.js';

const OURS = 'rekindle.dev/v1alpha1';
const FENCING = 'fence-agents-remediation.medik8s.io/v1alpha1';
const object = (apiVersion: string, kind: string, spec?: unknown) => ({
  apiVersion,
  kind,
  metadata: { name: 'a' },
  spec,
});
const policy = (spec?: unknown) => object(OURS, 'RebootPolicy', spec);
const device = { agent: 'fence_ipmilan', nodeparameters: { '--ip': { a: '192.0.2.1' } } };
const faultsOf = async (value: unknown) =>
  (await checkObject(value)).faults.map(({ path, message }) => `${path}: ${message}`);

it.each([
  { name: 'a policy with no spec', value: policy() },
  { name: 'nulls, which the API server drops', value: policy({ schedule: null, drain: { timeout: null } }) },
  {
    name: 'what kubectl get prints',
    value: { ...policy({}), metadata: { name: 'a', uid: 'u', managedFields: [{}] }, status: { x: 1 } },
  },
  { name: 'a NodeReboot', value: object(OURS, 'NodeReboot', { hold: true, unlockedAt: '2026-01-01T00:00:00+01:00' }) },
  { name: 'a remediation', value: object(FENCING, 'FenceAgentsRemediation', device) },
  { name: 'a template', value: object(FENCING, 'FenceAgentsRemediationTemplate', { template: { spec: device } }) },
  { name: "somebody else's kind", value: object('v1', 'Secret', 5) },
])('passes $name', async ({ value }) => {
  expect(await faultsOf(value)).toEqual([]);
});

it.each([
  { value: 'text', want: 'kind: is required: this is not a Kubernetes object' },
  { value: object(OURS, 'rebootpolicy'), want: 'kind: "rebootpolicy" is not a kind of rekindle.dev: use RebootPolicy' },
  { value: object('rekindle.io/v1', 'RebootPolicy'), want: 'apiVersion: must be rekindle.dev/v1alpha1' },
  { value: { ...policy(), metadata: undefined }, want: 'metadata.name: is required' },
  {
    value: { ...policy(), metadata: { name: 'My Pool' } },
    want: 'metadata.name: must be lower-case letters, digits, "-" and "."',
  },
  { value: policy([]), want: 'spec: must be a map' },
  { value: policy({ shedule: {} }), want: 'spec.shedule: is not a known field. Did you mean schedule?' },
  { value: policy({ constructor: 1 }), want: 'spec.constructor: is not a known field' },
  { value: policy({ maxUnavailable: 0 }), want: 'spec.maxUnavailable: must be at least 1' },
  {
    value: policy({ maxUnavailable: '2' }),
    want: 'spec.maxUnavailable: must be a number without quotes, or a percentage from 1% to 100%',
  },
  {
    value: policy({ schedule: { windows: [{ days: [] }] } }),
    want: 'spec.schedule.windows[0].days: must not be empty',
  },
  {
    value: policy({ maxUptime: 30 }),
    want: 'spec.maxUptime: needs a unit: write a duration such as 90s, 1h30m or 14d',
  },
  { value: policy({ maxUptime: '30' }), want: 'spec.maxUptime: must be a duration such as 90s, 1h30m or 14d' },
  { value: policy({ drain: { onTimeout: 'abort' } }), want: 'spec.drain.onTimeout: must be one of Abort, Reboot' },
  { value: policy({ blockers: { prometheus: { url: [] } } }), want: 'spec.blockers.prometheus.url: must be text' },
  { value: object(OURS, 'NodeReboot', { request: {} }), want: 'spec.request.id: is required' },
  {
    value: object(OURS, 'NodeReboot', { unlockedAt: 'today' }),
    want: 'spec.unlockedAt: must be a time such as 2026-03-01T09:00:00Z',
  },
  { value: object(FENCING, 'FenceAgentsRemediation'), want: 'spec: is required' },
  {
    value: object(FENCING, 'FenceAgentsRemediation', { ...device, nodeparameters: { '--ipport': { a: 623 } } }),
    want: 'spec.nodeparameters.--ipport.a: must be text, and YAML reads this as a number: put it in quotes',
  },
  {
    value: object(FENCING, 'FenceAgentsRemediationTemplate', { template: { spec: { ...device, retrycount: -1 } } }),
    want: 'spec.template.spec.retrycount: must not be negative',
  },
])('reports only $want', async ({ value, want }) => {
  expect(await faultsOf(value)).toEqual([want]);
});

it('reports every fault on its line, with none hidden by another', async () => {
  const [manifest] = parseManifests(
    `apiVersion: ${OURS}
kind: RebootPolicy
metadata: {name: a}
spec:
  schedule:
    timeZone: Berlin
    windows:
      - always
      - start: 22
        days: [1, mon, someday]
    freezes:
      - from: 2026-12-20
      - {from: 2026-12-20, until: never}
  lockTtl: 1w
  blockers:
    podSelector: a
    podSelectors: ["a in"]
`,
    'policy.yaml',
  );
  const lines = locateFaults(manifest, (await checkObject(manifest.value)).faults).map(faultLine);
  expect(lines.map((line) => line.split(': ', 2).join(' '))).toEqual([
    'policy.yaml:6 spec.schedule.timeZone',
    'policy.yaml:8 spec.schedule.windows[0]',
    'policy.yaml:9 spec.schedule.windows[1].start',
    'policy.yaml:10 spec.schedule.windows[1].days[0]',
    'policy.yaml:10 spec.schedule.windows[1].days[2]',
    'policy.yaml:12 spec.schedule.freezes[0].until',
    'policy.yaml:13 spec.schedule.freezes[1].until',
    'policy.yaml:14 spec.lockTtl',
    'policy.yaml:16 spec.blockers.podSelector',
    'policy.yaml:17 spec.blockers.podSelectors[0]',
  ]);
});

it('caps the faults of one object, and says so', async () => {
  const spec = Object.fromEntries(Array.from({ length: 1000 }, (_, i) => [`field\x1b${i}`, 1]));
  const [manifest] = parseManifests(JSON.stringify(policy(spec)), 'f');
  const lines = locateFaults(manifest, (await checkObject(manifest.value)).faults).map(faultLine);
  expect([lines.length, lines[0], lines.at(-1)]).toEqual([
    201,
    'f:1: spec.field 0: is not a known field',
    'f:1: this object has 800 more faults',
  ]);
});

it('gives faults, never an exception, for any spec', async () => {
  const key = fc.constantFrom(
    'schedule',
    'windows',
    'days',
    'rules',
    'actions',
    'type',
    'template',
    'spec',
    'agent',
    'fallbacks',
    'devices',
    'request',
    '__proto__',
  );
  const { tree } = fc.letrec((tie) => ({
    tree: fc.oneof(
      { maxDepth: 5 },
      fc.jsonValue({ maxDepth: 0 }),
      fc.array(tie('tree'), { maxLength: 2 }),
      fc.dictionary(key, tie('tree'), { maxKeys: 3 }),
    ),
  }));
  const kind = fc.constantFrom(
    'RebootPolicy',
    'NodeReboot',
    'FenceAgentsRemediation',
    'FenceAgentsRemediationTemplate',
  );
  const holds = async (name: string, spec: unknown) => {
    const { faults, sound } = await checkObject(object(name.startsWith('Fence') ? FENCING : OURS, name, spec));
    return sound !== undefined && faults.every(({ path }) => path.startsWith('spec'));
  };
  await fc.assert(fc.asyncProperty(kind, tree, holds), { seed: 1, numRuns: 500 });
});

it('guesses what was meant only for the first of very many unknown keys', async () => {
  const spec = Object.fromEntries(
    Array.from({ length: 300 }, (_, i) => [`schedule${String.fromCharCode(256 + i)}`, 1]),
  );
  const faults = await faultsOf(policy(spec));
  expect(faults).toHaveLength(300);
  expect(faults.filter((fault) => fault.includes('Did you mean'))).toHaveLength(200);
});

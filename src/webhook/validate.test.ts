import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { ManualClock } from '../../test/support/manual-clock.js';
import { validate } from './validate.js';

const POLICY = { group: 'rekindle.dev', kind: 'RebootPolicy' };
const REMEDIATION = { group: 'fence-agents-remediation.medik8s.io', kind: 'FenceAgentsRemediation' };
const TEMPLATE = { ...REMEDIATION, kind: 'FenceAgentsRemediationTemplate' };

const onVersion = (minor: string) => ({ version: async () => ({ major: '1', minor, gitVersion: '' }) });
const clock = new ManualClock();
const ports = { api: onVersion('25'), clock, metadata: async () => undefined, allowedOptions: [] };
const review = (kind, object, oldObject?, overrides = {}) =>
  validate({ uid: 'u', kind, object, oldObject }, { ...ports, ...overrides });
const paths = ({ faults }) => faults.map(({ path }) => path).sort();

const spec = {
  agent: 'fence_absent',
  sharedparameters: { '--ip': '{{.NodeName}}' },
  retrycount: -1,
  remediationStrategy: 'OutOfServiceTaint',
};
const FIELDS = ['agent', 'remediationStrategy', 'retrycount'];

it('accepts an empty policy, and names every fault of a bad one', async () => {
  expect(await review(POLICY, {})).toEqual({ faults: [], warnings: [] });
  const bad = { schedule: { timeZone: 'Mars/Olympus' }, blockers: { podSelectors: ['a in ('] }, maxFailures: -1 };
  expect(paths(await review(POLICY, { spec: bad }))).toEqual([
    'spec.blockers.podSelectors[0]',
    'spec.maxFailures',
    'spec.schedule.timeZone',
  ]);
});

it('accepts a rule that swallows a kernel, with a warning', async () => {
  const rules = [{ packages: ['linux-base'], actions: [{ type: 'None' }] }];
  const warnings = [expect.stringContaining('spec.rules[0].packages[0]: covers linux-base')];
  expect(await review(POLICY, { spec: { rules } })).toEqual({ faults: [], warnings });
});

it('names every fault of a remediation and of a template by its own path', async () => {
  expect(paths(await review(REMEDIATION, { spec }))).toEqual(FIELDS.map((field) => `spec.${field}`));
  expect(paths(await review(TEMPLATE, { spec: { template: { spec } } }))).toEqual(
    FIELDS.map((field) => `spec.template.spec.${field}`),
  );
  expect((await review(REMEDIATION, {})).faults).toEqual([{ path: 'spec', message: 'is required' }]);
});

it.each([
  { name: 'an update that leaves the spec alone', kind: REMEDIATION, object: { spec }, old: { spec: { ...spec } } },
  { name: 'a deletion', kind: REMEDIATION, object: null, old: { spec } },
  { name: 'a kind of the same name in another group', kind: { ...REMEDIATION, group: 'other' }, object: { spec } },
])('lets through $name', async ({ kind, object, old }) => {
  expect(await review(kind, object, old)).toEqual({ faults: [], warnings: [] });
});

it('only warns a program that creates a remediation, but refuses a later edit and its templates', async () => {
  const metadata = { ownerReferences: [{ kind: 'Machine' }] };
  const { faults, warnings } = await review(REMEDIATION, { metadata, spec });
  expect([faults, warnings.length]).toEqual([[], 3]);
  expect(paths(await review(REMEDIATION, { metadata, spec }, { spec: { ...spec, retrycount: 1 } }))).toHaveLength(3);
  expect(paths(await review(TEMPLATE, { metadata, spec: { template: { spec } } }))).toHaveLength(3);
});

it('refuses a shared address in a template, and in a remediation only for the nodes that share it', async () => {
  const shared = { agent: 'fence_ipmilan', nodeparameters: { '--ip': { a: 'one', b: 'one', c: 'two' } } };
  const faultsOf = async (kind, object) =>
    paths(await review(kind, object, undefined, { metadata: () => Promise.reject(new Error('busy')) }));
  const forC = { name: 'a', annotations: { 'remediation.medik8s.io/node-name': 'c' } };
  expect(await faultsOf(TEMPLATE, { metadata: { name: 'c' }, spec: { template: { spec: shared } } })).toEqual([
    'spec.template.spec.nodeparameters',
  ]);
  expect(await faultsOf(REMEDIATION, { metadata: { name: 'a' }, spec: shared })).toEqual(['spec.nodeparameters']);
  expect(await faultsOf(REMEDIATION, { metadata: { name: 'c' }, spec: shared })).toEqual([]);
  expect(await faultsOf(REMEDIATION, { metadata: forC, spec: shared })).toEqual([]);
});

describe('what cannot be looked up becomes a warning, and the other faults are still named', () => {
  it('the version', async () => {
    const api = { version: () => Promise.reject(new Error('no answer')) };
    const verdict = await review(REMEDIATION, { spec }, undefined, { api });
    expect(paths(verdict)).toEqual(['spec.agent', 'spec.retrycount']);
    expect(verdict.warnings).toEqual(['spec.remediationStrategy was not checked: no answer']);
  });

  it("an agent's options, before the API server gives up", async () => {
    const overrides = { api: onVersion('30+'), metadata: () => new Promise(() => undefined) };
    const verdict = review(REMEDIATION, { spec }, undefined, overrides);
    await clock.advance(2000);
    expect(paths(await verdict)).toEqual(['spec.retrycount']);
    expect((await verdict).warnings).toEqual([expect.stringContaining('fence_absent did not list')]);
  });
});

it('refuses a policy that waits for itself', async () => {
  const policy = (name: string) => ({ metadata: { name }, spec: { after: [{ policy: 'a' }] } });
  expect(paths(await review(POLICY, policy('a')))).toEqual(['spec.after[0].policy']);
  expect(paths(await review(POLICY, policy('b')))).toEqual([]);
});

it('gives a verdict on any spec', async () => {
  const fields = [...Object.keys(spec), 'nodeparameters', 'fallbacks', 'template', 'schedule', 'rules', 'drain'];
  const changes = fc.dictionary(fc.constantFrom(...fields), fc.jsonValue({ maxDepth: 2 }), { maxKeys: 2 });
  const specs = fc.oneof(
    fc.jsonValue(),
    changes.map((changed) => ({ ...spec, ...changed })),
  );
  const holds = async (kind, any) => (await review(kind, { spec: any })).faults.every(({ path }) => /^spec/.test(path));
  await fc.assert(fc.asyncProperty(fc.constantFrom(POLICY, REMEDIATION, TEMPLATE), specs, holds), {
    seed: 1,
    numRuns: 500,
  });
});

import { readdirSync } from 'node:fs';
import { expect, it } from '@jest/globals';
import { wholeObjects } from '../../scripts/docs/manifests.js';
import { readPages } from '../../scripts/docs/pages.js';
import { remediations, remediationTemplates } from '../../src/api/fencing-vocabulary.js';
import { projectPath } from '../../src/lab/project.js';
import { useLab } from './support/lab.js';

// No controller runs here, so the addresses in the samples are never called.
const lab = useLab({ workloads: false });
const metadata = { namespace: 'default', generateName: 'test-' };
const DEFAULTS = { retrycount: 5, retryinterval: '5s', timeout: '60s', remediationStrategy: 'ResourceDeletion' };

it.each([
  { name: 'only an agent', spec: {} },
  { name: "Go's durations", spec: { timeout: '1m0s', retryinterval: '1.5µs' } },
  { name: 'any retrycount', spec: { retrycount: -1 } },
  { name: 'a bare option', spec: { sharedparameters: { '--lanplus': '' }, nodeparameters: { '--ip': {} } } },
  { name: 'Secrets', spec: { sharedSecretName: '', nodeSecretNames: { n1: 'one' } } },
])('stores a remediation and a template with $name, and fills in the defaults', async (given) => {
  const spec = { agent: 'fence_x', ...given.spec };
  const remediation = await lab.api.create(remediations, { metadata, spec });
  const template = await lab.api.create(remediationTemplates, { metadata, spec: { template: { spec } } });
  expect([remediation.spec, template.spec?.template.spec]).toEqual(Array(2).fill({ ...DEFAULTS, ...spec }));
});

it.each([
  { spec: { agent: 'ipmilan' }, field: 'spec.agent' },
  { spec: { agent: 'fence_x', timeout: '60' }, field: 'spec.timeout' },
  { spec: { agent: 'fence_x', remediationStrategy: 'Reboot' }, field: 'spec.remediationStrategy' },
])('refuses a bad $field', async ({ spec, field }) => {
  await expect(lab.api.create(remediations, { metadata, spec })).rejects.toThrow(field);
});

it.each(readdirSync(projectPath('config/samples')))('the sample %s is valid', async (name) => {
  const file = projectPath(`config/samples/${name}`);
  expect(await lab.kubectl(['create', '--dry-run=server', '--validate=strict', '-f', file])).toContain('created');
  expect(await lab.rekindle(['validate', file])).toMatchObject({ code: 0 });
});

const examples = (await readPages())
  .map((page) => ({ path: page.path, objects: wholeObjects(page) }))
  .filter(({ objects }) => objects.length > 0);

it.each(examples)('the API server accepts the manifests in $path', async ({ objects }) => {
  const namespaces = new Set(objects.flatMap((object) => object.metadata?.namespace ?? []));
  for (const name of namespaces) await lab.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } });
  const input = objects.map((object) => JSON.stringify(object)).join('\n');
  const output = await lab.kubectl(['apply', '--dry-run=server', '--validate=strict', '-f', '-'], input);
  expect(output.match(/server dry run/g)).toHaveLength(objects.length);
});

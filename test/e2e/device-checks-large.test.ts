import { beforeAll, expect, it } from '@jest/globals';
import { secrets } from '../../src/api/builtin.js';
import { findCondition } from '../../src/api/conditions.js';
import { DEFAULT_NAMESPACE as namespace } from '../../src/api/install.js';
import { secretVersionSource } from '../../src/controllers/device-checks/sources.js';
import { Cache } from '../../src/kube/cache.js';
import { list } from '../../src/kube/list.js';
import { systemClock as clock } from '../../src/utils/clock.js';
import { recordedLog } from '../support/recorded-log.js';
import { fencing } from './support/fencing.js';
import { useLab } from './support/lab.js';

const lab = useLab({ workloads: false, allowForbidden: true });
const far = fencing(lab);

const untilResult = (template: string, want: string) =>
  lab.eventually(async () =>
    expect((await far.template(template)).status?.deviceCheck?.nodes.worker.result).toBe(want),
  );

beforeAll(async () => {
  far.addAgents();
  await lab.addNode('worker');
});

it('does not write the status for each node of a validation sample', async () => {
  const controller = await lab.startController();
  const names = Array.from({ length: 150 }, (_, i) => `sampled-${i}`);
  const outlets = names.map((name) => far.outlet(name));
  outlets[99].holdAt('before-status');
  const plugs = Object.fromEntries(names.map((name, i) => [name, outlets[i].plug]));
  const startedAt = Date.now();
  const spec = { agent: 'fence_script', nodeparameters: { '--plug': plugs } };
  await far.createTemplate('sample', spec, { statusValidationSample: '100%' });
  const status = async () => (await far.template('sample')).status;

  await lab.eventually(async () => expect(Object.keys((await status())?.validationPassed ?? {})).toHaveLength(149));
  outlets[99].letGo();
  await lab.eventually(async () =>
    expect(findCondition((await status())?.conditions, 'FenceAgentStatusValidationSucceeded')?.status).toBe('True'),
  );

  await controller.terminate();
  const writes = lab.requests().filter(({ resource }) => resource === 'fenceagentsremediationtemplates/status');
  // One at each end and one in ten seconds, with room for a conflict.
  expect(writes.length).toBeLessThanOrEqual(4 + (Date.now() - startedAt) / 10_000);
  await lab.kubectl(['delete', 'fartemplate', 'sample', '-n', namespace]);
});

it('is sent no data of Secrets, by a list or a watch', async () => {
  await far.setSecret('listed', { key: 'value' });
  const source = { ...secretVersionSource(namespace), trim: undefined };
  const cache = new Cache(source, { api: lab.api, clock, log: recordedLog() });
  const stop = new AbortController();
  const running = cache.run(stop.signal);
  await cache.untilListed();
  await far.setSecret('watched', { key: 'value' });
  await lab.waitFor('the second Secret', () => cache.get(`${namespace}/watched`)).finally(() => stop.abort());
  await running;
  expect([...cache.values()].map((secret) => [secret.metadata.name, 'data' in secret])).toEqual([
    ['listed', false],
    ['watched', false],
  ]);
});

it('follows a Secret among others that no one reply could hold', async () => {
  const data = { blob: Buffer.alloc(1_040_000).toString('base64') };
  for (let i = 0; i < 100; i++) await lab.api.create(secrets, { metadata: { namespace, name: `large-${i}` }, data });
  await far.setSecret('own', { '--plug': lab.workspace.path('absent') });
  await far.createTemplate('among', { agent: 'fence_script', nodeSecretNames: { worker: 'own' } });
  const controller = await lab.startController();

  await untilResult('among', 'Failed');
  await far.setSecret('own', { '--plug': far.outlet('worker').plug });
  await untilResult('among', 'On');

  await controller.terminate();
  const whole = await list(
    lab.api,
    secrets,
    { namespace },
    { timeoutMs: 90_000, trim: ({ metadata }) => ({ metadata }) },
  );
  expect(whole.filter(({ metadata }) => metadata.name.startsWith('large-'))).toHaveLength(100);
});

it('checks devices when it may not list Secrets', async () => {
  const role = JSON.parse(await lab.kubectl(['get', 'role', 'rekindle-controller', '-n', namespace, '-o', 'json']));
  for (const rule of role.rules) if (rule.resources.includes('secrets')) rule.verbs = ['get'];
  await lab.kubectl(['replace', '-f', '-'], JSON.stringify(role));
  const controller = await lab.startController();

  await far.createTemplate('unlisted', far.device('worker', far.outlet('worker')));

  await untilResult('unlisted', 'On');
  expect(controller.log()).toMatch(/"resource":"secrets".*forbidden/);
});

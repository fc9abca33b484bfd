import { existsSync, readFileSync } from 'node:fs';
import { expect, it } from '@jest/globals';
import YAML from 'yaml';
import { useLab } from './support/lab.js';

const lab = useLab({ workloads: false });

const SERVICE_MONITORS = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: 'servicemonitors.monitoring.coreos.com' },
  spec: {
    group: 'monitoring.coreos.com',
    names: { kind: 'ServiceMonitor', plural: 'servicemonitors' },
    scope: 'Namespaced',
    versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }],
  },
};

function kured(name: string, container: object, annotations = {}) {
  const labels = { app: name };
  const pod = {
    nodeSelector: { pool: name },
    containers: [{ name: 'main', image: 'example.com/kured:1.17.0', ...container }],
  };
  return {
    apiVersion: 'apps/v1',
    kind: 'DaemonSet',
    metadata: { name, namespace: 'default', annotations },
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: pod } },
  };
}

it('turns a running kured into a policy that the cluster accepts', async () => {
  expect(await lab.rekindle(['import', 'kured'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('has no DaemonSet'),
  });

  const metadata = { name: 'settings', namespace: 'default' };
  const args = [
    '--ds-name=workers',
    '--ds-namespace=default',
    '--reboot-days=sa',
    '--start-time=10pm',
    '--end-time=4am',
  ];
  const envFrom = [{ configMapRef: { name: 'settings' } }, { secretRef: { name: 'settings' } }];
  await lab.apply(
    { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { KURED_TIME_ZONE: 'Asia/Tokyo', KURED_PERIOD: '5m' } },
    { apiVersion: 'v1', kind: 'Secret', metadata, stringData: { KURED_NOTIFY_URL: 'discord://hunter2@1' } },
    kured('workers', { args, envFrom }, { 'weave.works/kured-node-lock': '{"nodeID":"manual"}' }),
    kured('storage', {}),
  );
  expect((await lab.rekindle(['import', 'kured'])).stderr).toContain('default/storage, default/workers');

  const monitor = { name: 'workers', namespace: 'default', labels: { release: 'prometheus' } };
  await lab.apply(SERVICE_MONITORS);
  await lab.eventually(() =>
    lab.apply({ apiVersion: 'monitoring.coreos.com/v1', kind: 'ServiceMonitor', metadata: monitor }),
  );
  const valuesFile = lab.workspace.path('values.yaml');
  const result = await lab.rekindle(['import', 'kured', '--daemonset', 'default/workers', '--values-out', valuesFile]);
  expect(result).toMatchObject({ code: 0, stderr: expect.stringContaining('kured is paused by hand') });
  expect(JSON.stringify(result)).not.toContain('hunter2');
  expect(YAML.parse(readFileSync(valuesFile, 'utf8'))).toMatchObject({
    agent: { enabled: true, nodeSelector: { pool: 'workers' }, period: '5m' },
    controller: { kuredDaemonSet: 'default/workers' },
    serviceMonitor: { enabled: true, labels: monitor.labels },
  });

  await lab.kubectl(['apply', '--validate=strict', '-f', '-'], result.stdout);
  const stored = await lab.kubectl(['get', 'rebootpolicies', '-o', 'yaml']);
  expect(YAML.parse(stored).items[0].spec).toMatchObject({
    paused: true,
    drain: { timeout: '0s' },
    notifications: [{ secretName: 'settings', key: 'KURED_NOTIFY_URL' }],
  });
  expect(await lab.rekindle(['validate', '-'], { input: stored })).toMatchObject({
    code: 0,
    stdout: 'Checked 1 object: no faults.\n',
  });
  const windows = await lab.rekindle(['windows', '-', '--from', '2026-01-01', '--count', '2', '-o', 'json'], {
    input: stored,
  });
  expect(JSON.parse(windows.stdout)).toEqual([
    { start: '2026-01-02T15:00:00Z', end: '2026-01-02T19:00:00Z' },
    { start: '2026-01-03T13:00:00Z', end: '2026-01-03T15:00:00Z' },
  ]);
});

it('writes nothing until a variable is given, and reads a file saved on Windows', async () => {
  const text = '\ufeffconfiguration:  \r\n  timeZone: ${TZ}\r\n---\r\n';
  const [file, valuesFile] = [
    lab.workspace.write('windows.yaml', Buffer.from(text, 'utf16le')),
    lab.workspace.path('out.yaml'),
  ];
  const refused = await lab.rekindle(['import', 'kured', file, '--values-out', valuesFile]);
  expect(refused).toEqual({ code: 1, stdout: '', stderr: expect.stringContaining('--var TZ=VALUE') });
  expect(existsSync(valuesFile)).toBe(false);
  const { stdout } = await lab.rekindle(['import', 'kured', file, '--var', 'TZ=Europe/Oslo', '-o', 'json']);
  expect(JSON.parse(stdout).spec.schedule.timeZone).toBe('Europe/Oslo');
});

it('validates as the API server does, and one bad file stops no other', async () => {
  const specs = {
    'a-null': 'drain:',
    'b-date': 'schedule: {freezes: [{from: 2026-12-20, until: 2026-12-21}], windows: [{start: 22:00}]}',
    'c-yes': 'paused: yes',
    'd-no': 'postRebootNodeLabels: {due: no}',
    'e-unknown': 'schedule: {timezone: UTC}',
    'f-number': 'lockTtl: 0',
    'g-syntax': 'paused: [',
    'h-rule': 'rules: [{files: [/a], actions: [{type: Reload}]}]',
  };
  const refused = [];
  for (const [name, spec] of Object.entries(specs)) {
    const text = `apiVersion: rekindle.dev/v1alpha1\nkind: RebootPolicy\nmetadata: {name: a}\nspec:\n  ${spec}`;
    const file = lab.workspace.write(`policies/${name}.yaml`, text);
    await lab.kubectl(['create', '--dry-run=server', '--validate=strict', '-f', file]).catch(() => refused.push(file));
  }
  const { code, stdout } = await lab.rekindle(['validate', lab.workspace.path('policies'), '-o', 'json']);
  expect(refused).toHaveLength(5);
  expect(JSON.parse(stdout).faults.map(({ file, line }) => [file, line])).toEqual(refused.map((file) => [file, 5]));
  expect(code).toBe(1);
});

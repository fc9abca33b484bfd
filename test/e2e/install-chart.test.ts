import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import { CONTROLLER_POD_LABELS } from '../../src/api/reboot-vocabulary.js';
import { DEFAULT_KUBERNETES_VERSION, kubernetesPrograms } from '../../src/lab/install/kubernetes.js';
import { outputOf } from '../../src/lab/programs.js';
import { projectPath } from '../../src/lab/project.js';
import { HELM_VERSION, OLD_HELM_VERSION } from '../rigs/install/helm.js';
import { CHART, helm, objectsOf } from './support/helm.js';

const VERSION = JSON.parse(readFileSync(projectPath('package.json'), 'utf8')).version;

async function render(values = {}, version = DEFAULT_KUBERNETES_VERSION) {
  const args = ['template', 'rekindle', CHART, '--namespace=rekindle-system', `--kube-version=${version}`];
  return objectsOf(await helm(args, { values: { crds: { install: false }, ...values } }));
}

const ofKind = (objects, kind: string) => objects.filter((object) => object.kind === kind);
const podsOf = (objects) => objects.flatMap(({ spec }) => spec?.template?.spec ?? []);
const agentPods = async (agent: object) => podsOf(ofKind(await render({ agent }), 'DaemonSet'));

it('installs the same as config/default', async () => {
  const kubectl = join(await kubernetesPrograms(DEFAULT_KUBERNETES_VERSION), 'kubectl');
  const kustomized = objectsOf(await outputOf(kubectl, ['kustomize', projectPath('config/default')]));
  const charted = await render({ crds: { install: true }, cleanup: { enabled: false } });
  const comparable = (objects) =>
    Object.fromEntries(
      objects
        .filter(({ kind }) => kind !== 'Namespace')
        .map(({ metadata, ...rest }) => [`${rest.kind} ${metadata.namespace}/${metadata.name}`, rest]),
    );
  expect(comparable(kustomized)).toEqual(comparable(charted));
  expect(ofKind(charted, 'Deployment')[0].spec.template.metadata.labels).toEqual(CONTROLLER_POD_LABELS);
});

it.each([
  { values: { agnet: {} }, names: "'agnet' not allowed" },
  { values: { agent: { sentinel: '/run/x' } }, names: "'sentinel' not allowed" },
  { values: { agent: { enabled: 'false' } }, names: '/agent/enabled' },
  { values: { agent: { period: '1 hour' } }, names: '/agent/period' },
  { values: { agent: { rebootMethod: 'kexec' } }, names: '/agent/rebootMethod' },
  { values: { agent: { pools: { rhel: { rebootComand: 'x' } } } }, names: "'rebootComand' not allowed" },
  { values: { agent: { pools: { a: { nodeSelector: { os: 'a' } }, b: {} } } }, names: 'agent.pools.b needs' },
  { values: { agent: { period: '0s' } }, names: '/agent/period' },
  { values: { agent: { rebootCommand: 'sync && reboot' } }, names: 'agent.rebootCommand runs with no shell' },
  {
    values: { agent: { rebootMethod: 'signal', watchPaths: ['/etc'] } },
    names: '/etc would show the agent the whole host',
  },
  { values: { controller: { kuredDaemonSet: 'Kube/Kured' } }, names: '/controller/kuredDaemonSet' },
  { values: { controller: { replicas: null } }, names: 'controller.replicas' },
  { values: { image: { tag: 1.1 } }, names: '/image/tag' },
  { values: { controller: { resources: { limit: {} } } }, names: "'limit' not allowed" },
  { values: { secretNamespaces: ['*'] }, names: '/secretNamespaces/0' },
])('refuses a bad value, and says: $names', async ({ values, names }) => {
  await expect(render(values)).rejects.toThrow(names);
});

it('gives each pool its own DaemonSet, with the shared settings where it has none', async () => {
  const pools = {
    debian: { nodeSelector: { os: 'debian' } },
    rhel: { nodeSelector: { os: 'rhel' }, rebootSentinel: '', tolerations: [], image: { repository: 'slim' } },
  };
  const [debian, rhel, ...others] = await agentPods({ rebootSentinel: '/run/patched', pools });
  expect(others).toEqual([]);
  expect(debian).toMatchObject({ nodeSelector: { os: 'debian' }, tolerations: [{ operator: 'Exists' }] });
  expect(debian.containers[0].args).toContain('--reboot-sentinel=/run/patched');
  expect(rhel).toMatchObject({
    nodeSelector: { os: 'rhel' },
    tolerations: [],
    containers: [{ image: `slim:${VERSION}` }],
  });
  expect(rhel.containers[0].args.join(' ')).not.toContain('sentinel');
});

it.each([
  { agent: { rebootMethod: 'signal' }, folders: ['/run'] },
  { agent: { rebootMethod: 'signal', rebootSentinel: '/srv/due' }, folders: ['/srv', '/run/systemd/inhibit'] },
  { agent: { rebootMethod: 'signal', rebootSentinel: '/srv/due', ignoreInhibitors: true }, folders: ['/srv'] },
])("shows an unprivileged agent the host's inhibitors, unless it ignores them: $agent", async ({ agent, folders }) => {
  const [{ containers, volumes }] = await agentPods(agent);
  const paths = volumes.filter(({ name }) => !['state', 'os-release'].includes(name)).map((each) => each.hostPath.path);
  expect([paths, containers[0].args.includes('--ignore-inhibitors')]).toEqual([folders, 'ignoreInhibitors' in agent]);
});

it.each([
  { agent: {}, privileged: true },
  { agent: { rebootMethod: 'signal' }, privileged: undefined },
  { agent: { rebootMethod: 'signal', rebootSentinelCommand: 'check' }, privileged: true },
  { agent: { rebootMethod: 'signal', allowUnits: ['crio'] }, privileged: true },
  { agent: { rebootMethod: 'signal', needrestart: true }, privileged: true },
])('is privileged only to run commands on the host: $agent', async ({ agent, privileged }) => {
  const [{ containers }] = await agentPods(agent);
  expect(containers[0].securityContext.privileged).toBe(privileged);
  expect(containers[0].args.includes('--host-exec=nsenter')).toBe(privileged ?? false);
});

it('shows an unprivileged agent the folders that it watches, read-only', async () => {
  const watchPaths = ['/etc/containerd/config.toml', '/etc/crio/'];
  const [pod] = await agentPods({ rebootMethod: 'signal', rebootSentinel: '/var/run/reboot-required', watchPaths });
  expect(pod.containers[0].volumeMounts.slice(1)).toMatchObject([
    { mountPath: '/host/etc/containerd', readOnly: true },
    { mountPath: '/host/etc/crio', readOnly: true },
    { mountPath: '/host/var/run', readOnly: true },
  ]);
});

it("lets the user's NODE_OPTIONS replace ours", async () => {
  const extraEnv = [{ name: 'NODE_OPTIONS', value: '--use-openssl-ca' }];
  const [pod] = await agentPods({ extraEnv });
  expect(pod.containers[0].env.filter(({ name }) => name === 'NODE_OPTIONS')).toEqual(extraEnv);
});

it('lets the controller and the clean-up scale Deployments only on request', async () => {
  const holders = async (values: object) =>
    ofKind(await render(values), 'ClusterRoleBinding')
      .filter(({ roleRef }) => roleRef.name === 'rekindle-surge')
      .flatMap(({ subjects }) => subjects.map(({ name }) => name));
  expect(await holders({})).toEqual([]);
  expect(await holders({ controller: { allowSurge: true } })).toEqual(['rekindle-controller', 'rekindle-cleanup']);
});

it.each([
  { values: {}, mayEvict: true },
  { values: { agent: { enabled: false } }, mayEvict: false },
  { values: { agent: { enabled: false }, webhook: { enabled: false } }, mayEvict: false },
  { values: { agent: { enabled: false }, controller: { allowDrain: true } }, mayEvict: true },
  { values: { agent: { enabled: false }, fleetLock: { enabled: true } }, mayEvict: true },
])('lets the controller drain only where that is needed: $values', async ({ values, mayEvict }) => {
  const objects = await render(values);
  const { rules } = ofKind(objects, 'ClusterRole').find(({ metadata }) => metadata.name === 'rekindle-controller');
  expect(rules.some(({ resources }) => resources?.includes('pods/eviction'))).toBe(mayEvict);
  expect(podsOf(ofKind(objects, 'Deployment'))[0].containers[0].args.includes('--drain=false')).toBe(!mayEvict);
});

it('has a Service, a port and rights for FleetLock only on request', async () => {
  const parts = async (values: object) => {
    const objects = await render({ ...values, networkPolicy: { enabled: true } });
    const holders = objects.filter((each) => each.kind !== 'ClusterRole' && /fleetlock/.test(JSON.stringify(each)));
    return Object.fromEntries(holders.map((each) => [each.kind, each]));
  };
  expect(await parts({})).toEqual({});
  const service = { type: 'NodePort', clusterIP: '10.96.0.15', nodePort: 30082 };
  const on = await parts({ fleetLock: { enabled: true, service } });
  expect(Object.keys(on).sort()).toEqual(['ClusterRoleBinding', 'Deployment', 'NetworkPolicy', 'Service']);
  expect(on.Service.spec).toMatchObject({
    clusterIP: '10.96.0.15',
    externalTrafficPolicy: 'Local',
    ports: [{ nodePort: 30082, targetPort: 'fleetlock' }],
  });
});

it('passes the brakes on', async () => {
  const brakes = { maxConcurrentFences: 2, maxFencesPerNode: 3, maxFencesPerNodePeriod: '2h', maxFenceProcesses: 8 };
  const [{ containers }] = podsOf(ofKind(await render({ controller: brakes }), 'Deployment'));
  expect(containers[0].args.filter((arg) => arg.startsWith('--max-'))).toEqual([
    '--max-concurrent-fences=2',
    '--max-fences-per-node=3',
    '--max-fences-per-node-period=2h',
    '--max-fence-processes=8',
  ]);
});

it.each([
  { controller: { recordRetention: '400d', maxRecords: 100_000 }, want: ['400d', '100000'] },
  { controller: { recordRetention: '0s', maxRecords: 0 }, want: ['0s', '0'] },
])('passes the limits on records on: $want', async ({ controller, want }) => {
  const [{ containers }] = podsOf(ofKind(await render({ controller }), 'Deployment'));
  expect(containers[0].args.filter((arg) => arg.includes('record'))).toEqual([
    `--record-retention=${want[0]}`,
    `--max-records=${want[1]}`,
  ]);
});

it('keeps a command as it was written', async () => {
  const [pod] = await agentPods({ rebootCommand: `sh -c 'echo "$(NODE_NAME): $$" # <ü>\n'` });
  // Kubernetes turns each $$ into $.
  expect(pod.containers[0].args).toContain(`--reboot-command=sh -c 'echo "$$(NODE_NAME): $$$$" # <ü>\n'`);
});

it("does not give the agent's own image the digest of the other", async () => {
  const digest = `sha256:${'a'.repeat(64)}`;
  const pods = podsOf(
    await render({ image: { repository: 'full', digest }, agent: { image: { repository: 'slim' } } }),
  );
  expect(new Set(pods.map(({ containers }) => containers[0].image))).toEqual(
    new Set([`full@${digest}`, `slim:${VERSION}`]),
  );
});

it.each([
  { version: '1.29.9-eks-1', policies: 0 },
  { version: '1.30.0-gke.1', policies: 1 },
])('confines agents where the cluster can: $version', async ({ version, policies }) => {
  expect(ofKind(await render({}, version), 'ValidatingAdmissionPolicy')).toHaveLength(policies);
});

it.each([
  { version: OLD_HELM_VERSION, flags: [], policies: 1 },
  { version: HELM_VERSION, flags: [], policies: 1 },
  { version: OLD_HELM_VERSION, flags: ['--kube-version=1.29.4'], policies: 0 },
  { version: OLD_HELM_VERSION, flags: ['--kube-version=1.28'], policies: 0 },
  { version: HELM_VERSION, flags: ['--kube-version=1.29.0'], policies: 0 },
  // As Argo CD calls it.
  { version: OLD_HELM_VERSION, flags: ['--kube-version=1.29', '--api-versions=apps/v1/DaemonSet'], policies: 0 },
])('leaves agents unconfined only for a cluster known to be old: Helm $version $flags', async (row) => {
  const objects = objectsOf(await helm(['template', CHART, ...row.flags], { version: row.version }));
  expect(ofKind(objects, 'ValidatingAdmissionPolicy')).toHaveLength(row.policies);
});

it("keeps Argo CD and Flux from deleting what would take users' objects along", async () => {
  const kubectl = join(await kubernetesPrograms(DEFAULT_KUBERNETES_VERSION), 'kubectl');
  const kustomized = objectsOf(await outputOf(kubectl, ['kustomize', projectPath('config/default')]));
  const holders = [...kustomized, ...(await render({ crds: { install: true } }))].filter(({ kind }) =>
    ['Namespace', 'CustomResourceDefinition'].includes(kind),
  );
  expect(holders.length).toBeGreaterThan(8);
  for (const { metadata } of holders) {
    expect(metadata).toMatchObject({
      annotations: {
        'argocd.argoproj.io/sync-options': 'Prune=false,Delete=false',
        'kustomize.toolkit.fluxcd.io/prune': 'disabled',
      },
    });
  }
});

it("has the role that OpenShift's MachineHealthCheck collects", async () => {
  const label = 'rbac.ext-remediation/aggregate-to-ext-remediation';
  const collected = ofKind(await render(), 'ClusterRole').filter(({ metadata }) => metadata.labels[label] === 'true');
  expect(collected.flatMap(({ rules }) => rules)).toMatchObject([
    { resources: ['fenceagentsremediations'], verbs: expect.arrayContaining(['get', 'create', 'delete']) },
    { resources: ['fenceagentsremediationtemplates'], verbs: expect.arrayContaining(['get']) },
  ]);
});

it('builds the image from one exact version of Node.js', () => {
  expect(readFileSync(projectPath('Dockerfile'), 'utf8')).toMatch(/^ARG BASE=node:\d+\.\d+\.\d+-/m);
});

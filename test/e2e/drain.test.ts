import { createServer } from 'node:https';
import { json } from 'node:stream/consumers';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { nodes, pods } from '../../src/api/builtin.js';
import { isPodReady } from '../../src/api/pod.js';
import { disruptionBudgets } from '../../src/api/workloads.js';
import { list } from '../../src/kube/list.js';
import { HOUR } from '../../src/utils/duration.js';
import { issueCertificate } from '../../src/webhook/certificate.js';
import { budgetManifest, consistently, useLab, workloadManifest } from './support/lab.js';
import { ONE_REBOOT, reboots } from './support/reboots.js';

const lab = useLab({ allowForbidden: true });
const { pool, setSpec, status, reasons, until, untilDone, untilWaiting } = reboots(lab);
const tolerations = [{ operator: 'Exists' }];

let controller;
beforeAll(async () => {
  controller = await lab.startController({ args: ['--leader-elect=false'] });
});

const untilReady = (app: string, count = 1) =>
  lab.waitFor(`the pods of ${app}`, () => list(lab.api, pods, { labelSelector: `app=${app}` }), {
    until: (found) => found.filter((pod) => isPodReady(pod) && !pod.metadata.deletionTimestamp).length === count,
  });
const evictions = (prefix: string) =>
  lab
    .requests()
    .filter(({ resource, name, code }) => resource === 'pods/eviction' && code < 300 && name.startsWith(prefix));
const events = (node: string) =>
  lab.kubectl(['get', 'events', '-A', `--field-selector=involvedObject.name=${node}`, '-o', 'jsonpath={..message}']);

describe('pods that come back', () => {
  it('are evicted once, whatever brings them back, also across a change of leader', async () => {
    const [machine] = await pool('back', 1, { rebootDelay: '2s' });
    const spec = { tolerations, nodeSelector: { pool: 'back' } };
    const apps = ['back-tolerant', 'back-set', 'back-pinned'];
    await lab.apply(
      workloadManifest('Deployment', 'back-tolerant', { spec }),
      workloadManifest('StatefulSet', 'back-set', { spec }),
      workloadManifest('Deployment', 'back-pinned', { node: machine.name }),
    );
    await lab.addPod('back-bare', { node: machine.name });
    await lab.addPod('back-guard', { node: machine.name });
    await lab.apply(budgetManifest('back-guard', { minAvailable: 1 }));
    for (const app of apps) await untilReady(app);

    machine.requireReboot();
    await untilWaiting(machine.name, 'DisruptionBudget');
    await lab.eventually(async () =>
      expect(await lab.api.get(pods, { namespace: 'default', name: 'back-bare' })).toBeUndefined(),
    );
    await controller.kill();
    await lab.addPod('back-bare', { node: machine.name });
    for (const app of apps) await untilReady(app);
    await lab.kubectl(['delete', 'pdb', 'back-guard']);
    await controller.start();

    await untilDone(machine.name);
    expect(machine.events()).toEqual(ONE_REBOOT);
    expect([...apps, 'back-bare'].map((app) => evictions(app).length)).toEqual([1, 1, 1, 1]);
    await lab.eventually(async () => expect(await lab.podsOn(machine.name)).toHaveLength(4));
  });

  it('do not go down with the node unless their budget allows that for all of them', async () => {
    const [machine] = await pool('pair', 1);
    const spec = { tolerations, nodeSelector: { pool: 'pair' } };
    await lab.apply(
      workloadManifest('Deployment', 'pair', { replicas: 2, spec }),
      budgetManifest('pair', { minAvailable: 1 }),
    );
    await untilReady('pair', 2);

    machine.requireReboot();

    await lab.eventually(async () =>
      expect(await untilWaiting(machine.name, 'DisruptionBudget')).toMatch(
        /^Pod default\/pair-\S+, default\/pair-\S+ came back .* PodDisruptionBudget default\/pair allows only 1$/,
      ),
    );
    expect([machine.events(), evictions('pair').length]).toEqual([[], 2]);
    await lab.apply(budgetManifest('pair', { minAvailable: 0 }));
    await untilDone(machine.name);
  });

  it('use up their budget while they are down, though Kubernetes still counts them as Ready', async () => {
    const [first, second] = await pool('apart', 2, { maxUnavailable: 2, rebootDelay: '3s' });
    const apart = { labelSelector: { matchLabels: { app: 'apart' } }, topologyKey: 'kubernetes.io/hostname' };
    const affinity = { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [apart] } };
    const spec = { tolerations, affinity, nodeSelector: { pool: 'apart' } };
    await lab.apply(
      workloadManifest('Deployment', 'apart', { replicas: 2, spec }),
      budgetManifest('apart', { minAvailable: 1 }),
    );
    await untilReady('apart', 2);
    // This holds the drain until the evicted pod is back.
    await lab.addPod('guard', { node: first.name });
    await lab.apply(budgetManifest('guard', { minAvailable: 1 }));
    first.holdBoot();
    first.requireReboot();
    await lab.waitFor('the eviction', () => evictions('apart').length);
    await untilReady('apart', 2);
    await lab.kubectl(['delete', 'pdb', 'guard']);
    await lab.eventually(() => expect(first.events()).toEqual(['reboot-command']));

    second.requireReboot();

    const message = await untilWaiting(second.name, 'DisruptionBudget');
    expect(evictions('apart')).toHaveLength(1);
    expect(message).toContain('on another node');
    first.releaseBoot();
    await untilDone(second.name);
  });
});

it('is not held by a finished pod with a finalizer', async () => {
  const [machine] = await pool('finished', 1, { drain: { timeout: '10s' } });
  const { metadata } = await lab.addPod('finished', { node: machine.name });
  await lab.api.patch(pods, metadata, { metadata: { finalizers: ['example.com/keep'] } });
  await lab.api.patch(pods, metadata, { status: { phase: 'Succeeded' } }, { subresource: 'status' });

  machine.requireReboot();

  const { history } = await lab.waitFor('an end', () => status(machine.name), { until: (found) => found.history });
  expect(history).toMatchObject([{ outcome: 'Succeeded' }]);
});

describe('volumes', () => {
  const inUse = (name: string) => `kubernetes.io/csi/csi.example.com^${name}`;
  const setInUse = (name: string, ...volumes: string[]) =>
    lab.api.patch(nodes, { name }, { status: { volumesInUse: volumes.map(inUse) } }, { subresource: 'status' });

  async function addVolume(name: string) {
    const common = { accessModes: ['ReadWriteOnce'], storageClassName: '' };
    const [size, csi] = [{ storage: '1Gi' }, { driver: 'csi.example.com', volumeHandle: name }];
    await lab.apply(
      { apiVersion: 'v1', kind: 'PersistentVolume', metadata: { name }, spec: { ...common, csi, capacity: size } },
      {
        ...{ apiVersion: 'v1', kind: 'PersistentVolumeClaim', metadata: { name, namespace: 'default' } },
        spec: { ...common, volumeName: name, resources: { requests: size } },
      },
    );
    return [{ name: 'data', persistentVolumeClaim: { claimName: name } }];
  }

  it("of evicted pods hold the reboot until they are unmounted, and a DaemonSet's do not", async () => {
    const [machine] = await pool('disk', 1);
    const spec = { volumes: await addVolume('logs'), nodeSelector: { pool: 'disk' } };
    await lab.apply(workloadManifest('DaemonSet', 'disk-logs', { spec }));
    await lab.addPod('disk-db', { node: machine.name, spec: { volumes: await addVolume('db') } });
    await untilReady('disk-logs');
    await setInUse(machine.name, 'db', 'logs');

    machine.requireReboot();

    expect(await untilWaiting(machine.name, 'Volumes')).toBe(`Waiting for volume ${inUse('db')} to be unmounted`);
    await controller.restart();
    await consistently(() => expect(machine.events()).toEqual([]), 1500);
    await setInUse(machine.name, 'logs');
    await untilDone(machine.name);
    expect(await events(machine.name)).not.toContain('still in use');
  });

  it('hold it no longer than volumeTimeout, and then give a warning', async () => {
    const [machine] = await pool('stuck', 1, { drain: { volumeTimeout: '2s' } });
    await setInUse(machine.name, 'stuck');

    machine.requireReboot();

    await untilDone(machine.name);
    await lab.eventually(async () => expect(await events(machine.name)).toContain(`${inUse('stuck')} is still in use`));
  });
});

describe("with KubeVirt's webhook", () => {
  const labels = { 'kubevirt.io': 'virt-launcher' };
  const evacuating = new Set<string>();

  function refusalFor(name: string): string {
    if (name.includes('fixed')) return `VMI ${name} is configured with an eviction strategy but is not live-migratable`;
    const again = evacuating.has(name) ? 'Evacuation in progress: ' : '';
    evacuating.add(name);
    return `${again}Eviction triggered evacuation of VMI "default/${name}"`;
  }

  beforeAll(async () => {
    const pair = await issueCertificate('localhost', Date.now() + HOUR);
    const server = createServer(pair, async (incoming, outgoing) => {
      const { request, ...review } = await json(incoming);
      const allowed = !request.name.startsWith('virt-launcher-');
      const refusal = allowed ? undefined : { code: 429, message: refusalFor(request.name) };
      outgoing.end(JSON.stringify({ ...review, response: { uid: request.uid, allowed, status: refusal } }));
    });
    const port = await lab.workspace.ports.reserve();
    server.listen(port, '127.0.0.1');
    lab.workspace.signal.addEventListener('abort', () => server.close().closeAllConnections());
    const webhook = {
      name: 'virt-launcher-eviction-interceptor.kubevirt.io',
      clientConfig: { url: `https://localhost:${port}`, caBundle: btoa(pair.cert) },
      rules: [{ apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['pods/eviction'] }],
      ...{ admissionReviewVersions: ['v1'], sideEffects: 'NoneOnDryRun' },
    };
    await lab.apply({
      ...{ apiVersion: 'admissionregistration.k8s.io/v1', kind: 'ValidatingWebhookConfiguration' },
      ...{ metadata: { name: 'virt-api' }, webhooks: [webhook] },
    });
    const probe = { namespace: 'default', name: 'virt-launcher-probe' };
    await lab.eventually(() => expect(lab.api.evict(probe, {})).rejects.toThrow('evacuation'));
  });

  it.each([
    { name: 'timeout', drain: { onTimeout: 'Reboot' }, force: false },
    { name: 'force', drain: {}, force: true },
  ])('a migration outlasts the time-out with $name, and a change of leader', async ({ name, drain, force }) => {
    const [machine] = await pool(name, 1, { drain: { timeout: '1s', ...drain } });
    const { metadata } = await lab.addPod(`virt-launcher-${name}`, { node: machine.name, labels });

    await setSpec(machine.name, { request: { id: 'now', force } });

    const waitingFor = [
      { reason: 'Migration', message: `KubeVirt is migrating the VM of pod default/${metadata.name}` },
      { reason: 'Migration', message: expect.stringContaining('has timed out, but the VM') },
    ];
    await until(machine.name, { waitingFor });
    await controller.restart();
    await consistently(async () => expect((await status(machine.name)).work).not.toHaveProperty('drainForced'), 1500);
    expect(machine.events()).toEqual([]);
    // KubeVirt leaves the source pod behind, finished.
    await lab.api.patch(pods, metadata, { status: { phase: 'Succeeded' } }, { subresource: 'status' });
    await untilDone(machine.name);
  });

  it('a VM that can never migrate is said to be so, and does not outlast a forced time-out', async () => {
    const [machine] = await pool('fixed', 1, { drain: { timeout: '10s', onTimeout: 'Reboot' } });
    await lab.addPod('virt-launcher-fixed', { node: machine.name, labels });

    machine.requireReboot();

    expect(await untilWaiting(machine.name, 'NotMigratable')).toContain(
      'virt-launcher-fixed: its VM cannot be live-migrated',
    );
    await untilDone(machine.name);
  });
});

it('explain names the budget that would hold a drain before the cordon, or says which right it lacks', async () => {
  const [machine] = await pool('outlook', 1, { paused: true });
  await lab.addPod('outlook', { node: machine.name });
  await lab.apply(budgetManifest('outlook', { minAvailable: 1 }));
  await lab.waitFor('its status', () => lab.api.get(disruptionBudgets, { namespace: 'default', name: 'outlook' }), {
    until: (budget) => budget.status?.currentHealthy,
  });
  machine.requireReboot();
  await lab.eventually(async () => expect(await reasons(machine.name)).toEqual(['Paused']));
  async function explainAs(account: string, role: string, ...flags: string[]) {
    await lab.kubectl(['create', 'serviceaccount', account, '-n', 'rekindle-system']);
    const subject = `--serviceaccount=rekindle-system:${account}`;
    await lab.kubectl(['create', 'clusterrolebinding', account, `--clusterrole=${role}`, subject]);
    const KUBECONFIG = lab.controlPlane.writeKubeconfig(`${account}.kubeconfig`, await lab.token(account));
    return (await lab.rekindle(['explain', machine.name, ...flags], { env: { KUBECONFIG } })).stdout;
  }
  const resources = '--resource=nodes,nodereboots,rebootpolicies';
  await lab.kubectl(['create', 'clusterrole', 'narrow', '--verb=get,list,watch', resources]);

  expect(await explainAs('viewer', 'rekindle-viewer', '-o', 'wide')).toMatch(
    /MAY HOLD ITS DRAIN.*\nDisruptionBudget +PodDisruptionBudget default\/outlook never allows a disruption/,
  );
  expect(JSON.parse(await explainAs('narrow', 'narrow', '-o', 'json')).drainOutlook).toEqual([
    { reason: 'Unknown', message: expect.stringContaining('you may not list pods') },
  ]);
});

it('the controller needed no right that it lacks', () => {
  expect(lab.requests().filter(({ account, deniedByRbac }) => deniedByRbac && account.startsWith('rekindle'))).toEqual(
    [],
  );
});

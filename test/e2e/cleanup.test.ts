import { expect, it } from '@jest/globals';
import { deployments, nodes, pods } from '../../src/api/builtin.js';
import { FENCING_FINALIZER, remediations } from '../../src/api/fencing-vocabulary.js';
import { CONTROLLER_NAME, DEFAULT_NAMESPACE as namespace } from '../../src/api/install.js';
import { nodeReboots, rebootPolicies } from '../../src/api/reboot-resources.js';
import { CONTROLLER_POD_LABELS } from '../../src/api/reboot-vocabulary.js';
import { leases } from '../../src/kube/lease.js';
import { list } from '../../src/kube/list.js';
import { Daemon } from '../../src/lab/daemon.js';
import { EXECUTABLE } from '../../src/lab/project.js';
import { BMC_PASSWORD, consistently, IPMI_OPTIONS, useLab, workloadManifest } from './support/lab.js';

// These run in order: a controller leaves its marks, and then is gone.
const lab = useLab({ workloads: false, nodeMonitorGraceSeconds: 5 });

const deployment = { namespace, name: CONTROLLER_NAME };
const foreignTaint = { key: 'example.com/theirs', effect: 'NoSchedule' };
let before;

async function nodeMarks() {
  const found = await list(lab.api, nodes);
  return found.map(({ metadata: { name, labels, annotations }, spec }) => ({ name, labels, annotations, spec }));
}

const replicas = async () => (await lab.api.get(deployments, deployment))?.spec?.replicas;
const statusOf = async (name: string) => (await lab.api.get(nodeReboots, { name }))?.status;
const patchStatus = (resource, ref, status: object) =>
  lab.api.patch(resource, ref, { status }, { subresource: 'status' });

let runs = 0;

/** Signals a cleanup once it has scaled the controller to 0 and waits for a pod to go. Gives its exit code. */
async function interruptCleanup(signal: NodeJS.Signals) {
  const name = `cleanup-${++runs}`;
  await lab.addPod(name, { namespace, labels: CONTROLLER_POD_LABELS });
  const args = [EXECUTABLE, 'cleanup', '--stop-controller', `--kubeconfig=${lab.kubeconfig}`];
  const cleanup = new Daemon(lab.workspace, { name, command: process.execPath, args });
  cleanup.launch();
  await cleanup.untilReady(async () => (await replicas()) === 0);
  cleanup.signal(signal);
  const code = await cleanup.exited();
  await lab.api.delete(pods, { namespace, name }, { gracePeriodSeconds: 0 });
  return code;
}

async function controllerFinding() {
  const { findings } = JSON.parse((await lab.rekindle(['check', '--output=json'])).stdout);
  return findings.find(({ reason }) => reason === 'NoLeader');
}

it('refuses while the controller runs', async () => {
  const [controller, patched, dead] = await Promise.all([
    lab.startController(),
    lab.addMachine('patched', { agent: true, labels: { pool: 'a' } }),
    lab.addMachine('dead', { bmc: true }),
  ]);
  await lab.api.patch(nodes, { name: 'dead' }, { spec: { unschedulable: true, taints: [foreignTaint] } });
  await lab.apply(workloadManifest('Deployment', CONTROLLER_NAME, { namespace, replicas: 2 }));
  before = await nodeMarks();

  dead.crash();
  await lab.api.create(remediations, {
    metadata: { namespace, name: 'dead' },
    spec: {
      agent: 'fence_ipmilan',
      remediationStrategy: 'OutOfServiceTaint',
      sharedparameters: { ...IPMI_OPTIONS, '--password': BMC_PASSWORD, '--action': 'off' },
      nodeparameters: { '--ipport': { dead: String(dead.bmc.port) } },
    },
  });
  // The fence comes first, since an order that nobody claims is withdrawn after 30 s.
  await lab.eventually(async () => expect((await lab.node('dead')).spec?.taints).toHaveLength(4));
  const marks = { preferNoScheduleTaint: 'example.com/due', excludeFromLoadBalancers: true };
  const spec = { ...marks, nodeSelector: { matchLabels: { pool: 'a' } }, maxUnavailable: 2, rebootDelay: '3s' };
  await lab.api.create(rebootPolicies, { metadata: { name: 'a' }, spec });
  patched.requireReboot();
  await lab.waitFor('the agent to confirm', () => statusOf('patched'), { until: ({ agent }) => agent?.confirmed });
  // Frozen, it leaves its order unclaimed.
  patched.agent.signal('SIGSTOP');

  const { code, stderr } = await lab.rekindle(['cleanup', '--stop-controller']);

  expect(stderr).toContain('error: the controller is running (Lease rekindle-system/rekindle-leader is being renewed)');
  expect(code).toBe(1);
  expect(await replicas()).toBe(2);
  await lab.waitFor('the order', () => statusOf('patched'), { until: ({ order }) => order });
  await controller.terminate();
});

it('scales the controller back and removes nothing if it is interrupted', async () => {
  const marked = await nodeMarks();
  expect(await interruptCleanup('SIGINT')).toBe(1);
  expect([await replicas(), await nodeMarks()]).toEqual([2, marked]);
});

it('has status and check say how to start the controller if it is killed', async () => {
  await interruptCleanup('SIGKILL');

  const advice = 'kubectl scale deployment rekindle-controller -n rekindle-system --replicas=2';
  const { stdout } = await lab.rekindle(['status', '--output=json']);
  expect(stdout).toMatch(new RegExp(`A cleanup has scaled the controller to 0.*${advice}`));
  expect(await controllerFinding()).toMatchObject({ severity: 'Fault', advice: expect.stringContaining(advice) });
});

it('refuses while a machine may be off, and starts the controller that the killed run left stopped', async () => {
  const { metadata } = await lab.api.create(remediations, {
    metadata: { namespace, name: 'off' },
    spec: { agent: 'fence_x' },
  });
  const switched = [{ path: '', power: 'Off', restore: 'Owed' }];
  await patchStatus(remediations, metadata, { fencing: { phase: 'PoweringOn', nodeName: 'off', switched } });
  const marked = await nodeMarks();

  const { code, stderr } = await lab.rekindle(['cleanup', '--stop-controller']);

  expect(stderr).toMatch(/^error: off may be switched off \(remediation rekindle-system\/off\)/m);
  expect(code).toBe(1);
  expect([await replicas(), await nodeMarks()]).toEqual([2, marked]);
  expect((await controllerFinding())?.message ?? '').not.toContain('cleanup');
  await lab.api.delete(remediations, metadata);
});

it("withdraws the order, and removes our marks, Leases and finalizers and nobody else's", async () => {
  await lab.api.create(leases, {
    metadata: { namespace: 'medik8s-leases', name: 'node-x' },
    spec: { holderIdentity: 'nhc' },
  });
  const ofFar = { namespace, name: 'far', finalizers: [FENCING_FINALIZER] };
  await lab.api.create(remediations, { metadata: ofFar, spec: { agent: 'fence_x' } });
  const processing = { type: 'Processing', status: 'True', reason: 'RemediationStarted', message: '' };
  await patchStatus(remediations, ofFar, {
    conditions: [{ ...processing, lastTransitionTime: '2026-01-01T00:00:00Z' }],
  });
  expect((await lab.node('patched')).spec?.unschedulable).toBe(true);
  await interruptCleanup('SIGKILL');

  const { code, stdout, stderr } = await lab.rekindle(['cleanup', '--stop-controller']);

  expect(stdout).toContain('Node patched: marks removed');
  expect(stderr).toMatch(/^warning: a later install would carry out .*: rekindle-system\/far$/m);
  expect(code).toBe(0);
  expect(await nodeMarks()).toEqual(before);
  expect(await replicas()).toBe(0);
  expect(JSON.stringify((await lab.api.get(deployments, deployment))?.metadata.annotations ?? {})).not.toContain(
    'cleanup',
  );
  const { unwritten } = (await statusOf('patched')).records;
  expect(unwritten.map(({ spec }) => JSON.parse(spec))).toMatchObject([{ outcome: 'Aborted', reason: 'Uninstalled' }]);
  expect(stderr).toMatch(/^warning: a later install will write the DisruptionRecords .*patched$/m);
  const objects = [...(await list(lab.api, nodeReboots)), ...(await list(lab.api, remediations))];
  expect(objects.map(({ metadata }) => [metadata.name, metadata.finalizers])).toEqual([
    ['dead', undefined],
    ['patched', undefined],
    ['dead', undefined],
    ['far', [FENCING_FINALIZER]],
  ]);
  const left = (await list(lab.api, leases)).filter(({ metadata }) => !metadata.namespace?.startsWith('kube-'));
  expect(left.map(({ metadata }) => metadata.name)).toEqual(['node-x']);
  const patched = lab.machines.get('patched')!;
  patched.agent.signal('SIGCONT');
  await consistently(() => expect(patched.events()).toEqual([]), 1000);
});

it.each(['marks', 'fencing-taints', 'left-off'])(
  'keeps and reports a record of %s that it cannot read',
  async (key) => {
    const annotate = (value: string | null) =>
      lab.api.patch(nodes, { name: 'patched' }, { metadata: { annotations: { [`rekindle.dev/${key}`]: value } } });
    await annotate('{"version":2}');
    const marked = await nodeMarks();

    const { code, stdout } = await lab.rekindle(['cleanup', '--output=json']);
    const left = await nodeMarks();
    await annotate(null);

    const message = expect.stringContaining(`rekindle.dev/${key}`);
    expect(JSON.parse(stdout).results).toEqual([{ name: 'Node patched', result: 'Failed', message }]);
    expect([code, left]).toEqual([1, marked]);
  },
);

it('has nothing to do a second time, even without the CRDs', async () => {
  await lab.kubectl(['delete', 'crd', 'nodereboots.rekindle.dev']);
  const { code, stdout } = await lab.rekindle(['cleanup', '--output=json']);
  expect({ code, ...JSON.parse(stdout) }).toEqual({ code: 0, results: [] });
});

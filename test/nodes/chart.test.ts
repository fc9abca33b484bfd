import { expect, it } from '@jest/globals';
import { nodes, pods, secrets } from '../../src/api/builtin.js';
import { remediations, remediationTemplates } from '../../src/api/fencing-vocabulary.js';
import { healthPolicies } from '../../src/api/health-vocabulary.js';
import { nodeReboots, rebootPolicies } from '../../src/api/reboot-resources.js';
import { KubeClient } from '../../src/kube/client.js';
import { loadConnection } from '../../src/kube/connection.js';
import { list } from '../../src/kube/list.js';
import { BMC_PASSWORD } from '../../src/lab/machine/bmc.js';
import type { RealNode } from '../rigs/nodes/real-node.js';
import { budgetManifest, workloadManifest } from '../../src/lab/objects.js';
import { consistently } from '../../src/lab/wait.js';
import { helm } from '../e2e/support/helm.js';
import { stepsInOrder } from '../support/steps.js';
import { CHART, INSTALL_YAML, PREVIOUS_RELEASE, pushedDigests } from './published.js';
import {
  AGENTS,
  clusterState,
  CONTROLLERS,
  eventually,
  fence,
  fencingSpec,
  lab,
  leaderPod,
  machine,
  machines,
  NAMESPACE,
  nodeMarks,
  ownLogs,
  readyPods,
  release,
  shellContainer,
  startWriter,
  untilCondition,
  untilSettled,
  useCluster,
  watchAvailability,
} from './support.js';

// One cluster goes through these in order, from install to uninstall.
useCluster();

const VALUES = {
  secretNamespaces: ['health'],
  agent: { period: '1s', rebootCommand: '/usr/local/bin/fake-systemctl reboot' },
};
const POLICY = { preferNoScheduleTaint: 'example.com/due', excludeFromLoadBalancers: true };

let marksBeforeInstall;
/** Pods lose their rights while they are uninstalled. */
let refusalsOfUninstall = 0;
const step = stepsInOrder(clusterState);

const phases = async () => (await list(lab.api, nodeReboots)).map(({ status }) => status?.phase);
const refusals = () => lab.requests().filter(({ account, code }) => account.startsWith('rekindle') && code === 403);

/** Waits until all pods are Ready, and have the images that the release command pushed. */
async function untilPushedImagesRun() {
  const { controller, agent } = pushedDigests();
  const pulled = async (selector: string, count: number) =>
    (await readyPods(selector, count)).map(({ status }) => status?.containerStatuses?.[0].imageID);
  await eventually(async () => {
    expect(await pulled(CONTROLLERS, 2)).toEqual([controller, controller]);
    expect(await pulled(AGENTS, 3)).toEqual([agent, agent, agent]);
  });
}

async function removeCrds() {
  await readyPods('app.kubernetes.io/name=rekindle', 0);
  await lab.kubectl(['delete', 'crds', '--all']);
}

async function untilDueWithNoPolicy() {
  await eventually(async () => {
    const waiting = (await list(lab.api, nodeReboots)).map(({ status }) => status?.waitingFor?.[0]?.reason);
    expect(waiting).toEqual(machines.map(() => 'NoPolicy'));
  });
}

/** Cuts a node off while a StatefulSet writes on it, and gives the check that its pod has moved safely. */
async function partitionWriter(name: string, target: RealNode) {
  const writer = await startWriter(name, target.name);
  target.history.length = 0;
  await target.partition();
  await writer.untilMoreIsWritten();
  return async () => {
    const [moved] = await readyPods(`app=${name}`, 1);
    await writer.untilMoreIsWritten();
    expect(writer.turns()).toEqual([target.name, moved.spec?.nodeName]);
    expect(target.events()).toEqual(['power-off', 'power-on', 'boot']);
    await lab.kubectl(['delete', 'statefulset', name]);
  };
}

function selectWebhook(pinned: string | null) {
  const patch = JSON.stringify({ spec: { selector: { pinned } } });
  return lab.kubectl(['patch', 'service', 'rekindle-webhook', `--namespace=${NAMESPACE}`, `--patch=${patch}`]);
}

async function unansweredWebhookCalls() {
  const metrics = await lab.kubectl(['get', '--raw=/metrics']);
  return Number(/^apiserver_admission_webhook_fail_open_count.* (\d+)$/m.exec(metrics)?.[1] ?? 0);
}

step('installs from the registry with no image setting, and reboots nothing without a policy', async () => {
  marksBeforeInstall = await nodeMarks();
  await lab.kubectl(['create', 'namespace', 'health']);

  await release(['install', 'rekindle', ...CHART, '--create-namespace', '--wait'], VALUES);

  await untilPushedImagesRun();
  const [first, second] = await readyPods(CONTROLLERS, 2);
  expect(first.spec?.nodeName).not.toBe(second.spec?.nodeName);
  for (const each of machines) each.requireReboot();
  await untilDueWithNoPolicy();
  await consistently(() => expect(machines.flatMap((each) => each.systemctlCalls())).toEqual([]), 3000);
});

step('refuses a bad policy through the webhook, before and after an upgrade', async () => {
  const { apiVersion, kind } = rebootPolicies;
  const policy = {
    apiVersion,
    kind,
    metadata: { name: 'bad' },
    spec: { nodeSelector: { matchLabels: { 'not a key': '' } } },
  };
  const create = () => lab.kubectl(['create', '--dry-run=server', '-f', '-'], JSON.stringify(policy));
  const isRefused = () => expect(create()).rejects.toThrow('"not a key" is not a label key');
  await eventually(isRefused);
  await release(['upgrade', 'rekindle', ...CHART], VALUES);
  await eventually(isRefused);
});

(PREVIOUS_RELEASE ? step : it.skip)('is replaced by the previous release, with its own chart and images', async () => {
  const { chart, image, agentImage } = PREVIOUS_RELEASE!;
  expect(refusals()).toEqual([]);
  await release(['uninstall', 'rekindle', '--wait']);
  await removeCrds();
  refusalsOfUninstall = refusals().length;

  const values = { ...VALUES, image, agent: { ...VALUES.agent, image: agentImage } };
  await release(['install', 'rekindle', chart, '--wait'], values);

  await untilDueWithNoPolicy();
  const version = ['exec', `--namespace=${NAMESPACE}`, 'deployment/rekindle-controller', '--', 'rekindle', '--version'];
  expect(await eventually(() => lab.kubectl(version))).toBe(`${image.tag}\n`);
});

step('reboots each node once and in turn, within a disruption budget, across an upgrade in mid-reboot', async () => {
  const containers = [shellContainer('sleep infinity & wait')];
  await lab.apply(workloadManifest('Deployment', 'web', { replicas: 4, spec: { containers } }));
  await lab.apply(budgetManifest('web', { minAvailable: 3 }));
  await readyPods('app=web', 4);
  const fewestAvailable = await watchAvailability('app=web');

  let allowBoot!: () => void;
  const mayBoot = new Promise<void>((resolve) => (allowBoot = resolve));
  for (const each of machines) each.mayBoot = mayBoot;

  await lab.api.create(rebootPolicies, { metadata: { name: 'all' }, spec: POLICY });
  await eventually(() => expect(machines.flatMap((each) => each.events())).toContain('shutdown'));
  const { name } = machines.find((each) => each.events().length > 0)!;
  const { order } = (await lab.api.get(nodeReboots, { name }))!.status!;
  const podAnnotations = { upgraded: 'true' };
  const upgraded = { ...VALUES, controller: { podAnnotations }, agent: { ...VALUES.agent, podAnnotations } };
  await release(['upgrade', 'rekindle', ...CHART], upgraded);
  await eventually(async () => expect((await leaderPod()).metadata.annotations).toMatchObject(podAnnotations));
  expect((await lab.api.get(nodeReboots, { name }))?.status?.order?.id).toBe(order!.id);
  expect((await lab.node(name)).spec?.unschedulable).toBe(true);
  expect(machines.flatMap((each) => each.events())).toEqual(['shutdown']);
  allowBoot();
  await eventually(async () => expect(await phases()).toEqual(['Idle', 'Idle', 'Idle']), 600_000);
  await lab.kubectl(['rollout', 'status', 'deployment,daemonset', `--namespace=${NAMESPACE}`, '--timeout=4m']);
  await untilSettled();

  await untilPushedImagesRun();
  await eventually(async () => expect(await nodeMarks()).toEqual(marksBeforeInstall));
  expect(await fewestAvailable()).toBe(3);
  for (const each of machines) expect(each.systemctlCalls()).toEqual(['reboot']);
  const history = machines.flatMap((each) => each.history).sort((a, b) => a.at - b.at);
  expect(history.map(({ event }) => event)).toEqual(machines.flatMap(() => ['shutdown', 'boot']));
  // A pod that went down with its node would still have looked Ready.
  for (const { metadata, spec } of await readyPods('app=web', 4)) {
    expect(Date.parse(metadata.creationTimestamp)).toBeGreaterThan(machine(spec?.nodeName).history[0].at);
  }
  await lab.kubectl(['delete', 'deployment,poddisruptionbudget', 'web']);
});

step('fences a partitioned node, and its StatefulSet never has two writers', async () => {
  for (const namespace of ['health', NAMESPACE]) {
    const data = { '--password': Buffer.from(BMC_PASSWORD).toString('base64') };
    await lab.api.create(secrets, { metadata: { namespace, name: 'bmc' }, data });
  }
  const leader = await leaderPod();
  const target = machines.find(({ name }) => name !== leader.spec?.nodeName)!;
  const expectSafeMove = await partitionWriter('db-a', target);

  const remediation = await fence(target, 'health', 'OutOfServiceTaint');

  await untilCondition(remediation, 'Succeeded');
  await untilCondition(remediation, 'PoweredOn');
  await readyPods('app=db-a', 1);
  await lab.api.delete(remediations, remediation.metadata);
  await untilSettled();
  await expectSafeMove();
});

step('does so when that node held the leader and the webhook, and refuses an uninstall while it is off', async () => {
  const leader = await leaderPod();
  const target = machine(leader.spec?.nodeName);
  // The API server calls either replica and keeps its connection. This leaves it only the leader.
  await lab.api.patch(pods, leader.metadata, { metadata: { labels: { pinned: 'true' } } });
  await selectWebhook('true');
  await lab.kubectl(['delete', 'pods', `--namespace=${NAMESPACE}`, `--selector=${CONTROLLERS},!pinned`]);
  await untilSettled();
  const expectSafeMove = await partitionWriter('db-b', target);
  target.refusesPowerOn = true;
  const unansweredBefore = await unansweredWebhookCalls();

  const remediation = await fence(target, NAMESPACE, 'ResourceDeletion');

  expect(await unansweredWebhookCalls()).toBeGreaterThan(unansweredBefore);
  await untilCondition(remediation, 'Succeeded');
  await readyPods('app=db-b', 1);
  await expect(release(['uninstall', 'rekindle'])).rejects.toThrow('rekindle-cleanup');
  const refusal = await lab.kubectl(['logs', `--namespace=${NAMESPACE}`, 'job/rekindle-cleanup']);
  expect(refusal).toContain(`${target.name} may be switched off`);
  const leftovers = 'job,serviceaccount,role,rolebinding,clusterrole,clusterrolebinding';
  await lab.kubectl(['delete', leftovers, 'rekindle-cleanup', `--namespace=${NAMESPACE}`, '--ignore-not-found']);
  await selectWebhook(null);
  const history = await helm(['history', 'rekindle', `--namespace=${NAMESPACE}`, '--output=json'], {
    kubeconfig: lab.kubeconfig,
  });
  // The selector now belongs to kubectl.
  await release(['rollback', 'rekindle', String(JSON.parse(history).at(-1).revision), '--force-conflicts']);
  target.refusesPowerOn = false;
  await untilCondition(remediation, 'PoweredOn');
  await lab.api.delete(remediations, remediation.metadata);
  await untilSettled();
  await expectSafeMove();
});

step('finds a partitioned node and fences it with nobody asking, and there are never two writers', async () => {
  const spec = { template: { spec: fencingSpec(machines, 'Automatic') } };
  await lab.api.create(remediationTemplates, { metadata: { namespace: NAMESPACE, name: 'ipmi' }, spec });
  const policy = { metadata: { name: 'all' }, spec: { silence: { after: '15s' }, fenceTemplates: [{ name: 'ipmi' }] } };
  await lab.api.create(healthPolicies, policy);
  const leader = await leaderPod();
  const target = machines.find(({ name }) => name !== leader.spec?.nodeName)!;
  const others = () => machines.filter((each) => each !== target).map((each) => each.events());
  const before = others();

  const expectSafeMove = await partitionWriter('db-c', target);

  await eventually(() => expect(target.events()).toContain('boot'));
  await untilSettled();
  await expectSafeMove();
  await eventually(async () => expect(await list(lab.api, remediations)).toEqual([]));
  expect(others()).toEqual(before);
  await lab.api.delete(healthPolicies, policy.metadata);
  await lab.api.delete(remediationTemplates, { namespace: NAMESPACE, name: 'ipmi' });
});

step('has been refused nothing so far', async () => {
  expect(lab.requests().some(({ account }) => account === 'rekindle-agent')).toBe(true);
  expect(refusals().slice(refusalsOfUninstall)).toEqual([]);
  const logs = await ownLogs(-1);
  expect(logs).toContain('became the leader');
  expect(logs).not.toMatch(/forbidden/i);
  expect(logs).not.toContain(BMC_PASSWORD);
});

step("lets an agent's token change neither another node's NodeReboot nor its own order", async () => {
  const [{ metadata, spec }] = await readyPods(AGENTS, 3);
  const tokenFile = '/var/run/secrets/kubernetes.io/serviceaccount/token';
  const token = await eventually(() =>
    lab.kubectl(['exec', `--namespace=${NAMESPACE}`, metadata.name, '--', 'cat', tokenFile]),
  );
  const kubeconfig = lab.controlPlane.writeKubeconfig('stolen.kubeconfig', token);
  const thief = new KubeClient(await loadConnection({ kubeconfig }));
  const patch = (name: string, status: object) =>
    thief.patch(nodeReboots, { name }, { status }, { subresource: 'status' });
  const own = spec!.nodeName!;
  const other = machines.find(({ name }) => name !== own)!.name;
  const order = { id: 'forged', bootId: 'any', expiresAt: '2030-01-01T00:00:00Z', actions: [{ type: 'Reboot' }] };

  await patch(own, { agent: { reason: 'forged' } });
  await expect(patch(other, { agent: { reason: 'forged' } })).rejects.toThrow('the node that its token is bound to');
  await expect(patch(own, { order })).rejects.toThrow('only status.agent');
  await expect(thief.get(nodes, { name: own })).rejects.toThrow('forbidden');
  thief.close();
});

step('leaves the Nodes as they were when it is uninstalled in the middle of a drain', async () => {
  const [target, next] = machines;
  await lab.api.patch(rebootPolicies, { name: 'all' }, { spec: { rebootDelay: '1h' } });
  target.requireReboot();
  await eventually(async () => expect((await lab.node(target.name)).spec?.unschedulable).toBe(true));
  next.requireReboot();
  await eventually(async () => expect((await lab.node(next.name)).spec?.taints).toHaveLength(1));

  await release(['uninstall', 'rekindle', '--wait']);

  await eventually(async () => expect(await nodeMarks()).toEqual(marksBeforeInstall));
  const kinds = 'pods,jobs,secrets,leases,serviceaccounts,roles,clusterroles,validatingwebhookconfigurations';
  await eventually(async () => expect(await lab.kubectl(['get', kinds, '-A', '-o', 'name'])).not.toContain('rekindle'));
  expect((await list(lab.api, nodeReboots)).flatMap(({ metadata }) => metadata.finalizers ?? [])).toEqual([]);
  expect(await lab.api.get(rebootPolicies, { name: 'all' })).toBeDefined();
  expect(await lab.api.get(secrets, { namespace: NAMESPACE, name: 'bmc' })).toBeDefined();
  expect(refusals().filter(({ account }) => account === 'rekindle-cleanup')).toEqual([]);
  expect(machines.flatMap((each) => each.systemctlCalls())).toHaveLength(3);
});

step('installs from install.yaml, and is removed by its label', async () => {
  await removeCrds();

  await lab.kubectl(['apply', '--validate=strict', '-f', INSTALL_YAML]);

  await untilPushedImagesRun();
  await eventually(async () => expect(await phases()).toHaveLength(machines.length));
  await lab.kubectl(['delete', '-f', INSTALL_YAML, '--selector=app.kubernetes.io/name=rekindle']);
  expect(await lab.kubectl(['get', 'deployments,daemonsets,clusterroles', '-A', '-o', 'name'])).not.toContain(
    'rekindle',
  );
  expect(await phases()).toHaveLength(machines.length);
});

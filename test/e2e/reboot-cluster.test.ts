// These tests each concern the whole cluster, so they take turns.
import { afterEach, expect, it } from '@jest/globals';
import { daemonSets, nodes, pods } from '../../src/api/builtin.js';
import { CONTROLLER_POD_LABELS } from '../../src/api/reboot-vocabulary.js';
import { list } from '../../src/kube/list.js';
import { refuseNodeUpdates } from './support/admission.js';
import { startCrashingController } from './support/crashing-controller.js';
import { consistently, useLab, workloadManifest } from './support/lab.js';
import { startProxiedController } from './support/proxied-controller.js';
import { ONE_REBOOT, reboots } from './support/reboots.js';

const lab = useLab({ workloads: false });
const { pool, policy, status, reasons, until, untilWaiting, untilDone, untilUnmarked, setSpec } = reboots(lab);

const start = (...args: string[]) => lab.startController({ args: ['--leader-elect=false', ...args] });
const writesSince = (count: number) =>
  lab
    .requests()
    .slice(count)
    .filter(({ verb }) => !/get|list|watch/.test(verb));

afterEach(async () => {
  await Promise.all(lab.controllers.splice(0).map((controller) => controller.kill()));
  for (const machine of lab.machines.values()) machine.powerOff();
  for (const { metadata } of await list(lab.api, nodes)) await lab.api.delete(nodes, metadata);
});

it('reboots the only node of a cluster under its own pod, uncordons it, and then writes nothing', async () => {
  const controller = await start('--node-name', 'only-0');
  const [machine] = await pool('only', 1, {}, { labels: { 'node-role.kubernetes.io/control-plane': '' } });
  await lab.addPod('controller', { node: machine.name, namespace: 'rekindle-system', labels: CONTROLLER_POD_LABELS });
  await lab.addPod('web', { node: machine.name });
  machine.onEvent = (event) => (event === 'boot' ? void controller.restart() : controller.signal('SIGSTOP'));

  machine.requireReboot();

  await untilDone(machine.name);
  await untilUnmarked(machine.name);
  expect(machine.events()).toEqual(ONE_REBOOT);
  expect((await lab.podsOn(machine.name)).map(({ metadata }) => metadata.name)).toEqual(['controller']);
  await lab.eventually(async () => {
    const before = lab.requests().length;
    await consistently(() => expect(writesSince(before)).toEqual([]), 2000);
  });
  const before = lab.requests().length;
  await controller.restart();
  await consistently(() => expect(writesSince(before)).toEqual([]), 2000);
});

it('reboots exactly once although the controller is killed after every write', async () => {
  const controller = await startCrashingController(lab);
  const spec = {
    annotateNodes: true,
    postRebootNodeLabels: { patched: 'yes' },
    rebootDelay: '1ms',
    verify: { stableFor: '1ms' },
  };
  const [machine] = await pool('crash', 1, spec);
  await lab.addPod('crash-web', { node: machine.name });
  controller.arm();

  await setSpec(machine.name, { request: { id: 'once' } });

  const { history } = await controller.outlast(() => untilDone(machine.name));
  await controller.outlast(() => untilUnmarked(machine.name));
  await controller.stop();
  expect(machine.events()).toEqual(ONE_REBOOT);
  expect(history).toMatchObject([{ reason: 'Rebooted', requestId: 'once' }]);
  expect((await lab.node(machine.name)).metadata.labels).toMatchObject({ patched: 'yes' });
  for (const step of [/nodes\/crash-0$/, /eviction$/, /^POST .*leases$/, /^DELETE .*node-crash-0$/]) {
    expect(controller.crashes).toContainEqual(expect.stringMatching(step));
  }
  expect(controller.crashes.filter((write) => write.endsWith('crash-0/status')).length).toBeGreaterThanOrEqual(8);
}, 600_000);

it('gives no order beside a control-plane node whose loss its watch has not reported', async () => {
  const nodeWatches = [];
  await startProxiedController(lab, 'deaf', ({ url, reply }) => {
    if (/^\/api\/v1\/nodes\?.*watch=/.test(url)) nodeWatches.push(reply);
    return true;
  });
  await lab.addNode('member', { labels: { 'node-role.kubernetes.io/master': '' } });
  const [machine] = await pool('quorum', 1, {}, { labels: { 'node-role.kubernetes.io/control-plane': '' } });
  await until('member', { seenReady: true });
  for (const watch of nodeWatches) watch.unpipe();
  await lab.setNodeReady('member', 'False');

  machine.requireReboot();

  await until(machine.name, { history: [{ outcome: 'Aborted', reason: 'ControlPlane' }] });
  expect(machine.events()).toEqual([]);
});

it('reads a NodeReboot again after a conflict, so that a silent watch does not hold its node up', async () => {
  const watches = [];
  await startProxiedController(lab, 'behind', ({ url, reply }) => {
    if (/\/nodereboots\?.*watch=/.test(url)) watches.push(reply);
    return true;
  });
  await lab.addNode('stale');
  await until('stale', { seenReady: true });
  for (const watch of watches.splice(0)) watch.unpipe();
  await setSpec('stale', { hold: true });

  await lab.setNodeReady('stale', 'False');

  await until('stale', { downSince: expect.any(String) });
  expect(watches).toHaveLength(0);
});

it('carries on across a restart of the API server and a change of leader', async () => {
  const timing = [
    '--leader-elect-lease-duration=8s',
    '--leader-elect-renew-deadline=6s',
    '--leader-elect-retry-period=1s',
  ];
  const replicas = [await lab.startController({ args: timing }), await lab.startController({ args: timing })];
  const [first, second] = await pool('carry', 2);
  first.holdBoot();
  first.requireReboot();
  await untilWaiting(first.name, 'Boot');
  second.requireReboot();
  await untilWaiting(second.name, 'Budget');

  await lab.controlPlane.restartApiServer();
  const leader = await lab.waitFor('a leader', async () => {
    const metrics = await Promise.all(replicas.map((replica) => replica.metrics()));
    return replicas[metrics.findIndex((text) => /^rekindle_leader 1/m.test(text))];
  });
  await leader.kill();
  expect(second.events()).toEqual([]);
  first.releaseBoot();

  for (const machine of [first, second]) {
    await untilDone(machine.name);
    await untilUnmarked(machine.name);
    expect(machine.events()).toEqual(ONE_REBOOT);
  }
});

it("touches nothing in a dry run, and waits for kured's manual lock but not for a stale one", async () => {
  const dry = await start('--dry-run');
  const [machine] = await pool('kured', 1, { annotateNodes: true, preferNoScheduleTaint: 'due', lockTtl: '1ms' });
  await lab.apply(workloadManifest('DaemonSet', 'kured', { namespace: 'kube-system' }));
  const lock = (value: object) =>
    lab.api.patch(
      daemonSets,
      { namespace: 'kube-system', name: 'kured' },
      { metadata: { annotations: { 'weave.works/kured-node-lock': JSON.stringify(value) } } },
    );
  const before = lab.requests().length;
  machine.requireReboot();
  await lab.eventually(async () => expect(await reasons(machine.name)).toEqual(['DryRun']));
  await lock({ nodeID: 'manual' });
  expect(await untilWaiting(machine.name, 'KuredLock')).toContain('"manual"');
  await dry.kill();
  expect(writesSince(before).filter(({ resource }) => !/^(nodereboots|rebootpolicies)/.test(resource))).toEqual([]);

  const controller = await start();
  await lab.eventually(async () => expect(await reasons(machine.name)).toEqual(['KuredLock']));
  await consistently(() => expect(machine.events()).toEqual([]), 1000);

  await lock({ nodeID: 'scaled-away', created: new Date().toISOString(), TTL: 0 });
  await untilDone(machine.name);
  expect(controller.log()).toMatch(/scaled-away.*that Node is gone/);
});

it('counts the whole cluster for the control plane, topology and maxNotReady', async () => {
  await start();
  const controlPlane = { 'node-role.kubernetes.io/control-plane': '' };
  const spec = { maxUnavailable: 5, topologyKey: 'rack', maxNotReady: 0 };
  const [machine] = await pool('wide', 1, spec, { labels: { ...controlPlane, rack: 'a' } });
  await lab.addNode('stranger', { labels: { ...controlPlane, rack: 'b' } });
  await lab.addNode('joining', { labels: { rack: 'c' }, ready: 'False' });
  await lab.setNodeReady('stranger', 'Unknown');
  machine.requireReboot();

  await lab.eventually(async () =>
    expect(await reasons(machine.name)).toEqual(['Topology', 'MaxNotReady', 'ControlPlane']),
  );
  for (const { message } of (await status(machine.name)).waitingFor!)
    expect(message).toMatch(/: stranger( \(not Ready\))?$/);

  await lab.setNodeReady('stranger', 'True');
  await untilDone(machine.name);
});

it('never evicts a new pod that took the name of the one that it was refused', async () => {
  await start();
  const [machine] = await pool('name', 1);
  await lab.addNode('elsewhere');
  await lab.addPod('db-0', { node: machine.name });
  const budget = { minAvailable: 1, selector: { matchLabels: { app: 'db-0' } } };
  await lab.apply({
    apiVersion: 'policy/v1',
    kind: 'PodDisruptionBudget',
    metadata: { name: 'db', namespace: 'default' },
    spec: budget,
  });
  machine.requireReboot();
  await untilWaiting(machine.name, 'DisruptionBudget');
  const [controller] = lab.controllers;
  const ref = { namespace: 'default', name: 'db-0' };

  // Stopped for longer than its retry pause, it wakes to a due eviction before it reads of the change.
  controller.signal('SIGSTOP');
  await lab.api.delete(pods, ref, { gracePeriodSeconds: 0 });
  await lab.addPod('db-0', { node: 'elsewhere' });
  await consistently(() => expect(machine.events()).toEqual([]), 2000);
  controller.signal('SIGCONT');

  await untilDone(machine.name);
  expect((await lab.api.get(pods, ref))?.metadata).not.toHaveProperty('deletionTimestamp');
});

it('shows why the Node cannot be cordoned, and evicts nothing meanwhile', async () => {
  await start();
  const [machine] = await pool('refused', 1, { paused: true });
  await lab.addPod('refused-web', { node: machine.name });
  const { lift } = await refuseNodeUpdates(lab, machine.name, '!has(object.spec.unschedulable)', {
    spec: { unschedulable: true },
  });
  machine.requireReboot();
  await policy('refused');

  expect(await untilWaiting(machine.name, 'Marks')).toContain('not today');
  await until(machine.name, { phase: 'Draining' });
  expect(await lab.podsOn(machine.name)).toHaveLength(1);

  await lift();
  await untilDone(machine.name);
});

it('uncordons a node whose post-reboot label is refused, and says so', async () => {
  await start();
  const [machine] = await pool('unlabelled', 1, { postRebootNodeLabels: { patched: 'yes' } });
  const probe = { metadata: { labels: { patched: 'yes' } } };
  await refuseNodeUpdates(lab, machine.name, '!has(object.metadata.labels.patched)', probe);

  machine.requireReboot();

  await untilDone(machine.name);
  await untilUnmarked(machine.name);
  await lab.eventually(async () => expect(await lab.kubectl(['get', 'events', '-A'])).toContain('LabelsRefused'));
});

import { beforeAll, expect, it } from '@jest/globals';
import { nodes, pods } from '../../src/api/builtin.js';
import { nodeReboots, rebootPolicies } from '../../src/api/reboot-resources.js';
import { events } from '../../src/kube/events.js';
import { leases } from '../../src/kube/lease.js';
import { list } from '../../src/kube/list.js';
import { toMicroTimestamp } from '../../src/utils/timestamp.js';
import { budgetManifest, consistently, useLab, workloadManifest } from './support/lab.js';
import { closedSchedule, ONE_REBOOT, reboots } from './support/reboots.js';

// No machine here stays down, so that the controller manager's notice of it is not needed.
const lab = useLab({ nodeMonitorGraceSeconds: 300 });
const { pool, policy, status, policyStatus, reasons, lease, until, untilWaiting, untilDone, untilUnmarked, setSpec } =
  reboots(lab);

beforeAll(() => lab.startController());

const annotate = (name: string, annotations: object) => lab.api.patch(nodes, { name }, { metadata: { annotations } });
const podNames = async (node: string) => (await lab.podsOn(node)).map(({ metadata }) => metadata.name).sort();
const onPool = (name: string) => ({ spec: { nodeSelector: { pool: name } } });

it.concurrent('reboots one node at a time, longest waiting first, and keeps to a disruption budget', async () => {
  const machines = await pool('roll', 3, { paused: true, postRebootNodeLabels: { patched: 'yes' } });
  await lab.apply(
    workloadManifest('Deployment', 'roll', { replicas: 3, ...onPool('roll') }),
    budgetManifest('roll', { minAvailable: 2 }),
    workloadManifest('DaemonSet', 'roll-daemon', onPool('roll')),
  );
  await lab.addPod('roll-static', { node: 'roll-0', annotations: { 'kubernetes.io/config.mirror': 'x' } });
  await lab.eventually(async () => expect(await podNames('roll-1')).toContainEqual(expect.stringContaining('daemon')));
  const podsAtReboot: Promise<string[]>[] = [];
  for (const index of [2, 0, 1]) {
    machines[index].onEvent = (event) => event === 'reboot-command' && podsAtReboot.push(podNames(`roll-${index}`));
    machines[index].requireReboot('linux-image');
    await untilWaiting(`roll-${index}`, 'Paused');
  }

  await policy('roll', { postRebootNodeLabels: { patched: 'yes' } });

  const spans = [];
  for (const index of [2, 0, 1]) {
    const { history } = await untilDone(`roll-${index}`);
    expect(history).toMatchObject([{ type: 'Reboot', reason: 'Rebooted', policy: 'roll' }]);
    spans.push(history![0].startedAt, history![0].finishedAt);
    expect(machines[index].events()).toEqual(ONE_REBOOT);
    await untilUnmarked(`roll-${index}`);
    expect((await lab.node(`roll-${index}`)).metadata.labels).toMatchObject({ patched: 'yes' });
  }
  expect(spans).toEqual(spans.toSorted());
  const daemon = expect.stringContaining('roll-daemon');
  expect(await Promise.all(podsAtReboot)).toEqual([[daemon], [daemon, 'roll-static'], [daemon]]);
  await lab.eventually(async () => {
    const told = (await list(lab.api, events)).filter(({ involvedObject }) => involvedObject.kind === 'NodeReboot');
    const ofFirst = told.filter(({ involvedObject }) => involvedObject.name === 'roll-2').map(({ reason }) => reason);
    expect(ofFirst.sort()).toEqual(['Draining', 'Rebooted', 'Rebooting']);
  });
  await lab.eventually(async () =>
    expect(await policyStatus('roll')).toMatchObject({ nodes: 3, due: 0, inProgress: 0, unavailable: 0, slots: 1 }),
  );
});

it.concurrent('names the budget that stops a drain, gives up, undoes at once, and lets the next node go', async () => {
  const spec = { drain: { timeout: '8s' }, lockReleaseDelay: '1s', preRebootNodeLabels: { state: 'going' } };
  const [stuck, next] = await pool('pdb', 2, spec);
  await lab.addPod('pdb-db', { node: stuck.name });
  await lab.apply(budgetManifest('pdb-db', { minAvailable: 1 }));
  stuck.requireReboot();
  await lab.waitFor('the drain', async () => (await status(stuck.name)).work ?? (await status(stuck.name)).backOff);
  next.requireReboot();

  expect(await untilWaiting(stuck.name, 'BackOff')).toMatch(/Cannot evict pod default\/pdb-db: .*budget pdb-db/);
  await untilDone(next.name);
  await untilUnmarked(stuck.name);
  expect([stuck.events(), await podNames(stuck.name)]).toEqual([[], ['pdb-db']]);
  expect((await lab.node(stuck.name)).metadata.labels).not.toHaveProperty('state');
  expect((await policyStatus('pdb')).failures).toBeUndefined();

  await setSpec(stuck.name, { request: { id: 'now', force: true } });
  await until(stuck.name, { phase: 'Idle', handledRequest: 'now' });
  expect([stuck.events(), await podNames(stuck.name)]).toEqual([ONE_REBOOT, ['pdb-db']]);
});

it.concurrent('does not reboot past an eviction that fails, and says why', async () => {
  const [machine] = await pool('twice', 1);
  await lab.addPod('twice', { node: machine.name });
  const second = budgetManifest('twice', { maxUnavailable: 1 });
  await lab.apply(second, { ...second, metadata: { ...second.metadata, name: 'twice-too' } });
  machine.requireReboot();

  expect(await untilWaiting(machine.name, 'DisruptionBudget')).toMatch(/default\/twice: .*more than one/);
  expect(machine.events()).toEqual([]);

  await lab.api.delete(rebootPolicies, { name: 'twice' });
  await untilWaiting(machine.name, 'NoPolicy');
  await untilUnmarked(machine.name);
  expect(machine.events()).toEqual([]);
});

it.concurrent('marks a due node outside its window, shows every reason, and unmarks it again', async () => {
  const blockers = { podSelectors: ['app=early-job'] };
  const marks = { annotateNodes: true, preferNoScheduleTaint: 'example.com/due' };
  const [machine] = await pool('early', 1, { schedule: closedSchedule(), blockers, ...marks });
  await lab.addPod('early-job', { node: machine.name });
  const marked = async () => {
    const { metadata, spec } = await lab.node(machine.name);
    const keys = Object.keys(metadata.annotations ?? {}).filter((key) => key.startsWith('weave.works/'));
    return [...keys.map((key) => key.slice(12)).sort(), ...(spec?.taints ?? []).map(({ key }) => key)];
  };
  const due = ['kured-most-recent-reboot-needed', 'reboot-required', 'example.com/due'];
  machine.requireReboot();

  await lab.eventually(async () =>
    expect([await reasons(machine.name), await marked()]).toEqual([['Window', 'BlockingPod'], due]),
  );
  await lab.eventually(async () => expect((await policyStatus('early')).nextWindow).toMatchObject({ open: false }));

  await policy('early', { blockers, ...marks });
  await lab.eventually(async () => expect(await marked()).toContain('kured-reboot-in-progress'));
  expect(await untilWaiting(machine.name, 'BlockingPod')).toContain('default/early-job');

  await policy('early', { blockers });
  await untilUnmarked(machine.name);

  await policy('early', { blockers, ...marks });
  await lab.eventually(async () => expect(await marked()).toContain('example.com/due'));
  machine.clearSentinel();
  await untilUnmarked(machine.name);
  expect([machine.events(), await marked()]).toEqual([[], ['kured-most-recent-reboot-needed']]);
});

it.concurrent('starts when a window opens, with nothing else to wake it', async () => {
  const [machine] = await pool('window', 1, { schedule: closedSchedule() });
  machine.requireReboot();
  await untilWaiting(machine.name, 'Window');
  const opens = Math.ceil(Date.now() / 1000) * 1000 + 5000;
  const clock = (ms: number) => new Date(ms).toISOString().slice(11, 19);

  await policy('window', { schedule: { windows: [{ start: clock(opens), end: clock(opens + 3_600_000) }] } });

  const { history } = await untilDone(machine.name);
  expect(Date.parse(history![0].startedAt)).toBeGreaterThanOrEqual(opens);
});

it.concurrent('passes a blocked node by, and takes it when its pod has gone', async () => {
  const [blocked, free] = await pool('block', 2, { blockers: { podSelectors: ['app in (block-job)'] } });
  await lab.addPod('block-job', { node: blocked.name });
  blocked.requireReboot();
  await untilWaiting(blocked.name, 'BlockingPod');
  free.requireReboot();
  await untilDone(free.name);
  expect(blocked.events()).toEqual([]);

  await lab.api.delete(pods, { namespace: 'default', name: 'block-job' });
  await untilDone(blocked.name);
});

it.concurrent("goes through gates, long jobs and verify, and keeps other people's marks", async () => {
  const scaleDown = 'cluster-autoscaler.kubernetes.io/scale-down-disabled';
  const excluded = 'node.kubernetes.io/exclude-from-external-load-balancers';
  const gate = 'gate.rekindle.dev/ceph';
  const spec = {
    gates: { beforeDrain: ['ceph'], afterBoot: ['ceph'] },
    drain: { waitForPods: { selectors: ['app=state-job'] } },
    verify: { podSelectors: ['app=state-plugin'], stableFor: '1s' },
    excludeFromLoadBalancers: true,
  };
  const [machine] = await pool('state', 1, spec, { annotations: { [scaleDown]: 'false', [gate]: 'done' } });
  const { name } = machine;
  await lab.api.patch(nodes, { name }, { spec: { unschedulable: true } });
  await Promise.all(['state-job', 'state-web'].map((pod) => lab.addPod(pod, { node: name })));
  machine.requireReboot();

  await untilWaiting(name, 'Gate');
  expect((await lab.node(name)).metadata.annotations).toMatchObject({ [gate]: 'waiting', [scaleDown]: 'true' });
  await annotate(name, { [gate]: 'done' });

  await untilWaiting(name, 'PodsToFinish');
  expect((await lab.node(name)).metadata.labels).toHaveProperty([excluded]);
  expect(await podNames(name)).toEqual(['state-job', 'state-web']);
  machine.holdBoot();
  await lab.api.delete(pods, { namespace: 'default', name: 'state-job' });

  await untilWaiting(name, 'Boot');
  expect([await podNames(name), (await lease(name))?.spec?.holderIdentity]).toEqual([[], 'rekindle']);
  machine.releaseBoot();

  await untilWaiting(name, 'Gate');
  expect((await lab.node(name)).metadata.annotations).toMatchObject({ [gate]: 'waiting' });
  await annotate(name, { [gate]: 'done' });

  expect(await untilWaiting(name, 'Verify')).toContain('app=state-plugin');
  await lab.addPod('state-plugin', { node: name });
  await untilDone(name);
  const { metadata, spec: after } = await lab.node(name);
  expect([after?.unschedulable, metadata.labels?.[excluded], await lease(name)]).toEqual([true, undefined, undefined]);
  const { 'node.alpha.kubernetes.io/ttl': ttl, ...annotations } = metadata.annotations!;
  expect([ttl, annotations]).toEqual([
    '0',
    { [scaleDown]: 'false', 'volumes.kubernetes.io/controller-managed-attach-detach': 'true' },
  ]);
});

it.concurrent('drains again after a lost cordon and a new pod, and undoes on a hold or a deletion', async () => {
  const [machine] = await pool('undo', 1, { rebootDelay: '1h' });
  const { name } = machine;
  machine.requireReboot();
  await until(name, { work: { step: 'Settling' } });

  await lab.api.patch(nodes, { name }, { spec: { unschedulable: null } });
  await lab.api.create(pods, {
    metadata: { namespace: 'default', name: 'undo-late' },
    spec: { nodeName: name, containers: [{ name: 'a', image: 'a' }] },
  });
  await lab.eventually(async () =>
    expect([await podNames(name), (await lab.node(name)).spec?.unschedulable]).toEqual([[], true]),
  );

  await setSpec(name, { hold: true });
  await until(name, { phase: 'Pending', history: [{ outcome: 'Aborted', reason: 'Held' }] });
  await untilUnmarked(name);

  await setSpec(name, { hold: false });
  await until(name, { work: { step: 'Settling' } });
  await machine.agent.kill();
  await lab.api.delete(nodeReboots, { name });
  await untilUnmarked(name);
  await until(name, { phase: 'Idle' });
  expect(machine.events()).toEqual([]);
});

it.concurrent("waits for another program's node Lease, and skips a node that an autoscaler is removing", async () => {
  const [leased, doomed] = await pool('others', 2);
  await lab.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'medik8s-leases' } });
  const ref = { namespace: 'medik8s-leases', name: `node-${leased.name}` };
  const spec = {
    holderIdentity: 'node-maintenance',
    renewTime: toMicroTimestamp(Date.now()),
    leaseDurationSeconds: 3600,
  };
  await lab.api.create(leases, { metadata: ref, spec });
  const taints = [{ key: 'ToBeDeletedByClusterAutoscaler', effect: 'NoSchedule' }];
  await lab.api.patch(nodes, { name: doomed.name }, { spec: { taints } });
  for (const machine of [leased, doomed]) machine.requireReboot();

  expect(await untilWaiting(leased.name, 'NodeLease')).toContain('node-maintenance');
  await untilWaiting(doomed.name, 'NodeLeaving');
  await consistently(() => expect(leased.events()).toEqual([]), 1000);

  await lab.api.patch(leases, ref, { spec: { renewTime: toMicroTimestamp(Date.now()), leaseDurationSeconds: 2 } });
  await untilDone(leased.name);
  await untilUnmarked(leased.name);
  expect(doomed.events()).toEqual([]);
});

it.concurrent('starts nothing under a policy that it cannot evaluate, and names each fault', async () => {
  const [machine] = await pool('invalid', 1, {
    schedule: { timeZone: 'Mars/Olympus' },
    blockers: { podSelectors: ['a in b'], prometheus: { url: 'http://127.0.0.1:1', alertFilterRegexp: '(?=x)' } },
    escalation: { fenceTemplate: { name: 'missing' } },
  });
  machine.requireReboot();

  await untilWaiting(machine.name, 'PolicyInvalid');
  const { conditions } = await lab.waitFor('its status', () => policyStatus('invalid'), { until: ({ due }) => due });
  const { status: valid, message } = conditions!.find(({ type }) => type === 'Valid')!;
  expect(valid).toBe('False');
  for (const field of ['timeZone', 'podSelectors[0]', 'alertFilterRegexp', 'fenceTemplate'])
    expect(message).toContain(field);
  expect(machine.events()).toEqual([]);
});

it.concurrent('stops after two reboots that did not help, and gives one reboot for one request', async () => {
  const [machine] = await pool('loop', 1);
  machine.sentinelSurvivesBoot = true;
  machine.requireReboot();
  await until(machine.name, { phase: 'Failed', rebootsInARow: 2 });
  expect(machine.events()).toEqual([...ONE_REBOOT, ...ONE_REBOOT]);

  await setSpec(machine.name, { request: { id: 'again' } });
  await until(machine.name, { phase: 'Failed', rebootsInARow: 3, handledRequest: 'again' });
  machine.clearSentinel();
  await until(machine.name, { phase: 'Idle' });
  expect(machine.events()).toHaveLength(6);
});

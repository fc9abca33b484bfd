import { beforeAll, expect, it } from '@jest/globals';
import { nodes } from '../../src/api/builtin.js';
import { nodeReboots, rebootPolicies } from '../../src/api/reboot-resources.js';
import type { Machine } from '../../src/lab/machine/machine.js';
import { readyConditions } from '../../src/lab/objects.js';
import { consistently, useLab } from './support/lab.js';
import { ONE_REBOOT, reboots } from './support/reboots.js';

const lab = useLab({ workloads: false });
const { pool, policy, status, policyStatus, until, untilWaiting, untilDone, untilUnmarked } = reboots(lab);

beforeAll(() => lab.startController());

const annotate = (name: string, annotations: object) => lab.api.patch(nodes, { name }, { metadata: { annotations } });
const staysUp = (machine: Machine) => consistently(() => expect(machine.events()).toEqual([]), 2000);

async function queueUp(...machines: Machine[]) {
  for (const machine of machines) {
    machine.requireReboot('linux-image');
    await lab.waitFor(`${machine.name} to be due`, async () => (await status(machine.name)).dueSince);
  }
}

async function goesDown(machine: Machine) {
  await lab.waitFor(`${machine.name} to go down`, () => machine.state !== 'running');
  await until(machine.name, { work: { claimed: true } });
}

const describeNode = (name: string) => lab.kubectl(['describe', 'node', name]);

it.concurrent('reboots no server while an etcd-only member is down', async () => {
  const etcd = { 'node-role.kubernetes.io/etcd': 'true' };
  const labels = { ...etcd, 'node-role.kubernetes.io/control-plane': 'true' };
  const [server] = await pool('server', 1, { maxUnavailable: 2 }, { labels });
  await lab.addNode('member', { labels: etcd, ready: 'Unknown' });
  await until('member', { phase: 'Idle' });
  server.requireReboot('linux-image');

  expect(await untilWaiting(server.name, 'ControlPlane')).toBe('Another etcd node is unavailable: member (not Ready)');

  await lab.setNodeReady('member', 'True');
  await untilDone(server.name);
});

it.concurrent('keeps the slot of a node that is Ready before its network is', async () => {
  const [first, next] = await pool('network', 2);
  const setNetwork = (unavailable: string) => {
    const conditions = [...readyConditions('True'), { type: 'NetworkUnavailable', status: unavailable }];
    return lab.api.patch(nodes, { name: first.name }, { status: { conditions } }, { subresource: 'status' });
  };
  first.holdBoot();
  await queueUp(first, next);
  await goesDown(first);
  await setNetwork('True');
  first.releaseBoot();

  await until(first.name, { waitingFor: [{ reason: 'Boot', message: expect.stringContaining('NetworkUnavailable') }] });
  await staysUp(next);

  await setNetwork('False');
  await untilDone(next.name);
});

it.concurrent('tells of a failed reboot in the events of the Node', async () => {
  const [machine] = await pool('told', 1);
  machine.onRebootCommand = 'fail';
  machine.requireReboot('linux-image');

  await lab.eventually(async () => {
    const text = await describeNode(machine.name);
    for (const event of [/Normal +Draining /, /Warning +RebootCommandFailed /]) expect(text).toMatch(event);
  });
});

it.concurrent("counts somebody else's cordon, with countCordoned", async () => {
  const [due] = await pool('cordon', 1, { countCordoned: true });
  await lab.addNode('repaired', { labels: { pool: 'cordon' } });
  await lab.kubectl(['cordon', 'repaired']);
  await lab.eventually(async () => expect((await policyStatus('cordon')).unavailable).toBe(1));
  due.requireReboot('linux-image');

  expect(await untilWaiting(due.name, 'Budget')).toContain('repaired (cordoned)');

  await lab.kubectl(['uncordon', 'repaired']);
  await untilDone(due.name);
});

it.concurrent('keeps a gate and verify when the policy and the NodeReboot are made again without them', async () => {
  const checks = { gates: { afterBoot: ['storage'] }, verify: { podSelectors: ['app=osd'] } };
  const [first, next] = await pool('again', 2, checks);
  const { name } = first;
  first.holdBoot();
  await queueUp(first, next);
  await goesDown(first);
  await lab.api.delete(rebootPolicies, { name: 'again' });
  await policy('again');
  await lab.api.delete(nodeReboots, { name });
  first.releaseBoot();

  await untilWaiting(name, 'Gate');
  await annotate(name, { 'gate.rekindle.dev/storage': 'done' });
  expect(await untilWaiting(name, 'Verify')).toContain('app=osd');
  await staysUp(next);

  await lab.addPod('osd', { node: name });
  await untilDone(next.name);
  await untilUnmarked(name);
});

it.concurrent('keeps a record of marks that it cannot read, says so, and starts no work', async () => {
  const [machine] = await pool('newer', 1);
  const { name } = machine;
  const record = { 'rekindle.dev/marks': '{"version":2,"cordon":true}' };
  await annotate(name, record);

  expect(await untilWaiting(name, 'Marks')).toContain('rekindle.dev/marks');
  await queueUp(machine);
  await staysUp(machine);
  expect((await lab.node(name)).metadata.annotations).toMatchObject(record);

  await annotate(name, { 'rekindle.dev/marks': null });
  await untilDone(name);
});

it.concurrent('reboots a node whose name is as long as a name can be', async () => {
  const name = `${'a'.repeat(60)}.`.repeat(4) + 'b'.repeat(9);
  const report = (agent: object) =>
    lab.api.patch(nodeReboots, { name }, { status: { agent } }, { subresource: 'status' });
  await policy('long');
  // The lab's machines name files after their node, so the test answers for the agent.
  const { status: { nodeInfo } = {} } = await lab.addNode(name, { labels: { pool: 'long' } });
  await until(name, { phase: 'Idle' });
  await report({ bootId: nodeInfo.bootID, due: true });
  await report({ confirmed: (await until(name, { work: { step: 'Confirming' } })).work.id });
  await report({ claim: { orderId: (await until(name, { phase: 'Rebooting' })).order.id } });
  const leaseOwners = () =>
    lab.kubectl(['get', 'leases', '-n', 'medik8s-leases', '-o', 'jsonpath={..ownerReferences}']);
  expect(JSON.stringify(await leaseOwners())).toContain(name);

  await report({ bootId: 'second', due: false });
  await lab.api.patch(nodes, { name }, { status: { nodeInfo: { bootID: 'second' } } }, { subresource: 'status' });

  await untilDone(name);
  expect(JSON.stringify(await leaseOwners())).not.toContain(name);
  await lab.eventually(async () => expect(await describeNode(name)).toMatch(/Normal +Rebooted /));
});

it('has every watch in rekindle_watch_up', async () => {
  const [machine] = await pool('watched', 1, { paused: true, blockers: { podSelectors: ['app=job'] } });
  await queueUp(machine);

  await lab.eventually(async () => {
    const requests = (await lab.requests()).filter(
      ({ verb, account }) => verb === 'watch' && account === 'rekindle-controller',
    );
    const samples = (await lab.controllers[0].metrics()).matchAll(/^rekindle_watch_up\{resource="(.*)"\} 1$/gm);
    const reported = new Set([...samples].map(([, resource]) => resource));
    expect(reported).toEqual(new Set(requests.map(({ resource }) => resource)));
    expect([...reported]).toEqual(expect.arrayContaining(['daemonsets', 'pods']));
  });
});

it('halts when Nodes are deleted after their claim, also if no controller saw that', async () => {
  const [seen, unseen, spared] = await pool('kernel', 3);
  for (const machine of [seen, unseen]) machine.holdBoot();
  await queueUp(seen, unseen, spared);
  await goesDown(seen);
  await lab.api.delete(nodes, { name: seen.name });
  await goesDown(unseen);

  await lab.controllers[0].terminate();
  await lab.api.delete(nodes, { name: unseen.name });
  // As the garbage collector would.
  await lab.api.delete(nodeReboots, { name: unseen.name });
  await lab.controllers[0].start();

  await untilWaiting(spared.name, 'Halted');
  expect((await policyStatus('kernel')).failures).toMatchObject([
    { node: seen.name, reason: 'NodeDeleted' },
    { node: unseen.name, reason: 'NodeDeleted' },
  ]);
  await lab.eventually(async () => expect(await lab.api.get(nodeReboots, { name: unseen.name })).toBeUndefined());
  expect([spared.events(), (await status(spared.name)).history]).toEqual([[], undefined]);

  await lab.rekindle(['resume', 'kernel']);
  await untilDone(spared.name);
  expect(spared.events()).toEqual(ONE_REBOOT);
});

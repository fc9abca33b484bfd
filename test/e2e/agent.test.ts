import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { expect, it } from '@jest/globals';
import { nodeReboots } from '../../src/api/reboot-resources.js';
import { consistently } from '../../src/lab/wait.js';
import { useLab } from './support/lab.js';

// No controller runs here: the tests write what it would.
const lab = useLab({ workloads: false });

const createObject = (name) => lab.api.create(nodeReboots, { metadata: { name }, spec: {} });
const reportOf = async (name) => (await lab.api.get(nodeReboots, { name })).status?.agent;
const setStatus = (name, status) => lab.api.patch(nodeReboots, { name }, { status }, { subresource: 'status' });
const untilReport = (name, want) => lab.eventually(async () => expect(await reportOf(name)).toMatchObject(want));

async function addMachine(name, args = []) {
  await createObject(name);
  const machine = await lab.addMachine(name, { agent: { args } });
  await untilReport(name, { bootId: machine.bootId });
  return machine;
}

function orderReboot(machine, id) {
  const expiresAt = new Date(Date.now() + 120_000).toISOString();
  return setStatus(machine.name, { order: { id, bootId: machine.bootId, expiresAt, actions: [{ type: 'Reboot' }] } });
}

async function confirm(machine, id) {
  const now = new Date().toISOString();
  const work = { id, policy: 'p', bootId: machine.bootId, actions: [], reason: '', startedAt: now, stepSince: now };
  await setStatus(machine.name, { work: { ...work, step: 'Confirming' } });
  await untilReport(machine.name, { confirmed: id });
}

it.concurrent('reports a need, reboots on an order, and reports the new boot', async () => {
  const machine = await addMachine('plain');
  const firstBoot = machine.bootId;
  machine.requireReboot('linux-image-amd64');
  await untilReport('plain', { due: true, changes: [{ kind: 'Package', name: 'linux-image-amd64' }] });

  await orderReboot(machine, 'o1');

  await lab.eventually(() => expect(machine.bootId).not.toBe(firstBoot));
  await untilReport('plain', { bootId: machine.bootId, due: false, claim: { orderId: 'o1' } });
  expect((await reportOf('plain')).claim.result).toBeUndefined();
  expect(machine.events()).toEqual(['reboot-command', 'boot']);

  await lab.api.delete(nodeReboots, { name: 'plain' });
  await createObject('plain');
  await untilReport('plain', { bootId: machine.bootId, due: false });
});

it.concurrent('never repeats a reboot command, whatever becomes of the agent, its claim or its state', async () => {
  const machine = await addMachine('once');
  machine.onRebootCommand = 'ignore';
  await orderReboot(machine, 'o1');
  await lab.eventually(() => expect(machine.events()).toEqual(['reboot-command']));

  await machine.agent.kill();
  await setStatus('once', { agent: null });
  machine.agent.launch();
  await untilReport('once', { claim: { orderId: 'o1' } });

  await machine.agent.kill();
  writeFileSync(machine.path('state/order.json'), '{"version":1');
  machine.agent.launch();
  await confirm(machine, 'w1');
  await confirm(machine, 'w2');

  expect(machine.events()).toEqual(['reboot-command']);
  expect((await reportOf('once')).claim.result).toBeUndefined();
});

it.concurrent('says why its reboot command failed, and stops cleanly', async () => {
  const machine = await addMachine('refused');
  machine.onRebootCommand = 'fail';

  await orderReboot(machine, 'o1');

  const message = 'the reboot command exited with 1: Failed to reboot system: Access denied';
  await untilReport('refused', { claim: { orderId: 'o1', result: 'Failed', message } });
  expect(await machine.agent.terminate()).toBe(0);
});

it.concurrent('checks afresh to confirm, and shows a broken check in the status and the metrics', async () => {
  const answer = lab.workspace.write('answer', '0');
  const port = await lab.workspace.ports.reserve();
  const command = `sh -c 'exit "$(cat ${answer} 2>/dev/null || echo 127)"'`;
  const flags = ['--reboot-sentinel-command', command, '--period', '1h', '--metrics-bind-address', `127.0.0.1:${port}`];
  const machine = await addMachine('command', flags);
  const samples = async () => (await (await fetch(`http://127.0.0.1:${port}/metrics`)).text()).match(/^\w.*/gm);
  expect(await samples()).toContain('kured_reboot_required{node="command"} 1');

  writeFileSync(answer, '1');
  await confirm(machine, 'w1');
  const { running } = machine.kernel;
  const boot = { bootId: machine.bootId, bootedAt: expect.any(String), kernel: { running, next: running } };
  expect(await reportOf('command')).toEqual({ ...boot, due: false, confirmed: 'w1' });
  expect(await samples()).toContain('kured_reboot_required{node="command"} 0');

  rmSync(answer);
  await confirm(machine, 'w2');
  const error = 'the sentinel command exited with 127';
  expect(await reportOf('command')).toEqual({ ...boot, error, confirmed: 'w2' });
  expect(await samples()).toEqual(['rekindle_agent_check_failed{node="command"} 1']);
});

it.concurrent('reads and writes nothing while idle, not even after a restart', async () => {
  lab.workspace.write('machines/idle/watched/big.conf', 'x'.repeat(2 ** 22));
  const machine = await addMachine('idle', ['--watch-path', '/watched']);
  const { resourceVersion } = (await lab.api.get(nodeReboots, { name: 'idle' })).metadata;
  const bytesRead = () => Number(/rchar: (\d+)/.exec(readFileSync(`/proc/${machine.agent.pid}/io`, 'utf8'))[1]);
  await machine.agent.kill();
  machine.agent.launch();
  await lab.eventually(() => expect(machine.agent.log().match(/nothing is due/g)).toHaveLength(2));

  // Three checks long. A file is read again only in its first two seconds.
  await lab.eventually(async () => {
    const before = bytesRead();
    await consistently(() => expect(bytesRead() - before).toBeLessThan(2 ** 20), 1500);
  });

  expect((await lab.api.get(nodeReboots, { name: 'idle' })).metadata.resourceVersion).toBe(resourceVersion);
});

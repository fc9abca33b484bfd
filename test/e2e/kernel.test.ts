import { beforeAll, expect, it } from '@jest/globals';
import { nodeReboots } from '../../src/api/reboot-resources.js';
import { consistently } from '../../src/lab/wait.js';
import { useLab } from './support/lab.js';
import { ONE_REBOOT, reboots } from './support/reboots.js';

const lab = useLab({ workloads: false });
const { policyStatus, pool, status, until, untilDone, untilUnmarked, untilWaiting } = reboots(lab);
beforeAll(() => lab.startController());

const [OLD, NEW] = ['6.1.0-40-amd64', '6.1.0-41-amd64'];
const versionOf = async ({ name }) => (await lab.api.get(nodeReboots, { name })).metadata.resourceVersion;

it.concurrent('halts a pool whose nodes fall back to the old kernel', async () => {
  const machines = await pool('falling', 3, { maxFailures: 2 }, { kernel: OLD });
  for (const machine of machines) {
    machine.kernel.fallsBack = true;
    machine.kernel.install(NEW);
    machine.requireReboot(`linux-image-${NEW}`);
  }

  await lab.eventually(async () => expect((await policyStatus('falling')).haltedAt).toBeDefined());

  const [failed, spared] = [1, 0].map((boots) => machines.filter((each) => each.events().length === 2 * boots));
  expect([failed.length, spared.length]).toEqual([2, 1]);
  await untilWaiting(spared[0].name, 'Halted');
  for (const { name } of failed) {
    const history = [{ outcome: 'Failed', reason: 'OldKernel', kernelBefore: OLD, kernelAfter: OLD }];
    await until(name, { phase: 'Failed', history });
    await untilUnmarked(name);
  }
  expect((await lab.rekindle(['explain', failed[0].name])).stdout).toContain(`rekindle unlock ${failed[0].name}`);
  expect(spared[0].events()).toEqual([]);
});

it.concurrent('records the new kernel, and then writes nothing', async () => {
  const [machine] = await pool('rising', 1, {}, { kernel: OLD });
  machine.kernel.install(NEW);
  await until(machine.name, { agent: { due: false, kernel: { running: OLD, next: NEW } } });

  const explained = await lab.rekindle(['explain', machine.name]);
  expect(explained.stdout).toMatch(new RegExp(`Kernel: +${OLD}, up for \\w+\\. The next boot should bring ${NEW}`));

  machine.requireReboot();

  expect((await untilDone(machine.name)).history).toMatchObject([{ kernelBefore: OLD, kernelAfter: NEW }]);
  const conditions = expect.arrayContaining([expect.objectContaining({ reason: 'NotDue' })]);
  await until(machine.name, { conditions, agent: { kernel: { running: NEW, next: NEW } } });
  const version = await versionOf(machine);
  await consistently(async () => expect(await versionOf(machine)).toBe(version), 2500);
});

it.concurrent('neither fails nor loops on a pinned kernel that needrestart calls old', async () => {
  const lines = ['VER: 3.6', `KCUR: ${OLD}`, `KEXP: ${NEW}`, 'KSTA: 3'].map((line) => `echo NEEDRESTART-${line}\n`);
  lab.workspace.write('machines/pinned-0/bin/needrestart', `#!/bin/sh\n${lines.join('')}`, 0o700);
  const [machine] = await pool('pinned', 1, { maxFailures: 1 }, { kernel: OLD, agent: { args: ['--needrestart'] } });
  const notes = [`Kernel ${NEW} is installed, but GRUB is set to ${OLD}`];
  await until(machine.name, { phase: 'Idle', agent: { due: false, notes } });
  const explained = await lab.rekindle(['explain', machine.name, '-o', 'json']);
  expect(JSON.parse(explained.stdout)).toMatchObject({ kernel: { running: OLD, next: OLD }, notes });

  machine.requireReboot(`linux-image-${NEW}`);

  await untilDone(machine.name);
  await until(machine.name, { agent: { bootId: machine.bootId, due: false, notes } });
  expect([machine.events(), (await status(machine.name)).failure]).toEqual([ONE_REBOOT, undefined]);
});

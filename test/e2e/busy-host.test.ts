import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { beforeAll, expect, it } from '@jest/globals';
import { pods } from '../../src/api/builtin.js';
import { consistently } from '../../src/lab/wait.js';
import { useLab } from './support/lab.js';
import { ONE_REBOOT, reboots } from './support/reboots.js';

const lab = useLab({ workloads: false });
const { policyStatus, pool, setSpec, status, until, untilDone, untilWaiting } = reboots(lab);
beforeAll(() => lab.startController());

const write = (machine, path, text = '') => lab.workspace.write(`machines/${machine.name}${path}`, text);
const isCordoned = async ({ name }) => (await lab.node(name)).spec.unschedulable === true;
const outcomes = async ({ name }) => (await status(name)).history.map(({ outcome }) => outcome);

/** A real process takes apt's lock on the machine. Gives the function that ends it. */
async function runApt(machine) {
  const apt = spawn('flock', [write(machine, '/var/lib/dpkg/lock-frontend'), 'sh', '-c', 'echo; cat']);
  await once(apt.stdout, 'data');
  return () => apt.stdin.end();
}

function inhibit(machine) {
  const file = write(machine, '/run/systemd/inhibit/7', 'WHAT=shutdown\nMODE=block\nPID=42\nWHO=backup\nWHY=Copying\n');
  return () => rmSync(file);
}

it.concurrent('lets apt finish though the reboot is forced, and says nothing of it while nothing is due', async () => {
  const [machine] = await pool('apt', 1);
  await until(machine.name, { phase: 'Idle', agent: { due: false } });
  const finish = await runApt(machine);
  await consistently(async () => expect((await status(machine.name)).agent.busy).toBeUndefined(), 1500);

  machine.requireReboot('dbus');
  expect(await untilWaiting(machine.name, 'HostBusy')).toMatch(
    /flock \(PID \d+\) holds \/var\/lib\/dpkg\/lock-frontend/,
  );
  await setSpec(machine.name, { request: { id: 'now', force: true, ignoreSchedule: true } });
  await consistently(async () => expect([await isCordoned(machine), machine.events()]).toEqual([false, []]), 2000);
  finish();

  await untilDone(machine.name);
  expect([machine.events(), await outcomes(machine)]).toEqual([ONE_REBOOT, ['Succeeded']]);
});

it.concurrent('keeps a drained node waiting for an inhibitor that came during the drain', async () => {
  const [machine] = await pool('late', 1, { drain: { waitForPods: { selectors: ['app=late'] } } });
  await lab.addPod('late', { node: machine.name, labels: { app: 'late' } });
  await setSpec(machine.name, { request: { id: 'r1' } });
  await untilWaiting(machine.name, 'PodsToFinish');

  const release = inhibit(machine);
  await lab.api.delete(pods, { namespace: 'default', name: 'late' });

  expect(await untilWaiting(machine.name, 'HostBusy')).toContain('backup (PID 42) inhibits shutdown: Copying');
  expect([await isCordoned(machine), machine.events()]).toEqual([true, []]);
  release();
  await untilDone(machine.name);
  expect([machine.events(), await outcomes(machine)]).toEqual([ONE_REBOOT, ['Succeeded']]);
});

it.concurrent('keeps the request open when systemd refuses the reboot for an inhibitor', async () => {
  const [machine] = await pool('refused', 1, { maxFailures: 1 });
  let release;
  machine.onRebootCommand = 'inhibited';
  machine.onEvent = () => (release ??= inhibit(machine));

  await setSpec(machine.name, { request: { id: 'r1' } });

  await until(machine.name, { agent: { claim: { deferred: true } }, work: { step: 'Settling' } });
  expect((await status(machine.name)).handledRequest).toBeUndefined();
  machine.onRebootCommand = 'reboot';
  release();
  expect(await untilDone(machine.name)).toMatchObject({ handledRequest: 'r1', history: [{ reason: 'Rebooted' }] });
  expect(machine.events()).toEqual(['reboot-command', ...ONE_REBOOT]);
});

it.concurrent('reboots a busy host whose agent has --ignore-inhibitors', async () => {
  const [machine] = await pool('ignoring', 1, {}, { agent: { args: ['--ignore-inhibitors'] } });
  inhibit(machine);
  machine.requireReboot();
  await untilDone(machine.name);
  expect(machine.events()).toEqual(ONE_REBOOT);
});

it.concurrent('halts the pool for a unit that keeps crashing, also after the reboot, until it is mended', async () => {
  const rules = [{ packages: ['runc'], actions: [{ type: 'Restart', unit: 'app.service' }] }];
  const [machine] = await pool('crashing', 1, { rules, maxFailures: 1 }, { agent: { args: ['--allow-unit', 'app'] } });
  // As with Restart=always: active whenever one looks, but never the same run for long.
  let runs = 0;
  machine.onSystemctl = ([verb]) => ({ output: verb === 'show' ? `InvocationID=${runs++}` : 'active' });

  machine.requireReboot('runc');

  const message = 'A unit does not work after the reboot: app.service did not stay up for 1s';
  await until(machine.name, { phase: 'Failed', failure: { reason: 'UnitFailed', message } });
  await lab.eventually(async () => expect((await policyStatus('crashing')).haltedAt).toBeDefined());
  expect([await isCordoned(machine), machine.events()]).toEqual([true, ONE_REBOOT]);
  machine.onSystemctl = () => ({ output: 'active' });
  expect((await untilDone(machine.name)).history.at(-1).reason).toBe('ReturnedLate');
  expect(machine.events()).toEqual(ONE_REBOOT);
});

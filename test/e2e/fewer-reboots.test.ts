import { readFileSync, writeFileSync } from 'node:fs';
import { beforeAll, expect, it } from '@jest/globals';
import YAML from 'yaml';
import { pods } from '../../src/api/builtin.js';
import { consistently } from '../../src/lab/wait.js';
import { useLab } from './support/lab.js';
import { closedSchedule, ONE_REBOOT, reboots } from './support/reboots.js';

const lab = useLab({ workloads: false });
const { policy, pool, status, until, untilDone, untilUnmarked, untilWaiting } = reboots(lab);
beforeAll(() => lab.startController());

const RESTART = { type: 'Restart', unit: 'containerd.service' };
const DRAIN = { type: 'Drain' };
const runcRule = (actions, more = {}) => ({ rules: [{ packages: ['runc'], actions, ...more }] });
const restarts = (machine) => machine.systemctlCalls.filter(([verb]) => verb === 'restart').length;
const podCount = async (machine) => (await lab.podsOn(machine.name)).length;

/** A node with one pod, whose agent may restart containerd. */
async function node(name, spec, args = ['--allow-unit', 'containerd.service']) {
  const [machine] = await pool(name, 1, spec, { agent: { args } });
  await lab.addPod(name, { node: machine.name, labels: { app: name } });
  return machine;
}

it.concurrent('restarts in the window with no eviction, once for each upgrade, across an agent restart', async () => {
  const machine = await node('live', { ...runcRule([RESTART]), schedule: closedSchedule() });
  machine.requireReboot('runc');
  await untilWaiting(machine.name, 'Window');
  await until(machine.name, { phase: 'Pending', plannedActions: [{ ...RESTART, timeout: '2m' }] });
  expect(machine.systemctlCalls).toEqual([]);

  await policy('live', runcRule([RESTART]));
  await untilDone(machine.name);
  await machine.agent.kill();
  machine.agent.launch();
  await lab.eventually(() => expect(machine.agent.log().split('"starting"')[2]).toContain('nothing is due'));
  await consistently(async () => expect(await status(machine.name)).toMatchObject({ phase: 'Idle' }), 1500);
  expect([machine.needsReboot, restarts(machine)]).toEqual([true, 1]);

  machine.requireReboot('runc');
  await until(machine.name, { phase: 'Idle', history: Array(2).fill({ type: 'Apply', outcome: 'Succeeded' }) });
  expect([restarts(machine), machine.events(), await podCount(machine)]).toEqual([2, [], 1]);
  await untilUnmarked(machine.name);
});

it.concurrent('drains, restarts for a watched file, and keeps the slot until the node is Ready', async () => {
  const file = lab.workspace.write('machines/drained-0/etc/containerd/config.toml', 'one');
  const rules = [{ files: ['/etc/containerd/**'], actions: [{ type: 'DaemonReload' }, RESTART, DRAIN] }];
  const machine = await node('drained', { rules }, ['--allow-unit', 'containerd', '--watch-path', '/etc/containerd']);
  const seen = [];
  machine.onSystemctl = async ([verb]) => {
    seen.push([verb, await podCount(machine), (await lab.node(machine.name)).spec.unschedulable]);
    if (verb !== 'restart') return {};
    machine.setReady(false);
    await lab.waitFor('the outage', async () => (await status(machine.name)).downSince);
    return {};
  };

  writeFileSync(file, 'two');

  await until(machine.name, { agent: { due: false, claim: { result: 'Succeeded' } } });
  await consistently(async () => expect((await status(machine.name)).work).toBeDefined(), 1000);
  machine.setReady(true);
  await untilDone(machine.name);
  expect(seen.slice(0, 3)).toEqual(['daemon-reload', 'restart', 'is-active'].map((verb) => [verb, 0, true]));
  expect(machine.events()).toEqual([]);
  await untilUnmarked(machine.name);
});

it.concurrent.each([
  { name: 'failed', answer: () => ({ code: 1, output: 'Job failed' }), cause: 'exited with 1: Job failed' },
  { name: 'hung', answer: () => 'hang', timeout: '3s', cause: 'did not end within 3s' },
  { name: 'inactive', answer: ([verb]) => (verb === 'restart' ? {} : { code: 3 }), cause: 'is not active' },
  { name: 'interrupted', answer: () => 'hang', dies: true, cause: 'the agent stopped' },
])('drains and reboots after a restart that is $name', async ({ name, answer, timeout, dies, cause }) => {
  const machine = await node(name, runcRule([RESTART], { timeout }));
  machine.onSystemctl = (args) => (machine.events().includes('boot') ? {} : answer(args));

  machine.requireReboot('runc');
  if (dies) {
    await lab.waitFor('the restart', () => restarts(machine));
    await machine.agent.kill();
    machine.agent.launch();
  }

  const { history } = await untilDone(machine.name);
  expect(history.at(-1)).toMatchObject({ type: 'Reboot', message: expect.stringContaining(cause) });
  expect([restarts(machine), machine.events(), await podCount(machine)]).toEqual([1, ONE_REBOOT, 0]);
});

it.concurrent('does nothing for a harmless change, and reboots for a unit that the host does not allow', async () => {
  const rules = [{ packages: ['tzdata'], actions: [{ type: 'None' }] }, ...runcRule([RESTART]).rules];
  const machine = await node('strict', { rules }, []);
  machine.requireReboot('tzdata');
  await until(machine.name, { agent: { changes: [{ name: 'tzdata' }] }, phase: 'Idle' });
  await consistently(async () => expect(await status(machine.name)).toMatchObject({ phase: 'Idle' }), 1500);

  machine.requireReboot('runc');

  await untilDone(machine.name);
  expect([machine.systemctlCalls, machine.events()]).toEqual([[], ONE_REBOOT]);
});

it.concurrent('reboots after all when a kernel arrives during the drain for a restart', async () => {
  const drain = { waitForPods: { selectors: ['app=overtaken'] } };
  const machine = await node('overtaken', { ...runcRule([DRAIN, RESTART]), drain });
  machine.requireReboot('runc');
  await untilWaiting(machine.name, 'PodsToFinish');

  machine.requireReboot('linux-image-amd64');
  await until(machine.name, { agent: { changes: [{ name: 'runc' }, { name: 'linux-image-amd64' }] } });
  await lab.api.delete(pods, { namespace: 'default', name: 'overtaken' });

  await untilDone(machine.name);
  expect([machine.systemctlCalls, machine.events()]).toEqual([[], ONE_REBOOT]);
});

it.concurrent('takes the sample, and refuses contradictory rules in the API server', async () => {
  await policy('sample', YAML.parse(readFileSync('config/samples/rules-debian.yaml', 'utf8')).spec);
  const given = [
    [{ type: 'None' }, DRAIN],
    [DRAIN, { type: 'Reboot' }],
    [{ type: 'Reload' }],
    [{ ...DRAIN, unit: 'a' }],
  ];
  const rules = [...given.flatMap((actions) => runcRule(actions).rules), { actions: [DRAIN] }];
  const { message } = await policy('bad', { rules }).catch((error) => error);
  expect(message.match(/spec\.rules\[\d\][\w.[\]]*/g).sort()).toEqual([
    'spec.rules[0].actions',
    'spec.rules[1].actions',
    'spec.rules[2].actions[0]',
    'spec.rules[3].actions[0]',
    'spec.rules[4]',
  ]);
});

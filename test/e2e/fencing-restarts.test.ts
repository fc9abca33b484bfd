import { existsSync } from 'node:fs';
import { afterEach, beforeAll, expect, it } from '@jest/globals';
import { startCrashingController } from './support/crashing-controller.js';
import { ALL_TAINTS, fencing, NO_SCHEDULE, ONE_CYCLE } from './support/fencing.js';
import { consistently, useLab } from './support/lab.js';

const lab = useLab({ workloads: false });
const far = fencing(lab);
const FENCED = { switches: ONE_CYCLE, pods: [], taints: ALL_TAINTS };
const ALONE = { args: ['--leader-elect=false'] };
const QUICK_LEASE = ['--leader-elect-lease-duration=6s', '--leader-elect-renew-deadline=4s'];
const replica = (...args: string[]) => ({ args: [...QUICK_LEASE, '--leader-elect-retry-period=500ms', ...args] });
const agentOf = (outlet) => `/proc/${outlet.read('process').trim().split(' ')[1]}/cwd`;

beforeAll(() => far.addAgents());
afterEach(() => Promise.all(lab.controllers.map((controller) => controller.kill())));

it('cycles once when the controller is killed after every write', async () => {
  const { outlet, fence } = await far.addTarget('crashing');
  const controller = await startCrashingController(lab, { sparesRepeats: true });
  controller.arm();

  await fence({ timeout: '10s' });

  await controller.outlast(() => far.finished('crashing'));
  expect(await far.outcome('crashing', outlet)).toEqual(FENCED);
  await far.remove('crashing').then(() => far.gone('crashing'));
  await controller.stop();
  expect([outlet.switches, await far.taints('crashing')]).toEqual([ONE_CYCLE, []]);
  expect(controller.crashes.length).toBeGreaterThan(8);
}, 600_000);

it('cycles once when the controller is killed before and after each call of the agent', async () => {
  const hooks = ['before-off', 'after-off', 'after-status', 'before-on', 'after-on'] as const;
  const targets = await Promise.all(hooks.map((hook) => far.addTarget(hook)));
  const controller = await lab.startController(ALONE);
  for (const [index, { outlet, fence }] of targets.entries()) {
    outlet.holdAt(hooks[index], '[ ! -e held ]');
    await fence({ timeout: '10s' });
  }
  await lab.waitFor('the agents', () => targets.every(({ outlet }) => outlet.isHeld));

  await controller.kill();

  await lab.eventually(() => expect(targets.filter(({ outlet }) => existsSync(agentOf(outlet)))).toEqual([]));
  await controller.start();
  for (const [index, { outlet }] of targets.entries()) {
    await far.finished(hooks[index]);
    expect(await far.outcome(hooks[index], outlet)).toEqual(FENCED);
  }
});

it.each(['restart', 'wait'])('releases nothing if someone has switched the machine on during a %s', async (name) => {
  const { outlet, fence } = await far.addTarget(name);
  await far.renewLease(name, 6);
  const controller = await lab.startController(ALONE);
  await fence();
  await far.until(name, 'to listen', ({ status }) => status?.fencing?.phase === 'Confirming');

  if (name === 'restart') await controller.kill();
  outlet.write('power', 'on');
  await controller.start();

  await far.condition(name, 'Succeeded', 'False/NodeStillRunning');
  expect(await far.outcome(name, outlet)).toEqual({ switches: ['off'], pods: [`${name}-db`], taints: [NO_SCHEDULE] });
});

it("never repeats an agent's own reboot that a crash cut short", async () => {
  const { outlet, fence } = await far.addTarget('blind');
  await far.setBootId('blind', 'first');
  outlet.holdAt('after-reboot');
  const controller = await lab.startController(ALONE);
  await fence({ agent: 'fence_blind', timeout: '5s' });
  await lab.waitFor('the agent', () => outlet.isHeld);

  await controller.restart();

  await far.condition('blind', 'Succeeded', 'False/FenceAgentTimedOut');
  expect([outlet.calls, await far.pods('blind')]).toEqual([['reboot'], ['blind-db']]);
});

it("does not release a node that has come back since an agent's own reboot", async () => {
  const { outlet, fence } = await far.addTarget('returned');
  await Promise.all([far.setBootId('returned', 'first'), far.renewLease('returned')]);
  const controller = await lab.startController(ALONE);
  await fence({ agent: 'fence_blind' });
  await far.until('returned', 'to listen', ({ status }) => status?.fencing?.heartbeat);

  await controller.kill();
  await lab.setNodeReady('returned', 'True');
  await far.setBootId('returned', 'second');
  await controller.start();

  await far.condition('returned', 'Succeeded', 'False/NodeStillRunning');
  expect([outlet.calls, await far.pods('returned')]).toEqual([['reboot'], ['returned-db']]);
});

it("does not take an outage of the API server for the node's silence", async () => {
  const { fence } = await far.addTarget('alive', { ready: 'True' });
  await far.renewLease('alive');
  await lab.startController(ALONE);
  await fence();
  const { status } = await far.until('alive', 'to listen', (one) => one.status?.fencing?.heartbeat);
  const { quietUntil } = status!.fencing!.heartbeat!;

  await lab.controlPlane.apiServer.kill();
  await lab.waitFor('a renewal to be overdue', () => Date.now() > Date.parse(quietUntil));
  await lab.controlPlane.start();

  await far.until('alive', 'to go on', (one) => one.status?.fencing?.heartbeat?.quietUntil !== quietUntil);
  await far.renewLease('alive');
  await far.condition('alive', 'Succeeded', 'False/NodeStillRunning');
  await far.finished('alive');
  expect(await far.pods('alive')).toEqual(['alive-db']);
});

it('switches nothing for a remediation that came and went while the controller was frozen', async () => {
  const [fleeting, witness] = [await far.addTarget('fleeting'), await far.addTarget('witness')];
  const controller = await lab.startController(ALONE);
  await witness.fence();
  await far.finished('witness');

  controller.signal('SIGSTOP');
  await fleeting.fence();
  await far.remove('fleeting');
  await far.remove('witness');
  controller.signal('SIGCONT');

  await far.gone('witness');
  await consistently(async () => expect([fleeting.outlet.calls, await far.taints('fleeting')]).toEqual([[], []]), 1000);
});

it('is finished by the standby when the leader dies with the machine off', async () => {
  const { outlet, fence } = await far.addTarget('orphan');
  outlet.holdAt('after-off', '[ ! -e held ]');
  const leader = await lab.startController(replica());
  await fence({ timeout: '30s' });
  await lab.waitFor('the agent', () => outlet.isHeld);
  await lab.startController(replica());

  await leader.kill();

  await far.finished('orphan');
  expect(await far.outcome('orphan', outlet)).toEqual(FENCED);
});

it('is handed over by a leader that runs on the target, which waits while it is alone', async () => {
  const { outlet, fence } = await far.addTarget('home');
  await lab.startController(replica('--node-name=home'));

  await fence();

  await far.condition('home', 'Waiting', 'True/ControllerOnTarget');
  expect(outlet.calls).toEqual([]);
  await lab.startController(replica('--node-name=elsewhere'));
  await far.finished('home');
  expect(await far.outcome('home', outlet)).toEqual(FENCED);
});

it('keeps a result that it could not store while the API server was down', async () => {
  const { outlet, fence } = await far.addTarget('outage');
  outlet.holdAt('after-off');
  await lab.startController(ALONE);
  await fence();
  await lab.waitFor('the agent', () => outlet.isHeld);

  await lab.controlPlane.apiServer.kill();
  outlet.letGo();
  await lab.waitFor('the confirmation', () => outlet.calls.includes('status'));
  await lab.controlPlane.start();

  await far.finished('outage');
  expect(await far.outcome('outage', outlet)).toEqual(FENCED);
  expect(outlet.calls.filter((call) => call === 'off')).toHaveLength(1);
});

it('kills its agents when it cannot renew its Lease', async () => {
  const { outlet, fence } = await far.addTarget('deposed');
  outlet.holdAt('before-off', '[ ! -e held ]');
  await lab.startController(replica());
  await fence({ timeout: '10m' });
  await lab.waitFor('the agent', () => outlet.isHeld);

  lab.controlPlane.apiServer.signal('SIGSTOP');

  try {
    await lab.eventually(() => expect(existsSync(agentOf(outlet))).toBe(false));
  } finally {
    lab.controlPlane.apiServer.signal('SIGCONT');
  }
  await far.condition('deposed', 'Succeeded', 'True');
  expect(outlet.switches).toEqual(['off']);
  expect((await far.condition('deposed', 'PoweredOn', 'False')).reason).toBe('PoweringOn');
});

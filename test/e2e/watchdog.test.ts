import { beforeAll, describe, expect, it } from '@jest/globals';
import { WATCHDOG_AGENT } from '../../src/api/watchdog-vocabulary.js';
import { BMC_PASSWORD } from '../../src/lab/machine/bmc.js';
import { fencing, ipmi } from './support/fencing.js';
import { health } from './support/health.js';
import { consistently, useLab } from './support/lab.js';
import { ONE_REBOOT, reboots } from './support/reboots.js';

const lab = useLab({ workloads: false });
const [far, hp, rb] = [fencing(lab), health(lab), reboots(lab)];
const ZONE = 'topology.kubernetes.io/zone';
const WATCHDOG = { agent: WATCHDOG_AGENT, retrycount: 1 };
const LONG = { timeoutMs: 180_000 };
/** Longer than a permit and the time-out together. */
const OUTLASTS_A_PERMIT_MS = 33_000;

/** On SIGUSR2 the agent's main thread and its whole thread pool hang for longer than the watchdog's time-out. */
const HANG = `
  import { isMainThread } from 'node:worker_threads';
  import { open } from 'node:fs';
  import { execFileSync } from 'node:child_process';
  if (isMainThread) process.on('SIGUSR2', () => {
    execFileSync('mkfifo', [process.env.HANG_FIFO]);
    for (let count = 0; count < 8; count++) open(process.env.HANG_FIFO, 'r', () => undefined);
    console.log('hanging');
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 15000);
    console.log('awake');
    execFileSync('sh', ['-c', 'sleep 1 >"$HANG_FIFO"']);
  });`;

const machines = {};
let controller;
const reportOf = async (name: string) => (await rb.status(name)).agent?.watchdog;
const untilState = (name: string, state: string) =>
  lab.waitFor(`${name} to be ${state}`, () => reportOf(name), {
    until: (report) => report.state === state && report.bootId === machines[name].bootId,
  });

async function add(name: string, options = {}) {
  machines[name] = await lab.addMachine(name, {
    ...{ agent: true, watchdog: true, labels: { [ZONE]: 'rack', pool: name }, bootMs: 300, kubeletPort: true },
    ...options,
  });
  await lab.addPod(`${name}-db`, { node: name });
}

beforeAll(async () => {
  await far.setSecret('ipmi', { '--password': BMC_PASSWORD });
  controller = await lab.startController();
  const env = {
    NODE_OPTIONS: `--import=${lab.workspace.write('hang.mjs', HANG)}`,
    HANG_FIFO: lab.workspace.path('hang'),
  };
  for (const name of ['w1', 'w2', 'w3'])
    await add(name, { watchdog: undefined, witness: true, labels: { [ZONE]: name } });
  await add('unfit', { watchdog: { attributes: { nowayout: '1' } } });
  await add('steady', { agent: { env } });
  for (const name of ['planned', 'cut', 'flaky']) await add(name);
  for (const name of ['rack-0', 'rack-1']) await add(name, { labels: { [ZONE]: 'rack', pool: 'rack' }, bmc: true });
  for (const name of ['steady', 'planned', 'cut', 'flaky', 'rack-0', 'rack-1']) {
    await lab.waitFor(`${name} to have its witnesses outside the rack`, () => reportOf(name), {
      until: ({ arming }) => arming?.witnesses.map(({ node }) => node).join() === 'w1,w2,w3',
    });
  }
}, 300_000);

it('resets nobody while the API server is away', async () => {
  await lab.controlPlane.apiServer.kill();
  await consistently(
    () => expect(Object.values(machines).flatMap((each) => each.events())).toEqual([]),
    OUTLASTS_A_PERMIT_MS,
  );
  await lab.controlPlane.start();
  expect(machines.steady.watchdog.isRunning).toBe(true);
}, 180_000);

describe('with the API server back', () => {
  it.concurrent(
    'releases a rack without power through the fallback, with no person',
    async () => {
      const rack = [machines['rack-0'], machines['rack-1']];
      await far.createTemplate('rack', {
        ...{ ...ipmi(...rack), retrycount: 1, timeout: '15s' },
        fallbacks: [{ devices: [{ agent: WATCHDOG_AGENT }] }],
      });
      await hp.setPolicy('rack', { silence: { after: '15s' }, maxUnhealthy: 2 });

      for (const machine of rack) machine.powerOff();
      await Promise.all(rack.map(({ bmc }) => bmc.kill()));

      for (const { name } of rack) {
        await lab.waitFor(`${name} to be released`, () => far.pods(name), {
          until: (pods) => pods.length === 0,
          ...LONG,
        });
        const [{ status }] = await hp.fencesOf(name);
        expect(status.fencing).toMatchObject({ level: 1, method: 'Watchdog', proof: 'Watchdog' });
      }
    },
    300_000,
  );

  it.concurrent(
    'has reset a node that is cut off before it releases its pods',
    async () => {
      const { cut } = machines;
      cut.partition();
      await far.create('cut', { ...WATCHDOG, requireIdentity: true });
      await lab.eventually(async () =>
        expect((await lab.rekindle(['explain', 'cut'])).stdout).toContain('Ordered to reset'),
      );
      expect((await lab.rekindle(['explain', 'cut'])).stdout).toMatch(/Fence: .*until its watchdog/);

      await lab.waitFor('the release', () => far.pods('cut'), { until: (pods) => pods.length === 0, ...LONG });

      expect(cut.events()).toEqual(['watchdog-reset', 'boot']);
      expect(await far.outcomeOf('cut')).toBe('True/RemediationFinishedSuccessfully');
    },
    300_000,
  );

  it.concurrent(
    'releases nothing of a node whose network returns in the wait, and resets it once',
    async () => {
      const { flaky } = machines;
      flaky.partition();
      await far.create('flaky', { ...WATCHDOG, retrycount: 5 });
      await lab.waitFor('a refusal', async () => (await reportOf('w1')).witness.refused?.join().includes('flaky/'));

      flaky.heal();

      expect(await far.outcomeOf('flaky')).toBe('False/NodeStillRunning');
      await lab.eventually(() => expect(flaky.events()).toEqual(['watchdog-reset', 'boot']));
      await untilState('flaky', 'Armed');
      await lab.eventually(async () => expect((await rb.status('flaky')).watchdog.order).toBeUndefined());
      expect([await far.pods('flaky'), flaky.events()]).toEqual([['flaky-db'], ['watchdog-reset', 'boot']]);
    },
    300_000,
  );

  it.concurrent(
    'does not fence a node whose device is unfit, and says why everywhere',
    async () => {
      await far.createTemplate('some', WATCHDOG, {
        nodeSelector: { matchExpressions: [{ key: 'pool', operator: 'In', values: ['unfit', 'cut'] }] },
      });
      await far.create('unfit', WATCHDOG);

      const { message } = await far.condition('unfit', 'Succeeded', 'False/FenceAgentFailed');

      expect(message).toMatch(/watchdog is not armed.*nowayout/);
      expect([await far.pods('unfit'), (await far.get('unfit')).status.fencing.switched]).toEqual([
        ['unfit-db'],
        undefined,
      ]);
      await lab.eventually(async () => {
        expect((await far.template('some')).status?.deviceCheck?.nodes).toMatchObject({
          unfit: { result: 'NotArmed', message: expect.stringContaining('nowayout') },
          cut: { result: 'Armed', identity: 'Verified' },
        });
        expect(await controller.metrics()).toContain(
          'rekindle_node_watchdog_unarmed{node="unfit",reason="DeviceUnfit"} 1',
        );
      });
      expect((await lab.rekindle(['explain', 'unfit'])).stdout).toMatch(/Watchdog: +Not armed/);
      expect(machines.unfit.watchdog.isRunning).toBe(false);
    },
    300_000,
  );

  it.concurrent(
    'feeds while the rest of the agent hangs, across its crash, and disarms before it stops',
    async () => {
      const { steady } = machines;
      steady.agent.signal('SIGUSR2');
      await lab.waitFor('the hang to end', () => steady.agent.log().includes('awake'));

      const { instance } = await reportOf('steady');
      await steady.agent.kill();
      steady.agent.launch();
      await lab.waitFor('a takeover', () => reportOf('steady'), { until: (report) => report.instance !== instance });
      await untilState('steady', 'Armed');

      steady.agent.signal('SIGTERM');
      steady.agent.signal('SIGINT');
      await lab.waitFor('the agent to stop', () => steady.agent.log().includes('"stopped"'));
      await lab.eventually(() => expect(steady.watchdog.isRunning).toBe(false));
      expect((await reportOf('steady')).arming).toBeUndefined();
      await steady.agent.kill();
      steady.agent.launch();
      await untilState('steady', 'Armed');
      expect(steady.events()).toEqual([]);
    },
    300_000,
  );

  it.concurrent(
    'disarms before a planned reboot and before a maintenance, and arms again after each',
    async () => {
      const { planned } = machines;
      const ranAt = [];
      planned.onEvent = (event) => ranAt.push([event, planned.watchdog.isRunning]);
      await rb.policy('planned', { maxNotReady: '100%' });
      await rb.setSpec('planned', { request: { id: 'now' } });
      await rb.untilDone('planned');
      await untilState('planned', 'Armed');
      expect(ranAt).toEqual(ONE_REBOOT.map((event) => [event, false]));

      expect((await lab.rekindle(['maintain', 'planned', '--yes'])).code).toBe(0);
      expect(planned.watchdog.isRunning).toBe(false);
      await lab.rekindle(['maintain', 'planned', '--done']);
      await untilState('planned', 'Armed');
      expect(planned.events()).toEqual(ONE_REBOOT);
    },
    300_000,
  );
});

it('refuses at once what a watchdog cannot do', async () => {
  await lab.addNode('dark', { ready: 'False' });
  await far.createTemplate('bare', WATCHDOG);
  const errorOf = async (words: string) =>
    (await lab.rekindle(['fence', ...words.split(' '), '--template=bare', '--yes'])).stderr.replace(/\s+/g, ' ');

  expect(await errorOf('now steady --leave-off')).toContain('Leave out --leave-off');
  expect(await errorOf('power-on dark')).toContain('Switch dark on by hand');
  expect(await errorOf('drill steady')).toContain('cannot be drilled');
});

it('disarms every node in a cleanup, so that the agents can lose their rights', async () => {
  await controller.terminate();
  machines.planned.crash();
  await lab.setNodeReady('planned', 'Unknown');
  machines.planned.holdBoot();

  const { stdout, stderr } = await lab.rekindle(['cleanup', '--force']);

  expect(stderr).toMatch(/have not disarmed.*planned/);
  expect(stdout).toMatch(/steady.*watchdog disarmed/);
  expect(['steady', 'flaky'].filter((name) => machines[name].watchdog.isRunning)).toEqual([]);
}, 120_000);

import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { parse } from 'yaml';
import { projectPath } from '../../src/lab/project.js';
import { LabPrometheus } from '../rigs/prometheus.js';
import { consistently, useLab } from './support/lab.js';
import { ONE_REBOOT, reboots } from './support/reboots.js';

const lab = useLab({ workloads: false });
const { pool, policy, status, policyStatus, setSpec, until, untilDone, untilWaiting } = reboots(lab);
const SOAK_MS = 6000;
const after = (name: string, soak = `${SOAK_MS / 1000}s`) => ({ after: [{ policy: name, soak }] });
const says = (node: string, text: string) =>
  lab.eventually(async () => expect(JSON.stringify((await status(node)).waitingFor)).toContain(text));
const orderedAt = async (node: string) => Date.parse((await untilDone(node)).history!.at(-1)!.orderedAt!);
const cli = async (...args: string[]) => {
  const { stdout, stderr } = await lab.rekindle(args);
  return (stdout + stderr).replace(/\s+/g, ' ');
};

let controller: Awaited<ReturnType<typeof lab.startController>>;
beforeAll(async () => {
  controller = await lab.startController();
}, 120_000);

/** A pool `NAME-canary` of one machine, and a pool `NAME` behind it. */
async function stages(name: string, canarySpec = {}, soak?: string) {
  const [[canary], [later]] = await Promise.all([
    pool(`${name}-canary`, 1, canarySpec),
    pool(name, 1, after(`${name}-canary`, soak)),
  ]);
  const patch = async () => {
    canary.requireReboot('libc6');
    await lab.waitFor('its work', async () => (await status(canary.name)).phase !== 'Idle' || canary.events().length);
    later.requireReboot('libc6');
  };
  return { canary, later, patch };
}

it('holds the later stages across a change of leader, if a canary fails, dies or crashes in its soak', async () => {
  // The long soaks are cut short once the canaries have had their trouble, so that nothing here depends on timing.
  const [failed, dead, crashed, unseen] = await Promise.all([
    stages('failed', { maxFailures: 1 }),
    stages('dead', {}, '1h'),
    stages('crashed', {}, '1h'),
    stages('unseen', {}, '1h'),
  ]);
  failed.canary.onRebootCommand = 'fail';
  await Promise.all([failed, dead, crashed].map(({ patch }) => patch()));
  await says('failed-0', 'Policy failed-canary has halted. Canary failed-canary-0 of policy failed-canary has failed');
  await Promise.all(['dead-0', 'crashed-0'].map((node) => untilWaiting(node, 'Soak')));
  await Promise.all(['dead-canary-0', 'crashed-canary-0'].map(untilDone));
  await dead.canary.setReady(false);
  await says('dead-0', 'Canary dead-canary-0 of policy dead-canary is down');

  await until('unseen-canary-0', { soak: { finished: [{}] } });

  // A patch and a boot that no controller sees.
  await controller.kill();
  const killedAt = Date.now();
  unseen.canary.requireReboot('libc6');
  await until('unseen-canary-0', { agent: { due: true } });
  const { bootId } = crashed.canary;
  await crashed.canary.powerOff();
  await crashed.canary.powerOn();
  await lab.eventually(async () => expect((await status('crashed-canary-0')).agent?.bootId).not.toBe(bootId));
  await Promise.all(['dead', 'crashed'].map((name) => policy(name, after(`${name}-canary`))));
  controller = await lab.startController();

  const { soak } = await until('crashed-canary-0', {
    soak: { setback: { message: 'had a boot that was not planned' } },
  });
  expect(await orderedAt('crashed-0')).toBeGreaterThanOrEqual(Date.parse(soak!.setback!.at) + SOAK_MS);
  expect(Date.parse((await untilDone('unseen-canary-0')).soak!.finished!.at(-1)!.dueSince)).toBeLessThan(killedAt);
  // More than a soak has now passed under the new leader.
  expect([failed.later.events(), dead.later.events()]).toEqual([[], []]);
  expect(await cli('status')).toContain('! Policy dead is held up by an earlier stage. Canary dead-canary-0');
  expect(await cli('check')).toContain('Canaries that hold up the later stages: dead-canary-0, failed-canary-0');

  const backAt = Date.now();
  await dead.canary.setReady(true);
  expect(await cli('promote', 'failed')).toContain('failed: promoted 1 node (failed-0)');
  await untilDone('failed-0');
  failed.later.requireReboot('libc6');
  await untilWaiting('failed-0', 'StageBlocked');
  expect(await orderedAt('dead-0')).toBeGreaterThanOrEqual(backAt + SOAK_MS);
  expect(failed.later.events()).toEqual(ONE_REBOOT);
}, 300_000);

describe('side by side', () => {
  it.concurrent(
    'lets the later stage go while patches keep coming faster than the soak',
    async () => {
      const { canary, later } = await stages('daily');
      let days = 0;
      later.requireReboot('libc6');
      while (later.events().length === 0) {
        const { history = [] } = await status(canary.name);
        // Five patches in as many minutes would be taken for a loop. A request starts that count again.
        await setSpec(canary.name, { hold: true, request: ++days % 3 === 0 ? { id: `day-${days}` } : null });
        canary.requireReboot('libc6');
        await until(canary.name, { agent: { due: true } });
        await setSpec(canary.name, { hold: null });
        await lab.waitFor('its next reboot', async () => {
          const now = await status(canary.name);
          const isClear = now.agent?.bootId === canary.bootId && now.agent.due === false;
          return isClear && now.phase === 'Idle' && now.history?.at(-1)?.id !== history.at(-1)?.id;
        });
      }
      const { history } = await untilDone(later.name);
      expect(days).toBeGreaterThan(1);
      expect(history).toMatchObject([{ reason: 'Rebooted' }]);
      expect((await status(canary.name)).soak?.setback).toBeUndefined();
    },
    300_000,
  );

  it.concurrent(
    'shows the stages and the end of the soak',
    async () => {
      const { patch } = await stages('shown', {}, '2d');
      await patch();
      await untilDone('shown-canary-0');
      const { stage } = await until('shown-0', { waitingFor: [{ reason: 'Soak' }] });
      expect(await cli('status')).toContain('shown shown-canary (soak 2d) 1 The soak ends in 1d23h');
      const explained = await cli('explain', 'shown-0');
      expect(explained).toContain('After: shown-canary (soak 2d). The soak ends in 1d23h');
      expect(explained).toMatch(/promote shown\b/);
      expect(await cli('explain', 'shown-canary-0')).toContain('Canary: for policy shown. Its soak began');
      expect(await cli('forecast')).toMatch(
        /After shown-canary \(soak 2d\)\. The soak ends \w{3} \d+ \w{3} \d\d:\d\d\./,
      );
      expect(await controller.metrics()).toContain(
        `rekindle_node_soak_end_timestamp_seconds{node="shown-0",policy="shown"} ${Date.parse(stage!.soakEndsAt!) / 1000}`,
      );
      expect(await cli('promote', 'shown-canary')).toContain('it has no "after"');
      expect(await cli('reboot', 'shown-0', '--dry-run')).toContain('It does not wait for its canaries');
      expect(await cli('reboot', 'shown-canary-0', '--dry-run')).not.toContain('canaries');
    },
    300_000,
  );

  it.concurrent(
    'holds the nodes behind a missing, empty or circular stage, but not a request',
    async () => {
      const [lost] = await pool('lost', 1, after('nowhere', '0s'));
      lost.requireReboot('libc6');
      await says('lost-0', 'There is no policy nowhere');
      await policy('nowhere');
      await says('lost-0', 'Policy nowhere has no nodes');
      await policy('nowhere', after('lost'));
      await says('lost-0', 'makes a circle (lost after nowhere after lost)');
      await lab.eventually(async () =>
        expect((await policyStatus('lost')).conditions).toContainEqual(
          expect.objectContaining({ type: 'Valid', status: 'False' }),
        ),
      );
      expect(lost.events()).toEqual([]);
      await lab.rekindle(['reboot', 'lost-0']);
      await untilDone('lost-0');
    },
    300_000,
  );

  // staging-recipe.test.ts tries the queries over days.
  it.concurrent(
    "holds production while staging's metrics are absent from a real Prometheus",
    async () => {
      const sample = parse(readFileSync(projectPath('config/samples/policy-after-staging.yaml'), 'utf8'));
      const blocker = sample.spec.blockers.prometheus;
      const prometheus = await LabPrometheus.start(lab.workspace, {
        rules: [{ alert: 'Watchdog', expr: 'vector(1)' }],
      });
      const [node] = await pool('production', 1, { blockers: { prometheus: { ...blocker, url: prometheus.url } } });
      node.requireReboot('libc6');
      const seenNow = 'sum(rekindle_nodes{cluster=\\"staging\\"}) > 0';
      await says(node.name, 'vector(1) unless on() sum(');
      const waits = async () => JSON.stringify((await status(node.name)).waitingFor);
      expect(await waits()).toContain(seenNow);
      expect(await waits()).not.toMatch(/Watchdog|cannot/i);

      await prometheus.configure({
        targets: [{ job: 'rekindle', url: controller.metricsUrl, labels: { cluster: 'staging' } }],
      });
      await lab.eventually(async () => expect(await prometheus.query(blocker.queries[0])).toEqual([]));
      const metrics = await controller.metrics();
      for (const [name] of blocker.queries.join().matchAll(/rekindle_\w+/g))
        expect(metrics).toContain(`# TYPE ${name} `);
      await consistently(() => expect(node.events()).toEqual([]), 1000);
    },
    300_000,
  );
});

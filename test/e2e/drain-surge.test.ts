import { afterEach, expect, it } from '@jest/globals';
import { configMaps, deployments, nodes, pods } from '../../src/api/builtin.js';
import { isPodReady } from '../../src/api/pod.js';
import { nodeReboots } from '../../src/api/reboot-resources.js';
import { Cache } from '../../src/kube/cache.js';
import { list } from '../../src/kube/list.js';
import { systemClock } from '../../src/utils/clock.js';
import { createLogger } from '../../src/utils/logger.js';
import { startCrashingController } from './support/crashing-controller.js';
import { budgetManifest, consistently, useLab, workloadManifest } from './support/lab.js';
import { ONE_REBOOT, reboots } from './support/reboots.js';

// The first test takes the right away.
const lab = useLab({ allowForbidden: true });
const { pool, setSpec, status, untilDone, untilWaiting } = reboots(lab);
const RECORD = { namespace: 'rekindle-system', name: 'rekindle-surges' };

const start = (...args: string[]) => lab.startController({ args: ['--leader-elect=false', ...args] });
const deployment = (name: string) => lab.api.get(deployments, { namespace: 'default', name });
const replicasOf = async (name: string) => (await deployment(name)).spec.replicas;
const untilForgotten = () =>
  lab.eventually(async () => expect((await lab.api.get(configMaps, RECORD))?.data ?? {}).toEqual({}));
const untilNoted = (node: string, text: string) =>
  lab.eventually(async () => expect(await untilWaiting(node, 'Surge')).toContain(text));

afterEach(async () => {
  await Promise.all(lab.controllers.splice(0).map((controller) => controller.kill()));
  for (const machine of lab.machines.values()) machine.powerOff();
  for (const { metadata } of await list(lab.api, nodes)) await lab.api.delete(nodes, metadata);
});

/** One pod on each of `replicas` machines, under a budget that lets none go. Every change of its pods is watched. */
async function guarded(name: string, { replicas = 1, spare = true, policy = {} } = {}) {
  const machines = await pool(name, replicas, { drain: { surge: true }, ...policy });
  const apart = { labelSelector: { matchLabels: { app: name } }, topologyKey: 'kubernetes.io/hostname' };
  const affinity = { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [apart] } };
  const manifest = workloadManifest('Deployment', name, { replicas, spec: { affinity, nodeSelector: { pool: name } } });
  await lab.apply(manifest, budgetManifest(name, { minAvailable: replicas }));
  const ports = { api: lab.api, clock: systemClock, log: createLogger('silent') };
  const cache = new Cache({ resource: pods, query: { labelSelector: `app=${name}` } }, ports);
  void cache.run(lab.workspace.signal);
  const serving = (down?: string) =>
    [...cache.values()].filter(
      (pod) => isPodReady(pod) && !pod.metadata.deletionTimestamp && pod.spec.nodeName !== down,
    );
  await lab.eventually(() => expect(serving()).toHaveLength(replicas));
  if (spare) await lab.addMachine(`${name}-spare`, { labels: { pool: name } });
  const counts: number[] = [];
  cache.onChange(() => counts.push(serving().length));
  for (const machine of machines) machine.onEvent = () => counts.push(serving(machine.name).length);
  const look = async () => {
    const { metadata, spec } = await deployment(name);
    return { spec, annotations: metadata.annotations, labels: metadata.labels };
  };
  const before = await look();
  return {
    ...{ machines, machine: machines[0], manifest },
    async untilAsBefore() {
      await untilForgotten();
      expect(await look()).toEqual(before);
      await lab.eventually(() => expect([cache.size, serving().length]).toEqual([replicas, replicas]));
      expect(Math.min(...counts)).toBe(replicas);
    },
  };
}

/** The extra pod has nowhere to go, so the surge lasts. */
async function stuckSurge(name: string) {
  const controller = await start();
  const workload = await guarded(name, { spare: false });
  workload.machine.requireReboot();
  await untilNoted(workload.machine.name, 'which no node takes: 0/');
  expect(await replicasOf(name)).toBe(2);
  return { ...workload, controller };
}

it('says which right it lacks, and with it keeps a Ready pod through the reboot', async () => {
  await start();
  const { machine, untilAsBefore } = await guarded('right');

  machine.requireReboot();

  await untilNoted(machine.name, 'controller.allowSurge');
  await untilWaiting(machine.name, 'DisruptionBudget');
  const account = '--serviceaccount=rekindle-system:rekindle-controller';
  await lab.kubectl(['create', 'clusterrolebinding', 'rekindle-surge', '--clusterrole=rekindle-surge', account]);
  await untilDone(machine.name);
  await untilAsBefore();
  expect(machine.events()).toEqual(ONE_REBOOT);
  const denied = lab.requests().filter(({ deniedByRbac }) => deniedByRbac);
  expect(new Set(denied.map(({ verb, resource }) => `${verb} ${resource}`))).toEqual(new Set(['get deployments']));
});

it('does the same although the controller is killed after every write', async () => {
  const controller = await startCrashingController(lab, { sparesRepeats: true });
  const { machine, untilAsBefore } = await guarded('crash');
  controller.arm();

  machine.requireReboot();

  await controller.outlast(() =>
    lab.waitFor('the surge', () => controller.crashes.some((write) => write.endsWith('/scale'))),
  );
  await controller.outlast(() => untilDone(machine.name));
  await controller.outlast(untilAsBefore);
  await controller.stop();
  expect(machine.events()).toEqual(ONE_REBOOT);
  expect(controller.crashes).toContainEqual(expect.stringMatching(/rekindle-surges$/));
}, 600_000);

it('shares one extra pod between two nodes that drain at once', async () => {
  await start();
  const { machines, untilAsBefore } = await guarded('two', { replicas: 2, policy: { maxUnavailable: 2 } });

  for (const machine of machines) machine.requireReboot();

  for (const machine of machines) await untilDone(machine.name);
  await untilAsBefore();
});

it.each([
  { name: 'hold', undo: (name: string) => setSpec(name, { hold: true }) },
  {
    name: 'deletion',
    undo: async (name: string) => {
      await lab.kubectl(['delete', 'rebootpolicy', 'deletion']);
      await lab.api.delete(nodeReboots, { name });
    },
  },
])('takes the extra pod back when a $name undoes the work while no controller runs', async ({ name, undo }) => {
  const { machine, controller, untilAsBefore } = await stuckSurge(name);
  await controller.kill();

  await undo(machine.name);
  await controller.start();

  await untilAsBefore();
  expect(machine.events()).toEqual([]);
});

it('does not fight a GitOps tool that sets replicas back', async () => {
  const { machine, manifest, untilAsBefore } = await stuckSurge('gitops');

  await lab.apply(manifest);

  await untilNoted(machine.name, 'somebody else changed its replicas');
  await untilAsBefore();
});

it('leaves replicas alone once somebody else has set it, even to our number', async () => {
  const { machine, controller } = await stuckSurge('person');
  await controller.kill();
  for (const replicas of [3, 2]) await lab.kubectl(['scale', 'deployment', 'person', `--replicas=${replicas}`]);

  await setSpec(machine.name, { hold: true });
  await controller.start();

  await untilForgotten();
  expect(await replicasOf('person')).toBe(2);
});

it('scales nothing with --dry-run, and rekindle cleanup takes the extra pod back', async () => {
  const { machine, controller, untilAsBefore } = await stuckSurge('cleanup');
  await controller.kill();
  const dry = await start('--dry-run');
  await lab.eventually(async () => expect((await status(machine.name)).work?.step).not.toBe('Evicting'));
  await consistently(async () => expect(await replicasOf('cleanup')).toBe(2), 2500);
  await dry.kill();

  const { stdout } = await lab.rekindle(['cleanup']);

  expect(stdout).toContain('Deployment default/cleanup: scaled back to 1');
  await untilAsBefore();
  expect(await lab.api.get(configMaps, RECORD)).toBeUndefined();
});

import { setTimeout as delay } from 'node:timers/promises';
import { expect, it } from '@jest/globals';
import { rebootPolicies } from '../../src/api/reboot-resources.js';
import { LEADER_LEASE } from '../../src/api/install.js';
import { leases } from '../../src/kube/lease.js';
import type { Lab } from '../../src/lab/lab.js';
import { Cable } from '../../src/lab/machine/sockets.js';
import { fencing } from './support/fencing.js';
import { health } from './support/health.js';
import { useLab } from './support/lab.js';

// Each fault lasts for longer than any silence that needs a witness. At the end a machine really dies, which shows that
// the policy was at work all along.

const OUTAGE_MS = 55_000;
const LIMIT_MS = 600_000;
const SPEC = { silence: { after: '15s' }, maxUnhealthy: '34%', coolDown: '1s' };
const CLOCK_AN_HOUR_AHEAD = 'const{now}=Date;Date.now=()=>now()+36e5';

const labs = {
  api: useLab({ workloads: false }),
  controller: useLab({ workloads: false }),
  nodes: useLab({ workloads: false }),
};

async function setUp(lab: Lab, options = {}) {
  fencing(lab).addAgents();
  const controller = await lab.startController(options);
  const machines = await health(lab).addPool('pool', 6, SPEC);
  // Until a first renewal has been seen, no silence counts.
  await delay(12_000);
  return { controller, machines };
}

const fencesAskedFor = (lab: Lab) =>
  lab.requests().filter(({ verb, resource }) => verb === 'create' && resource === 'fenceagentsremediations');

async function expectOnlyADeathIsFenced(lab: Lab, [victim, ...others]) {
  expect(fencesAskedFor(lab)).toEqual([]);
  victim.crash();
  await lab.eventually(() => expect(victim.events().slice(-3)).toEqual(['power-off', 'power-on', 'boot']), {
    timeoutMs: 150_000,
  });
  expect(fencesAskedFor(lab)).toHaveLength(1);
  expect(others.flatMap((machine) => machine.events())).not.toContain('power-off');
}

/** One kubelet takes 20 s longer than the others to find the API server again. */
async function withStraggler(machine, outage: () => Promise<void>) {
  machine.stallKubelet();
  await outage();
  await delay(20_000);
  machine.heal();
}

it.concurrent(
  'fences nothing for an outage of the API server or of etcd',
  async () => {
    const lab = labs.api;
    const { controlPlane } = lab;
    const { machines } = await setUp(lab);

    await withStraggler(machines[1], async () => {
      await controlPlane.apiServer.kill();
      await delay(OUTAGE_MS);
      await controlPlane.start();
    });
    await withStraggler(machines[2], async () => {
      controlPlane.etcd.signal('SIGSTOP');
      await delay(OUTAGE_MS);
      controlPlane.etcd.signal('SIGCONT');
    });

    await expectOnlyADeathIsFenced(lab, machines);
  },
  LIMIT_MS,
);

it.concurrent(
  'fences nothing for a controller that is frozen, cut off or restarted',
  async () => {
    const lab = labs.controller;
    const cable = new Cable();
    const port = await cable.listen(lab.controlPlane.port, lab.workspace.signal);
    const kubeconfig = lab.controlPlane.writeKubeconfig('by-cable', await lab.token('rekindle-controller'), port);
    const { controller, machines } = await setUp(lab, { args: ['--kubeconfig', kubeconfig] });

    await withStraggler(machines[1], async () => {
      controller.signal('SIGSTOP');
      await delay(OUTAGE_MS);
      controller.signal('SIGCONT');
    });
    await withStraggler(machines[2], async () => {
      cable.cut();
      await delay(OUTAGE_MS);
      cable.mend();
    });
    await withStraggler(machines[3], () => controller.restart());

    await expectOnlyADeathIsFenced(lab, machines);
  },
  LIMIT_MS,
);

it.concurrent(
  'fences nothing for a stall, a slow reboot or the loss of half the nodes, with a clock that is wrong',
  async () => {
    const lab = labs.nodes;
    const hp = health(lab);
    const env = { NODE_OPTIONS: `--import=data:text/javascript,${CLOCK_AN_HOUR_AHEAD}` };
    const { machines } = await setUp(lab, { env });
    const renewedAt = async (namespace: string, name: string) =>
      Date.parse((await lab.api.get(leases, { namespace, name }))!.spec!.renewTime!);
    expect((await renewedAt('rekindle-system', LEADER_LEASE)) - Date.now()).toBeGreaterThan(3_000_000);

    const stalled = machines[1];
    stalled.stallKubelet();
    await hp.waitsFor(stalled.name, 'Witness');
    await delay((await renewedAt('kube-node-lease', stalled.name)) + 45_000 - Date.now());
    stalled.heal();

    const half = machines.slice(3);
    for (const machine of half) machine.partition();
    await hp.condition('pool', 'Storm', 'TooManyUnhealthy');
    await delay(OUTAGE_MS - 10_000);
    for (const machine of half) machine.heal();

    const slow = await lab.addMachine('slow', { labels: { pool: 'pool' }, kubeletPort: true, agent: true });
    const far = fencing(lab);
    await far.createTemplate('slow', {
      agent: 'fence_script',
      nodeparameters: { '--plug': { slow: far.outlet('slow', slow.powerCommand).plug } },
    });
    await hp.setPolicy('pool', { ...SPEC, fenceTemplates: [{ name: 'pool' }, { name: 'slow' }] });
    await lab.api.create(rebootPolicies, { metadata: { name: 'all' }, spec: {} });
    slow.holdBoot();
    slow.requireReboot();
    await lab.eventually(() => expect(slow.events()).toEqual(['reboot-command']));
    await delay(OUTAGE_MS);
    slow.releaseBoot();
    await lab.waitFor('the reboot to end', async () => (await hp.statusOf('slow')).phase === 'Idle');

    await expectOnlyADeathIsFenced(lab, [...machines, slow]);
  },
  LIMIT_MS,
);

import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { leases } from '../../src/kube/lease.js';
import { toMicroTimestamp } from '../../src/utils/timestamp.js';
import { Receiver } from '../support/receiver.js';
import { fencing } from './support/fencing.js';
import { health } from './support/health.js';
import { consistently, useLab } from './support/lab.js';

const lab = useLab({ workloads: false });
const [far, hp] = [fencing(lab), health(lab)];
const SILENCE = { silence: { after: '15s' }, maxUnhealthy: 1, coolDown: '5s' };
const LONG = { timeoutMs: 120_000 };
const ONE_CYCLE = ['power-off', 'power-on', 'boot'];

const pools = {};
const receiver = await Receiver.start();
afterAll(() => receiver.stop());
const backAgain = (name: string) =>
  lab.waitFor(`${name} to be back`, () => hp.statusOf(name), {
    until: ({ health }) => health?.repairs && !health.fence && !health.silence,
    ...LONG,
  });

beforeAll(async () => {
  far.addAgents();
  await lab.startController();
  // Enough healthy nodes that all the deaths together are no storm of the whole cluster.
  await hp.addPool('calm', 13, SILENCE);
  for (const name of ['dead', 'stall', 'dry', 'taken', 'stays', 'bare']) {
    pools[name] = await hp.addPool(name, 1, { ...SILENCE, dryRun: name === 'dry' });
  }
  await far.setSecret('chat', { url: `http://${receiver.host}/hook` });
  pools.paused = await hp.addPool('paused', 1, { ...SILENCE, notifications: [{ secretName: 'chat' }] });
  pools.storm = await hp.addPool('storm', 4, SILENCE);
  // The ports are found in the background.
  await consistently(async () => expect(await hp.fencesOf('dead-0')).toEqual([]), 5000);
}, 300_000);

describe('a node whose Lease stands still', () => {
  it.concurrent('is fenced once if it is dead, and forgotten when it is back', async () => {
    const [machine] = pools.dead;
    await lab.addPod('dead-db', { node: machine.name });

    machine.crash();

    const { health } = await backAgain(machine.name);
    expect(machine.events()).toEqual(['crash', ...ONE_CYCLE]);
    expect([health.repairs, await far.pods(machine.name)]).toMatchObject([[{ type: 'Fence' }], []]);
    await lab.eventually(async () => {
      const lease = await lab.api.get(leases, { namespace: 'medik8s-leases', name: `node-${machine.name}` });
      expect([await hp.fencesOf(machine.name), await far.taints(machine.name), lease]).toEqual([[], [], undefined]);
    });
    await lab.eventually(async () => {
      const reasons = (await far.events(machine.name)).map(({ reason }) => reason);
      expect(reasons).toEqual(expect.arrayContaining(['NodeSilent', 'FenceRequested']));
    });
  });

  it.concurrent('is not fenced while its port answers', async () => {
    const [machine] = pools.stall;

    machine.stallKubelet();

    expect((await hp.waitsFor(machine.name, 'Witness')).message).toContain("The kubelet's port still answers");
    machine.heal();
    await lab.waitFor('the silence to end', async () => !(await hp.statusOf(machine.name)).health);
    expect(machine.events()).toEqual([]);
  });

  it.concurrent('is only reported in a dry run', async () => {
    const [machine] = pools.dry;

    machine.crash();

    await hp.waitsFor(machine.name, 'DryRun');
    const { dryRuns } = await lab.waitFor('the entry', () => hp.policyOf('dry'), { until: (status) => status.dryRuns });
    expect(dryRuns).toMatchObject([{ node: machine.name, repair: 'Fence', message: 'Silent for 15s' }]);
    expect([machine.events(), await hp.fencesOf(machine.name)]).toEqual([['crash'], []]);
  });

  it.concurrent('is left to whoever holds its medik8s Lease', async () => {
    const [machine] = pools.taken;
    const metadata = { namespace: 'medik8s-leases', name: `node-${machine.name}` };
    await lab.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: metadata.namespace } });
    const spec = { holderIdentity: 'other', leaseDurationSeconds: 3600, renewTime: toMicroTimestamp(Date.now()) };
    await lab.api.create(leases, { metadata, spec });

    machine.crash();

    expect((await hp.waitsFor(machine.name, 'Exempt')).message).toContain('"other" holds');
    await consistently(() => expect(machine.events()).toEqual(['crash']), 8000);
    await lab.api.delete(leases, metadata);
    await backAgain(machine.name);
  });

  it.concurrent('is fenced only when its policy is resumed, and its receivers are told', async () => {
    const [machine] = pools.paused;
    expect((await lab.rekindle(['pause', '--health', 'paused'])).code).toBe(0);

    machine.crash();

    await hp.waitsFor(machine.name, 'Paused');
    expect((await lab.rekindle(['explain', machine.name])).stdout).toContain('rekindle resume --health paused');
    await lab.rekindle(['resume', '--health', 'paused']);
    await backAgain(machine.name);
    await lab.eventually(() => expect(JSON.stringify(receiver.requests)).toContain('Fenced node paused-0'));
  });

  it.concurrent('gets no second cycle if it stays dead', async () => {
    const [machine] = pools.stays;
    machine.holdBoot();

    machine.crash();

    await hp.waitsFor(machine.name, 'Boot');
    await consistently(() => expect(machine.events()).toEqual(['crash', 'power-off', 'power-on']), 20_000);
    machine.releaseBoot();
    await backAgain(machine.name);
  });

  it.concurrent('is reported beforehand if no template covers it, and fenced once one does', async () => {
    const [machine] = pools.bare;
    await hp.setPolicy('bare', { ...SILENCE, fenceTemplates: [{ name: 'dead' }, { name: 'missing' }] });
    const { message } = await hp.condition('bare', 'Covered', 'NoTemplate');
    expect(message).toMatch(/Cannot fence bare-0.*rekindle-system\/missing does not exist/);

    machine.crash();

    await hp.waitsFor(machine.name, 'NotCovered');
    await hp.setPolicy('bare', SILENCE);
    await backAgain(machine.name);
  });

  it.concurrent('is not fenced in a storm, but after its cool-down', async () => {
    const [first, second] = pools.storm;

    for (const machine of [first, second]) machine.crash();

    await hp.condition('storm', 'Storm', 'TooManyUnhealthy');
    await consistently(() => expect([first.events(), second.events()]).toEqual([['crash'], ['crash']]), 10_000);
    second.powerOff();
    second.powerOn();
    await hp.condition('storm', 'Storm', 'CoolingDown');
    await backAgain(first.name);
    expect(await hp.fencesOf(second.name)).toEqual([]);
  });
});

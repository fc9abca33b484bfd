import { userInfo } from 'node:os';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { nodes } from '../../src/api/builtin.js';
import { maintenanceRequests } from '../../src/api/maintenance-vocabulary.js';
import { nodeReboots } from '../../src/api/reboot-resources.js';
import { disruptionRecords } from '../../src/api/record-vocabulary.js';
import { list } from '../../src/kube/list.js';
import { projectPath } from '../../src/lab/project.js';
import { fencing } from './support/fencing.js';
import { health } from './support/health.js';
import { useLab } from './support/lab.js';
import { startProxiedController } from './support/proxied-controller.js';
import { reboots } from './support/reboots.js';

const lab = useLab({ workloads: false, nodeMonitorGraceSeconds: 10 });
const [far, planned, ill] = [fencing(lab), reboots(lab), health(lab)];
const me = userInfo().username;
const aTime = expect.stringMatching(/^\d{4}-/);
/** The tests side by side take down more than half of the cluster. */
const NO_STORM = { maxUnhealthy: '100%' };
let controller;

const all = () => list(lab.api, disruptionRecords);
const recordsOf = (node: string) => list(lab.api, disruptionRecords, { labelSelector: `rekindle.dev/node=${node}` });
const untilRecords = (node: string, ...want: object[]) =>
  lab.eventually(async () => {
    const specs = (await recordsOf(node))
      .map(({ spec }) => spec)
      .sort((a, b) => a.startedAt.localeCompare(b.startedAt));
    expect(specs).toMatchObject(want);
    return specs;
  });
const untilNoneWaits = () =>
  lab.eventually(async () => {
    const waiting = (await list(lab.api, nodeReboots)).filter(
      ({ status }) => status?.work ?? status?.records?.unwritten,
    );
    expect(waiting).toEqual([]);
    expect(await controller.metrics()).toContain('rekindle_records_unwritten 0');
  });
const logged = (message: string) =>
  controller
    .log()
    .split('\n')
    .filter((line) => line.includes(`"msg":"${message}`))
    .map((line) => JSON.parse(line));

async function poolWithDevice(name: string) {
  const [machine] = await planned.pool(name, 1);
  const spec = { ...far.device(machine.name, far.outlet(machine.name, machine.powerCommand)), timeout: '20s' };
  await far.createTemplate(name, spec);
  return machine;
}

beforeAll(async () => {
  far.addAgents();
  controller = await lab.startController({ args: ['--leader-elect=false'] });
});

describe('one record is written for', () => {
  it.concurrent('a patched node, and it outlives the Node and cannot be changed', async () => {
    const [machine] = await planned.pool('patched', 1, { deadline: '14d' });
    await lab.addPod('web', { node: machine.name });
    const [bootIdBefore, kernelBefore] = [machine.bootId, machine.kernel.running];

    machine.requireReboot('linux-image');

    const [spec] = await untilRecords(machine.name, { type: 'Reboot', trigger: 'Due', outcome: 'Succeeded' });
    expect(spec).toMatchObject({
      ...{ askedBy: [{ name: 'patched', source: 'RebootPolicy', verified: true }], deadline: '14d' },
      ...{
        dueAt: aTime,
        cordonedAt: aTime,
        orderedAt: aTime,
        backAt: aTime,
        pods: { total: 1, names: ['default/web'] },
      },
      ...{ bootIdBefore, bootIdAfter: machine.bootId, kernelBefore, kernelAfter: machine.kernel.running },
    });
    const [{ metadata }] = await recordsOf(machine.name);
    for (const edit of [{ outcome: 'Failed' }, { askedBy: null }])
      await expect(lab.api.patch(disruptionRecords, metadata, { spec: edit })).rejects.toThrow('cannot be changed');
    machine.powerOff();
    await lab.api.delete(nodes, { name: machine.name });
    await lab.waitFor('the NodeReboot to go', async () => !(await lab.api.get(nodeReboots, { name: machine.name })));
    expect([metadata.ownerReferences, await recordsOf(machine.name)]).toMatchObject([undefined, [{ spec }]]);
  });

  it.concurrent('a request, whose names are only claimed', async () => {
    const [{ name }] = await planned.pool('asked', 1);
    await lab.rekindle(['reboot', name, '--now', '--reason', 'CVE']);
    await untilRecords(name, {
      ...{ trigger: 'Request', cause: 'Requested: CVE', overrides: ['IgnoreSchedule'] },
      askedBy: [
        { name: me, source: 'Requester', verified: false },
        { source: 'FieldManager', verified: false },
      ],
    });
  });

  it.concurrent('a boot that nobody ordered', async () => {
    const [machine] = await planned.pool('panic', 1);
    const bootIdBefore = machine.bootId;
    await planned.until(machine.name, { records: { boot: { id: bootIdBefore } } });
    machine.reset();
    await untilRecords(machine.name, { type: 'UnorderedBoot', bootIdBefore, backAt: aTime });
  });

  it.concurrent('a Node that is deleted in its reboot', async () => {
    const [machine] = await planned.pool('lost', 1);
    machine.holdBoot();
    machine.requireReboot();
    await lab.waitFor('the shutdown', () => machine.state === 'booting');
    await lab.api.delete(nodes, { name: machine.name });
    await untilRecords(machine.name, { type: 'Reboot', outcome: 'Failed', reason: 'NodeDeleted' });
  });

  it.concurrent('a maintenance with a boot in it', async () => {
    const [machine] = await planned.pool('disk', 1);
    const spec = { nodeName: machine.name, requester: 'ann' };
    await lab.api.create(maintenanceRequests, { metadata: { name: 'swap' }, spec });
    await planned.until(machine.name, { phase: 'Maintenance' });
    machine.reset();
    await lab.waitFor('the boot', () => machine.events().includes('boot'));
    await planned.until(machine.name, { records: { lastBoot: {} } });
    await lab.api.delete(maintenanceRequests, { name: 'swap' });
    await untilRecords(machine.name, {
      ...{ type: 'Maintenance', requests: ['swap'], handedBackAt: aTime, bootIdAfter: machine.bootId },
      askedBy: [{ name: 'ann', verified: false }, { name: 'lab' }],
    });
  });

  it.concurrent('a fence by hand, with its device and its pods', async () => {
    const machine = await poolWithDevice('manual');
    await lab.addPod('db', { node: machine.name });
    await lab.rekindle(['fence', 'now', machine.name, '--template', 'manual', '--yes']);
    await untilRecords(machine.name, {
      ...{ type: 'Fence', trigger: 'Request', outcome: 'Succeeded', fencedAt: aTime, backAt: aTime },
      askedBy: [{ name: me, source: 'CommandLine', verified: false }, { source: 'FieldManager' }],
      fence: { devices: [{ agent: 'fence_script', plug: expect.stringContaining(machine.name) }], proof: 'Status' },
      ...{ pods: { total: 1, names: ['default/db'] }, kernelBefore: machine.kernel.running },
    });
  });

  it.concurrent('a drill, together with its fence', async () => {
    const machine = await poolWithDevice('drilled');
    await planned.setSpec(machine.name, { drill: { id: 'one', fenceTemplate: { name: 'drilled' } } });
    await untilRecords(machine.name, {
      ...{ type: 'Fence', trigger: 'Drill', outcome: 'Succeeded', cordonedAt: aTime, fencedAt: aTime },
      fence: { proof: 'Status' },
    });
  });

  it.concurrent('a repair by a fence', async () => {
    const conditions = [{ type: 'KernelDeadlock', status: 'True', for: '1s', repairs: [{ type: 'Fence' }] }];
    await planned.policy('ill');
    const [machine] = await ill.addPool('ill', 1, { ...NO_STORM, conditions });
    await ill.report(machine.name, 'KernelDeadlock', 'True');
    await lab.waitFor('the off', () => machine.events().includes('power-off'));
    await ill.report(machine.name, 'KernelDeadlock', 'False');
    await untilRecords(machine.name, {
      ...{ type: 'Fence', trigger: 'Repair', cordonedAt: aTime, fence: { proof: 'Status' } },
      askedBy: [{ name: 'ill', source: 'HealthPolicy', verified: true }],
    });
  });

  it.concurrent('a dead node that a HealthPolicy fences', async () => {
    const [machine] = await ill.addPool('dead', 1, { ...NO_STORM, silence: { after: '15s' } });
    machine.crash();
    await untilRecords(machine.name, {
      ...{ type: 'Fence', trigger: 'Repair', outcome: 'Succeeded', backAt: aTime },
      askedBy: [{ name: 'dead', source: 'HealthPolicy', verified: true }],
    });
  });

  it.concurrent("a fence that fails, and another for a person's confirmation", async () => {
    const { outlet, fence } = await far.addTarget('dark');
    outlet.breakDown();
    await fence({ timeout: '2s' });
    await untilRecords('dark', { outcome: 'Failed' });
    await lab.rekindle(['fence', 'confirm', 'dark', '--yes']);
    const [, { askedBy }] = await untilRecords(
      'dark',
      { outcome: 'Failed' },
      { outcome: 'Succeeded', overrides: ['ConfirmedOff'] },
    );
    expect(askedBy).toContainEqual({ name: me, source: 'CommandLine', verified: false, confirmed: true });
  });
});

describe('the controller', () => {
  it('has logged each once, and adds none after a crash', async () => {
    await untilNoneWaits();
    const names = (await all()).map(({ metadata }) => metadata.name).sort();
    const since = Date.now();

    await controller.restart();

    await lab.waitFor('its try at the remediation that is left', () =>
      lab.requests().some(({ at, resource, code }) => at > since && resource === 'disruptionrecords' && code === 409),
    );
    await untilNoneWaits();
    expect(await all()).toHaveLength(11);
    expect(
      logged('recorded a disruption')
        .map(({ record }) => record)
        .sort(),
    ).toEqual(names);
  });

  it('deletes the oldest past --max-records, and never watches or reads one', async () => {
    const newest = (await all())
      .map(({ metadata }) => metadata.creationTimestamp)
      .sort()
      .slice(-4);
    await far.remove('dark');
    await far.gone('dark');
    await controller.terminate();

    controller = await lab.startController({ args: ['--leader-elect=false', '--max-records=4'] });

    await lab.eventually(async () =>
      expect((await all()).map(({ metadata }) => metadata.creationTimestamp).sort()).toEqual(newest),
    );
    const verbs = lab.requests().flatMap(({ resource, verb }) => (resource === 'disruptionrecords' ? verb : []));
    expect(new Set(verbs)).toEqual(new Set(['create', 'list', 'delete']));
  });

  it('reboots and fences without the CRD, and writes the records later, even after a crash', async () => {
    await lab.kubectl(['delete', 'crd', 'disruptionrecords.rekindle.dev']);
    const machine = lab.machines.get('asked-0');
    const { fence } = await far.addTarget('unrecorded');

    machine.requireReboot();
    await fence();
    await far.finished('unrecorded');
    await far.remove('unrecorded');

    await far.gone('unrecorded');
    await lab.eventually(async () => expect(await controller.metrics()).toContain('rekindle_records_unwritten 2'));
    await planned.untilUnmarked(machine.name);
    expect(logged('cannot write a record')).toContainEqual(
      expect.objectContaining({ nodeName: 'unrecorded', error: expect.stringContaining('install the CRDs') }),
    );
    await controller.kill();
    await lab.kubectl(['apply', '-f', projectPath('config/crd/disruptionrecords.rekindle.dev.yaml')]);
    await controller.start();
    await untilRecords('unrecorded', { type: 'Fence', outcome: 'Succeeded' });
    await untilRecords(machine.name, { type: 'Reboot', trigger: 'Due' });
    await untilNoneWaits();
  });
});

describe('a controller whose first list of NodeReboots hangs', () => {
  beforeAll(async () => {
    await controller.kill();
    await startProxiedController(lab, 'waiting', ({ url }) => !url.includes('/nodereboots?'));
  });

  it('records a failure that a person overrules', async () => {
    const { outlet, fence } = await far.addTarget('overruled');
    outlet.breakDown();
    await fence({ timeout: '2s' });
    expect(await far.outcomeOf('overruled')).toMatch(/^False/);

    await lab.rekindle(['fence', 'confirm', 'overruled', '--yes']);

    await untilRecords('overruled', { outcome: 'Failed' });
  });

  it('notes in the NodeReboot that a fence has ended a boot', async () => {
    const machine = lab.machines.get('asked-0');
    await far.create(machine.name, far.device(machine.name, far.outlet('unseen', machine.powerCommand)));
    await far.finished(machine.name);

    await far.remove(machine.name);

    await far.gone(machine.name);
    expect((await planned.status(machine.name)).records.boot.endOrdered).toEqual({});
  });
});

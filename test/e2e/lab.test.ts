import { describe, expect, it } from '@jest/globals';
import { nodes, pods } from '../../src/api/builtin.js';
import { bootIdOf, isReady } from '../../src/api/node.js';
import { isPodReady } from '../../src/api/pod.js';
import { leases } from '../../src/kube/lease.js';
import { findSystemProgram } from '../../src/lab/install/system-packages.js';
import type { Machine } from '../../src/lab/machine/machine.js';
import { run } from '../../src/lab/programs.js';
import { BMC_PASSWORD, consistently, IPMI_OPTIONS, useLab, workloadManifest } from './support/lab.js';

const lab = useLab({ nodeMonitorGraceSeconds: 10, allowForbidden: true });

function ipmi(machine: Machine, action: string) {
  const options = { ...IPMI_OPTIONS, '--password': BMC_PASSWORD, '--ipport': machine.bmc.port, '--action': action };
  const input = Object.entries(options).map(([name, value]) => `${name.slice(2).replace('-', '_')}=${value}\n`);
  return run(findSystemProgram('fence_ipmilan')!, [], { input: input.join('') });
}

const untilBack = (machine: Machine, oldBootId: string) =>
  lab.waitFor('a new boot', () => lab.node(machine.name), {
    until: (node) => isReady(node) && bootIdOf(node) !== oldBootId,
  });

const untilReadyIs = (name: string, ready: boolean) =>
  lab.waitFor(`Ready to be ${ready}`, () => lab.node(name), { until: (node) => isReady(node) === ready });

describe('a machine', () => {
  it.concurrent('is switched by the real fence_ipmilan', async () => {
    const machine = await lab.addMachine('switched', { bmc: true });
    const { bootId } = machine;
    expect(await ipmi(machine, 'off')).toMatchObject({ code: 0 });
    expect(machine.state).toBe('off');
    expect(await ipmi(machine, 'status')).toMatchObject({ code: 2 });
    expect(await ipmi(machine, 'on')).toMatchObject({ code: 0 });
    await untilBack(machine, bootId);
    expect(machine.events()).toEqual(['power-off', 'power-on', 'boot']);
  });

  it.concurrent('runs the pods that the scheduler gives it, and ends deleted ones', async () => {
    await lab.addMachine('worker', { labels: { pool: 'worker' } });
    await lab.apply(workloadManifest('StatefulSet', 'db', { spec: { nodeSelector: { pool: 'worker' } } }));
    const ref = { namespace: 'default', name: 'db-0' };
    const pod = await lab.waitFor('db-0', () => lab.api.get(pods, ref), { until: isPodReady });
    expect(pod.status?.containerStatuses?.[0]?.state?.running).toBeDefined();
    await lab.api.delete(pods, ref);
    await lab.waitFor('a new db-0', () => lab.api.get(pods, ref), {
      until: (p) => p.metadata.uid !== pod.metadata.uid,
    });
  });

  it.concurrent('falls silent in a partition, and comes back with the same boot ID', async () => {
    const machine = await lab.addMachine('cut-off');
    const { bootId } = machine;
    const pod = await lab.addPod('stranded', { node: machine.name });
    machine.partition();
    await lab.api.delete(pods, pod.metadata);
    await untilReadyIs(machine.name, false);
    const renewal = async () =>
      (await lab.api.get(leases, { namespace: 'kube-node-lease', name: machine.name }))?.spec?.renewTime;
    const last = await renewal();
    await consistently(async () => expect(await renewal()).toBe(last), 3000);
    expect(await lab.podsOn(machine.name)).toHaveLength(1);

    machine.heal();
    expect(bootIdOf(await untilReadyIs(machine.name, true))).toBe(bootId);
    await lab.eventually(async () => expect(await lab.podsOn(machine.name)).toEqual([]));
    expect(await renewal()).not.toBe(last);
  });

  it.concurrent('clears its sentinel and registers a deleted Node again when it reboots', async () => {
    const machine = await lab.addMachine('rebooted');
    const { bootId } = machine;
    machine.requireReboot('linux-image');
    expect(machine.needsReboot).toBe(true);
    await lab.api.delete(nodes, machine);
    expect(await run(machine.path('bin/reboot'), [])).toMatchObject({ code: 0 });
    await untilBack(machine, bootId);
    expect(machine.needsReboot).toBe(false);
    expect(machine.events()).toEqual(['reboot-command', 'boot']);
  });

  it.concurrent('can fail its reboot, or hang in it until a power cycle', async () => {
    const machine = await lab.addMachine('stubborn', { bootMs: 0 });
    const { bootId } = machine;
    machine.onRebootCommand = 'fail';
    expect(await run(machine.path('bin/reboot'), [])).toMatchObject({ code: 1 });
    machine.onRebootCommand = 'hang';
    await run(machine.path('bin/reboot'), []);
    await untilReadyIs(machine.name, false);
    expect(await run(machine.powerCommand, ['get', 'power'])).toMatchObject({ stdout: 'power:1\n' });

    machine.holdBoot();
    machine.powerOff();
    machine.powerOn();
    await consistently(() => expect(machine.state).toBe('booting'), 1000);
    machine.releaseBoot();
    await untilBack(machine, bootId);
    expect(machine.events()).toEqual(['reboot-command', 'reboot-command', 'power-off', 'power-on', 'boot']);
  });

  it.concurrent('records the calls of its systemctl', async () => {
    const machine = await lab.addMachine('units');
    machine.onSystemctl = () => ({ code: 5, output: 'Unit not found.' });
    const result = await run(machine.path('bin/systemctl'), ['restart', 'a b.service']);
    expect(result).toMatchObject({ code: 5, stdout: 'Unit not found.\n' });
    expect(machine.systemctlCalls).toEqual([['restart', 'a b.service']]);
  });
});

describe('the control plane', () => {
  it('records what a ServiceAccount is refused', async () => {
    await lab.addNode('audited');
    const token = await lab.token('rekindle-agent', 'audited');
    await expect(lab.kubectl([`--token=${token}`, 'get', '--raw', '/api/v1/secrets'])).rejects.toThrow('Forbidden');
    const refused = { account: 'rekindle-agent', node: 'audited', verb: 'list', resource: 'secrets', code: 403 };
    await lab.eventually(() => expect(lab.requests().filter((each) => each.deniedByRbac)).toMatchObject([refused]));
  });

  it('keeps its objects and its controller through restarts of the API server and etcd', async () => {
    const controller = await lab.startController({ args: ['--leader-elect=false'] });
    const { uid } = (await lab.addNode('kept')).metadata;
    await lab.controlPlane.restartApiServer();
    await lab.controlPlane.restartEtcd();
    await lab.eventually(async () => expect((await lab.node('kept')).metadata.uid).toBe(uid));
    await controller.restart();
    expect(await controller.terminate()).toBe(0);
  });

  it('shows the last value and the log of the controller when a wait fails', async () => {
    const wait = lab.waitFor('an answer', () => ({ answer: 41 }), { until: () => false, timeoutMs: 100 });
    await expect(wait).rejects.toThrow(/waiting for an answer; last value: { answer: 41 }\n.*controller-1\n{"level"/);
  });
});

import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { nodes, pods } from '../../src/api/builtin.js';
import { findCondition } from '../../src/api/conditions.js';
import { maintenanceRequests } from '../../src/api/maintenance-vocabulary.js';
import { isReady } from '../../src/api/node.js';
import { projectPath } from '../../src/lab/project.js';
import { LabPrometheus } from '../rigs/prometheus.js';
import { Receiver } from '../support/receiver.js';
import { fencing } from './support/fencing.js';
import { health } from './support/health.js';
import { consistently, useLab } from './support/lab.js';
import { closedSchedule, ONE_REBOOT, reboots } from './support/reboots.js';

const lab = useLab({ nodeMonitorGraceSeconds: 15 });
const [far, hp, nr] = [fencing(lab), health(lab), reboots(lab)];
const receiver = await Receiver.start();
afterAll(() => receiver.stop());

const read = (name: string) => lab.api.get(maintenanceRequests, { name });
const ask = (name: string, nodeName: string, spec = {}) =>
  lab.api.create(maintenanceRequests, { metadata: { name }, spec: { nodeName, ...spec } });
const end = (name: string) => lab.api.delete(maintenanceRequests, { name });
const isCordoned = async (name: string) => (await lab.node(name)).spec?.unschedulable === true;
const untilGone = (name: string) => lab.waitFor(`${name} to go`, async () => !(await read(name)));
/** Gives the message of the condition Ready. */
const until = (name: string, phase: string, reason: string) =>
  lab.eventually(async () => {
    const { status } = (await read(name))!;
    const ready = findCondition(status?.conditions, 'Ready');
    expect([status?.phase, ready?.reason]).toEqual([phase, reason]);
    expect(ready?.status).toBe(reason === 'Drained' ? 'True' : 'False');
    return ready!.message;
  });

/** A pod that only the scheduler could have put there, so that it cannot come to a cordoned node. */
async function schedule(name: string, node: string) {
  const spec = { schedulerName: 'by-hand' };
  await lab.addPod(name, { spec });
  const binding = { apiVersion: 'v1', kind: 'Binding', metadata: { name }, target: { kind: 'Node', name: node } };
  await lab.api.call({ method: 'POST', path: `/api/v1/namespaces/default/pods/${name}/binding`, body: binding });
}

beforeAll(async () => {
  far.addAgents();
  await lab.startController();
}, 300_000);

describe('a MaintenanceRequest', () => {
  it.concurrent('takes a script with only the requester role through a node with no agent and no policy', async () => {
    await lab.addMachine('bare');
    await schedule('bare-app', 'bare');
    await lab.kubectl(['create', 'clusterrolebinding', 'tool', '--clusterrole=rekindle-requester', '--user=tool']);
    const asTool = (...args: string[]) => lab.kubectl(['--as=tool', ...args]);
    const { apiVersion, kind } = maintenanceRequests;
    const manifest = { apiVersion, kind, metadata: { name: 'swap' }, spec: { nodeName: 'bare', requester: 'tool' } };

    await lab.eventually(() => lab.kubectl(['--as=tool', 'apply', '-f', '-'], JSON.stringify(manifest)));
    await asTool('wait', '--for=condition=Ready', 'maintenancerequest/swap', '--timeout=2m');

    expect([await isCordoned('bare'), await lab.podsOn('bare')]).toEqual([true, []]);
    expect((await lab.rekindle(['status'])).stdout).toMatch(/bare +Maintenance .*Maintenance for tool/);
    const patch = ['patch', 'maintenancerequest', 'swap', '--type=merge', '-p'];
    await expect(asTool(...patch, '{"spec":{"nodeName":"other"}}')).rejects.toThrow('cannot be changed');
    await expect(asTool(...patch, '{"status":{"phase":"Queued"}}', '--subresource=status')).rejects.toThrow(
      'forbidden',
    );
    await expect(asTool('cordon', 'bare')).rejects.toThrow('forbidden');

    await asTool('delete', 'maintenancerequest', 'swap', '--timeout=2m');

    expect(await isCordoned('bare')).toBe(false);
    expect((await nr.untilDone('bare')).history).toMatchObject([{ type: 'Maintenance', reason: 'Maintained' }]);
    await nr.untilUnmarked('bare');
  });

  it.concurrent('shares the budget with patches, and its slot with other requests', async () => {
    const [first, second] = await nr.pool('shared', 2, { gates: { afterBoot: ['storage'] } });
    const answer = (node: string) =>
      lab.kubectl(['annotate', '--overwrite', 'node', node, 'gate.rekindle.dev/storage=done']);
    await Promise.all([ask('disk', first.name), ask('firmware', first.name)]);
    await Promise.all(['disk', 'firmware'].map((name) => until(name, 'Ready', 'Drained')));

    second.requireReboot();
    expect(await nr.untilWaiting(second.name, 'Budget')).toContain('shared-0 (in maintenance)');
    await end('disk');
    await untilGone('disk');
    expect((await nr.status(first.name)).phase).toBe('Maintenance');

    await end('firmware');
    await until('firmware', 'Returning', 'Gate');
    expect([await isCordoned(first.name), second.events()]).toEqual([true, []]);
    await answer(first.name);
    await untilGone('firmware');

    await nr.untilWaiting(second.name, 'Gate');
    await ask('after-patch', second.name);
    await lab.eventually(async () => expect(await until('after-patch', 'Queued', 'Queued')).toContain('Other work'));
    await answer(second.name);
    await until('after-patch', 'Ready', 'Drained');
    expect([first.events(), second.events()]).toEqual([[], ONE_REBOOT]);
  });

  it.concurrent(
    'keeps a switched-off node from its HealthPolicy and from lockTtl, and waits for its return',
    async () => {
      await hp.addPool('calm', 3, { silence: { after: '15s' } });
      const [machine, dead] = await hp.addPool('off', 2, { silence: { after: '15s' }, maxUnhealthy: 1 });
      await nr.policy('off', { lockTtl: '1s', maxFailures: 0 });
      await lab.waitFor('the policy', async () => (await nr.policyStatus('off')).nodes === 2);
      await ask('power', machine.name);
      await until('power', 'Ready', 'Drained');

      machine.crash();
      await lab.waitFor('it to be down', () => lab.node(machine.name), { until: (node) => !isReady(node) });
      // It has been silent for longer than its neighbour, and the two are no storm.
      dead.crash();
      await lab.eventually(() => expect(dead.events()).toEqual(['crash', 'power-off', 'power-on', 'boot']));

      expect([machine.events(), await hp.fencesOf(machine.name)]).toEqual([['crash'], []]);
      expect((await nr.policyStatus('off')).slotHolders).toContainEqual({ node: machine.name, reason: 'Maintenance' });
      await until('power', 'Ready', 'Drained');

      await nr.policy('off', { maxFailures: 0 });
      await end('power');
      expect(await until('power', 'Returning', 'Boot')).toBe('The node is not Ready');
      await ask('more-time', machine.name);
      await until('more-time', 'Ready', 'Drained');
      await untilGone('power');
      await end('more-time');
      machine.powerOff();
      machine.powerOn();
      await untilGone('more-time');
      expect([await isCordoned(machine.name), await hp.fencesOf(machine.name)]).toEqual([false, []]);
    },
  );

  it.concurrent(
    'alerts past its expected duration, and stays cordoned through a pause, an unlock and a cleanup',
    async () => {
      const [{ metricsUrl }] = lab.controllers;
      const ruleFiles = [projectPath('charts/rekindle/files/alerts.yaml')];
      const prometheus = await LabPrometheus.start(lab.workspace, {
        targets: [{ job: 'r', url: metricsUrl }],
        ruleFiles,
      });
      await far.setSecret('chat', { url: `http://${receiver.host}/hook` });
      await nr.policy('late', { notifications: [{ secretName: 'chat' }] });
      await lab.addMachine('late', { labels: { pool: 'late' } });
      await ask('forgotten', 'late', { expectedDuration: '1s' });

      await lab.eventually(async () => {
        const firing = await prometheus.query('ALERTS{alertname="RekindleMaintenanceOverdue",alertstate="firing"}');
        expect(firing).toMatchObject([{ labels: { node: 'late', request: 'forgotten' } }]);
        expect(JSON.stringify(receiver.requests)).toContain(
          'Node late has been in maintenance for longer than expected',
        );
      });

      await lab.rekindle(['pause', 'late']);
      await nr.setSpec('late', { hold: true, unlockedAt: new Date().toISOString() });
      const cleanup = await lab.rekindle(['cleanup']);
      expect([cleanup.code, cleanup.stderr]).toEqual([1, expect.stringContaining('in maintenance, so no')]);
      await consistently(async () => expect(await isCordoned('late')).toBe(true), 3000);
      await until('forgotten', 'Ready', 'Drained');
      expect((await lab.rekindle(['explain', 'late'])).stdout).toContain('kubectl delete maintenancerequest forgotten');
    },
  );

  it.concurrent(
    'takes back the go-ahead while a pod has slipped in, and leaves the tools of the maintenance',
    async () => {
      await nr.policy('slip');
      await lab.addMachine('slip', { labels: { pool: 'slip' } });
      await ask('slip', 'slip');
      await until('slip', 'Ready', 'Drained');
      await lab.addPod('debugger', { node: 'slip' });
      await nr.setSpec('slip', { hold: true });

      await lab.kubectl(['uncordon', 'slip']);
      await schedule('stray', 'slip');

      expect(await until('slip', 'Ready', 'Eviction')).toBe('Waiting for pod default/stray to leave');
      await nr.setSpec('slip', { hold: null });
      await until('slip', 'Ready', 'Drained');
      expect([await isCordoned('slip'), (await lab.podsOn('slip')).map(({ metadata }) => metadata.name)]).toEqual([
        true,
        ['debugger'],
      ]);
    },
  );

  it.concurrent('waits for a hold and a window, and is undone when it is deleted during its drain', async () => {
    await nr.policy('wait', { schedule: closedSchedule() });
    await lab.addMachine('wait', { labels: { pool: 'wait' } });
    await lab.apply({
      ...{
        apiVersion: 'v1',
        kind: 'Pod',
        metadata: { name: 'stuck', namespace: 'default', finalizers: ['test/keep'] },
      },
      spec: { nodeName: 'wait', containers: [{ name: 'main', image: 'registry.invalid/app' }] },
    });
    await nr.until('wait', { policy: 'wait' });
    await nr.setSpec('wait', { hold: true });
    await ask('wait', 'wait');

    await until('wait', 'Queued', 'Held');
    await nr.setSpec('wait', { hold: null });
    await until('wait', 'Queued', 'Window');
    expect([await isCordoned('wait'), (await nr.policyStatus('wait')).unavailable]).toEqual([false, 0]);
    await lab.api.patch(maintenanceRequests, { name: 'wait' }, { spec: { ignoreSchedule: true } });
    await until('wait', 'Draining', 'Eviction');

    await end('wait');

    await untilGone('wait');
    expect(await isCordoned('wait')).toBe(false);
    await nr.untilUnmarked('wait');
    await lab.api.patch(pods, { namespace: 'default', name: 'stuck' }, { metadata: { finalizers: null } });
  });

  it.concurrent('fails for good for a missing Node, and never drains the successor of a deleted one', async () => {
    await nr.policy('gone');
    await lab.addMachine('gone', { labels: { pool: 'gone' } });
    await Promise.all([ask('typo', 'nowhere'), ask('gone', 'gone')]);
    await until('typo', 'Failed', 'NodeNotFound');
    await until('gone', 'Ready', 'Drained');

    await lab.api.delete(nodes, { name: 'gone' });
    await until('gone', 'Failed', 'NodeDeleted');
    await lab.addNode('gone', { labels: { pool: 'gone' } });

    await nr.until('gone', { phase: 'Idle' });
    await lab.eventually(async () => expect((await read('gone'))?.metadata.finalizers).toBeUndefined());
    expect([await isCordoned('gone'), (await nr.policyStatus('gone')).failures]).toEqual([false, undefined]);
  });
});

// These run in order, after the others have left nodes in maintenance.
describe('an uninstall, and an install with older CRDs', () => {
  it('leaves a node in maintenance cordoned and leased, even with --force', async () => {
    await lab.controllers[0].terminate();

    const { code, stdout, stderr } = await lab.rekindle(['cleanup', '--force']);

    expect([code, stdout]).toEqual([0, expect.stringContaining('kubectl uncordon late')]);
    expect(stderr).toMatch(/a later install would drain nodes .*forgotten/s);
    const { metadata, spec } = await lab.node('late');
    expect([spec?.unschedulable, (await nr.lease('late'))?.spec?.holderIdentity]).toEqual([true, 'rekindle']);
    expect(Object.keys(metadata.annotations ?? {}).filter((key) => key.startsWith('rekindle'))).toEqual([]);
    expect((await read('forgotten'))?.metadata.finalizers).toBeUndefined();
  });

  it('reboots nodes without the CRD of requests, and tells a request that the CRD of NodeReboot is too old', async () => {
    const path = '/spec/versions/0/schema/openAPIV3Schema/properties/status/properties/maintenance';
    await lab.kubectl([
      'patch',
      'crd',
      'nodereboots.rekindle.dev',
      '--type=json',
      '-p',
      JSON.stringify([{ op: 'remove', path }]),
    ]);
    await lab.kubectl(['delete', 'crd', 'maintenancerequests.rekindle.dev']);
    await lab.startController();
    const [machine] = await nr.pool('older', 1);

    machine.requireReboot();
    await nr.untilDone(machine.name);
    expect([(await lab.rekindle(['status'])).code, await isCordoned('late')]).toEqual([0, true]);

    await lab.kubectl(['create', '-f', projectPath('config/crd/maintenancerequests.rekindle.dev.yaml')]);
    await lab.eventually(() => ask('early', machine.name));
    expect(await until('early', 'Queued', 'Cluster')).toContain('Upgrade the CRDs');
  });
});

import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { nodes, volumeAttachments } from '../../src/api/builtin.js';
import { list } from '../../src/kube/list.js';
import type { Controller } from '../../src/lab/controller.js';
import { BMC_LOGIN, redfishBmc } from '../support/redfish-bmc.js';
import { ALL_TAINTS, fencing, ipmi, NO_SCHEDULE, ONE_CYCLE } from './support/fencing.js';
import { BMC_PASSWORD, consistently, IPMI_OPTIONS, useLab, workloadManifest } from './support/lab.js';

const lab = useLab({ nodeMonitorGraceSeconds: 3600 });
const far = fencing(lab);
const MACHINE_CYCLE = ['power-off', 'power-on', 'boot'];
let controller: Controller;

beforeAll(async () => {
  far.addAgents();
  controller = await lab.startController({ args: ['--log-level', 'debug'] });
  await far.setSecret('ipmi', { '--password': `${BMC_PASSWORD}\n` });
});

/** A machine that froze and whose last heartbeat is too old to wait for another. */
async function deadMachine(name: string, prepare = async () => {}) {
  const machine = await lab.addMachine(name, { bmc: true, labels: { site: name } });
  await prepare();
  machine.crash();
  await lab.setNodeReady(name, 'Unknown');
  await lab.kubectl([
    '-n',
    'kube-node-lease',
    'patch',
    'lease',
    name,
    '-p',
    '{"spec":{"renewTime":"2020-01-01T00:00:00.000000Z"}}',
  ]);
  return machine;
}

const reasons = async (name: string, kind: string) =>
  (await far.events(name)).filter(({ involvedObject }) => involvedObject.kind === kind).map(({ reason }) => reason);

describe('with real agents', () => {
  it.concurrent('ResourceDeletion cycles the machine over IPMI and spares DaemonSet and mirror pods', async () => {
    const machine = await deadMachine('ipmi-a', async () => {
      await lab.apply(workloadManifest('DaemonSet', 'logs', { spec: { nodeSelector: { site: 'ipmi-a' } } }));
      await lab.addPod('db', { node: 'ipmi-a' });
      await lab.addPod('web', { node: 'ipmi-a', namespace: 'kube-system' });
      await lab.addPod('static', { node: 'ipmi-a', annotations: { 'kubernetes.io/config.mirror': 'x' } });
      await lab.eventually(async () => expect(await far.pods('ipmi-a')).toHaveLength(4));
    });
    const spared = (await far.pods('ipmi-a')).filter((name) => /^(logs|static)/.test(name));

    await far.create('ipmi-a', ipmi(machine));

    const { status, metadata } = await far.finished('ipmi-a');
    expect(status?.conditions?.map(({ type, status, reason }) => `${type}=${status} ${reason}`)).toEqual([
      'Processing=False RemediationFinishedSuccessfully',
      'FenceAgentActionSucceeded=True FenceAgentSucceeded',
      'Succeeded=True RemediationFinishedSuccessfully',
      'PoweredOn=True PoweredOn',
    ]);
    expect(metadata.finalizers).toEqual(['fence-agents-remediation.medik8s.io/far-finalizer']);
    expect(await far.pods('ipmi-a')).toEqual(spared);
    await lab.eventually(() => expect(machine.events()).toEqual(['crash', ...MACHINE_CYCLE]));
    expect(await far.taints('ipmi-a')).toEqual([NO_SCHEDULE]);

    await far.remove('ipmi-a');
    await far.gone('ipmi-a');
    expect(await far.taints('ipmi-a')).toEqual([]);
    expect((await lab.node('ipmi-a')).metadata.annotations).not.toHaveProperty(['rekindle.dev/fencing-taints']);
    await lab.eventually(async () => {
      expect((await reasons('ipmi-a', 'FenceAgentsRemediation')).sort()).toEqual([
        ...['AddFinalizer', 'FenceAgentExecuted', 'FenceAgentSucceeded', 'PoweredOn'],
        ...['RemediationFinished', 'RemediationStarted', 'RemoveFinalizer'],
      ]);
      expect(await reasons('ipmi-a', 'Node')).toEqual(
        expect.arrayContaining([
          'AddRemediationTaint',
          'DeleteResources',
          'NodeRemediationCompleted',
          'RemoveRemediationTaint',
        ]),
      );
    });
  });

  it.concurrent(
    'OutOfServiceTaint frees pods and volumes while the power is off, and lets daemons return',
    async () => {
      const attachments = async () =>
        (await list(lab.api, volumeAttachments)).filter(({ spec }) => spec.nodeName === 'ipmi-b');
      const machine = await deadMachine('ipmi-b', async () => {
        const storage = { accessModes: ['ReadWriteOnce'], storageClassName: '' };
        const csi = { driver: 'disks.example.com', volumeHandle: 'one' };
        await lab.apply(
          {
            apiVersion: 'storage.k8s.io/v1',
            kind: 'CSIDriver',
            metadata: { name: csi.driver },
            spec: { attachRequired: true },
          },
          {
            apiVersion: 'v1',
            kind: 'PersistentVolume',
            metadata: { name: 'disk' },
            spec: { ...storage, csi, capacity: { storage: '1Gi' } },
          },
          {
            ...{ apiVersion: 'v1', kind: 'PersistentVolumeClaim', metadata: { name: 'disk', namespace: 'default' } },
            spec: { ...storage, volumeName: 'disk', resources: { requests: { storage: '1Gi' } } },
          },
          workloadManifest('DaemonSet', 'csi', { spec: { nodeSelector: { site: 'ipmi-b' } } }),
        );
        const volumes = [{ name: 'data', persistentVolumeClaim: { claimName: 'disk' } }];
        await lab.addPod('db-0', { node: 'ipmi-b', spec: { volumes } });
        await lab.addPod('tolerant', { node: 'ipmi-b', spec: { tolerations: [{ operator: 'Exists' }] } });
        const attachment = await lab.waitFor('the attachment', async () => (await attachments())[0]);
        await lab.api.patch(
          volumeAttachments,
          attachment.metadata,
          { status: { attached: true } },
          { subresource: 'status' },
        );
        await lab.api.patch(volumeAttachments, attachment.metadata, {
          metadata: { finalizers: ['example.com/attacher'] },
        });
        const status = { volumesInUse: [`kubernetes.io/csi/${csi.driver}^one`] };
        await lab.api.patch(nodes, { name: 'ipmi-b' }, { status }, { subresource: 'status' });
        await lab.eventually(async () => expect(await far.pods('ipmi-b')).toHaveLength(3));
      });

      await far.create('ipmi-b', { ...ipmi(machine), remediationStrategy: 'OutOfServiceTaint' });

      const detaching = await lab.waitFor('the detach', async () =>
        (await attachments()).find(({ metadata }) => metadata.deletionTimestamp),
      );
      await lab.eventually(async () => expect(await far.pods('ipmi-b')).toEqual(['tolerant']));
      expect(machine.state).toBe('off');
      expect(await far.taints('ipmi-b')).toEqual(ALL_TAINTS);
      await lab.api.patch(volumeAttachments, detaching.metadata, { metadata: { finalizers: null } });
      await far.condition('ipmi-b', 'Succeeded', 'True');
      await lab.eventually(() => expect(machine.events()).toEqual(['crash', ...MACHINE_CYCLE]));
      expect(await reasons('ipmi-b', 'FenceAgentsRemediation')).not.toContain('VolumesStillAttached');

      await far.remove('ipmi-b');
      await far.gone('ipmi-b');
      expect(await far.taints('ipmi-b')).toEqual([]);
      await lab.eventually(async () =>
        expect(await far.pods('ipmi-b')).toEqual([expect.stringMatching(/^csi-/), 'tolerant']),
      );
    },
  );

  it.concurrent('fences a Ready node only after it has missed a heartbeat, and Automatic then taints it', async () => {
    const machine = await lab.addMachine('ipmi-c', { bmc: true });
    await lab.addPod('live', { node: 'ipmi-c' });

    await far.create('ipmi-c', { ...ipmi(machine), remediationStrategy: 'Automatic' });

    const { status } = await far.finished('ipmi-c');
    expect(Date.parse(status!.fencing!.fencedAt!) - machine.history[0].at).toBeGreaterThan(10_000);
    expect(status?.fencing?.strategy).toBe('OutOfServiceTaint');
    expect(await far.pods('ipmi-c')).toEqual([]);
    await lab.eventually(() => expect(machine.events()).toEqual(MACHINE_CYCLE));
  });

  it.concurrent(
    "releases nothing when the options name another node's machine, and switches that on again",
    async () => {
      const [target, bystander] = await Promise.all([
        lab.addMachine('meant'),
        // With a UUID it would be known for another node's before the off.
        lab.addMachine('bystander', { bmc: true, systemUUID: '' }),
      ]);
      await lab.addPod('precious', { node: 'meant' });
      const sharedparameters = { ...IPMI_OPTIONS, '--action': 'off' };

      await far.create('meant', {
        ...ipmi({ name: 'meant', bmc: bystander.bmc }),
        sharedparameters,
        remediationStrategy: 'Automatic',
      });

      await far.condition('meant', 'Succeeded', 'False/NodeStillRunning');
      await lab.eventually(() => expect(bystander.events()).toEqual(MACHINE_CYCLE));
      expect([target.events(), await far.pods('meant'), await far.taints('meant')]).toEqual([
        [],
        ['precious'],
        [NO_SCHEDULE],
      ]);
    },
  );

  it.concurrent.each(['fence_redfish', 'fence_rekindle_redfish'])('cycles a machine with %s', async (agent) => {
    const [bmc, name] = [await redfishBmc(), agent.replaceAll('_', '-')];
    await far.addTarget(name);
    const trust = agent === 'fence_redfish' ? { '--ssl-insecure': '' } : { '--ca-certificate': bmc.cert };
    await far.setSecret(name, { ...BMC_LOGIN, ...trust, '--ipport': String(bmc.port) });

    await far.create(name, { agent, sharedparameters: { '--ip': 'localhost' }, nodeSecretNames: { [name]: name } });

    await far.finished(name);
    expect([bmc.system.switches, await far.pods(name)]).toEqual([['ForceOff', 'On'], []]);
    bmc.close();
  });

  it.concurrent('leaves the machine off for the action off, also after a deletion', async () => {
    await far.addTarget('dummy');
    const file = lab.workspace.write('dummy/dummy.state', 'on');
    const sharedparameters = { '--status-file': file.replace('dummy.state', '{{ .NodeName }}.state'), action: 'off' };

    await far.create('dummy', { agent: 'fence_dummy', sharedparameters });

    await far.condition('dummy', 'Succeeded', 'True');
    await far.condition('dummy', 'PoweredOn', 'False/LeftOff');
    await lab.eventually(async () =>
      expect(await controller.metrics()).toContain('rekindle_fence_machine_off{node="dummy",cause="intended"} 1'),
    );
    await far.remove('dummy');
    await far.gone('dummy');
    expect([readFileSync(file, 'utf8'), await far.pods('dummy')]).toEqual(['off', []]);
    await lab.eventually(async () => expect(await controller.metrics()).not.toContain('node="dummy",cause'));
  });

  it.concurrent("shows the agent's error when the power is neither on nor off", async () => {
    await far.addTarget('limbo');
    const nodeparameters = { '--status-file': { limbo: lab.workspace.write('dummy/limbo.state', 'unknown') } };

    await far.create('limbo', {
      agent: 'fence_dummy',
      nodeparameters,
      retrycount: 2,
      retryinterval: '0s',
      timeout: '15s',
    });

    const { message } = await far.condition('limbo', 'Succeeded', 'False/FenceAgentFailed');
    expect(message).toMatch(/fence_dummy off exited with 1: .*Unable to obtain correct plug status/);
    expect(await far.pods('limbo')).toEqual(['limbo-db']);
    lab.workspace.write('dummy/limbo.state', 'on');
  });

  it.concurrent('falls back to both power feeds when the BMC died with its host', async () => {
    const machine = await deadMachine('feeds', async () => void (await lab.addPod('feeds-db', { node: 'feeds' })));
    await machine.bmc.kill();
    const feeds = [far.outlet('feed-a'), far.outlet('feed-b').holdAt('before-off')];
    const fallbacks = [{ devices: feeds.map((feed) => far.device('feeds', feed)) }];

    await far.create('feeds', { ...ipmi(machine), retrycount: 1, timeout: '10s', fallbacks });

    await lab.waitFor('one feed to be off', () => feeds[0].power === 'off' && feeds[1].isHeld);
    await consistently(async () => expect(await far.pods('feeds')).toEqual(['feeds-db']), 500);
    feeds[1].letGo();
    await far.condition('feeds', 'Succeeded', 'True');
    await lab.eventually(() => expect(feeds.map(({ switches }) => switches)).toEqual([ONE_CYCLE, ONE_CYCLE]));
    expect(await far.pods('feeds')).toEqual([]);
    // A BMC that stays dead is no longer owed anything once the node is seen to live.
    machine.powerOff();
    machine.powerOn();
    await far.condition('feeds', 'PoweredOn', 'True');
  });
});

describe('afterwards', () => {
  it('the password is in no log, event, status or metric', async () => {
    const objects = await lab.kubectl(['get', 'events,far,fartemplate,nodes', '-A', '-o', 'json']);
    const everything = [objects, controller.log(), await controller.metrics()].join('\n');
    expect(everything).toContain('FenceAgentSucceeded');
    for (const secret of [BMC_PASSWORD, btoa(BMC_PASSWORD)]) expect(everything).not.toContain(secret);
  });

  it('the metrics have counted the fences', async () => {
    const metrics = await controller.metrics();
    expect(metrics).toContain('rekindle_fences_total{result="succeeded",reason="RemediationFinishedSuccessfully"} 7');
    expect(metrics).toContain('rekindle_fences_total{result="failed",reason="NodeStillRunning"} 1');
    expect(metrics).toContain('rekindle_fence_duration_seconds_count{strategy="OutOfServiceTaint"} 2');
  });
});

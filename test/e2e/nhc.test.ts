import { setTimeout as delay } from 'node:timers/promises';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { pods } from '../../src/api/builtin.js';
import { remediations, remediationTemplates } from '../../src/api/fencing-vocabulary.js';
import { healthPolicies } from '../../src/api/health-vocabulary.js';
import { DEFAULT_NAMESPACE as namespace } from '../../src/api/install.js';
import { maintenanceRequests } from '../../src/api/maintenance-vocabulary.js';
import { isReady } from '../../src/api/node.js';
import { nodeReboots, rebootPolicies } from '../../src/api/reboot-resources.js';
import { leases } from '../../src/kube/lease.js';
import { list } from '../../src/kube/list.js';
import type { Daemon } from '../../src/lab/daemon.js';
import type { Lab } from '../../src/lab/lab.js';
import type { Machine } from '../../src/lab/machine/machine.js';
import { toSecondTimestamp } from '../../src/utils/timestamp.js';
import { healthChecks, startNodeHealthCheck } from '../rigs/peers/nhc.js';
import { BMC_PASSWORD, consistently, IPMI_OPTIONS, useLab } from './support/lab.js';

const NODE_NAME = 'remediation.medik8s.io/node-name';
const TEMPLATE_NAME = 'remediation.medik8s.io/template-name';
const TIMED_OUT = 'remediation.medik8s.io/nhc-timed-out';
const POWER_CYCLE = ['power-off', 'power-on', 'boot'];

const conditionOf = (remediation, type: string) => remediation?.status?.conditions?.find((each) => each.type === type);

/** As the manager of July 2026 makes a remediation, for a health check that is named after the node. */
function madeByHealthCheck(name: string, template: string, uid: unknown) {
  return {
    namespace,
    generateName: `${name}-`,
    labels: { 'app.kubernetes.io/part-of': 'node-healthcheck-controller' },
    annotations: { [NODE_NAME]: name, [TEMPLATE_NAME]: template },
    ownerReferences: [{ apiVersion: healthChecks.apiVersion, kind: healthChecks.kind, name, uid, controller: false }],
  };
}

/** What both runs do, and what they expect. */
function scenes(lab: Lab) {
  const remediationsOf = async (node: string) =>
    (await list(lab.api, remediations)).filter(({ metadata }) => metadata.annotations?.[NODE_NAME] === node);
  return {
    remediationsOf,

    /** It waits for the annotation without which NodeHealthCheck takes only one template of a kind. */
    async addTemplate(name: string, machine: Machine, password = BMC_PASSWORD) {
      const spec = {
        agent: 'fence_ipmilan',
        sharedparameters: { ...IPMI_OPTIONS, '--password': password },
        nodeparameters: { '--ipport': { [machine.name]: String(machine.bmc.port) } },
        remediationStrategy: 'OutOfServiceTaint',
        retrycount: password === BMC_PASSWORD ? 5 : 1,
        // After an off that was never confirmed, the finalizer stays for this long.
        timeout: password === BMC_PASSWORD ? '60s' : '5s',
      };
      await lab.api.create(remediationTemplates, { metadata: { namespace, name }, spec: { template: { spec } } });
      return lab.waitFor(`${name} to be annotated`, () => lab.api.get(remediationTemplates, { namespace, name }), {
        until: ({ metadata }) => metadata.annotations?.['remediation.medik8s.io/multiple-templates-support'],
      });
    },

    /** It stays down after its power cycle until `expectBack`, so that its remediations can be looked at. */
    async addVictim(name: string, options = {}) {
      const machine = await lab.addMachine(name, { bmc: true, ...options });
      await lab.addPod(name, { node: name });
      machine.holdBoot();
      return machine;
    },

    untilOutcome: (node: string, template: string, status: 'True' | 'False') =>
      lab.waitFor(
        `${template} to end with Succeeded=${status}`,
        async () =>
          (await remediationsOf(node)).find(({ metadata }) => metadata.annotations?.[TEMPLATE_NAME] === template),
        { until: (remediation) => conditionOf(remediation, 'Succeeded')?.status === status },
      ),

    async expectReleased({ name }: Machine) {
      expect(await lab.api.get(pods, { namespace: 'default', name })).toBeUndefined();
      expect((await lab.node(name)).spec?.taints?.map(({ key }) => key)).toContain('node.kubernetes.io/out-of-service');
    },

    async expectBack(machine: Machine, events = ['crash', ...POWER_CYCLE]) {
      await lab.eventually(async () => {
        const node = await lab.node(machine.name);
        expect([await remediationsOf(machine.name), isReady(node), node.spec?.taints ?? []]).toEqual([[], true, []]);
      });
      expect(machine.events()).toEqual(events);
    },
  };
}

describe('a replay of what NodeHealthCheck writes', () => {
  const lab = useLab({ workloads: false });
  const { addTemplate, addVictim, expectBack, expectReleased, remediationsOf, untilOutcome } = scenes(lab);
  beforeAll(() => lab.startController());

  async function die(machine: Machine) {
    await machine.crash();
    await lab.setNodeReady(machine.name, 'Unknown');
  }

  function remediate({ name }: Machine, template) {
    const metadata = madeByHealthCheck(name, template.metadata.name, name);
    return lab.api.create(remediations, { metadata, spec: template.spec.template.spec });
  }

  async function recover(machine: Machine) {
    machine.releaseBoot();
    await lab.waitFor('Ready', () => lab.node(machine.name), { until: isReady });
    for (const { metadata } of await remediationsOf(machine.name)) await lab.api.delete(remediations, metadata);
    await expectBack(machine);
  }

  it.concurrent('gets a dead node fenced and back', async () => {
    const machine = await addVictim('dead');
    const template = await addTemplate('ipmi', machine);
    await die(machine);
    await remediate(machine, template);
    await untilOutcome('dead', 'ipmi', 'True');
    await expectReleased(machine);
    await recover(machine);
  });

  it.concurrent('escalates from a failing template to a working one', async () => {
    const machine = await addVictim('stubborn');
    const [failing, working] = [await addTemplate('failing', machine, 'wrong'), await addTemplate('working', machine)];
    await die(machine);
    const { metadata } = await remediate(machine, failing);
    await untilOutcome('stubborn', 'failing', 'False');
    expect([machine.events(), (await lab.podsOn('stubborn')).length]).toEqual([['crash'], 1]);
    await lab.api.patch(remediations, metadata, {
      metadata: { annotations: { [TIMED_OUT]: toSecondTimestamp(Date.now()) } },
    });
    await remediate(machine, working);
    await untilOutcome('stubborn', 'working', 'True');
    await expectReleased(machine);
    await recover(machine);
  });
});

(process.env.NHC_BIN ? describe : describe.skip)('the real NodeHealthCheck manager, given by NHC_BIN', () => {
  const lab = useLab({ nodeMonitorGraceSeconds: 15 });
  const { addTemplate, addVictim, expectBack, expectReleased, remediationsOf, untilOutcome } = scenes(lab);
  let manager: Daemon;
  beforeAll(async () => {
    await lab.startController();
    // Silence counts only while other nodes are heard.
    await Promise.all([1, 2, 3].map((index) => lab.addMachine(`well-${index}`, { kubeletPort: true })));
    manager = await startNodeHealthCheck(lab);
  });

  const only = ({ name }: Machine) => ({ matchLabels: { 'kubernetes.io/hostname': name } });
  const reference = (name: string) => ({
    apiVersion: remediations.apiVersion,
    kind: remediationTemplates.kind,
    namespace,
    name,
  });
  const nodeLease = ({ name }: Machine) => lab.api.get(leases, { namespace: 'medik8s-leases', name: `node-${name}` });

  function addHealthCheck(machine: Machine, remedy: object, duration = '1s') {
    const unhealthyConditions = ['False', 'Unknown'].map((status) => ({ type: 'Ready', status, duration }));
    const spec = { selector: only(machine), minHealthy: 0, unhealthyConditions, ...remedy };
    // Its webhook may still be starting, or may not have seen the templates yet.
    return lab.eventually(() => lab.api.create(healthChecks, { metadata: { name: machine.name }, spec }));
  }

  async function rebootSlowly(name: string, policy = {}) {
    const machine = await lab.addMachine(name, { bmc: true, agent: true });
    await addTemplate(name, machine);
    await addHealthCheck(machine, { remediationTemplate: reference(name) });
    await lab.api.create(rebootPolicies, { metadata: { name }, spec: { nodeSelector: only(machine), ...policy } });
    machine.holdBoot();
    machine.requireReboot();
    return machine;
  }

  const untilPhase = ({ name }: Machine, phase: string) =>
    lab.waitFor(`phase ${phase}`, () => lab.api.get(nodeReboots, { name }), {
      until: ({ status }) => status?.phase === phase,
    });

  it.concurrent('gets a dead node fenced and back', async () => {
    const machine = await addVictim('dead');
    await addTemplate('ipmi', machine);
    await addHealthCheck(machine, { remediationTemplate: reference('ipmi') });
    await machine.crash();
    const { metadata } = await untilOutcome('dead', 'ipmi', 'True');
    expect(metadata).toMatchObject(madeByHealthCheck('dead', 'ipmi', expect.any(String)));
    await expectReleased(machine);
    machine.releaseBoot();
    await expectBack(machine);
  });

  it.concurrent.each([
    ['nhc-first', '60s'],
    ['ours-first', '15s'],
  ])('and a HealthPolicy on the same node fence it once: %s', async (name, after) => {
    const machine = await addVictim(name, { kubeletPort: true });
    await addTemplate(name, machine);
    await addHealthCheck(machine, { remediationTemplate: reference(name) }, after === '15s' ? '20s' : '1s');
    const spec = { nodeSelector: only(machine), silence: { after }, fenceTemplates: [{ name }], maxUnhealthy: '100%' };
    await lab.api.create(healthPolicies, { metadata: { name }, spec });
    await lab.waitFor('the policy', async () => (await lab.api.get(healthPolicies, { name }))?.status?.nodes);
    await delay(5000);
    machine.crash();
    await lab.eventually(() => expect(machine.events()).toEqual(['crash', 'power-off', 'power-on']));
    const isOfNhc = ({ metadata }) => metadata.ownerReferences?.[0].kind === healthChecks.kind;
    await consistently(
      async () => expect((await remediationsOf(name)).map(isOfNhc)).toEqual([name === 'nhc-first']),
      50_000,
    );
    machine.releaseBoot();
    await expectBack(machine);
  });

  it.concurrent('escalates from a failing template to a working one', async () => {
    const machine = await addVictim('stubborn');
    await addTemplate('failing', machine, 'wrong');
    await addTemplate('working', machine);
    // So long that only our Succeeded=False can move it on.
    const steps = ['failing', 'working'].map((name, order) => ({
      order,
      timeout: '1h',
      remediationTemplate: reference(name),
    }));
    await addHealthCheck(machine, { escalatingRemediations: steps });
    await machine.crash();
    await untilOutcome('stubborn', 'working', 'True');
    const failed = await untilOutcome('stubborn', 'failing', 'False');
    expect(failed.metadata.annotations?.[TIMED_OUT]).toBeDefined();
    expect(conditionOf(failed, 'Succeeded').reason).toBe('FenceAgentFailed');
    await expectReleased(machine);
    machine.releaseBoot();
    await expectBack(machine);
  });

  it.concurrent('leaves alone a node that is only rebooting', async () => {
    const machine = await rebootSlowly('rebooting');
    await lab.eventually(() => expect(manager.log()).toContain('node: rebooting, because node lease is already taken'));
    expect([(await nodeLease(machine))?.spec?.holderIdentity, await remediationsOf('rebooting')]).toEqual([
      'rekindle',
      [],
    ]);
    machine.releaseBoot();
    await untilPhase(machine, 'Idle');
    await expectBack(machine, ['reboot-command', 'boot']);
    await lab.eventually(async () => expect((await nodeLease(machine))?.spec?.holderIdentity).not.toBe('rekindle'));
  });

  it.concurrent('leaves alone a node that is switched off in maintenance', async () => {
    const name = 'serviced';
    const machine = await lab.addMachine(name, { bmc: true });
    await addTemplate(name, machine);
    await addHealthCheck(machine, { remediationTemplate: reference(name) });
    await lab.api.create(rebootPolicies, { metadata: { name }, spec: { nodeSelector: only(machine) } });
    await lab.api.create(maintenanceRequests, { metadata: { name }, spec: { nodeName: name } });
    await untilPhase(machine, 'Maintenance');

    machine.powerOff();

    await lab.eventually(() => expect(manager.log()).toContain('node: serviced, because node lease is already taken'));
    expect(await remediationsOf(name)).toEqual([]);
    await lab.api.delete(maintenanceRequests, { name });
    machine.powerOn();
    await untilPhase(machine, 'Idle');
    await expectBack(machine, POWER_CYCLE);
  });

  it.concurrent('takes over a reboot that hangs, once its time is up', async () => {
    const machine = await rebootSlowly('hung', { rebootTimeout: '30s' });
    await untilPhase(machine, 'Failed');
    await untilOutcome('hung', 'hung', 'True');
    machine.releaseBoot();
    await untilPhase(machine, 'Idle');
    await expectBack(machine, ['reboot-command', ...POWER_CYCLE]);
  });
});

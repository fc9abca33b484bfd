import { writeFileSync } from 'node:fs';
import { pods } from '../../../src/api/builtin.js';
import { type Fixture, openGates, WATCHED_FILE } from '../fixture.js';
import { fenceSpec, inPhase } from './fences.js';
import type { Scenario, Stage } from './stage.js';

const status = ({ objects }: Fixture) => objects.nodeReboot?.status ?? {};
const atStep = (step: string) => (now: Fixture) => status(now).work?.step === step;
const waitsFor = (reason: string) => (now: Fixture) => status(now).waitingFor?.some((one) => one.reason === reason);
const isCordoned = ({ objects }: Fixture) => objects.node.spec?.unschedulable;
const isDone = (now: Fixture) =>
  status(now).phase === 'Idle' && status(now).history && !now.objects.nodeReboot?.metadata.finalizers;
const isBooting = (now: Fixture) => status(now).work?.claimed && now.machine.state === 'booting';

const RESTART = [{ type: 'Restart', unit: 'containerd.service' }];
const RUNC_RULE = { rules: [{ packages: ['runc'], actions: RESTART }] };

async function addPolicy(stage: Stage, spec: object = {}) {
  await stage.create('policy', { spec: { nodeSelector: { matchLabels: { pool: stage.name } }, ...spec } });
  await stage.until("the agent's report", (now) => status(now).agent && status(now).policy);
}

const scenarios: Record<string, Scenario> = {
  reboot: {
    moments: {
      held: (now) => waitsFor('Held')(now) && now.objects.node.spec?.taints,
      confirming: atStep('Confirming'),
      'before-drain': (now) => now.objects.node.metadata.annotations?.['gate.rekindle.dev/backup'] === 'waiting',
      delaying: (now) => atStep('Delaying')(now) && now.objects.node.metadata.labels?.rebooting,
      'waiting-for-pods': (now) => atStep('WaitingForPods')(now) && isCordoned(now),
      evicting: atStep('Evicting'),
      settling: atStep('Settling'),
      ordered: (now) => status(now).order,
      claimed: (now) => status(now).agent?.claim && now.agentState['order.json']?.data.begun === false,
      'shutting-down': (now) => status(now).work?.claimed && now.machine.events.includes('reboot-command'),
      booting: isBooting,
      'after-boot': (now) => now.objects.node.metadata.annotations?.['gate.rekindle.dev/storage'] === 'waiting',
      verifying: atStep('Verifying'),
      releasing: atStep('Releasing'),
      done: isDone,
    },
    async play(stage) {
      const { lab, machine, name } = stage;
      await addPolicy(stage, {
        annotateNodes: true,
        preferNoScheduleTaint: 'example.com/reboot-due',
        preRebootNodeLabels: { rebooting: 'yes' },
        postRebootNodeLabels: { rebooting: 'no' },
        excludeFromLoadBalancers: true,
        gates: { beforeDrain: ['backup'], afterBoot: ['storage'] },
        drain: { delay: '2s', waitForPods: { selectors: [`app=${name}`], timeout: '2s' } },
        rebootDelay: '2s',
        verify: { stableFor: '2s' },
      });
      await stage.patch('nodeReboot', { spec: { hold: true } });
      machine.onRebootCommand = 'ignore';
      machine.requireReboot('linux-image');
      await stage.seen('held');
      await stage.patch('nodeReboot', { spec: { hold: null } });
      await stage.seen('before-drain');
      await stage.after(() => openGates(lab, name));
      await stage.seen('shutting-down');
      machine.holdBoot();
      machine.powerOff();
      machine.powerOn();
      await stage.seen('booting');
      machine.releaseBoot();
      await stage.seen('after-boot');
      await stage.after(() => openGates(lab, name));
    },
  },

  'reboot-request': {
    moments: { ordered: (now) => status(now).order, booting: isBooting, done: isDone },
    async play(stage) {
      await addPolicy(stage);
      stage.machine.holdBoot();
      await stage.patch('nodeReboot', { spec: { request: { id: 'firmware-1', reason: 'New firmware' } } });
      await stage.seen('booting');
      stage.machine.releaseBoot();
    },
  },

  'reboot-backed-off': {
    moments: { waiting: (now) => waitsFor('BackOff')(now) && !now.machine.hasPod && !isCordoned(now) },
    async play(stage) {
      const pod = { namespace: 'default', name: stage.name };
      await stage.lab.api.patch(pods, pod, { metadata: { finalizers: ['example.com/slow'] } });
      await addPolicy(stage, { drain: { timeout: '10s' } });
      stage.machine.requireReboot();
      await stage.until('the time-out', waitsFor('BackOff'));
      await stage.lab.api.patch(pods, pod, { metadata: { finalizers: null } });
    },
  },

  'reboot-failed': {
    moments: {
      'command-failed': (now) => status(now).agent?.claim?.result === 'Failed',
      failed: (now) => status(now).phase === 'Failed' && !status(now).work && now.objects.policy?.status?.haltedAt,
      halted: (now) => status(now).phase === 'Pending' && waitsFor('Halted')(now),
    },
    async play(stage) {
      await addPolicy(stage, { maxFailures: 1 });
      stage.machine.onRebootCommand = 'fail';
      stage.machine.requireReboot();
      await stage.seen('failed');
      await stage.patch('nodeReboot', { spec: { unlockedAt: new Date().toISOString() } });
    },
  },

  'reboot-escalated': {
    moments: {
      hung: (now) => now.machine.state === 'hung' && status(now).downSince,
      intended: (now) => status(now).work?.escalation && !now.objects.remediation,
      fencing: (now) => status(now).work?.escalation?.created && now.machine.state === 'off',
      'powering-on': (now) => inPhase(now, 'PoweringOn'),
      returned: (now) => now.objects.remediation?.metadata.deletionTimestamp,
    },
    async play(stage) {
      const { lab, machine, name } = stage;
      await stage.create('template', { spec: { template: { spec: fenceSpec(stage, stage.outlet('main')) } } });
      await addPolicy(stage, { rebootTimeout: '15s', escalation: { fenceTemplate: { name } } });
      machine.onRebootCommand = 'hang';
      machine.requireReboot();
      await stage.until('the hang', () => machine.state === 'hung');
      await lab.setNodeReady(name, 'Unknown');
    },
  },

  'restart-for-package': {
    moments: {
      ordered: (now) => status(now).order,
      running: (now) => status(now).work?.claimed && now.machine.restarts === 1,
      reported: (now) => status(now).agent?.claim?.result === 'Succeeded',
      done: isDone,
    },
    async play(stage) {
      await addPolicy(stage, RUNC_RULE);
      stage.machine.onSystemctl = () => stage.seen('running').then(() => ({ output: 'active' }));
      stage.machine.requireReboot('runc');
    },
  },

  'restart-for-file': {
    moments: { held: waitsFor('Held'), done: isDone },
    async play(stage) {
      await addPolicy(stage, { rules: [{ files: [`/${WATCHED_FILE}`], actions: RESTART }] });
      await stage.patch('nodeReboot', { spec: { hold: true } });
      writeFileSync(stage.machine.path(WATCHED_FILE), 'version = 2\n');
      await stage.seen('held');
      await stage.patch('nodeReboot', { spec: { hold: null } });
    },
  },

  'restart-failed': {
    moments: { 'reboot-instead': (now) => status(now).rebootInstead },
    async play(stage) {
      await addPolicy(stage, RUNC_RULE);
      stage.machine.onSystemctl = () => ({ code: 1, output: 'Job for containerd.service failed' });
      stage.machine.requireReboot('runc');
    },
  },
};

export const reboots = Object.fromEntries(
  Object.entries(scenarios).map(([name, scenario]) => [name, { ...scenario, hasAgent: true }]),
);

import type { Outlet } from '../../support/scripted-fence-agent.js';
import type { Fixture } from '../fixture.js';
import type { Scenario, Stage } from './stage.js';

const DEAD = { fails: ['off', 'on', 'status'] };
const OFF = { sharedparameters: { '--action': 'off' } };
const LOGIN = { data: { '--password': btoa('not-a-secret') } };

const fencing = ({ objects }: Fixture) => objects.remediation?.status?.fencing;
export const inPhase = (now: Fixture, phase: string) => fencing(now)?.phase === phase;
const isDeleted = ({ objects }: Fixture) => objects.remediation?.metadata.deletionTimestamp;
const hasReason = ({ objects }: Fixture, reason: string) =>
  objects.remediation?.status?.conditions?.some((condition) => condition.reason === reason);
const switches = ({ outlets }: Fixture) => outlets.main?.switches.join();
const hasNoExecute = ({ objects }: Fixture) => objects.node.spec?.taints?.some(({ effect }) => effect === 'NoExecute');

const device = ({ name }: Stage, { plug }: Outlet) => ({
  agent: 'fence_script',
  nodeparameters: { '--plug': { [name]: plug } },
});

export function fenceSpec(stage: Stage, outlet: Outlet, more: object = {}) {
  return { ...device(stage, outlet), retrycount: 2, retryinterval: '2s', timeout: '15s', ...more };
}

async function crashAndFence(stage: Stage, outlet: Outlet, more?: object) {
  stage.machine.crash();
  await stage.lab.setNodeReady(stage.name, 'Unknown');
  await stage.create('remediation', { spec: fenceSpec(stage, outlet, more) });
}

/** Keeps the agent at a point until the moment is captured. */
async function pause(stage: Stage, outlet: Outlet, moment: string) {
  await stage.seen(moment);
  outlet.letGo();
}

export const fences: Record<string, Scenario> = {
  fence: {
    moments: {
      created: ({ objects }) => objects.remediation,
      'waiting-for-secret': (now) => hasReason(now, 'SecretUnavailable'),
      counted: (now) => now.recentFences,
      'attempt-open': (now) => fencing(now)?.attempt && switches(now) === '',
      'attempt-landed': (now) => fencing(now)?.attempt && now.machine.state === 'off',
      confirming: (now) => inPhase(now, 'Confirming') && fencing(now)?.heartbeat,
      releasing: (now) => inPhase(now, 'Releasing') && !hasNoExecute(now),
      tainted: (now) => inPhase(now, 'Releasing') && hasNoExecute(now),
      'pods-deleted': (now) => inPhase(now, 'Releasing') && !now.machine.hasPod,
      'awaiting-volumes': (now) => fencing(now)?.volumesDeadline,
      'powering-on': (now) => inPhase(now, 'PoweringOn') && switches(now) === 'off',
      'power-on-landed': (now) => inPhase(now, 'PoweringOn') && now.machine.state === 'booting',
      succeeded: (now) => inPhase(now, 'Finished') && now.machine.state === 'booting',
      'being-deleted': (now) => isDeleted(now) && inPhase(now, 'Finished'),
      gone: (now) => now.recentFences && !now.objects.remediation,
      'waiting-for-limit': (now) => hasReason(now, 'NodeFenceLimit'),
    },
    async play(stage) {
      const { lab, name, machine } = stage;
      const outlet = stage.outlet('main').holdAt('after-off');
      const spec = { attacher: 'lab', nodeName: name, source: { persistentVolumeName: name } };
      await lab.apply({ apiVersion: 'storage.k8s.io/v1', kind: 'VolumeAttachment', metadata: { name }, spec });
      machine.holdBoot();
      await crashAndFence(stage, outlet, { remediationStrategy: 'OutOfServiceTaint', sharedSecretName: name });
      await stage.seen('waiting-for-secret');
      await stage.create('secret', LOGIN);
      await pause(stage, outlet, 'attempt-landed');
      await stage.seen('awaiting-volumes');
      outlet.holdAt('after-on');
      await lab.kubectl(['delete', 'volumeattachment', name]);
      await pause(stage, outlet, 'power-on-landed');
      await stage.seen('succeeded');
      machine.releaseBoot();
      await stage.until('Ready', ({ objects }) => objects.node.status?.conditions?.[0]?.status === 'True');
      await stage.delete('remediation');
      await stage.seen('gone');
      await crashAndFence(stage, outlet);
    },
  },

  'fence-retried': {
    moments: {
      'attempt-failed': (now) => fencing(now)?.failures === 1 && !fencing(now)?.attempt,
      'second-attempt': (now) => fencing(now)?.failures === 1 && fencing(now)?.attempt,
      releasing: (now) => inPhase(now, 'Releasing'),
      'powering-on': (now) => inPhase(now, 'PoweringOn'),
    },
    play: (stage) => crashAndFence(stage, stage.outlet('main').at('before-off', 'rm before-off; exit 3')),
  },

  'fence-fallback': {
    moments: {
      'attempt-open': (now) => fencing(now)?.level === 1 && fencing(now)?.attempt,
      confirming: (now) => inPhase(now, 'Confirming'),
      'powering-on': (now) => inPhase(now, 'PoweringOn'),
    },
    play(stage) {
      const devices = [device(stage, stage.outlet('left')), device(stage, stage.outlet('right', { wired: false }))];
      return crashAndFence(stage, stage.outlet('main', DEAD), { retrycount: 1, fallbacks: [{ devices }] });
    },
  },

  'fence-failed': {
    moments: {
      'watching-power': (now) => inPhase(now, 'PoweringOn'),
      finished: (now) => inPhase(now, 'Finished'),
    },
    play: (stage) => crashAndFence(stage, stage.outlet('main', { fails: ['off'] })),
  },

  'fence-wrong-machine': {
    moments: {
      confirming: (now) => inPhase(now, 'Confirming') && fencing(now)?.heartbeat,
      'powering-on': (now) => inPhase(now, 'PoweringOn'),
    },
    async play(stage) {
      stage.machine.setReady(false);
      await stage.until('not Ready', ({ objects }) => objects.node.status?.conditions?.[0]?.status === 'False');
      await stage.create('remediation', { spec: fenceSpec(stage, stage.outlet('main', { wired: false })) });
    },
  },

  'fence-deleted': {
    moments: {
      'attempt-open': (now) => isDeleted(now) && fencing(now)?.attempt,
      'powering-on': (now) => isDeleted(now) && inPhase(now, 'PoweringOn'),
    },
    async play(stage) {
      const outlet = stage.outlet('main').holdAt('after-off');
      await crashAndFence(stage, outlet);
      await stage.until('the off', () => outlet.isHeld);
      await stage.delete('remediation');
      await pause(stage, outlet, 'powering-on');
    },
  },

  'fence-off': {
    moments: {
      confirming: (now) => inPhase(now, 'Confirming'),
      'left-off': (now) => inPhase(now, 'Finished'),
    },
    play: (stage) => crashAndFence(stage, stage.outlet('main'), OFF),
  },

  'fence-fabric': {
    moments: {
      'attempt-open': (now) => fencing(now)?.attempt,
      releasing: (now) => inPhase(now, 'Releasing'),
      finished: (now) => inPhase(now, 'Finished'),
    },
    play: (stage) => crashAndFence(stage, stage.outlet('main', { wired: false }), { agent: 'fence_fabric', ...OFF }),
  },

  'fence-cycle': {
    moments: {
      'attempt-open': (now) => fencing(now)?.attempt && switches(now) === '',
      'attempt-landed': (now) => fencing(now)?.attempt && now.machine.state === 'booting',
      confirming: (now) => inPhase(now, 'Confirming'),
      releasing: (now) => inPhase(now, 'Releasing'),
      finished: (now) => inPhase(now, 'Finished'),
    },
    async play(stage) {
      const outlet = stage.outlet('main').holdAt('after-reboot');
      stage.machine.holdBoot();
      await crashAndFence(stage, outlet, { sharedparameters: { '--method': 'cycle' } });
      await pause(stage, outlet, 'attempt-landed');
    },
  },

  'fence-cycle-failed': {
    // Only 0.1.0 counts this as a failure to try again.
    moments: { 'attempt-failed': (now) => fencing(now)?.lastError && !fencing(now)?.attempt },
    play(stage) {
      const outlet = stage.outlet('main').at('after-reboot', 'exit 3');
      stage.machine.holdBoot();
      return crashAndFence(stage, outlet, { sharedparameters: { '--method': 'cycle' } });
    },
  },

  'fence-by-hand': {
    moments: {
      checking: (now) => hasReason(now, 'Checking'),
      releasing: (now) => inPhase(now, 'Releasing'),
      finished: (now) => inPhase(now, 'Finished') && fencing(now)?.proof === 'Person',
    },
    async play(stage) {
      await crashAndFence(stage, stage.outlet('main', DEAD), { retrycount: 1 });
      const { objects } = await stage.until('the failure', (now) => hasReason(now, 'FenceAgentFailed'));
      stage.machine.powerOff();
      const annotations = { 'rekindle.dev/confirmed-off': objects.node.metadata.uid };
      await stage.patch('remediation', { metadata: { annotations } });
    },
  },

  'device-check': {
    moments: { finished: ({ objects }) => objects.template?.status?.deviceCheck },
    play(stage) {
      const fallbacks = [{ devices: [device(stage, stage.outlet('spare', DEAD))] }];
      const spec = fenceSpec(stage, stage.outlet('main'), { fallbacks });
      return stage.create('template', { spec: { template: { spec }, statusValidationSample: '100%' } });
    },
  },
};

import { FENCE_TEMPLATE, GRACE_SECONDS, KERNEL, policyManifest } from '../cluster.js';
import { type Scene, seconds } from '../scene.js';

const TIMEOUT_SECONDS = GRACE_SECONDS + 2;

export const hungReboot: Scene = {
  title: 'A reboot hangs',
  story:
    `A machine freezes on its way down. After the policy's rebootTimeout, here ${TIMEOUT_SECONDS} s, ` +
    'rekindle gives it one power cycle.',
  async play(stage) {
    const { lab } = stage;
    const machine = stage.busiest;
    const node = machine.name;
    await lab.apply(
      policyManifest({ rebootTimeout: `${TIMEOUT_SECONDS}s`, escalation: { fenceTemplate: FENCE_TEMPLATE } }),
    );
    machine.onRebootCommand = 'hang';
    machine.requireReboot(KERNEL);

    const ordered = await stage.see('reboot-command', { node });
    machine.onRebootCommand = 'reboot';
    await stage.see('power-on', { node });
    const back = await stage.see('uncordoned', { node });
    await stage.untilSettled();
    stage.ensureMachineEvents({ [node]: ['reboot-command', 'power-off', 'power-on', 'boot'] });
    return `${node} was back ${seconds(back.at - ordered.at)} after its reboot hung, with one power cycle.`;
  },
};

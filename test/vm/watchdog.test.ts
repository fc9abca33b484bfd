import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@jest/globals';
import { parse } from 'yaml';
import { DEFAULT_NAMESPACE } from '../../src/api/install.js';
import { nodeReboots } from '../../src/api/reboot-resources.js';
import { bootName } from '../../src/api/watchdog-state.js';
import { projectPath } from '../../src/lab/project.js';
import { consistently } from '../../src/lab/wait.js';
import { SECOND } from '../../src/utils/duration.js';
import { CHART } from '../e2e/support/helm.js';
import { untilJoined } from '../rigs/nodes/cluster.js';
import { stepsInOrder } from '../support/steps.js';
import { deployAgent, eventually, guest, guestState, lab, status, useGuest } from './support.js';
import { startWriter } from './writer.js';

// Only the guest has a watchdog. Its two witnesses are agents on simulated machines beside it.
useGuest();
const step = stepsInOrder(async () => `${await guestState()}${lab.controllers[0]?.log() ?? ''}`);

const OUTAGE_MS = Number(process.env.VM_OUTAGE_SECONDS ?? 90) * SECOND;
const WITNESSES = ['witness-a', 'witness-b'];
const SYSFS = '/sys/class/watchdog/watchdog0';

const { agent: example } = parse(readFileSync(join(CHART, 'examples/watchdog.yaml'), 'utf8'));

const deploy = (more = {}) =>
  deployAgent({
    ...{ ...example, watchdog: { ...example.watchdog, inVm: true } },
    ...{ nodeSelector: { 'kubernetes.io/hostname': guest.name }, ...more },
  });

const applySample = () => lab.kubectl(['apply', '--filename', projectPath('config/samples/fence-watchdog.yaml')]);
const report = async () => (await status()).agent?.watchdog;
const timer = () => guest.run(`echo $(cat ${SYSFS}/{identity,state,timeout})`);
const remediations = () => lab.kubectl(['get', 'fenceagentsremediations', '--all-namespaces', '--output=name']);

/** Sooner than the agent would look at the device again. */
const restartAgent = () => lab.kubectl(['delete', 'pods', '--all', `--namespace=${DEFAULT_NAMESPACE}`]);

function untilRefused(cause: RegExp) {
  const refused = { state: 'Disarmed', cause: { reason: 'DeviceUnfit', message: expect.stringMatching(cause) } };
  return eventually(async () => expect(await report()).toMatchObject(refused));
}

async function untilArmed() {
  const bootId = await eventually(() => guest.run('cat /proc/sys/kernel/random/boot_id'));
  await eventually(async () => expect(await report()).toMatchObject({ state: 'Armed', bootId }));
  expect(await timer()).toBe('i6300ESB timer active 10');
}

async function untilBackFromReset() {
  await untilArmed();
  // WDIOF_CARDRESET: the watchdog has caused this boot.
  expect(await guest.run(`cat ${SYSFS}/bootstatus`)).toBe('32');
  await eventually(async () => expect(await remediations()).toBe(''));
  await untilJoined(lab, guest);
}

const setSystemdWatchdog = (seconds: number) =>
  guest.run(`
    mkdir -p /etc/systemd/system.conf.d
    printf '[Manager]\\nRuntimeWatchdogSec=${seconds}\\n' >/etc/systemd/system.conf.d/watchdog.conf
    systemctl daemon-reload`);

step('refuses softdog with soft_noboot', async () => {
  await guest.run('modprobe softdog soft_noboot=1');
  await deploy();
  await lab.startController();
  for (const name of WITNESSES) {
    const address = `${lab.controlPlane.address}:${await lab.workspace.ports.reserve()}`;
    // A silent node is fenced early only while the kubelets' ports of other nodes answer.
    await lab.addMachine(name, {
      kubeletPort: true,
      agent: { args: ['--witness-bind-address', address, '--period', '10s'] },
    });
  }

  await untilRefused(/softdog has soft_noboot, so/);
  expect(await timer()).toBe('Software Watchdog inactive 60');
});

step('refuses a device that systemd holds', async () => {
  await guest.run('rmmod softdog; modprobe i6300esb; echo i6300esb >/etc/modules-load.d/watchdog.conf');
  await setSystemdWatchdog(120);
  await restartAgent();

  await untilRefused(/held by systemd/);
  expect(await timer()).toBe('i6300ESB timer active 120');
});

step('arms once systemd lets go, with the time-out of the chart', async () => {
  await setSystemdWatchdog(0);
  await restartAgent();

  await untilArmed();
  expect((await report())?.arming?.witnesses.map(({ node }) => node)).toEqual(WITNESSES);
});

step('is not reset by an upgrade of its agent', async () => {
  const before = await report();

  await deploy({ podAnnotations: { release: 'next' } });

  await eventually(async () => expect((await report())?.instance).not.toBe(before?.instance));
  await untilArmed();
  // The kernel says this of a close with no V, which a quick successor would hide.
  expect(guest.console()).not.toContain('watchdog did not stop');
  expect(guest.bootCount()).toBe(1);
});

step('has reset before its pods are released, when it is cut off', async () => {
  await applySample();
  const writer = await startWriter('cut-off');
  await guest.run('sync');

  await guest.partition();
  const writesAtCut = writer.writes();

  await eventually(async () => expect(await writer.runsElsewhere()).toBe(true));
  expect(writer.release()).toEqual({ boots: 2, writes: writer.writes() });
  expect(writer.writes()).toBeGreaterThan(writesAtCut);

  await guest.heal();
  await untilBackFromReset();
  expect(writer.writes()).toBe(writer.release()?.writes);
});

step('resets though its network returns in mid-wait, and never has two writers', async () => {
  const writer = await startWriter('returning');
  const boot = bootName(guest.name, (await report())!.bootId);
  await guest.run('sync');

  await guest.partition();
  await eventually(async () => {
    for (const name of WITNESSES) {
      expect((await lab.api.get(nodeReboots, { name }))?.status?.agent?.watchdog?.witness?.refused).toContain(boot);
    }
  });
  await guest.heal();

  await eventually(() => expect(guest.bootCount()).toBe(3));
  const writesAtReset = writer.writes();
  await untilBackFromReset();
  // Its kubelet may be back in time to call the release off, or not.
  await eventually(async () => expect(writer.writes() > writesAtReset || (await writer.runsElsewhere())).toBe(true));
  if (writer.release()) expect(writer.release()).toEqual({ boots: 3, writes: writer.writes() });
  else expect(await writer.runsElsewhere()).toBe(false);
});

step(`is neither reset nor fenced by an API outage of ${OUTAGE_MS / SECOND} s`, async () => {
  await applySample();
  const before = { report: await report(), boots: guest.bootCount() };
  const terms = () => lab.controllers[0].log().split('became the leader').length;
  const termsBefore = terms();

  await lab.controlPlane.apiServer.kill();
  await consistently(() => expect(guest.bootCount()).toBe(before.boots), OUTAGE_MS);
  expect(await timer()).toBe('i6300ESB timer active 10');
  await lab.controlPlane.start();

  await eventually(() => expect(terms()).toBeGreaterThan(termsBefore));
  // Longer than the policy's `silence.after`.
  await consistently(async () => expect(await remediations()).toBe(''), 20 * SECOND);
  expect({ report: await report(), boots: guest.bootCount() }).toEqual(before);
});

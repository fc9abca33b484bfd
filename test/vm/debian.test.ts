import { expect } from '@jest/globals';
import { nodeReboots, rebootPolicies } from '../../src/api/reboot-resources.js';
import { KubeClient } from '../../src/kube/client.js';
import { loadConnection } from '../../src/kube/connection.js';
import { outputOf } from '../../src/lab/programs.js';
import { consistently } from '../../src/lab/wait.js';
import { currentSandbox, namespacesOf } from '../rigs/nodes/sandbox.js';
import { stepsInOrder } from '../support/steps.js';
import {
  buildPackage,
  CACHE,
  installKernel,
  serviceRuns,
  SETTINGS,
  startPodWithDeletedProgram,
  startUnit,
  UNIT,
  updateLibrary,
} from './fixtures.js';
import { agentPods, deployAgent, eventually, guest, guestState, lab, outcomeOf, status, useGuest } from './support.js';

// Under emulation a boot is slow, so one guest goes through these in order.
useGuest();
const step = stepsInOrder(guestState);

const COMMAND_AGENT = { period: '5s', watchPaths: [SETTINGS], allowUnits: [UNIT, CACHE], needrestart: true };
const SIGNAL_AGENT = { period: '2s', rebootMethod: 'signal' };
const RULES = [
  { files: [SETTINGS], actions: [{ type: 'Restart', unit: UNIT }] },
  { units: [CACHE], actions: [{ type: 'Restart', unit: CACHE }] },
];

/** A package's script that lasts until the test lets it finish. */
const UNTIL_FINISH = 'touch /run/begun; until [ -e /run/finish ]; do sleep 1; done';
const UNTIL_BEGUN = 'until [ -e /run/begun ]; do sleep 1; done';
const FINISH = 'touch /run/finish';

const ONE_REBOOT = { reboots: 1, history: ['Reboot Succeeded'] };
const BY_COMMAND = 'System is rebooting';
const BY_SIGNAL = 'Received SIGRTMIN+5';

const lastBootsJournal = () => guest.run('journalctl --boot=-1 --output=cat _COMM=systemd _COMM=systemd-logind');
const inhibitorModes = async () =>
  (await guest.run('systemd-inhibit --list --no-legend')).split('\n').map((line) => line.trim().split(' ').at(-1));

async function kernels() {
  const running = await guest.run('uname -r');
  return { running, newer: running.replace(/^\d/, '9') };
}

/** Waits until the status names the holder, and sees that the node is left alone. */
async function expectHeldBy(holder: RegExp) {
  const boots = guest.bootCount();
  const facts = async () => {
    const { waitingFor = [], work } = await status();
    return { why: waitingFor.map(({ message }) => message).join(), work, boots: guest.bootCount() };
  };
  const isHeld = async () => expect(await facts()).toEqual({ why: expect.stringMatching(holder), boots });
  await eventually(() => guest.bootCount() > boots || isHeld());
  await consistently(isHeld, 8000);
}

async function expectInstalled(...packages: string[]) {
  expect(await guest.run('dpkg --audit; ls /var/lib/dpkg/updates')).toBe('');
  const states = await guest.run(`dpkg-query --show --showformat='\${db:Status-Status}\\n' ${packages.join(' ')}`);
  expect(states.split('\n')).toEqual(packages.map(() => 'installed'));
}

step('has no route out, neither in the guest nor around QEMU', async () => {
  const pid = guest.qemu.pid!;
  const aroundQemu = (command: string) => outputOf('nsenter', [`--target=${pid}`, '--net', 'sh', '-c', command]);
  expect(namespacesOf(pid).net).not.toBe(currentSandbox().outside.net);

  for (const run of [aroundQemu, (command: string) => guest.run(command)]) {
    expect(await run('ip -4 route show default; ip -6 route show default')).toBe('');
    // This only looks the route up, for an address that is reserved for examples.
    await expect(run('ip route get 192.0.2.1')).rejects.toThrow('Network is unreachable');
  }
  const links = JSON.parse(await aroundQemu('ip -json link')).filter(({ flags }) => flags.includes('UP'));
  expect(links.map(({ ifname }) => ifname)).toEqual(['lo', 'lab0', 'tap1']);
});

step("installs the chart's agent, which finds nothing due", async () => {
  await deployAgent(SIGNAL_AGENT);
  await lab.startController();
  await lab.api.create(rebootPolicies, { metadata: { name: 'all' }, spec: { rules: RULES } });

  const bootId = await guest.run('cat /proc/sys/kernel/random/boot_id');
  await eventually(async () => expect(await status()).toMatchObject({ phase: 'Idle', agent: { bootId, due: false } }));
  expect(await guest.run('cat /proc/1/comm')).toBe('systemd');
  const { bootedAt, kernel } = (await status()).agent;
  expect(kernel).toEqual({ running: await guest.run('uname -r') });
  expect(`btime ${Date.parse(bootedAt) / 1000}`).toBe(await guest.run('grep btime /proc/stat'));
});

step('with no privileges, waits for a block inhibitor and for dpkg, and then reboots once by signal', async () => {
  expect(await agentPods()).toMatchObject([
    { spec: { containers: [{ securityContext: { capabilities: { drop: ['ALL'], add: ['KILL'] } } }] } },
  ]);
  await buildPackage('plain', UNTIL_FINISH);
  await guest.run('systemd-run --unit=backup systemd-inhibit --what=shutdown --who=nightly-backup sleep infinity');
  await eventually(async () => expect(await inhibitorModes()).toContain('block'));

  const outcome = await outcomeOf(async () => {
    await guest.run('touch /run/reboot-required');
    await expectHeldBy(/nightly-backup/);
    // Unlike apt, dpkg takes no inhibitor.
    await guest.run(`systemd-run dpkg --install /root/plain.deb; ${UNTIL_BEGUN}; systemctl stop backup`);
    await expectHeldBy(/dpkg \(PID \d+\)/);
    await guest.run(FINISH);
  });

  expect(outcome).toEqual(ONE_REBOOT);
  expect(await lastBootsJournal()).toContain(BY_SIGNAL);
  await expectInstalled('plain');
});

step('restarts a unit by a rule, with no reboot', async () => {
  await startUnit();
  await deployAgent(COMMAND_AGENT);
  // Its first report follows its first look at the file.
  await eventually(async () =>
    expect((await status()).agent).toMatchObject({ allowedUnits: [UNIT, CACHE], due: false }),
  );

  const outcome = await outcomeOf(() => guest.run(`echo second >${SETTINGS}`));

  expect(outcome).toEqual({ reboots: 0, history: ['Apply Succeeded'] });
  expect(await guest.run('cat /run/demo-settings')).toBe('second');
  expect(await guest.run(`journalctl --unit=${UNIT} | grep --count Started`)).toBe('2');
});

step('after a library update, restarts the one service that needrestart finds stale', async () => {
  await guest.run(`systemctl start ${CACHE}`);
  await startPodWithDeletedProgram('napping');
  const before = await serviceRuns();
  expect(Object.keys(before)).toEqual(expect.arrayContaining([CACHE, UNIT, 'kubelet.service', 'dbus.service']));

  const outcome = await outcomeOf(updateLibrary);

  expect(outcome).toEqual({ reboots: 0, history: ['Apply Succeeded'] });
  expect((await status()).history.at(-1).message).toBe(`stale: ${CACHE}`);
  const after = await serviceRuns();
  expect(Object.keys(before).filter((unit) => before[unit] !== after[unit])).toEqual([CACHE]);
  expect(await guest.run(`cat /proc/$(pidof memcached)/maps`)).not.toMatch(/libevent.*deleted/);
  expect((await guest.run('needrestart -b -l')).match(/(?<=SVC: ).*/g)).toEqual(['containerd.service']);
  await lab.kubectl(['delete', 'pod', 'napping']);
});

// QEMU boots the same image each time, as a boot loader does that falls back. This reboot serves the next step too.
step('lets apt-get finish, and then reboots once by command, in spite of delay inhibitors', async () => {
  await buildPackage('asks', 'touch /run/reboot-required; echo asks >>/run/reboot-required.pkgs');
  const { running, newer } = await kernels();
  await buildPackage('slow', `${installKernel(running, newer)}; ${UNTIL_FINISH}`, 'asks');
  // Those of the kubelet and of unattended-upgrades.
  await eventually(async () => expect(await inhibitorModes()).toEqual(['delay', 'delay']));

  const outcome = await outcomeOf(async () => {
    await guest.run(`systemd-run sh -c 'apt-get install --yes /root/asks.deb /root/slow.deb && touch /root/finished'`);
    await expectHeldBy(/apt-get \(PID \d+\)/);
    await guest.run(FINISH);
  });

  expect(outcome).toMatchObject({ reboots: 1, history: { length: 1 } });
  expect(await guest.run('ls /root')).toContain('finished');
  await expectInstalled('asks', 'slow');
  const journal = await lastBootsJournal();
  expect(journal).toContain(BY_COMMAND);
  expect(journal).not.toContain(BY_SIGNAL);
});

step('fails that reboot, which was into the old kernel, and asks for no other', async () => {
  const { running, newer } = await kernels();
  const entry = { outcome: 'Failed', reason: 'OldKernel', kernelBefore: running, kernelAfter: running };
  expect((await status()).history.at(-1)).toMatchObject(entry);
  const { failures } = (await lab.api.get(rebootPolicies, { name: 'all' })).status;
  expect(failures).toMatchObject([{ node: guest.name, reason: 'OldKernel' }]);

  const agent = { due: false, notes: [`The last boot did not load kernel ${newer}, though it was installed`] };
  await eventually(async () => expect(await status()).toMatchObject({ phase: 'Failed', agent }));
  await lab.rekindle(['unlock', guest.name]);
  await eventually(async () => expect((await status()).phase).toBe('Idle'));
});

step('ends as a failure when a unit keeps crashing, also after the reboot', async () => {
  const outcome = await outcomeOf(() => guest.run(`echo broken >${SETTINGS}`));

  expect(outcome).toEqual({ reboots: 1, history: ['Reboot Failed'] });
  expect((await status()).failure).toMatchObject({ reason: 'UnitFailed', message: expect.stringContaining(UNIT) });
});

step('did all that under its own role and admission policy, and was refused nothing', async () => {
  const requests = lab.requests().filter(({ account }) => account.startsWith('rekindle'));
  expect(requests).toContainEqual(expect.objectContaining({ account: 'rekindle-agent', node: guest.name }));
  expect(requests.filter(({ code }) => code === 403)).toEqual([]);

  const kubeconfig = lab.controlPlane.writeKubeconfig(
    'agent.kubeconfig',
    await lab.token('rekindle-agent', guest.name),
  );
  const asAgent = new KubeClient(await loadConnection({ kubeconfig }));
  const forged = asAgent.patch(
    nodeReboots,
    { name: guest.name },
    { status: { phase: 'Idle' } },
    { subresource: 'status' },
  );
  await expect(forged.finally(() => asAgent.close())).rejects.toThrow('only status.agent');
});

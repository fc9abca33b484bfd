// Makes docs/images/status.svg from the real output of `rekindle status` in the middle of a rollout.
import { writeFileSync } from 'node:fs';
import { join } from 'shlex';
import { nodeReboots, rebootPolicies } from '../src/api/reboot-resources.js';
import { labEnvironment } from '../src/lab/daemon.js';
import { Lab } from '../src/lab/lab.js';
import type { Machine } from '../src/lab/machine/machine.js';
import { budgetManifest } from '../src/lab/objects.js';
import { outputOf } from '../src/lab/programs.js';
import { EXECUTABLE, projectPath } from '../src/lab/project.js';
import { terminalSvg } from './picture/terminal-svg.js';

const lab = await Lab.start();

async function addPolicy(pool: string, spec: object): Promise<void> {
  await lab.api.create(rebootPolicies, {
    metadata: { name: pool },
    spec: { nodeSelector: { matchLabels: { pool } }, ...spec },
  });
}

/** Patches a new machine, and waits until it waits for that reason. */
async function patched(
  name: string,
  pool: string,
  reason: string,
  prepare?: (machine: Machine) => unknown,
): Promise<void> {
  const machine = await lab.addMachine(name, { labels: { pool }, agent: true });
  await prepare?.(machine);
  machine.requireReboot('linux-image-generic');
  await lab.waitFor(`${name} to wait for ${reason}`, () => lab.api.get(nodeReboots, { name }), {
    until: ({ status }) => status?.waitingFor?.some((cause) => cause.reason === reason),
  });
}

try {
  await lab.startController();
  await addPolicy('workers', { maxUnavailable: 2 });
  await addPolicy('storage', { schedule: { windows: [{ days: ['sun'], start: '02:00', end: '06:00' }] } });
  await lab.addMachine('worker-1', { labels: { pool: 'workers' }, agent: true });
  await patched('storage-1', 'storage', 'Window');
  await patched('worker-2', 'workers', 'DisruptionBudget', async ({ name }) => {
    await lab.apply(budgetManifest('ledger', { minAvailable: 1 }));
    await lab.addPod('ledger-0', { node: name, labels: { app: 'ledger' } });
  });
  await patched('worker-3', 'workers', 'Boot', (machine) => machine.holdBoot());
  await patched('worker-4', 'workers', 'Budget');
  await lab.waitFor('the policy to count it', () => lab.api.get(rebootPolicies, { name: 'workers' }), {
    until: ({ status }) => status?.due === 1 && status.nodes === 4,
  });

  const env = labEnvironment({ KUBECONFIG: lab.kubeconfig, TERM: 'xterm', NO_COLOR: undefined });
  // script(1) gives the command a terminal.
  const output = await outputOf('script', ['-qec', join([process.execPath, EXECUTABLE, 'status']), '/dev/null'], {
    env,
  });
  const picture = terminalSvg('rekindle status during a rollout', `$ \x1b[1mrekindle status\x1b[0m\n${output}`);
  writeFileSync(projectPath('docs/images/status.svg'), picture);
} finally {
  await lab.stop();
}

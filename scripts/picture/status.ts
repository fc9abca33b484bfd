import { nodeReboots, rebootPolicies } from '../../src/api/reboot-resources.js';
import { Lab } from '../../src/lab/lab.js';
import type { Machine } from '../../src/lab/machine/machine.js';
import { budgetManifest } from '../../src/lab/objects.js';
import { onTerminal } from './on-terminal.js';

async function addPolicy(lab: Lab, pool: string, spec: object): Promise<void> {
  await lab.api.create(rebootPolicies, {
    metadata: { name: pool },
    spec: { nodeSelector: { matchLabels: { pool } }, ...spec },
  });
}

/** Patches a new machine, and waits until it waits for that reason. */
async function patched(
  lab: Lab,
  { name, pool, reason }: Readonly<Record<'name' | 'pool' | 'reason', string>>,
  prepare?: (machine: Machine) => unknown,
): Promise<void> {
  const machine = await lab.addMachine(name, { labels: { pool }, agent: true });
  await prepare?.(machine);
  machine.requireReboot('linux-image-generic');
  await lab.waitFor(`${name} to wait for ${reason}`, () => lab.api.get(nodeReboots, { name }), {
    until: ({ status }) => status?.waitingFor?.some((cause) => cause.reason === reason),
  });
}

/** The output of `rekindle status` in the middle of a rollout. */
export async function statusOutput(): Promise<string> {
  const lab = await Lab.start();
  try {
    await lab.startController();
    await addPolicy(lab, 'workers', { maxUnavailable: 2 });
    await addPolicy(lab, 'storage', { schedule: { windows: [{ days: ['sun'], start: '02:00', end: '06:00' }] } });
    await lab.addMachine('worker-1', { labels: { pool: 'workers' }, agent: true });
    await patched(lab, { name: 'storage-1', pool: 'storage', reason: 'Window' });
    await patched(lab, { name: 'worker-2', pool: 'workers', reason: 'DisruptionBudget' }, async ({ name }) => {
      await lab.apply(budgetManifest('ledger', { minAvailable: 1 }));
      await lab.addPod('ledger-0', { node: name, labels: { app: 'ledger' } });
    });
    await patched(lab, { name: 'worker-3', pool: 'workers', reason: 'Boot' }, (machine) => machine.holdBoot());
    await patched(lab, { name: 'worker-4', pool: 'workers', reason: 'Budget' });
    await lab.waitFor('the policy to count it', () => lab.api.get(rebootPolicies, { name: 'workers' }), {
      until: ({ status }) => status?.due === 1 && status.nodes === 4,
    });

    return await onTerminal(['status'], { KUBECONFIG: lab.kubeconfig });
  } finally {
    await lab.stop();
  }
}

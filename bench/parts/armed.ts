import { nodeReboots } from '../../src/api/reboot-resources.js';
import type { Lab } from '../../src/lab/lab.js';

export async function untilArmed(lab: Lab, name: string): Promise<void> {
  await lab.waitFor(
    `${name} to be armed`,
    async () => (await lab.api.get(nodeReboots, { name }))?.status?.agent?.watchdog?.arming,
  );
}

import { setTimeout as delay } from 'node:timers/promises';
import { nodeReboots } from '../../src/api/reboot-resources.js';
import { Lab } from '../../src/lab/lab.js';
import type { Machine } from '../../src/lab/machine/machine.js';
import { usageOf } from '../../test/rigs/usage.js';
import { mib, type Part } from './part.js';

const WATCHED_FILES = [0, 100, 1000];
const FILE_BYTES = 4096;
const WARM_UP_MS = 30_000;
const IDLE_MS = 120_000;

async function addAgent(lab: Lab, files: number): Promise<Machine> {
  const name = `watching-${files}`;
  for (let index = 0; index < files; index++)
    lab.workspace.write(`machines/${name}/watched/${index}`, 'a'.repeat(FILE_BYTES));
  const args = ['--period', '10s', '--metrics-bind-address', `127.0.0.1:${await lab.workspace.ports.reserve()}`];
  if (files > 0) args.push('--watch-path', '/watched');
  await lab.api.create(nodeReboots, { metadata: { name }, spec: {} });
  const machine = await lab.addMachine(name, { agent: { args } });
  await lab.waitFor('a report', async () => (await lab.api.get(nodeReboots, { name }))?.status?.agent?.due === false);
  return machine;
}

/** What an idle agent costs. */
export const agent: Part = async ({ signal }) => {
  const lab = await Lab.start({ workloads: false, signal });
  try {
    const machines = await Promise.all(WATCHED_FILES.map((files) => addAgent(lab, files)));
    await delay(WARM_UP_MS, undefined, { signal });
    const since = Date.now();
    const starts = machines.map((machine) => ({ machine, before: usageOf(machine.agent) }));
    await delay(IDLE_MS, undefined, { signal });
    const rows = starts.map(({ machine, before }, index) => {
      const after = usageOf(machine.agent);
      const requests = lab.requests().filter(({ node, at }) => node === machine.name && at >= since);
      const watches = requests.filter(({ verb }) => verb === 'watch').length;
      const share = `${(((after.cpuMs - before.cpuMs) / IDLE_MS) * 100).toFixed(2)}%`;
      return [
        WATCHED_FILES[index],
        mib(after.rssMib),
        share,
        after.bytesRead - before.bytesRead,
        watches,
        requests.length - watches,
      ].map(String);
    });
    return { header: ['WATCHED FILES', 'RSS', 'OF A CORE', 'BYTES READ', 'WATCH RENEWALS', 'OTHER REQUESTS'], rows };
  } finally {
    await lab.stop();
  }
};

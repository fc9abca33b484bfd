import { setTimeout as delay } from 'node:timers/promises';
import { nodeReboots } from '../../src/api/reboot-resources.js';
import { Lab } from '../../src/lab/lab.js';
import type { Machine } from '../../src/lab/machine/machine.js';
import { usageOf } from '../../test/rigs/usage.js';
import { untilArmed } from './armed.js';
import { mib, type Part } from './part.js';

interface Subject {
  readonly name: string;
  readonly files: number;
  readonly isArmed: boolean;
}

/** Each of the armed ones is a witness of the other three. */
const SUBJECTS: readonly Subject[] = [
  ...[0, 100, 1000].map((files) => ({ name: `watching-${files}`, files, isArmed: false })),
  ...[0, 0, 100, 1000].map((files, index) => ({ name: `armed-${index}`, files, isArmed: true })),
];
const ARMED_LIMIT_MIB = 75;
const FILE_BYTES = 4096;
const WARM_UP_MS = 30_000;
const IDLE_MS = 120_000;

async function addAgent(lab: Lab, { name, files, isArmed }: Subject): Promise<Machine> {
  for (let index = 0; index < files; index++)
    lab.workspace.write(`machines/${name}/watched/${index}`, 'a'.repeat(FILE_BYTES));
  const args = ['--period', '10s', '--metrics-bind-address', `127.0.0.1:${await lab.workspace.ports.reserve()}`];
  if (files > 0) args.push('--watch-path', '/watched');
  await lab.api.create(nodeReboots, { metadata: { name }, spec: {} });
  const machine = await lab.addMachine(name, { agent: { args }, watchdog: isArmed || undefined });
  await lab.waitFor('a report', async () => (await lab.api.get(nodeReboots, { name }))?.status?.agent?.due === false);
  return machine;
}

/** What an idle agent costs. */
export const agent: Part = async ({ signal }) => {
  const lab = await Lab.start({ workloads: false, signal });
  try {
    const machines = await Promise.all(SUBJECTS.map((subject) => addAgent(lab, subject)));
    await lab.startController();
    for (const { name, isArmed } of SUBJECTS) if (isArmed) await untilArmed(lab, name);
    await delay(WARM_UP_MS, undefined, { signal });
    const since = Date.now();
    const starts = machines.map((machine) => ({ machine, before: usageOf(machine.agent) }));
    await delay(IDLE_MS, undefined, { signal });
    const faults: string[] = [];
    const rows = starts.map(({ machine, before }, index) => {
      const after = usageOf(machine.agent);
      const requests = lab.requests().filter(({ node, at }) => node === machine.name && at >= since);
      const watches = requests.filter(({ verb }) => verb === 'watch').length;
      const share = `${(((after.cpuMs - before.cpuMs) / IDLE_MS) * 100).toFixed(2)}%`;
      const { files, isArmed } = SUBJECTS[index] ?? {};
      if (isArmed && after.rssMib > ARMED_LIMIT_MIB) faults.push(`${machine.name} needs over ${ARMED_LIMIT_MIB} MiB`);
      if (requests.length > watches) faults.push(`${machine.name} made requests while idle`);
      return [
        files,
        isArmed ? 'armed' : 'none',
        mib(after.rssMib),
        share,
        after.bytesRead - before.bytesRead,
        watches,
        requests.length - watches,
      ].map(String);
    });
    const header = ['WATCHED FILES', 'WATCHDOG', 'RSS', 'OF A CORE', 'BYTES READ', 'WATCH RENEWALS', 'OTHER REQUESTS'];
    return { header, rows, faults };
  } finally {
    await lab.stop();
  }
};

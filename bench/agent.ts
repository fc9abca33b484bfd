// What an idle agent costs, on a real API server: npm run build && npx tsx bench/agent.ts
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { nodeReboots } from '../src/api/reboot-resources.js';
import { table } from '../src/cli/output.js';
import { Lab } from '../src/lab/lab.js';
import type { Machine } from '../src/lab/machine/machine.js';

const WATCHED_FILES = [0, 100, 1000];
const FILE_BYTES = 4096;
const WARM_UP_MS = 30_000;
const IDLE_MS = 120_000;

interface Usage {
  readonly cpuMs: number;
  readonly bytesRead: number;
  readonly rssMib: number;
}

function usageOf({ agent }: Machine): Usage {
  const read = (name: string): string => readFileSync(`/proc/${agent.pid ?? 0}/${name}`, 'utf8');
  const threads = readdirSync(`/proc/${agent.pid ?? 0}/task`);
  return {
    cpuMs: threads.reduce((sum, thread) => sum + parseInt(read(`task/${thread}/schedstat`), 10) / 1e6, 0),
    bytesRead: Number(/rchar: (\d+)/.exec(read('io'))?.[1]),
    rssMib: Number(/VmRSS:\s+(\d+)/.exec(read('status'))?.[1]) / 1024,
  };
}

async function addAgent(lab: Lab, files: number): Promise<Machine> {
  const name = `watching-${files}`;
  for (let index = 0; index < files; index++) lab.workspace.write(`${name}/${index}`, 'a'.repeat(FILE_BYTES));
  const args = ['--period', '10s', '--metrics-bind-address', `127.0.0.1:${await lab.workspace.ports.reserve()}`];
  if (files > 0) args.push('--watch-path', lab.workspace.path(name));
  await lab.api.create(nodeReboots, { metadata: { name }, spec: {} });
  const machine = await lab.addMachine(name, { agent: { args } });
  await lab.waitFor('a report', async () => (await lab.api.get(nodeReboots, { name }))?.status?.agent?.due === false);
  return machine;
}

const lab = await Lab.start({ workloads: false });
try {
  const machines = await Promise.all(WATCHED_FILES.map((files) => addAgent(lab, files)));
  await delay(WARM_UP_MS);
  const earlierRequests = lab.requests().length;
  const starts = machines.map((machine) => ({ machine, before: usageOf(machine) }));
  await delay(IDLE_MS);
  const rows = starts.map(({ machine, before }) => {
    const after = usageOf(machine);
    const cpuPercent = ((after.cpuMs - before.cpuMs) / IDLE_MS) * 100;
    return [machine.name, after.rssMib.toFixed(1), cpuPercent.toFixed(3), String(after.bytesRead - before.bytesRead)];
  });
  console.log(table(['AGENT', 'RSS MIB', '% OF A CORE', 'BYTES READ'], rows));
  console.log(
    'Requests of all of them while idle:',
    lab
      .requests()
      .slice(earlierRequests)
      .map(({ verb }) => verb),
  );
} finally {
  await lab.stop();
}

import { setTimeout as delay } from 'node:timers/promises';
import { disruptionRecords } from '../../src/api/record-vocabulary.js';
import { list } from '../../src/kube/list.js';
import type { Controller } from '../../src/lab/controller.js';
import { Lab } from '../../src/lab/lab.js';
import { HOUR, SECOND } from '../../src/utils/duration.js';
import { usageOf, type Usage } from '../../test/rigs/usage.js';
import { addPastRecords } from './past-records.js';
import { mib, type Part, progress, seconds } from './part.js';
import { timeCommand } from './time-command.js';

const NODES = 100;
/** V8 gives back what a burst has taken only after some idle seconds. */
const SETTLING_MS = 45 * SECOND;
const LIMITS = { growth: 0.05, reportSeconds: 5 };

interface Run extends Usage {
  /** From the start of the controller until it has pruned. */
  readonly ms: number;
}

async function counted(controller: Controller): Promise<number | undefined> {
  const count = /^rekindle_records_stored (\d+)$/m.exec(await controller.metrics())?.[1];
  return count === undefined ? undefined : Number(count);
}

/** A fresh leader, which must end up with `want` records. */
async function lead(lab: Lab, maxRecords: number, want: number): Promise<Run> {
  const started = performance.now();
  const controller = await lab.startController({ args: ['--leader-elect=false', `--max-records=${maxRecords}`] });
  await lab.waitFor(`${want} records`, async () => (await counted(controller)) === want, { timeoutMs: HOUR });
  const ms = performance.now() - started;
  await delay(SETTLING_MS, undefined, { signal: lab.workspace.signal });
  const usage = usageOf(controller);
  await controller.terminate();
  return { ...usage, ms };
}

/** What stored records cost the controller, and how long the auditor's page takes. */
export const records: Part = async ({ records: size, signal }) => {
  const lab = await Lab.start({ workloads: false, signal });
  try {
    for (let index = 0; index < NODES; index++) await lab.addNode(`node-${index}`);
    progress('A controller with no records');
    const empty = await lead(lab, size, 0);
    progress(`Creating ${size} records`);
    await addPastRecords(lab, size, NODES);
    progress('A controller with them');
    const full = await lead(lab, size, size);
    const report = await timeCommand(lab, ['report', '-o', 'html']);
    progress('A controller that must delete a tenth');
    const kept = size - Math.floor(size / 10);
    const pruning = await lead(lab, kept, kept);
    const left = (await list(lab.api, disruptionRecords, { metadataOnly: true })).length;
    const runs = [empty, full, pruning];
    const checks: readonly (readonly [boolean, string])[] = [
      [
        full.rssMib <= empty.rssMib * (1 + LIMITS.growth),
        `the records added more than ${LIMITS.growth * 100}% of memory`,
      ],
      [report.seconds < LIMITS.reportSeconds, `the report took ${LIMITS.reportSeconds} s or more`],
      [left === kept, `${left} records are left, not ${kept}`],
    ];
    return {
      header: ['RECORDS', '0', String(size), `${size}, pruned to ${kept}`],
      rows: [
        ['From the start until pruned', ...runs.map(({ ms }) => seconds(ms))],
        ['CPU', ...runs.map(({ cpuMs }) => seconds(cpuMs))],
        ['Idle RSS', ...runs.map(({ rssMib }) => mib(rssMib))],
        ['Highest RSS', ...runs.map(({ peakRssMib }) => mib(peakRssMib))],
        ['report -o html', '', seconds(report.seconds * SECOND), ''],
      ],
      faults: checks.filter(([holds]) => !holds).map(([, fault]) => fault),
    };
  } finally {
    await lab.stop();
  }
};

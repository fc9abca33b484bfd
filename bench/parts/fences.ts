import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import pLimit from 'p-limit';
import { configMaps, namespaces } from '../../src/api/builtin.js';
import { list } from '../../src/kube/list.js';
import type { Daemon } from '../../src/lab/daemon.js';
import { Lab } from '../../src/lab/lab.js';
import { addPeer } from '../../test/rigs/peers/peer.js';
import { median } from '../../test/rigs/usage.js';
import { barChart } from './chart.js';
import { bare, byOperator, timeRelease, type Work } from './dead-nodes.js';
import { type Part, progress, seconds } from './part.js';

const teams = (count: number): string[] => Array.from({ length: count }, (_, index) => `team-${index}`);
const ONE_NODE = { nodes: 1, pods: 110, namespaces: teams(50), strategy: 'ResourceDeletion' } as const;

/** Namespaces are only ever added, so the work with the most comes last. */
const WORKS: readonly (readonly [string, Work])[] = [
  ['110 pods, OutOfServiceTaint', { ...ONE_NODE, strategy: 'OutOfServiceTaint' }],
  ['110 pods, ResourceDeletion, 50 namespaces', ONE_NODE],
  ['20 nodes of 30 pods, ResourceDeletion', { ...ONE_NODE, nodes: 20, pods: 30 }],
  ['110 pods, ResourceDeletion, 500 namespaces', { ...ONE_NODE, namespaces: teams(500) }],
];

async function addNamespaces(lab: Lab, names: readonly string[]): Promise<void> {
  const add = async (name: string): Promise<unknown> =>
    (await lab.api.get(namespaces, { name })) ?? lab.api.create(namespaces, { metadata: { name } });
  await pLimit(8).map(names, add);
  // The controller manager puts one into each, and must be done with that.
  await lab.waitFor(
    'the namespaces to be filled',
    async () => (await list(lab.api, configMaps)).length > names.length + 4,
  );
}

let farStarts = 0;

async function startFar(lab: Lab, program: string): Promise<Daemon> {
  const { manager } = await addPeer(lab, `far-${++farStarts}`, program, lab.kubeconfig);
  manager.launch();
  await manager.untilReady(() => manager.log().includes('Starting workers'));
  return manager;
}

/** Only one operator runs at a time. A first, small fence warms it up and is not counted. */
async function measure(lab: Lab, work: Work, runs: number, start?: () => Promise<Daemon>): Promise<number> {
  const operator = await start?.();
  const time = (each: Work): Promise<number> => timeRelease(lab, each, operator ? byOperator : bare);
  await time({ ...work, nodes: 1, pods: 1, strategy: 'ResourceDeletion' });
  const times: number[] = [];
  while (times.length < runs) times.push(await time(work));
  await operator?.kill();
  return median(times);
}

/** From a remediation's creation until the last pod of its node is gone. */
export const fences: Part = async ({ runs, chart, signal }) => {
  const { FAR_BIN } = process.env;
  const lab = await Lab.start({ signal });
  const results: { title: string; floor: number; ours: number; far: number | undefined }[] = [];
  try {
    for (const [title, work] of WORKS) {
      progress(title);
      await addNamespaces(lab, work.namespaces);
      const floor = await measure(lab, work, runs);
      const ours = await measure(lab, work, runs, () => lab.startController({ args: ['--leader-elect=false'] }));
      results.push({
        title,
        floor,
        ours,
        far: FAR_BIN ? await measure(lab, work, runs, () => startFar(lab, FAR_BIN)) : undefined,
      });
    }
  } finally {
    await lab.stop();
  }
  const groups = results.map(({ title, floor, ours, far }) => ({ title, values: [far, ours, floor] }));
  mkdirSync(dirname(chart), { recursive: true });
  progress(`Drawing ${chart}`);
  writeFileSync(
    chart,
    barChart('Seconds from a remediation to the last pod gone', ['FAR', 'rekindle', 'floor'], groups),
  );
  const rows = results.map(({ title, floor, ours, far }) => [
    ...[title, seconds(floor), seconds(ours), `${((ours / floor - 1) * 100).toFixed(0)}%`],
    ...[seconds(far), far === undefined ? '' : (far / ours).toFixed(1)],
  ]);
  return { header: ['WORK', 'FLOOR', 'REKINDLE', 'ABOVE THE FLOOR', 'FAR', 'TIMES FASTER'], rows };
};

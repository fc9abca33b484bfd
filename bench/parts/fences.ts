import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import pLimit from 'p-limit';
import { configMaps, namespaces } from '../../src/api/builtin.js';
import { list } from '../../src/kube/list.js';
import type { Daemon } from '../../src/lab/daemon.js';
import { Lab } from '../../src/lab/lab.js';
import { startFar } from '../../test/rigs/peers/peer.js';
import { median } from '../../test/rigs/usage.js';
import { type Bar, barChart } from './chart.js';
import { bare, byOperator, type Release, timeRelease, timeReplacement, type Timing, type Work } from './dead-nodes.js';
import { type Part, progress, seconds, type Settings, type Table } from './part.js';

const teams = (count: number): string[] => Array.from({ length: count }, (_, index) => `team-${index}`);
const ONE_NODE = { nodes: 1, pods: 110, namespaces: teams(50), strategy: 'ResourceDeletion' } as const;

interface Case {
  readonly title: string;
  readonly namespaces: readonly string[];
  time(lab: Lab, release: Release): Promise<Timing>;
}

function deletion(title: string, work: Work): Case {
  return {
    title,
    namespaces: work.namespaces,
    time: async (lab, release) => ({ ms: await timeRelease(lab, work, release) }),
  };
}

/** Namespaces are only ever added, so the case with the most comes last. */
export const FENCE_CASES: Readonly<Record<string, Case>> = {
  statefulset: {
    title: 'A StatefulSet of 110 pods replaced, OutOfServiceTaint',
    namespaces: [],
    time: (lab, release) => timeReplacement(lab, 110, release),
  },
  '50-namespaces': deletion('110 pods gone, ResourceDeletion, 50 namespaces', ONE_NODE),
  '20-nodes': deletion('20 nodes of 30 pods gone, ResourceDeletion', { ...ONE_NODE, nodes: 20, pods: 30 }),
  '500-namespaces': deletion('110 pods gone, ResourceDeletion, 500 namespaces', {
    ...ONE_NODE,
    namespaces: teams(500),
  }),
};

interface Contender {
  readonly label: string;
  readonly colour: string;
  /** The floor has no operator. */
  readonly start?: (lab: Lab) => Promise<Daemon>;
}

interface Result {
  readonly title: string;
  readonly contender: Contender;
  readonly timings: readonly Timing[];
}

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

const startRekindle = (lab: Lab, executable?: string): Promise<Daemon> =>
  lab.startController({ executable, args: ['--leader-elect=false'] });

const REKINDLE: Contender = { label: 'rekindle', colour: '#d1541c', start: startRekindle };

function contenders({ floor }: Settings): Contender[] {
  const { FAR_BIN: far, REKINDLE_BASELINE: baseline } = process.env;
  const all: Contender[] = floor ? [{ label: 'floor', colour: '#d0d7de' }, REKINDLE] : [REKINDLE];
  if (baseline)
    all.push({ label: 'baseline', colour: '#e8b398', start: (lab) => startRekindle(lab, resolve(baseline)) });
  if (far) all.push({ label: 'FAR', colour: '#8c959f', start: (lab) => startFar(lab, far) });
  return all;
}

/** Only one operator runs at a time. A first, small fence warms it up and is not counted. */
async function measure(lab: Lab, fenceCase: Case, { start }: Contender, runs: number): Promise<Timing[]> {
  const operator = await start?.(lab);
  if (operator) await timeRelease(lab, { ...ONE_NODE, pods: 1, namespaces: ['default'] }, byOperator);
  const timings: Timing[] = [];
  while (timings.length < runs) timings.push(await fenceCase.time(lab, operator ? byOperator : bare));
  await operator?.kill();
  return timings;
}

const medianMs = ({ timings }: Result): number => median(timings.map(({ ms }) => ms));
/** In the worst run. */
const deletedAgain = ({ timings }: Result): number => Math.max(...timings.map((timing) => timing.deletedAgain ?? 0));

function drawChart(results: readonly Result[], file: string): void {
  const bar = (result: Result): Bar => ({
    ...result.contender,
    ms: medianMs(result),
    note: deletedAgain(result) > 0 ? `${deletedAgain(result)} deleted again` : undefined,
  });
  const groups = [...new Set(results.map(({ title }) => title))].map((title) => ({
    title,
    bars: results.filter((result) => result.title === title).map(bar),
  }));
  mkdirSync(dirname(file), { recursive: true });
  progress(`Drawing ${file}`);
  writeFileSync(file, barChart('Seconds from the creation of the remediation', groups));
}

function tableOf(results: readonly Result[]): Table {
  const ours = results.filter(({ contender }) => contender === REKINDLE);
  const rows = results.map((result) => [
    ...[result.title, result.contender.label, seconds(medianMs(result))],
    (medianMs(result) / medianMs(ours.find(({ title }) => title === result.title) ?? result)).toFixed(2),
    result.timings.map(({ ms }) => (ms / 1000).toFixed(2)).join(' '),
    result.timings.flatMap((timing) => timing.deletedAgain ?? []).join(' '),
  ]);
  const faults = ours
    .filter((result) => deletedAgain(result) > 0)
    .map((result) => `${result.title}: ${deletedAgain(result)} replacements were deleted again`);
  return { header: ['WORK', 'BY', 'MEDIAN', "TIMES REKINDLE'S", 'EACH RUN', 'DELETED AGAIN'], rows, faults };
}

/** From a remediation's creation until its node's pods are gone or, for a StatefulSet, replaced for good. */
export const fences: Part = async (settings) => {
  const chosen = Object.entries(FENCE_CASES).filter(([name]) => settings.cases.includes(name));
  if (chosen.length === 0) return tableOf([]);
  const lab = await Lab.start({ signal: settings.signal });
  const results: Result[] = [];
  try {
    for (const [, fenceCase] of chosen) {
      const { title } = fenceCase;
      await addNamespaces(lab, fenceCase.namespaces);
      for (const contender of contenders(settings)) {
        progress(`${title}: ${contender.label}`);
        results.push({ title, contender, timings: await measure(lab, fenceCase, contender, settings.runs) });
      }
    }
  } finally {
    await lab.stop();
  }
  drawChart(results, settings.chart);
  return tableOf(results);
};

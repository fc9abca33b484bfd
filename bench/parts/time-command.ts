import { loadavg } from 'node:os';
import { labEnvironment } from '../../src/lab/daemon.js';
import type { Lab } from '../../src/lab/lab.js';
import { lastLines, run } from '../../src/lab/programs.js';
import { EXECUTABLE } from '../../src/lab/project.js';
import { median, usageOf } from '../../test/rigs/usage.js';

const RUNS = 7;

interface Measurement {
  readonly output: string;
  /** Seconds: wall time, our CPU time, and that of the control plane. */
  readonly figures: readonly number[];
}

async function measure(lab: Lab, args: readonly string[]): Promise<Measurement> {
  const { apiServer, etcd } = lab.controlPlane;
  const serverCpu = (): number => (usageOf(apiServer).cpuMs + usageOf(etcd).cpuMs) / 1000;
  const before = serverCpu();
  const env = labEnvironment({ KUBECONFIG: lab.kubeconfig, TIMEFORMAT: '%R %U %S', LC_ALL: 'C' });
  const { code, stdout, stderr } = await run('bash', ['-c', 'time "$@"', '-', process.execPath, EXECUTABLE, ...args], {
    env,
  });
  if (code !== 0) throw new Error(stderr);
  const [wall = NaN, user = NaN, system = NaN] = lastLines(stderr, 1).split(' ').map(Number);
  return { output: stdout, figures: [wall, user + system, serverCpu() - before] };
}

interface Timing {
  readonly output: string;
  /** The median wall time. */
  readonly seconds: number;
  readonly summary: string;
}

export async function timeCommand(lab: Lab, args: readonly string[]): Promise<Timing> {
  const runs: Measurement[] = [];
  for (let count = 0; count < RUNS; count++) runs.push(await measure(lab, args));
  const medians = [0, 1, 2].map((column) => median(runs.map(({ figures }) => figures[column] ?? NaN)).toFixed(2));
  const [wall, own, server] = medians;
  return {
    output: runs[0]?.output ?? '',
    seconds: Number(wall),
    summary: `${args.join(' ')}: ${wall} s; CPU ${own} s in rekindle, ${server} s in the control plane; load ${loadavg()[0]}`,
  };
}

import { setTimeout as delay } from 'node:timers/promises';
import { LEADER_LEASE } from '../../src/api/install.js';
import { rebootPolicies } from '../../src/api/reboot-resources.js';
import type { AuditedRequest } from '../../src/lab/audit.js';
import type { Controller } from '../../src/lab/controller.js';
import { Lab } from '../../src/lab/lab.js';
import { median, usageOf } from '../../test/rigs/usage.js';
import { HOUR, SECOND } from '../../src/utils/duration.js';
import { byOperator, timeRelease } from './dead-nodes.js';
import { LargeCluster } from './large-cluster.js';
import { mib, type Part, progress, seconds, type Settings } from './part.js';

const IDLE_MS = 40 * SECOND;
const PATIENCE = { timeoutMs: HOUR };
const FENCE = { nodes: 1, pods: 30, namespaces: ['default'], strategy: 'ResourceDeletion' } as const;

type Figures = Readonly<Record<string, string>>;

interface Bench {
  readonly lab: Lab;
  readonly cluster: LargeCluster;
  readonly controller: Controller;
  readonly size: number;
  readonly runs: number;
}

function requestsSince(lab: Lab, since: number): AuditedRequest[] {
  return lab.requests().filter(({ at, name }) => at >= since && name !== LEADER_LEASE);
}

async function timeFences({ lab, runs }: Bench): Promise<number> {
  const times: number[] = [];
  while (times.length < runs) times.push(await timeRelease(lab, FENCE, byOperator));
  return median(times);
}

/** A new process, as after an upgrade, on a cluster in which nothing is due. */
async function idle({ lab, controller }: Bench): Promise<Figures> {
  const installed = usageOf(controller);
  await controller.terminate();
  await controller.start();
  await delay(IDLE_MS / 2);
  const [since, before] = [Date.now(), usageOf(controller)];
  await delay(IDLE_MS);
  const after = usageOf(controller);
  return {
    'First start: highest RSS': mib(installed.peakRssMib),
    'Start: CPU': seconds(before.cpuMs),
    'Idle: share of a core': `${(((after.cpuMs - before.cpuMs) / IDLE_MS) * 100).toFixed(1)}%`,
    'Idle: RSS': mib(after.rssMib),
    'Start and idle: highest RSS': mib(after.peakRssMib),
    "Idle: requests but the leader's": String(requestsSince(lab, since).length),
  };
}

async function rollout(bench: Bench): Promise<Figures> {
  const { lab, cluster, controller, size } = bench;
  const unfenced = usageOf(controller);
  const calmFenceMs = await timeFences(bench);
  const [since, before] = [Date.now(), usageOf(controller)];
  cluster.patchAll();
  await lab.waitFor('the first reboots', () => cluster.rebooted.size > size / 20, PATIENCE);
  const busyFenceMs = await timeFences(bench);
  await lab.waitFor('the last reboot', () => cluster.rebooted.size === size, PATIENCE);
  const after = usageOf(controller);
  const fencesCpuMs = before.cpuMs - unfenced.cpuMs;
  const requests = requestsSince(lab, since).filter(({ name }) => !name?.startsWith('dead-'));
  return {
    'Rollout: time': seconds(Date.now() - since),
    'Rollout: requests for each node': (requests.length / size).toFixed(1),
    'Rollout: CPU for each node': `${((after.cpuMs - before.cpuMs - fencesCpuMs) / size).toFixed(1)} ms`,
    'Rollout: highest RSS': mib(after.peakRssMib),
    'A fence before it': seconds(calmFenceMs),
    'A fence during it': seconds(busyFenceMs),
  };
}

async function measure(size: number, { runs, signal }: Settings): Promise<Figures> {
  progress(`${size} nodes`);
  const lab = await Lab.start({ workloads: false, signal });
  try {
    const cluster = await LargeCluster.create(lab, size);
    const spec = { nodeSelector: { matchLabels: { pool: 'large' } }, maxUnavailable: '5%' };
    await lab.api.create(rebootPolicies, { metadata: { name: 'large' }, spec });
    const bench = { lab, cluster, size, runs, controller: await lab.startController() };
    const isReported = (): boolean => cluster.count(({ conditions }) => conditions?.[0]?.reason === 'NotDue') === size;
    await lab.waitFor('every report', isReported, PATIENCE);
    return { ...(await idle(bench)), ...(await rollout(bench)) };
  } finally {
    await lab.stop();
  }
}

/** The controller on a large cluster and on one of a tenth of its size: idle, and with every node due at once. */
export const scale: Part = async (settings) => {
  const sizes = [Math.ceil(settings.nodes / 10), settings.nodes] as const;
  const [small, large] = [await measure(sizes[0], settings), await measure(sizes[1], settings)];
  return {
    header: ['THE CONTROLLER', ...sizes.map((size) => `${size} NODES`)],
    rows: Object.entries(small).map(([what, figure]) => [what, figure, large[what] ?? '']),
  };
};

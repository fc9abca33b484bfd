import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { readFileSync, watch } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import pLimit from 'p-limit';
import { pods } from '../../src/api/builtin.js';
import { findCondition } from '../../src/api/conditions.js';
import { remediations } from '../../src/api/fencing-vocabulary.js';
import { DEFAULT_NAMESPACE as namespace, LEADER_LEASE } from '../../src/api/install.js';
import type { Remediation } from '../../src/api/remediation.js';
import { leases } from '../../src/kube/lease.js';
import type { Daemon } from '../../src/lab/daemon.js';
import { follow } from '../../src/lab/follow.js';
import { Lab } from '../../src/lab/lab.js';
import { BMC_PASSWORD, IPMI_OPTIONS } from '../../src/lab/machine/bmc.js';
import { LOOPBACK } from '../../src/lab/ports.js';
import { SECOND } from '../../src/utils/duration.js';
import { type TreeUsage, treeUsageOf } from '../../test/rigs/usage.js';
import { addDeadNode, byOperator, powerFile } from './dead-nodes.js';
import { mib, type Part, progress, seconds, type Settings } from './part.js';

const MEMORY_LIMIT_MIB = 600;
const SAMPLE_MS = 200;
const EACH_NODE = { pods: 3, namespaces: ['default'], strategy: 'ResourceDeletion' } as const;

/** For each case, the share of the nodes whose BMC never answers. Their remediations are made first. */
export const MANY_FENCES_CASES: Readonly<Record<string, number>> = { 'live-bmcs': 0, 'dead-bmcs': 0.1 };

interface Switch {
  readonly power: string;
  readonly at: number;
}

interface Outcome {
  readonly name: string;
  readonly figures: Readonly<Record<string, string>>;
  readonly faults: readonly string[];
}

/** Records each change of these machines' power files. A state lasts for the agent's power wait at least. */
function recordSwitches(lab: Lab, names: readonly string[]): ReadonlyMap<string, readonly Switch[]> {
  const switches = new Map(names.map((name) => [name, [] as Switch[]]));
  watch(dirname(powerFile(lab, 'any')), { signal: lab.workspace.signal }, (_event, name) => {
    const own = switches.get(name ?? '');
    if (!name || !own) return;
    // The file is empty for a moment while the agent writes it.
    const power = readFileSync(powerFile(lab, name), 'utf8');
    if (power !== '' && power !== (own.at(-1)?.power ?? 'on')) own.push({ power, at: performance.now() });
  });
  return switches;
}

/** Gives the times at which the leader's Lease was acquired, as they come. */
async function recordTerms(lab: Lab): Promise<ReadonlySet<string>> {
  const terms = new Set<string>();
  const cache = await follow(lab, {
    resource: leases,
    query: { namespace, fieldSelector: `metadata.name=${LEADER_LEASE}` },
  });
  cache.onChange((_key, lease) => lease?.spec?.holderIdentity && terms.add(lease.spec.acquireTime ?? ''));
  await lab.waitFor('a leader', () => terms.size > 0);
  return terms;
}

/** Asks for a fence with `fence_ipmilan`, against a port that takes every packet and answers none. */
async function fenceByDeadBmc(lab: Lab, name: string): Promise<void> {
  const socket = createSocket({ type: 'udp4', signal: lab.workspace.signal }).bind(0, LOOPBACK);
  await once(socket, 'listening');
  const spec = {
    agent: 'fence_ipmilan',
    sharedparameters: { ...IPMI_OPTIONS, '--password': BMC_PASSWORD },
    nodeparameters: { '--ipport': { [name]: String(socket.address().port) } },
  };
  await lab.api.create(remediations, { metadata: { namespace, name }, spec: spec as unknown as Remediation['spec'] });
}

/** Samples the process with its children until `isDone` holds, the time is up or it ends. Gives the highest figures. */
async function peakUsage(daemon: Daemon, isDone: () => boolean, { timeLimit, signal }: Settings): Promise<TreeUsage> {
  const deadline = performance.now() + timeLimit * SECOND;
  const samples: TreeUsage[] = [];
  while (daemon.pid !== undefined && !isDone() && performance.now() < deadline) {
    samples.push(treeUsageOf(daemon.pid));
    await delay(SAMPLE_MS, undefined, { signal });
  }
  const peak = (figure: keyof TreeUsage): number => Math.max(...samples.map((sample) => sample[figure]));
  return { processes: peak('processes'), rssMib: peak('rssMib'), pssMib: peak('pssMib') };
}

interface Observed {
  /** These three are about the machines whose BMC lives. */
  readonly switches: readonly (readonly Switch[])[];
  readonly succeeded: number;
  readonly podsLeft: number;
  readonly deadBmcs: number;
  readonly wronglyDeleted: number;
  readonly terms: number;
  readonly peak: TreeUsage;
  readonly start: number;
  readonly lastDeletionAt: number;
}

async function observe(lab: Lab, deadBmcs: number, settings: Settings): Promise<Observed> {
  const add = (count: number, batch: string): Promise<string[]> =>
    pLimit(4).map(Array(count).keys(), () => addDeadNode(lab, EACH_NODE, batch));
  const [dead, live] = [await add(deadBmcs, 'dead'), await add(settings.fences - deadBmcs, 'live')];
  const controller = await lab.startController();
  const terms = await recordTerms(lab);
  const switches = [...recordSwitches(lab, live).values()];
  const fences = await follow(lab, { resource: remediations });
  const toKeep = await follow(lab, { resource: pods, query: { labelSelector: 'batch=dead' } });
  const toRelease = await follow(lab, { resource: pods, query: { labelSelector: 'batch=live' } });
  let lastDeletionAt = NaN;
  toRelease.onChange((_key, pod) => pod ?? (lastDeletionAt = performance.now()));
  const withCondition = (type: string): number =>
    [...fences.values()].filter(({ status }) => findCondition(status?.conditions, type)?.status === 'True').length;
  const isDone = (): boolean => Math.min(withCondition('Succeeded'), withCondition('PoweredOn')) >= live.length;

  const start = performance.now();
  const create = async (): Promise<void> => {
    await Promise.all(dead.map((name) => fenceByDeadBmc(lab, name)));
    await Promise.all(live.map((name) => byOperator(lab, name, EACH_NODE)));
  };
  const [peak] = await Promise.all([peakUsage(controller, isDone, settings), create()]);
  await controller.kill();
  return {
    ...{ switches, deadBmcs, peak, start, lastDeletionAt, terms: terms.size },
    succeeded: withCondition('Succeeded'),
    podsLeft: toRelease.size,
    wronglyDeleted: deadBmcs * EACH_NODE.pods - toKeep.size,
  };
}

function judge(name: string, seen: Observed): Outcome {
  const { switches, succeeded, podsLeft, wronglyDeleted, terms, peak, start } = seen;
  const cycled = switches.filter((own) => own.length === 2).length;
  const lastOnAt = Math.max(...switches.map((own) => own[1]?.at ?? Infinity));
  const figures = {
    'Machines whose BMC lives': String(switches.length),
    'Machines whose BMC is dead': String(seen.deadBmcs),
    'Machines with exactly one cycle': String(cycled),
    'Machines left off': String(switches.filter((own) => own.at(-1)?.power === 'off').length),
    "Leader's terms": String(terms),
    'Time to the last release': podsLeft === 0 ? seconds(seen.lastDeletionAt - start) : 'never',
    'Time to the last power-on': lastOnAt < Infinity ? seconds(lastOnAt - start) : 'never',
    'Most processes': String(peak.processes),
    'Highest summed RSS': mib(peak.rssMib),
    'Highest summed PSS': mib(peak.pssMib),
  };
  const faults = [
    cycled < switches.length && `${switches.length - cycled} machines did not get exactly one cycle`,
    succeeded < switches.length && `${switches.length - succeeded} remediations did not succeed`,
    podsLeft > 0 && `${podsLeft} pods were not released`,
    wronglyDeleted > 0 && `${wronglyDeleted} pods were deleted from nodes whose BMC is dead`,
    terms !== 1 && `the leader had ${terms} terms`,
    // As a pod's memory limit does, PSS counts the pages of Python and its libraries once for all agents.
    peak.pssMib > MEMORY_LIMIT_MIB && `the controller and its children took more than ${MEMORY_LIMIT_MIB} MiB`,
  ];
  return { name, figures, faults: faults.flatMap((fault) => (fault ? `${name}: ${fault}` : [])) };
}

/** Many remediations at once, for one controller with its default flags. */
export const manyFences: Part = async (settings) => {
  const outcomes: Outcome[] = [];
  for (const [name, deadShare] of Object.entries(MANY_FENCES_CASES)) {
    if (!settings.cases.includes(name)) continue;
    progress(`${settings.fences} fences at once: ${name}`);
    const lab = await Lab.start({ workloads: false, signal: settings.signal });
    try {
      outcomes.push(judge(name, await observe(lab, Math.round(settings.fences * deadShare), settings)));
    } finally {
      await lab.stop();
    }
  }
  return {
    header: [`${settings.fences} FENCES AT ONCE`, ...outcomes.map(({ name }) => name.toUpperCase())],
    rows: Object.keys(outcomes[0]?.figures ?? {}).map((what) => [
      what,
      ...outcomes.map(({ figures }) => figures[what] ?? ''),
    ]),
    faults: outcomes.flatMap(({ faults }) => faults),
  };
};

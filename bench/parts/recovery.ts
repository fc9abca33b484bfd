import { setTimeout as delay } from 'node:timers/promises';
import pLimit from 'p-limit';
import { nodes } from '../../src/api/builtin.js';
import { remediationTemplates } from '../../src/api/fencing-vocabulary.js';
import { healthPolicies } from '../../src/api/health-vocabulary.js';
import { DEFAULT_NAMESPACE as namespace, KUBELET_LEASE_NAMESPACE } from '../../src/api/install.js';
import { WATCHDOG_AGENT } from '../../src/api/watchdog-vocabulary.js';
import { leases } from '../../src/kube/lease.js';
import { STOCK_TIMERS } from '../../src/lab/control-plane.js';
import type { Controller } from '../../src/lab/controller.js';
import { follow } from '../../src/lab/follow.js';
import { Lab } from '../../src/lab/lab.js';
import type { Machine, MachineOptions } from '../../src/lab/machine/machine.js';
import { childController } from '../../src/utils/abort.js';
import { SECOND } from '../../src/utils/duration.js';
import { healthChecks, startNodeHealthCheck } from '../../test/rigs/peers/nhc.js';
import { startFar } from '../../test/rigs/peers/peer.js';
import { median } from '../../test/rigs/usage.js';
import { untilArmed } from './armed.js';
import { dummySpec, timeUntilGone, type Work } from './dead-nodes.js';
import { type Part, progress, seconds, type Settings } from './part.js';

const PODS = 110;
const HEALTHY_NODES = 9;
const WITNESSES = 3;
const RENEWAL_MS = 10 * SECOND;
const POOL = { matchLabels: { pool: 'workers' } };
const TEMPLATE = { namespace, name: 'dummy' };

interface Contender {
  readonly label: string;
  readonly strategy: Work['strategy'];
  readonly start: (lab: Lab) => Promise<void>;
  readonly holdsLeader?: boolean;
  /** The machines have no BMC. */
  readonly usesWatchdog?: boolean;
  readonly limitMs?: number;
}

async function startRekindle(lab: Lab): Promise<void> {
  const spec = { nodeSelector: POOL, fenceTemplates: [TEMPLATE], silence: { after: '15s' } };
  await lab.api.create(healthPolicies, { metadata: { name: 'workers' }, spec });
  await Promise.all([lab.startController(), lab.startController()]);
}

async function startPeers(lab: Lab): Promise<void> {
  await startFar(lab, process.env.FAR_BIN ?? '');
  await startNodeHealthCheck(lab);
  const { apiVersion, kind } = remediationTemplates;
  const spec = {
    ...{ selector: POOL, minHealthy: '51%', remediationTemplate: { apiVersion, kind, ...TEMPLATE } },
    unhealthyConditions: ['False', 'Unknown'].map((status) => ({ type: 'Ready', status, duration: '0s' })),
  };
  // Its webhook may still be starting.
  await lab.eventually(() =>
    lab.apply({
      ...{ apiVersion: healthChecks.apiVersion, kind: healthChecks.kind },
      metadata: { name: 'workers' },
      spec,
    }),
  );
}

const OURS = { strategy: 'OutOfServiceTaint', start: startRekindle } as const;
export const RECOVERY_CASES: Readonly<Record<string, Contender>> = {
  death: { ...OURS, label: 'rekindle', limitMs: 20 * SECOND },
  'leader-death': { ...OURS, label: 'rekindle, its leader dies too', holdsLeader: true, limitMs: 40 * SECOND },
  watchdog: { ...OURS, label: 'rekindle, with a 10 s watchdog', usesWatchdog: true, limitMs: 75 * SECOND },
};
const PEERS: readonly Contender[] = [
  { label: 'NHC and FAR', strategy: 'OutOfServiceTaint', start: startPeers },
  { label: 'NHC and FAR', strategy: 'ResourceDeletion', start: startPeers },
];

function addMachine(lab: Lab, name: string, options: MachineOptions): Promise<Machine> {
  lab.workspace.write(`power/${name}`, 'on');
  return lab.addMachine(name, { labels: POOL.matchLabels, kubeletPort: true, ...options });
}

async function untilRenewal(lab: Lab, name: string): Promise<void> {
  const watching = childController(lab.workspace.signal);
  const query = { namespace: KUBELET_LEASE_NAMESPACE, fieldSelector: `metadata.name=${name}` };
  const cache = await follow(lab, { resource: leases, query }, watching.signal);
  await new Promise((resolve) => cache.onChange((_key, _now, before) => before && resolve(undefined)));
  watching.abort();
}

function leaderOf(lab: Lab): Promise<Controller> {
  return lab.waitFor('a leader', async () => {
    for (const each of lab.controllers) if (/^rekindle_leader 1$/m.test(await each.metrics())) return each;
    return undefined;
  });
}

/** The machine freezes `sinceRenewalMs` after a renewal of its Lease. */
async function timeDeath(lab: Lab, name: string, sinceRenewalMs: number, contender: Contender): Promise<number> {
  const { holdsLeader, usesWatchdog } = contender;
  const machine = await addMachine(lab, name, usesWatchdog ? { agent: true, watchdog: { timeoutSeconds: 10 } } : {});
  if (usesWatchdog) await untilArmed(lab, name);
  // A machine that came back would have its release called off.
  machine.holdBoot();
  await pLimit(8).map(Array(PODS).keys(), (index) =>
    lab.addPod(`${name}-${index}`, { node: name, labels: { batch: name } }),
  );
  const leader = holdsLeader ? await leaderOf(lab) : undefined;
  const die = (): void => {
    machine.crash();
    // A dead machine closes no connection and gives up no Lease.
    leader?.signal('SIGSTOP');
  };
  const ms = await timeUntilGone(lab, name, die, () => untilRenewal(lab, name).then(() => delay(sinceRenewalMs)));
  await leader?.restart();
  await lab.api.delete(nodes, { name });
  return ms;
}

async function measure(contender: Contender, { runs, signal }: Settings): Promise<number[]> {
  progress(`${contender.label}, ${contender.strategy}`);
  const lab = await Lab.start({ ...STOCK_TIMERS, signal });
  try {
    // Their renewals are spread over the period, as in a cluster whose nodes were not all started at once.
    for (let index = 0; index < HEALTHY_NODES; index++) {
      const options = contender.usesWatchdog && index < WITNESSES ? { agent: true, witness: true } : {};
      await Promise.all([addMachine(lab, `healthy-${index}`, options), delay(RENEWAL_MS / HEALTHY_NODES)]);
    }
    const victims = Array.from({ length: runs }, (_, index) => `victim-${index}`);
    const spec = contender.usesWatchdog
      ? { agent: WATCHDOG_AGENT, remediationStrategy: contender.strategy }
      : dummySpec(lab, victims, contender.strategy);
    const { apiVersion, kind } = remediationTemplates;
    await lab.apply({ apiVersion, kind, metadata: TEMPLATE, spec: { template: { spec } } });
    await contender.start(lab);
    const times: number[] = [];
    for (const [index, name] of victims.entries()) {
      // From right after a renewal, which is the worst case, to just before the next.
      const sinceRenewalMs = ((RENEWAL_MS - SECOND / 2) * index) / Math.max(1, runs - 1);
      times.push(await timeDeath(lab, name, sinceRenewalMs, contender));
    }
    return times;
  } finally {
    await lab.stop();
  }
}

/** From a machine's death until its last pod is gone, with nobody's help and Kubernetes' own timers. */
export const recovery: Part = async (settings) => {
  const hasPeers = Boolean(process.env.NHC_BIN && process.env.FAR_BIN);
  const results: (readonly [Contender, readonly number[]])[] = [];
  const chosen = settings.cases.flatMap((name) => RECOVERY_CASES[name] ?? []);
  // The peers' times are shown as multiples of rekindle's first, so they never run alone.
  for (const contender of hasPeers && chosen.length > 0 ? [...chosen, ...PEERS] : chosen) {
    results.push([contender, await measure(contender, settings)]);
  }
  const ours = median(results[0]?.[1] ?? []);
  return {
    header: ['DEATH TO RELEASE', 'STRATEGY', 'MEDIAN', 'WORST', "TIMES REKINDLE'S", 'EACH RUN'],
    rows: results.map(([{ label, strategy }, times]) => [
      ...[label, strategy, seconds(median(times)), seconds(Math.max(...times)), (median(times) / ours).toFixed(2)],
      times.map((ms) => (ms / SECOND).toFixed(1)).join(' '),
    ]),
    faults: results
      .filter(([{ limitMs = Infinity }, times]) => Math.max(...times) >= limitMs)
      .map(([{ label, limitMs }]) => `${label}: a release took ${seconds(limitMs)} or longer`),
  };
};

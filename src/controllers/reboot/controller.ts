import { type Clock, sleep } from '../../utils/clock.js';
import type { Controller, Environment, Leading } from '../context.js';
import { NodeRecords } from '../records/node-records.js';
import type { RecordWriter } from '../records/writer.js';
import { ClusterView } from './cluster-view.js';
import { FleetIndex } from './fleet-index.js';
import { KuredWatcher } from './kured.js';
import { NodeReconciler } from './node-reconciler.js';
import { nodeWorkers } from './node-workers.js';
import { reconcilePolicy } from './policy-status.js';
import type { Ports } from './ports.js';
import { createPrometheus, type Prometheus } from './prometheus.js';
import { SlotLoop } from './slot-loop.js';
import { StageIndex } from './stage-index.js';
import { Subscriptions } from './subscriptions.js';
import { SurgeLoop } from './surge-loop.js';

const POLICY_STATUS_PAUSE_MS = 500;
// A run of the slot loop visits every waiting node, so a large fleet lets more changes gather for each.
const SLOT_PAUSE_MS_PER_NODE = 0.04;
// Likewise for a look at the nodes that wait for canaries. None of them moves on without asking afresh.
const STAGE_PAUSE_MS_PER_NODE = 0.4;

interface RebootOptions {
  /** `namespace/name`; empty if no kured is to be respected. */
  readonly kuredDaemonSet: string;
  /** From `--drain=false`. */
  readonly cannotDrain?: boolean;
  readonly records?: RecordWriter;
  /** By default the real one. */
  readonly prometheus?: Prometheus;
}

/** Runs `action` at once if it has not just run, and otherwise once after the pause. */
function throttled(clock: Clock, signal: AbortSignal, pauseMs: () => number, action: () => void): () => void {
  let state: 'idle' | 'pausing' | 'wanted' = 'idle';
  const trigger = (): void => {
    if (state !== 'idle') state = 'wanted';
    if (state !== 'idle' || signal.aborted) return;
    state = 'pausing';
    action();
    void sleep(clock, pauseMs(), signal).then(() => {
      const again = state === 'wanted';
      state = 'idle';
      if (again) trigger();
    });
  };
  return trigger;
}

async function lead(environment: Environment, options: RebootOptions, leading: Leading): Promise<void> {
  const { clock, namespace } = environment;
  const { api, events, term } = leading;
  const view = new ClusterView(leading, environment);
  await view.untilListed(environment);

  const nodeQueue = leading.queue({
    name: 'reboots',
    workers: nodeWorkers(view.remediations, clock),
    reconcile: (n) => reconciler.reconcile(n),
  });
  const slotQueue = leading.queue({ name: 'slots', workers: 1, reconcile: () => Promise.resolve(slotLoop.run()) });
  const policyQueue = leading.queue({
    name: 'policies',
    workers: 2,
    reconcile: (name) => reconcilePolicy(ports, name),
  });
  const surgeQueue = leading.queue({ name: 'surges', workers: 1, reconcile: () => ports.surges.run() });
  const slotPauseMs = (): number => view.nodes.size * SLOT_PAUSE_MS_PER_NODE;
  const reconsiderSlots = throttled(clock, term.signal, slotPauseMs, () => slotQueue.add('all'));
  const recount = throttled(
    clock,
    term.signal,
    () => POLICY_STATUS_PAUSE_MS,
    () => view.policies.all.forEach(({ name }) => policyQueue.add(name)),
  );
  const stageIndex = new StageIndex(view, clock);
  const stageQueue = leading.queue({
    name: 'stages',
    workers: 1,
    reconcile: () => {
      stageIndex.affected().forEach(touch);
      return Promise.resolve({});
    },
  });
  const stagePauseMs = (): number => view.nodes.size * STAGE_PAUSE_MS_PER_NODE;
  const reconsiderStages = throttled(clock, term.signal, stagePauseMs, () => stageQueue.add('all'));
  /** Work in hand must not queue behind thousands of nodes that only wait. */
  const touch = (node: string): void => {
    slotLoop.invalidate(node);
    if (stageIndex.invalidate(node)) reconsiderStages();
    const { work, health } = view.reboots.get(node)?.status ?? {};
    nodeQueue.add(node, (work ?? health?.fence) !== undefined);
    recount();
  };
  const touchAll = (): void => {
    for (const { metadata } of view.nodes.values()) touch(metadata.name);
    recount();
  };

  const kured = new KuredWatcher(view, environment, options.kuredDaemonSet);
  const ports: Ports = {
    ...{ ...environment, api, events, view, kured, cannotDrain: options.cannotDrain },
    records: options.records && new NodeRecords(options.records, environment, leading),
    index: new FleetIndex(view, clock),
    stageIndex,
    subscriptions: new Subscriptions(term.signal, touch),
    surges: new SurgeLoop(
      { ...environment, api, events, view },
      { runAgain: () => surgeQueue.add('all'), wake: touch },
    ),
    prometheus: options.prometheus ?? createPrometheus({ api, clock, namespace }),
  };
  const slotLoop: SlotLoop = new SlotLoop(ports, {
    runAgain: reconsiderSlots,
    wake: (node, urgent) => nodeQueue.add(node, urgent),
  });
  const reconciler: NodeReconciler = new NodeReconciler(ports, slotLoop);

  view.policies.watch(touchAll);
  view.policyObjects.onChange(() => {
    if (stageIndex.invalidatePolicies()) reconsiderStages();
    recount();
  });
  view.watchNodes(touch);
  kured.watch(touchAll);
  view.onStateChange(() => {
    for (const { metadata, status } of view.reboots.values()) if (status?.work) touch(metadata.name);
    reconsiderSlots();
  });
  // The last leader may have left a surge.
  surgeQueue.add('all');
  await Promise.all([slotQueue, nodeQueue, policyQueue, stageQueue, surgeQueue].map((queue) => queue.run()));
}

/** Planned reboots: a reconciler for each node, one loop that grants slots, and the policies' status. */
export function rebootController(environment: Environment, options: RebootOptions): Controller {
  return { run: (leading) => lead(environment, options, leading) };
}

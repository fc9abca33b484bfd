import type { Result } from '../../kube/work-queue.js';
import { SECOND } from '../../utils/duration.js';
import type { Controller, Environment, Leading } from '../context.js';
import { Ledger } from './ledger.js';
import { FencingMetrics } from './metrics.js';
import { syncTaints } from './node-taints.js';
import { RecentFences } from './recent-fences.js';
import { reconcileRemediation } from './reconcile.js';
import { RightOfWay } from './right-of-way.js';
import type { Services } from './services.js';
import type { FencingSettings } from './settings.js';
import { remediationSource } from './sources.js';
import { followNodes, followRemediations, type Queues, wakeOthers } from './triggers.js';

/** A worker is busy for as long as its agent runs, and one dead device must never delay another node. */
const WORKERS = 1000;

async function reconcileTaints(services: Services, nodeName: string): Promise<Result> {
  const node = services.nodes.get(nodeName);
  if (node && !services.dryRun) await syncTaints(services, node);
  return {};
}

async function lead(
  environment: Environment,
  settings: FencingSettings,
  metrics: FencingMetrics,
  leading: Leading,
): Promise<void> {
  const { term, api, events, nodes } = leading;
  const ledger = new Ledger();
  const services: Services = {
    ...{ ...environment, term, api, events, nodes, settings, metrics, ledger },
    remediations: leading.cache(remediationSource),
    rightOfWay: new RightOfWay(settings.agents, environment.clock, term),
    recentFences: new RecentFences(api, environment.namespace, settings.brakes.perNodePeriodMs),
    wakeOthers: (nodeName, exceptUid) => wakeOthers(ledger, queues.remediations, nodeName, exceptUid),
  };
  const queues: Queues = {
    remediations: leading.queue({
      ...{ name: 'remediations', workers: WORKERS, maxBackoffMs: 3 * SECOND },
      reconcile: (uid) => reconcileRemediation(services, uid),
    }),
    taints: leading.queue({ name: 'fence-taints', workers: 16, reconcile: (name) => reconcileTaints(services, name) }),
  };
  const fence = async (): Promise<void> => {
    // Before both are listed, a taint would look orphaned and a Node deleted.
    await Promise.all([services.remediations.untilListed(), nodes.untilListed()]);
    followRemediations(services, queues);
    followNodes(services, queues);
    await Promise.all([queues.remediations.run(), queues.taints.run()]);
  };
  metrics.view = {
    remediations: () => ledger.entries().map(({ remediation }) => remediation),
    node: (name) => nodes.get(name),
  };
  await fence().finally(() => (metrics.view = undefined));
}

/** Fences the nodes that remediations name. */
export function fencingController(environment: Environment, settings: FencingSettings): Controller {
  const metrics = new FencingMetrics(environment.registry);
  return { run: (leading) => lead(environment, settings, metrics, leading) };
}

import { leftOffUntil } from '../../decisions/fencing/left-off.js';
import type { Result } from '../../kube/work-queue.js';
import { SECOND } from '../../utils/duration.js';
import { SharedReads } from '../../utils/shared-reads.js';
import type { Controller, Environment, Leading } from '../context.js';
import { MachineRecords } from '../machine-records.js';
import { nodeRebootSource } from '../reboot/sources.js';
import { AddressSurveys } from './address-survey.js';
import { FarLeases } from './far-leases.js';
import { keepMachines } from './keep-machines.js';
import { FencingMetrics } from './metrics.js';
import { syncTaints } from './node-taints.js';
import { RecentFences } from './recent-fences.js';
import { reconcileRemediation } from './reconcile.js';
import { RemediationIndex } from './remediation-index.js';
import type { FencingSettings, Services } from './services.js';
import { remediationSource, templateSource } from './sources.js';
import { followNodes, followRemediations, type Queues, wakeOthers } from './triggers.js';

/** A worker is busy while it waits for its agent. The driver, not the queue, decides who goes first. */
const WORKERS = Infinity;

async function reconcileTaints(services: Services, nodeName: string): Promise<Result> {
  const node = services.nodes.get(nodeName);
  const synced = node && !services.dryRun ? await syncTaints(services, node) : undefined;
  const until = synced && leftOffUntil(synced);
  return Number.isFinite(until) ? { requeueAt: until } : {};
}

async function lead(
  environment: Environment,
  settings: FencingSettings,
  metrics: FencingMetrics,
  leading: Leading,
): Promise<void> {
  const { term, api, events, nodes } = leading;
  const index = new RemediationIndex();
  const remediations = leading.cache(remediationSource);
  const nodeReboots = leading.cache(nodeRebootSource);
  const services: Services = {
    ...{ ...environment, term, api, events, nodes, settings, metrics, index },
    ...{ remediations, nodeReboots, templates: leading.cache(templateSource) },
    machines: new MachineRecords({ api, namespace: environment.namespace, nodes, remediations, nodeReboots }),
    secretReads: new SharedReads(),
    surveys: new AddressSurveys(environment.clock, nodes),
    farLeases: new FarLeases(api, environment.clock),
    recentFences: new RecentFences(api, environment.namespace, settings.brakes.perNodePeriodMs),
    wakeOthers: (nodeName, exceptUid) => wakeOthers(index, queues.remediations, nodeName, exceptUid),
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
    await Promise.all([queues.remediations.run(), queues.taints.run(), keepMachines(services, leading)]);
  };
  metrics.view = {
    remediations: () => index.all().map(({ remediation }) => remediation),
    nodes,
  };
  await fence().finally(() => (metrics.view = undefined));
}

/** Fences the nodes that remediations name. */
export function fencingController(environment: Environment, settings: FencingSettings): Controller {
  const metrics = new FencingMetrics(environment.registry);
  return { run: (leading) => lead(environment, settings, metrics, leading) };
}

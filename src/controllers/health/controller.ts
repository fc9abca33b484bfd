import type { Findings } from '../../decisions/health/facts.js';
import { isHealthFence } from '../../decisions/health/exemptions.js';
import { surveyPeriod } from '../../decisions/health/next.js';
import type { Result, WorkQueue } from '../../kube/work-queue.js';
import { MINUTE, SECOND } from '../../utils/duration.js';
import type { Controller, Environment, Leading } from '../context.js';
import { secretVersionSource } from '../device-checks/sources.js';
import { HealthMetrics } from './metrics.js';
import { reconcileNode, reconcilePolicy } from './reconcile.js';
import type { HealthSettings, Services } from './services.js';
import { Templates } from './templates.js';
import { HealthView } from './view.js';

/** A worker is busy while it waits for a probe or a device. */
const WORKERS = 64;

interface Queues {
  readonly nodes: WorkQueue;
  readonly policies: WorkQueue;
}

/** Silence is the absence of events, so all nodes are looked at on a timer. */
function survey({ view, clock }: Services, queues: Queues): Result {
  const now = clock.now();
  const wanted = view.survey();
  for (const { node, status } of wanted) queues.nodes.add(node.metadata.name, status.health?.fence !== undefined);
  for (const { name } of view.policies) queues.policies.add(name);
  if (view.policies.length > 0) return { requeueAt: now + surveyPeriod(view.cluster.nodes.size, wanted) };
  // With no policy left, there are only old records to expire and fences to see to their end.
  return wanted.length > 0 ? { requeueAt: now + MINUTE } : {};
}

async function lead(
  environment: Environment,
  settings: HealthSettings,
  metrics: HealthMetrics,
  leading: Leading,
): Promise<void> {
  const { term, api, events } = leading;
  const view = new HealthView(leading, environment, settings.watch);
  const secrets = leading.cache(secretVersionSource(environment.namespace));
  const templates = new Templates({
    ...environment,
    api,
    settings,
    secrets,
    nodes: leading.nodes,
    templates: view.cluster.templates,
  });
  const services: Services = { ...environment, term, api, events, settings, metrics, view, templates };
  await view.untilListed();

  const findings = new Map<string, Findings>();
  const queues: Queues = {
    nodes: leading.queue({
      ...{ name: 'health', workers: WORKERS, maxBackoffMs: 3 * SECOND },
      reconcile: (name) => reconcileNode(services, name, findings),
    }),
    policies: leading.queue({
      name: 'health-policies',
      workers: 2,
      reconcile: (name) => reconcilePolicy(services, name),
    }),
  };
  const surveys = leading.queue({
    name: 'health-survey',
    workers: 1,
    reconcile: () => Promise.resolve(survey(services, queues)),
  });
  view.cluster.watchNodes((name) => {
    const hasRecord = view.cluster.reboots.get(name)?.status?.health !== undefined;
    if (hasRecord || view.cluster.remediationsOf(name).some(isHealthFence)) queues.nodes.add(name);
  });
  view.objects.onChange((_name, now, before) => {
    if (now?.metadata.generation !== before?.metadata.generation) surveys.add('all');
  });
  surveys.add('all');
  view.survey();
  metrics.view = { policies: () => view.objects.values(), reboots: () => view.cluster.reboots.values() };
  await Promise.all([surveys, queues.nodes, queues.policies].map((queue) => queue.run())).finally(
    () => (metrics.view = undefined),
  );
}

/** Finds silent and ill nodes, and has them fenced or repaired. */
export function healthController(environment: Environment, settings: HealthSettings): Controller {
  const metrics = new HealthMetrics(environment.registry);
  return { run: (leading) => lead(environment, settings, metrics, leading) };
}

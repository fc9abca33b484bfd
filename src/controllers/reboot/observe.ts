import type { Pod } from '../../api/builtin.js';
import { usesWatchdog } from '../../api/fencing-spec.js';
import type { NodeReboot } from '../../api/node-reboot.js';
import { daemonSetOf } from '../../api/pod.js';
import { CONTROLLER_POD_LABELS, WORK_FINALIZER } from '../../api/reboot-vocabulary.js';
import { couldRunOn } from '../../decisions/reboot/drain.js';
import type { DrainFacts, StartFacts } from '../../decisions/reboot/facts.js';
import type { Facts, Progress } from '../../decisions/reboot/next.js';
import { deploymentsToSurge } from '../../decisions/reboot/surge.js';
import { keyOf } from '../../utils/kube-object.js';
import { readFeeds } from './feeds.js';
import { ourLeaseUntil } from './node-lease.js';
import type { Ports } from './ports.js';

// Nothing here waits for a request: it reads the caches, and the feeds that the node's next decision needs.

/** It also starts the feeds that the node now needs, and stops those that it no longer does. */
export function observeStart(ports: Ports, name: string): StartFacts | undefined {
  const { view, subscriptions, kured, dryRun, cannotDrain } = ports;
  const facts = view.factsOf(name);
  const readings = subscriptions.renew(name, (use) => facts && readFeeds(facts, use, ports));
  if (!facts || !readings) return undefined;
  return {
    ...facts,
    ...readings,
    dryRun,
    cannotDrain,
    templates: view.templates.listed ? [...view.templates.values()] : undefined,
    kuredLocks: kured.locks(),
    stages: facts.policy?.after.length ? ports.stageIndex.stages() : undefined,
  };
}

function isOrphaned({ view: { daemonSets } }: Ports, pod: Pod): boolean {
  const name = daemonSetOf(pod);
  return name !== undefined && daemonSets.listed && !daemonSets.get(keyOf({ namespace: pod.metadata.namespace, name }));
}

function isOwn({ namespace, podName }: Ports, { metadata }: Pod): boolean {
  if (metadata.namespace !== namespace) return false;
  const isLabelled = Object.entries(CONTROLLER_POD_LABELS).every(([key, value]) => metadata.labels?.[key] === value);
  return isLabelled || metadata.name === podName;
}

function canMove({ view }: Ports, pod: Pod): boolean {
  for (const node of view.nodes.values()) {
    if (node.metadata.name !== pod.spec?.nodeName && couldRunOn(pod, node)) return true;
  }
  return false;
}

function drainFacts(ports: Ports, pods: readonly Pod[]): DrainFacts {
  const own = pods.filter((pod) => isOwn(ports, pod));
  return {
    orphanedPods: new Set(pods.filter((pod) => isOrphaned(ports, pod)).map(({ metadata }) => metadata.uid)),
    ownPods: new Map(own.map((pod) => [pod.metadata.uid, canMove(ports, pod) ? 'Movable' : 'Stuck'])),
  };
}

/** The reports may all have been deleted, and a fence needs no template, so either sign counts. */
function hasWatchdogs({ view: { reboots, templates } }: Ports): boolean {
  return (
    [...reboots.values()].some(({ status }) => status?.agent?.watchdog) ||
    [...templates.values()].some(({ spec }) => spec && usesWatchdog(spec.template.spec))
  );
}

/** All but the slot loop's answer. */
export function observe(
  ports: Ports,
  reboot: NodeReboot,
  progress: Progress,
): Omit<Facts, 'granted' | 'refusals'> | undefined {
  const { view, index, namespace, newId, surges } = ports;
  const { metadata } = reboot;
  const facts = observeStart(ports, metadata.name);
  if (!facts) return undefined;
  const pods = progress.live?.pods ?? facts.pods;
  const { work } = facts.status;
  return {
    ...facts,
    ...progress,
    ...ports.records?.observe(reboot),
    ...drainFacts(ports, facts.status.work ? pods : []),
    pods,
    surgeNotes: work && surges.ask(metadata.name, work.id, deploymentsToSurge({ ...facts, ...progress, pods })),
    namespace,
    freshId: newId(),
    fleet: index.fleet(),
    watchdogsSince: facts.status.maintenance && hasWatchdogs(ports) ? view.since : undefined,
    clusterProblem: view.problem,
    hasFinalizer: metadata.finalizers?.includes(WORK_FINALIZER) ?? false,
    ourLeaseUntil: ourLeaseUntil(view.leaseOf(metadata.name)),
  };
}

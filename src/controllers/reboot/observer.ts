import type { Pod } from '../../api/builtin.js';
import { CONTROLLER_POD_LABELS } from '../../api/reboot-vocabulary.js';
import { couldRunOn } from '../../decisions/reboot/drain.js';
import type { Cause, Facts, NodeFacts } from '../../decisions/reboot/facts.js';
import { foreignClaim } from '../../decisions/reboot/neighbours.js';
import { refusals } from '../../decisions/reboot/slots.js';
import { keyOf } from '../../utils/kube-object.js';
import { nodeLeaseRef } from './cluster-view.js';
import type { Evictor } from './evictor.js';
import { readFeeds } from './feeds.js';
import type { FleetIndex } from './fleet-index.js';
import type { KuredWatcher } from './kured.js';
import type { Ports } from './ports.js';
import type { Prometheus } from './prometheus.js';
import type { Subscriptions } from './subscriptions.js';

export interface ObserverParts {
  readonly index: FleetIndex;
  readonly subscriptions: Subscriptions;
  readonly kured: KuredWatcher;
  readonly evictor: Evictor;
  readonly prometheus: Prometheus;
}

/** Gathers the facts about a node, for its reconciler and for the slot loop alike. It makes no request itself. */
export class Observer {
  /** By node: the effect that failed in its last pass. */
  readonly effectProblems = new Map<string, string>();
  /** By node: the slot loop's last answer. */
  refused: ReadonlyMap<string, readonly Cause[]> = new Map();
  readonly #ports: Ports;
  readonly #parts: ObserverParts;

  constructor(ports: Ports, parts: ObserverParts) {
    this.#ports = ports;
    this.#parts = parts;
  }

  observe(name: string): Facts | undefined {
    const { api, clock, log, view, dryRun, namespace, newId } = this.#ports;
    const { index, subscriptions, kured, evictor, prometheus } = this.#parts;
    const facts = view.factsOf(name);
    const readings = subscriptions.renew(
      name,
      (use) => facts && readFeeds(facts, use, { api, clock, log, prometheus }),
    );
    if (!facts || !readings) return undefined;
    return {
      ...facts,
      ...readings,
      ...{ dryRun, namespace, newId },
      clusterProblem: view.problem,
      effectProblem: this.effectProblems.get(name),
      foreignLease: foreignClaim(view.leases.get(keyOf(nodeLeaseRef(name)))?.spec),
      kuredLocks: kured.locks(),
      granted: index.isReserved(name),
      refusals: () => this.#refusals(facts),
      refusedEvictions: evictor.refusals(name),
      hasDaemonSet: (namespace, name) => !view.daemonSets.listed || !!view.daemonSets.get(keyOf({ namespace, name })),
      ownPod: (pod) => this.#ownPod(pod),
    };
  }

  #refusals({ node, status, workPolicy }: NodeFacts): readonly Cause[] {
    const { index } = this.#parts;
    if (!status.work) return this.refused.get(node.metadata.name) ?? [];
    const standing = index.get(node.metadata.name);
    return standing && workPolicy ? refusals(standing, workPolicy, index.fleet()) : [];
  }

  #ownPod(pod: Pod): ReturnType<Facts['ownPod']> {
    const { namespace, podName, view } = this.#ports;
    const { name, labels } = pod.metadata;
    const isLabelled = Object.entries(CONTROLLER_POD_LABELS).every(([key, value]) => labels?.[key] === value);
    if (pod.metadata.namespace !== namespace || !(isLabelled || name === podName)) return undefined;
    for (const node of view.nodes.values()) {
      if (node.metadata.name !== pod.spec?.nodeName && couldRunOn(pod, node)) return 'Movable';
    }
    return 'Stuck';
  }
}

import { type Pod, pods } from '../api/builtin.js';
import { isPodReady } from '../api/pod.js';
import type { Cache } from '../kube/cache.js';
import { childController } from '../utils/abort.js';
import { MINUTE } from '../utils/duration.js';
import { follow } from './follow.js';
import type { Lab } from './lab.js';
import { podManifest } from './objects.js';

const PATIENCE = { timeoutMs: 5 * MINUTE };
/** An eviction of Kubernetes makes three requests, and up to four more if its pod is missing at first. */
const MARKER_PODS = 3;

/**
 * Waits until Kubernetes has finished every eviction that the node's NoExecute taints have started. Their requests take
 * turns at one rate limit, so they are over once a few later pods have been evicted, one after another.
 */
async function untilEvictionsEnd(lab: Lab, node: string): Promise<void> {
  const tolerations = [{ operator: 'Exists', effect: 'NoExecute', tolerationSeconds: 0 }];
  for (let count = 0; count < MARKER_PODS; count++) {
    const marker = podManifest(`marker-${count}-${node}`, { namespace: 'kube-system', node, spec: { tolerations } });
    const { metadata } = await lab.api.create(pods, marker);
    const isEvicted = async (): Promise<boolean> => {
      const pod = await lab.api.get(pods, metadata);
      return !pod || pod.metadata.deletionTimestamp !== undefined;
    };
    await lab.waitFor(`Kubernetes to evict a pod from ${node}`, isEvicted, PATIENCE);
    await lab.api.delete(pods, metadata, { gracePeriodSeconds: 0 });
  }
}

interface Outcome {
  /** How many pods of the StatefulSet were on the node. */
  readonly moved: number;
  /** The name of each pod that was deleted although it was not one of those. A name can come more than once. */
  readonly deletedAgain: readonly string[];
  /** When the last replacement that stayed was created, by `performance.now()`. */
  readonly lastCreatedAt: number;
}

/** Follows the pods of a StatefulSet while they leave a dead node. */
export class Replacements {
  readonly #lab: Lab;
  readonly #node: string;
  readonly #cache: Cache<Pod>;
  readonly #watching: AbortController;
  readonly #replicas: number;
  /** These three are by UID. */
  readonly #leaving = new Set<string>();
  readonly #createdAt = new Map<string, number>();
  readonly #deletedAgain = new Map<string, string>();

  /** Call it while all the pods labelled `app: <set>` still run. */
  static async follow(lab: Lab, set: string, node: string): Promise<Replacements> {
    const watching = childController(lab.workspace.signal);
    const cache = await follow(lab, { resource: pods, query: { labelSelector: `app=${set}` } }, watching.signal);
    return new Replacements(lab, node, cache, watching);
  }

  private constructor(lab: Lab, node: string, cache: Cache<Pod>, watching: AbortController) {
    this.#lab = lab;
    this.#node = node;
    this.#cache = cache;
    this.#watching = watching;
    this.#replicas = cache.size;
    for (const { metadata, spec } of cache.values()) if (spec?.nodeName === node) this.#leaving.add(metadata.uid);
    cache.onChange((_key, now, before) => this.#note(now, before));
  }

  /** Waits until every pod runs elsewhere and Kubernetes will delete no more. The node needs a NoExecute taint. */
  async outcome(): Promise<Outcome> {
    await this.#untilAllRun();
    await untilEvictionsEnd(this.#lab, this.#node);
    await this.#untilAllRun();
    this.#watching.abort();
    const created = [...this.#cache.values()].map(({ metadata }) => this.#createdAt.get(metadata.uid) ?? 0);
    const deletedAgain = [...this.#deletedAgain.values()];
    return { moved: this.#leaving.size, deletedAgain, lastCreatedAt: Math.max(...created) };
  }

  async #untilAllRun(): Promise<void> {
    const runs = (pod: Pod): boolean =>
      isPodReady(pod) && !pod.metadata.deletionTimestamp && !this.#leaving.has(pod.metadata.uid);
    await this.#lab.waitFor(`${this.#replicas} pods to run`, () => [...this.#cache.values()].filter(runs).length, {
      ...PATIENCE,
      until: (count) => count === this.#replicas,
    });
  }

  #note(now: Pod | undefined, before: Pod | undefined): void {
    if (now && !this.#createdAt.has(now.metadata.uid)) this.#createdAt.set(now.metadata.uid, performance.now());
    if (!before || this.#leaving.has(before.metadata.uid)) return;
    const { uid, name } = before.metadata;
    if (now?.metadata.uid !== uid || now.metadata.deletionTimestamp) this.#deletedAgain.set(uid, name);
  }
}

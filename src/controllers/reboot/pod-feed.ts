import { type Pod, pods } from '../../api/builtin.js';
import { trimPod } from '../../api/pod.js';
import type { Query } from '../../kube/api.js';
import { Cache, type CachePorts } from '../../kube/cache.js';
import { sleep } from '../../utils/clock.js';
import { SECOND } from '../../utils/duration.js';
import type { FeedContext } from './subscriptions.js';

const FIRST_LIST_PATIENCE_MS = 5 * SECOND;

/** The pods that match a query, by node. */
export class PodFeed {
  readonly #cache: Cache<Pod>;
  readonly #byNode = new Map<string, Map<string, Pod>>();
  #loading = true;

  constructor(query: Query, ports: CachePorts, { signal, notify }: FeedContext) {
    this.#cache = new Cache({ resource: pods, query, trim: trimPod }, ports);
    this.#cache.onChange((key, now, before) => {
      const [from, to] = [before?.spec?.nodeName, now?.spec?.nodeName];
      if (from !== undefined) this.#byNode.get(from)?.delete(key);
      if (now && to !== undefined) this.#byNode.set(to, (this.#byNode.get(to) ?? new Map<string, Pod>()).set(key, now));
      for (const node of new Set([from, to])) if (node !== undefined) notify(node);
    });
    const settle = (): void => {
      this.#loading = false;
      notify();
    };
    this.#cache.onStateChange(settle);
    void sleep(ports.clock, FIRST_LIST_PATIENCE_MS, signal).then(() => this.#loading && settle());
    void this.#cache.run(signal);
  }

  /** It has only just been started, so having no answer is not a problem yet. */
  get loading(): boolean {
    return this.#loading;
  }

  get listed(): boolean {
    return this.#cache.listed;
  }

  get problem(): string | undefined {
    return this.#loading ? undefined : this.#cache.problem;
  }

  on(node: string): Pod[] {
    return [...(this.#byNode.get(node)?.values() ?? [])];
  }
}

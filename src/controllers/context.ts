import type { Node } from '../api/builtin.js';
import type { KubeApi } from '../kube/api.js';
import type { Cache, CacheSource } from '../kube/cache.js';
import type { EventRecorder } from '../kube/events.js';
import type { Term } from '../kube/leader-election.js';
import type { WorkQueue, WorkQueueSpec } from '../kube/work-queue.js';
import type { Clock } from '../utils/clock.js';
import type { KubeObject } from '../utils/kube-object.js';
import type { Logger } from '../utils/logger.js';
import type { Registry } from '../utils/metrics.js';

/** What lasts as long as the process. */
export interface Environment {
  readonly clock: Clock;
  readonly log: Logger;
  readonly registry: Registry;
  /** Unique ids, from here so that a simulation can repeat them. */
  readonly newId: () => string;
  /** The controller's own namespace. */
  readonly namespace: string;
  /** Where this process runs, if it runs in the cluster. */
  readonly nodeName?: string;
  readonly podName?: string;
  /** Write status only: touch no Node, pod or machine. */
  readonly dryRun: boolean;
}

/** What lasts for one term as leader. All of it stops when `term.signal` aborts. */
export interface Leading {
  readonly term: Term;
  /** Refuses every call once the term is over, even if no timer has fired yet. */
  readonly api: KubeApi;
  readonly events: EventRecorder;
  readonly nodes: Cache<Node>;
  /** A running cache. Controllers that pass the same `source` object share one. */
  cache<T extends KubeObject>(source: CacheSource<T>): Cache<T>;
  /** A queue with its metrics. Keys may be added at once; work begins with `run()`. */
  queue(spec: WorkQueueSpec): WorkQueue;
}

/** Made once for each process, which is the place to register metrics, and run once for each term. */
export interface Controller {
  /** Resolves when the term is over and all its work has ended. */
  run(leading: Leading): Promise<void>;
}

import { type Pod, pods } from '../../api/builtin.js';
import { isFinished, isPodReady } from '../../api/pod.js';
import type { KubeApi } from '../../kube/api.js';
import { Cache } from '../../kube/cache.js';
import { type Result, WorkQueue } from '../../kube/work-queue.js';
import { systemClock } from '../../utils/clock.js';
import { createLogger } from '../../utils/logger.js';
import { parseTimestamp, toSecondTimestamp } from '../../utils/timestamp.js';

/** `"false"`: the pod runs but is not Ready. */
const READY_ANNOTATION = 'lab.rekindle.dev/ready';
/** How long the pod takes to stop, within its grace period. */
const STOP_SECONDS_ANNOTATION = 'lab.rekindle.dev/stop-seconds';

function runningStatus(pod: Pod, ready: boolean): object {
  const now = toSecondTimestamp(Date.now());
  const startedAt = pod.status?.startTime ?? now;
  const holds = { PodScheduled: true, Initialized: true, ContainersReady: ready, Ready: ready };
  return {
    phase: 'Running',
    startTime: startedAt,
    conditions: Object.entries(holds).map(([type, value]) => ({
      type,
      status: value ? 'True' : 'False',
      lastTransitionTime: now,
    })),
    // Kubernetes keeps a pod's volumes attached only while it shows a running container.
    containerStatuses: pod.spec?.containers?.map(({ name, image }) => ({
      name,
      image,
      imageID: image,
      ready,
      started: true,
      restartCount: 0,
      state: { running: { startedAt } },
    })),
  };
}

function stoppedAt({ metadata }: Pod): number {
  const { deletionGracePeriodSeconds = 0 } = metadata as { deletionGracePeriodSeconds?: number };
  const stopSeconds = Number(metadata.annotations?.[STOP_SECONDS_ANNOTATION] ?? 0);
  if (!stopSeconds) return 0;
  const deadline = parseTimestamp(metadata.deletionTimestamp) ?? 0;
  return deadline - Math.max(0, deletionGracePeriodSeconds - stopSeconds) * 1000;
}

/** Plays the kubelets' part for the pods of all machines, from one watch. */
export class PodRunner {
  readonly #api: KubeApi;
  readonly #cache: Cache<Pod>;
  readonly #queue: WorkQueue;
  /** For each node whose kubelet is at work, the signal that ends that. */
  readonly #kubelets = new Map<string, AbortSignal>();

  constructor(api: KubeApi, signal: AbortSignal) {
    const ports = { api, clock: systemClock, log: createLogger('silent'), signal };
    this.#api = api;
    this.#cache = new Cache({ resource: pods }, ports);
    const reconcile = (key: string): Promise<Result> => this.#reconcile(key);
    this.#queue = new WorkQueue({ name: 'pods', workers: 16, reconcile, maxBackoffMs: 1000 }, ports);
    this.#cache.onChange((key) => this.#queue.add(key));
    void this.#cache.run(signal);
    void this.#queue.run();
  }

  /** Runs the node's pods until the signal aborts. */
  serve(node: string, signal: AbortSignal): void {
    this.#kubelets.set(node, signal);
    for (const { metadata, spec } of this.#cache.values()) {
      if (spec?.nodeName === node) this.#queue.add(`${metadata.namespace ?? ''}/${metadata.name}`);
    }
  }

  async #reconcile(key: string): Promise<Result> {
    const pod = this.#cache.get(key);
    const signal = this.#kubelets.get(pod?.spec?.nodeName ?? '');
    if (!pod || !signal || signal.aborted) return {};
    const { uid, resourceVersion, annotations, deletionTimestamp } = pod.metadata;
    if (deletionTimestamp) {
      if (Date.now() < stoppedAt(pod)) return { requeueAt: stoppedAt(pod) };
      await this.#api.delete(pods, pod.metadata, { uid, gracePeriodSeconds: 0, signal });
      return {};
    }
    const ready = annotations?.[READY_ANNOTATION] !== 'false';
    if (isFinished(pod) || (pod.status?.phase === 'Running' && isPodReady(pod) === ready)) return {};
    const patch = { metadata: { resourceVersion }, status: runningStatus(pod, ready) };
    await this.#api.patch(pods, pod.metadata, patch, { subresource: 'status', signal });
    return {};
  }
}

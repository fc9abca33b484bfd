import { type Node, type Pod, pods, type Taint } from '../../../../src/api/builtin.js';
import type { Cancel } from '../../../../src/utils/clock.js';
import { keyOf } from '../../../../src/utils/kube-object.js';
import { CONTROLLER_MANAGER } from '../../safety/history.js';
import { judgeTaintEviction, type TaintEviction, toleratedMs } from '../../safety/replacement-rule.js';
import type { World } from './world.js';

const TRIES = 5;

const noExecuteTaints = (node: Node | undefined): Taint[] =>
  node?.spec?.taints?.filter(({ effect }) => effect === 'NoExecute') ?? [];

/**
 * Kubernetes' taint-eviction controller. It picks pods from a cache, and deletes them by name with no precondition.
 * Once it has set out to delete one, nothing calls it back.
 */
export class TaintEvictionController {
  readonly #world: World;
  readonly #cache: ReadonlyMap<string, Pod>;
  readonly #longestWaitMs: number;
  readonly #taints = new Map<string, readonly Taint[]>();
  readonly #timers = new Map<string, Cancel>();

  /** `longestWaitMs` is for each request: the pods of a full node all queue at one rate limit. */
  constructor(world: World, cache: ReadonlyMap<string, Pod>, longestWaitMs: number) {
    this.#world = world;
    this.#cache = cache;
    this.#longestWaitMs = longestWaitMs;
  }

  nodeChanged(name: string, node: Node | undefined): void {
    const taints = noExecuteTaints(node);
    const keys = (some: readonly Taint[] = []): string => some.map(({ key }) => key).join();
    if (keys(taints) === keys(this.#taints.get(name))) return;
    this.#taints.set(name, taints);
    for (const [key, pod] of this.#cache) if (pod.spec?.nodeName === name) this.podChanged(key, pod);
  }

  /** For a pod that has come, gone or been bound. */
  podChanged(key: string, pod: Pod | undefined): void {
    const taints = this.#taints.get(pod?.spec?.nodeName ?? '') ?? [];
    const delayMs = pod ? Math.min(...taints.map((taint) => toleratedMs(pod, taint))) : Infinity;
    // A timer that is running goes on, even if its taint has been swapped for another.
    if (delayMs > 0 && delayMs < Infinity && this.#timers.has(key)) return;
    this.#timers.get(key)?.();
    this.#timers.delete(key);
    if (!pod || delayMs === Infinity) return;
    const begin = (): void => {
      this.#timers.delete(key);
      this.#world.note(CONTROLLER_MANAGER.name, `sets out to evict ${key} from ${pod.spec?.nodeName ?? ''}`);
      this.#try({ pod, taints, beganAt: this.#world.now }, TRIES);
    };
    this.#timers.set(key, this.#world.loop.after(delayMs, begin));
  }

  /** It reads the pod, gives it a condition, and deletes it. */
  #try(eviction: TaintEviction, triesLeft: number): void {
    if (triesLeft === 0) return;
    const world = this.#world;
    const request = (found: (pod: Pod) => void): void =>
      world.within(10, this.#longestWaitMs, () => {
        const pod = world.store.get(pods, keyOf(eviction.pod.metadata));
        if (pod) found(pod);
        else this.#try(eviction, triesLeft - 1);
      });
    request((read) =>
      request(({ metadata }) => {
        if (metadata.uid === read.metadata.uid) request((victim) => this.#delete(eviction, victim));
        else this.#try(eviction, triesLeft - 1);
      }),
    );
  }

  #delete(eviction: TaintEviction, victim: Pod): void {
    const world = this.#world;
    world.count('taint evictions');
    world.store.delete(pods, victim.metadata, {}, CONTROLLER_MANAGER);
    if (victim.metadata.uid !== eviction.pod.metadata.uid) judgeTaintEviction(world, eviction, victim);
  }
}

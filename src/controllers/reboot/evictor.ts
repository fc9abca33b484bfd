import pLimit from 'p-limit';
import type { Pod } from '../../api/builtin.js';
import type { Cause } from '../../decisions/reboot/facts.js';
import type { KubeApi } from '../../kube/api.js';
import { ApiError, hasStatus } from '../../kube/api-error.js';
import { backoff } from '../../utils/backoff.js';
import type { Clock } from '../../utils/clock.js';
import { SECOND } from '../../utils/duration.js';
import { messageOf } from '../../utils/errors.js';
import { printable, truncate } from '../../utils/text.js';

const PARALLEL_EVICTIONS = 16;
// A round must end soon, because the node's pause, hold and window are not looked at during it.
const ROUND_MS = 5 * SECOND;
const MIN_PAUSE_MS = 500;
const MAX_PAUSE_MS = 5 * SECOND;

interface Drain {
  /** By pod UID. */
  readonly refused: Map<string, Cause>;
  readonly attempts: Map<string, { readonly count: number; readonly nextAt: number }>;
  nextRoundAt: number;
}

/** Undefined for replies that need no attention: the pod is gone or replaced, or is going with its namespace. */
function refusalOf(error: unknown): Cause | undefined {
  if (hasStatus(error, 404, 409)) return undefined;
  const causes = error instanceof ApiError ? error.causes : [];
  if (causes.some(({ reason }) => reason === 'NamespaceTerminating')) return undefined;
  const budget = causes.find(({ reason }) => reason === 'DisruptionBudget');
  const message = truncate(printable(budget?.message ?? messageOf(error)), 300);
  return { reason: budget || /PodDisruptionBudget/.test(message) ? 'DisruptionBudget' : 'Eviction', message };
}

/** Evicts pods and remembers the refusals. Losing that memory costs one early retry. */
export class Evictor {
  readonly #api: KubeApi;
  readonly #clock: Clock;
  readonly #drains = new Map<string, Drain>();

  constructor(api: KubeApi, clock: Clock) {
    this.#api = api;
    this.#clock = clock;
  }

  refusals(node: string): ReadonlyMap<string, Cause> {
    return this.#drains.get(node)?.refused ?? new Map();
  }

  forget(node: string): void {
    this.#drains.delete(node);
  }

  /** One round for the pods whose turn it is. Gives the time at which to look at the node again. */
  async evict(node: string, pods: readonly Pod[], gracePeriodSeconds: number): Promise<number> {
    const drain: Drain = this.#drains.get(node) ?? { refused: new Map(), attempts: new Map(), nextRoundAt: 0 };
    this.#drains.set(node, drain);
    const started = this.#clock.now();
    const turnOf = ({ metadata }: Pod): number => drain.attempts.get(metadata.uid)?.nextAt ?? 0;
    const nextAt = Math.max(drain.nextRoundAt, Math.min(...pods.map(turnOf)));
    if (nextAt > started) return nextAt;
    // Pods that an overlong round left out come first in the next.
    const due = pods.filter((pod) => turnOf(pod) <= started).sort((a, b) => turnOf(a) - turnOf(b));
    await pLimit(PARALLEL_EVICTIONS).map(due, async (pod) => {
      if (this.#clock.now() < started + ROUND_MS) await this.#attempt(drain, pod, gracePeriodSeconds);
    });
    // Pods that tolerate the cordon may come back as fast as we evict them.
    drain.nextRoundAt = started + MIN_PAUSE_MS;
    return started;
  }

  async #attempt(drain: Drain, { metadata }: Pod, grace: number): Promise<void> {
    const { uid } = metadata;
    let refusal: Cause | undefined;
    try {
      await this.#api.evict(metadata, {
        uid,
        gracePeriodSeconds: grace < 0 ? undefined : grace,
        timeoutMs: 15 * SECOND,
      });
    } catch (error) {
      refusal = refusalOf(error);
    }
    if (refusal) drain.refused.set(uid, refusal);
    else drain.refused.delete(uid);
    const count = (drain.attempts.get(uid)?.count ?? 0) + 1;
    drain.attempts.set(uid, { count, nextAt: this.#clock.now() + backoff(count, MIN_PAUSE_MS, MAX_PAUSE_MS) });
  }
}

import type { Pod } from '../../api/builtin.js';
import { backoff } from '../../utils/backoff.js';
import { SECOND } from '../../utils/duration.js';
import type { Cause, Evictions } from './facts.js';

const MIN_PAUSE_MS = 500;
const MAX_PAUSE_MS = 5 * SECOND;

/** The answers to one round of evictions. A pod that the round did not get to has none. */
export interface EvictionRound {
  readonly startedAt: number;
  readonly answers: readonly { readonly uid: string; readonly at: number; readonly refusal?: Cause }[];
}

function turnOf({ metadata }: Pod, evictions: Evictions | undefined): number {
  return evictions?.attempts.get(metadata.uid)?.nextAt ?? 0;
}

/** When one of these pods is next tried. Infinity if there are none. */
export function nextRoundAt(pods: readonly Pod[], evictions: Evictions | undefined): number {
  return Math.max(evictions?.nextRoundAt ?? 0, Math.min(...pods.map((pod) => turnOf(pod, evictions))));
}

/** The pods whose turn has come. Those that an overlong round left out are first. */
export function podsInTurn(pods: readonly Pod[], evictions: Evictions | undefined, now: number): Pod[] {
  return pods
    .filter((pod) => turnOf(pod, evictions) <= now)
    .sort((a, b) => turnOf(a, evictions) - turnOf(b, evictions));
}

export function afterRound(evictions: Evictions | undefined, { startedAt, answers }: EvictionRound): Evictions {
  const attempts = new Map(evictions?.attempts);
  for (const { uid, at, refusal } of answers) {
    const count = (attempts.get(uid)?.count ?? 0) + 1;
    attempts.set(uid, { count, nextAt: at + backoff(count, MIN_PAUSE_MS, MAX_PAUSE_MS), refusal });
  }
  // New pods may come as fast as we evict them.
  return { attempts, nextRoundAt: startedAt + MIN_PAUSE_MS };
}

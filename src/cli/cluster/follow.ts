import type { Query } from '../../kube/api.js';
import { isNotFound } from '../../kube/api-error.js';
import { Cache } from '../../kube/cache.js';
import { sleep } from '../../utils/clock.js';
import type { KubeObject, Resource } from '../../utils/kube-object.js';
import { createLogger } from '../../utils/logger.js';
import type { Line } from '../terminal/layout.js';
import { notInstalled, type Session } from './session.js';

const TICK_MS = 200;

/** A copy that is kept up until the session ends. */
export async function follow<T extends KubeObject>(
  { api, clock, signal }: Session,
  resource: Resource<T>,
  query: Query = {},
): Promise<Cache<T>> {
  // A cache retries for ever. A missing right or kind is to end the command at once.
  await api.listPage(resource, { ...query, limit: 1 }).catch((error: unknown) => {
    throw isNotFound(error) ? notInstalled(resource) : error;
  });
  const cache = new Cache({ resource, query }, { api, clock, log: createLogger('silent') });
  void cache.run(signal);
  await cache.untilListed();
  return cache;
}

/** Gives a function that tells why the copies are out of date, once that has lasted longer than a renewed watch takes. */
export function outageWarning({ clock }: Session, caches: readonly { problem?: string }[]): () => string | undefined {
  let currentAt = clock.monotonic();
  return () => {
    const problem = caches.find((cache) => cache.problem !== undefined)?.problem;
    if (problem === undefined) currentAt = clock.monotonic();
    return clock.monotonic() - currentAt > 2000 ? `Out of date, and retrying: ${problem ?? ''}` : undefined;
  };
}

/** Calls `look` a few times a second until it gives true. False if the time ran out first; 0 is no limit. */
export async function pollUntil({ clock }: Session, timeoutMs: number, look: () => boolean): Promise<boolean> {
  const deadline = clock.monotonic() + (timeoutMs || Infinity);
  while (!look()) {
    if (clock.monotonic() >= deadline) return false;
    await sleep(clock, TICK_MS);
  }
  return true;
}

/** Gives a function that passes on a line only when it differs from the last one with that key. */
export function changeFilter(): (key: string, line: Line) => Line[] {
  const last = new Map<string, string>();
  return (key, line) => {
    const text = JSON.stringify(line);
    if (last.get(key) === text) return [];
    last.set(key, text);
    return [line];
  };
}

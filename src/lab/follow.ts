import { Cache, type CacheSource } from '../kube/cache.js';
import type { Lab } from './lab.js';
import { systemClock } from '../utils/clock.js';
import type { KubeObject } from '../utils/kube-object.js';
import { createLogger } from '../utils/logger.js';

/** A cache that is up to date when this resolves. */
export async function follow<T extends KubeObject>(
  lab: Lab,
  source: CacheSource<T>,
  signal = lab.workspace.signal,
): Promise<Cache<T>> {
  const cache = new Cache(source, { api: lab.api, clock: systemClock, log: createLogger('silent') });
  void cache.run(signal);
  await lab.waitFor(`a watch of ${source.resource.plural}`, () => cache.problem === undefined);
  return cache;
}

import { isUnfinished } from '../../api/remediation-state.js';
import type { Clock } from '../../utils/clock.js';
import { SECOND } from '../../utils/duration.js';
import type { ClusterView } from './cluster-view.js';

const WORKERS = { usually: 24, besideFence: 3 };
const YIELD_MS = 3 * SECOND;

/** A large rollout can keep the API server busy enough to slow a fence down, so it uses few workers while one makes progress. */
export function nodeWorkers(remediations: Pick<ClusterView['remediations'], 'onChange'>, clock: Clock): () => number {
  let until = -Infinity;
  remediations.onChange((_key, now) => {
    if (now && isUnfinished(now) && !now.status?.fencing?.finishedAt) until = clock.monotonic() + YIELD_MS;
  });
  return () => (clock.monotonic() < until ? WORKERS.besideFence : WORKERS.usually);
}

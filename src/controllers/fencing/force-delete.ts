import pLimit from 'p-limit';
import { type Pod, pods } from '../../api/builtin.js';
import { isConflict } from '../../kube/api-error.js';
import type { KubeApi } from '../../kube/api.js';
import { MAX_IDLE_CONNECTIONS } from '../../kube/transport.js';
import type { Clock } from '../../utils/clock.js';
import { SECOND } from '../../utils/duration.js';
import { messageOf } from '../../utils/errors.js';
import { keyOf } from '../../utils/kube-object.js';

// Each one beyond the idle connections costs a TLS handshake, and a healthy API server gains nothing from more.
export const PARALLEL_REQUESTS = 16;
// Behind a webhook that died with the node, each delete waits for its time-out.
const WHEN_SLOW = { afterMs: 3 * SECOND, parallelRequests: 128 };

interface Ports {
  readonly api: Pick<KubeApi, 'delete'>;
  readonly clock: Clock;
}

interface Fence {
  readonly signal: AbortSignal;
  /** How many others are under way. */
  readonly rivals: number;
}

/** One pod that cannot be deleted does not keep the others. Returns what went wrong. */
export async function forceDelete(
  { api, clock }: Ports,
  doomed: readonly Pod[],
  { signal, rivals }: Fence,
): Promise<string[]> {
  const limit = pLimit(Math.min(PARALLEL_REQUESTS, Math.floor(MAX_IDLE_CONNECTIONS / (rivals + 1)) || 1));
  const cancel = clock.after(WHEN_SLOW.afterMs, () => (limit.concurrency = WHEN_SLOW.parallelRequests));
  const errors = await limit.map(doomed, async ({ metadata }) => {
    try {
      if (!signal.aborted) await api.delete(pods, metadata, { uid: metadata.uid, gracePeriodSeconds: 0 });
      return [];
    } catch (error) {
      // A conflict means that the name already belongs to the pod's successor.
      return isConflict(error) ? [] : [`cannot delete pod ${keyOf(metadata)}: ${messageOf(error)}`];
    }
  });
  cancel();
  return errors.flat();
}

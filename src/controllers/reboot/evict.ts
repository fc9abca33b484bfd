import pLimit from 'p-limit';
import type { Pod } from '../../api/builtin.js';
import type { EvictionRound } from '../../decisions/reboot/evictions.js';
import type { Cause } from '../../decisions/reboot/facts.js';
import { kubeVirtCause } from '../../decisions/reboot/migrations.js';
import { ApiError, hasStatus } from '../../kube/api-error.js';
import { SECOND } from '../../utils/duration.js';
import { messageOf } from '../../utils/errors.js';
import { printable, truncate } from '../../utils/text.js';
import type { Ports } from './ports.js';

const PARALLEL_EVICTIONS = 16;
// A round must end soon, because the node's pause, hold and window are not looked at during it.
const ROUND_MS = 5 * SECOND;
const EVICTION_TIMEOUT_MS = 15 * SECOND;

/** Undefined for replies that need no attention: the pod is gone or replaced, or is going with its namespace. */
function refusalOf(error: unknown): Cause | undefined {
  if (hasStatus(error, 404, 409)) return undefined;
  const causes = error instanceof ApiError ? error.causes : [];
  if (causes.some(({ reason }) => reason === 'NamespaceTerminating')) return undefined;
  const budget = causes.find(({ reason }) => reason === 'DisruptionBudget');
  const text = budget?.message ?? messageOf(error);
  const ofVm = kubeVirtCause(text);
  if (ofVm) return ofVm;
  const message = truncate(printable(text), 300);
  return { reason: budget || /PodDisruptionBudget/.test(message) ? 'DisruptionBudget' : 'Eviction', message };
}

/** One round of evictions. A negative grace period leaves each pod its own. */
export async function evict(
  { api, clock }: Pick<Ports, 'api' | 'clock'>,
  pods: readonly Pod[],
  grace: number,
): Promise<EvictionRound> {
  const startedAt = clock.now();
  const options = { gracePeriodSeconds: grace < 0 ? undefined : grace, timeoutMs: EVICTION_TIMEOUT_MS };
  const answers = await pLimit(PARALLEL_EVICTIONS).map(pods, async ({ metadata }) => {
    if (clock.now() >= startedAt + ROUND_MS) return [];
    const { uid } = metadata;
    const refusal = await api.evict(metadata, { uid, ...options }).then(() => undefined, refusalOf);
    return [{ uid, at: clock.now(), refusal }];
  });
  return { startedAt, answers: answers.flat() };
}

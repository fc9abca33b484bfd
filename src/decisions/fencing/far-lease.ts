import type { Remediation } from '../../api/remediation.js';
import { MINUTE } from '../../utils/duration.js';
import { keyOf } from '../../utils/kube-object.js';
import type { FarLease } from './effects.js';
import { timeOf, type Wait } from './state.js';

/** Far more than the clocks of two API servers differ. */
const LONG_AGO_MS = 5 * MINUTE;

/** Its `renewTime` is not used: that is by the clock of whoever wrote it. */
function isLive({ durationMs, unchangedForMs, storedAt = Infinity }: FarLease, createdAt: number): boolean {
  return unchangedForMs < durationMs && storedAt + durationMs + LONG_AGO_MS > createdAt;
}

/**
 * Two operators would each power-cycle the machine. A Lease in any other namespace does not count, or everybody who
 * may create a Lease could stop all fencing.
 */
export function farWait(
  leases: readonly FarLease[],
  { metadata }: Remediation,
  namespaces: readonly string[],
): Wait | undefined {
  const trusted = [metadata.namespace, ...namespaces];
  const live = leases.find((one) => trusted.includes(one.namespace) && isLive(one, timeOf(metadata.creationTimestamp)));
  if (!live) return undefined;
  const message = `fence-agents-remediation is running: it holds the Lease ${keyOf(live)}. Stop it to let rekindle fence.`;
  return { reason: 'OtherOperatorActive', message };
}

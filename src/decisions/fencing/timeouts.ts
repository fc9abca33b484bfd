import { DEFAULT_AGENT_TIMEOUT_MS, type RetryPolicy } from '../../api/fencing-spec.js';
import { DAY, MINUTE, SECOND } from '../../utils/duration.js';

const LONGEST_CALL_MS = 10 * MINUTE;

/** For how long a request that keeps failing may keep a machine off. */
export const GIVE_UP_AFTER_MS = 5 * MINUTE;

/** One `timeout`, or the default where that is `0s`. */
export function oneTimeout({ timeoutMs }: RetryPolicy): number {
  return timeoutMs || DEFAULT_AGENT_TIMEOUT_MS;
}

/** Even with `timeout: 0s` an `off` must end, or a new leader could never be sure that it has. */
export function fenceCallLimit({ timeoutMs }: RetryPolicy): number {
  return timeoutMs || LONGEST_CALL_MS;
}

/** For how long an `off` may still land after its agent has ended without success. */
export function lateOffLimit(policy: RetryPolicy): number {
  return Math.min(oneTimeout(policy), LONGEST_CALL_MS);
}

/** A power-on that hangs must give way to the next try. */
export function powerOnCallLimit(policy: RetryPolicy): number {
  return Math.min(oneTimeout(policy), LONGEST_CALL_MS);
}

/** How long all the attempts at one level can take, up to a day. */
export function allAttempts(policy: RetryPolicy): number {
  return Math.min(policy.attempts * oneTimeout(policy) + (policy.attempts - 1) * policy.intervalMs, DAY);
}

/** The pause between two questions to a device. */
export function statusInterval({ intervalMs }: RetryPolicy): number {
  return Math.min(Math.max(intervalMs, SECOND), 5 * SECOND);
}

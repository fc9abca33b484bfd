import { SECOND } from '../../utils/duration.js';
import { renewalGap } from '../fencing/node-lease.js';

// A node's silence means something only while other writes get through. So it is measured on a clock of its own, which
// runs only while the watch on all Leases brings news, and which starts again whenever no node at all has renewed.

/** Leader elections, ours among them, renew a Lease every two seconds. */
const CREDIT_MS = 3 * SECOND;

interface WatchedTime {
  /** How much had passed at the last event. */
  readonly ms: number;
  /** The value of `ms` from which silence counts at the earliest. */
  readonly startMs: number;
  /** Monotonic, like the next. */
  readonly lastEventAt: number;
  readonly lastRenewalAt: number;
  /** The shortest time within which some node must renew. */
  readonly longestPauseMs: number;
}

export const NOT_WATCHED: WatchedTime = {
  ...{ ms: 0, startMs: 0, lastEventAt: -Infinity, lastRenewalAt: -Infinity },
  longestPauseMs: Infinity,
};

/** No node has renewed for so long that the fault is more likely ours, or the API server's. */
function hasStopped({ lastRenewalAt, longestPauseMs }: WatchedTime, monotonic: number): boolean {
  return monotonic - lastRenewalAt >= longestPauseMs;
}

export function watchedMs({ ms, lastEventAt }: WatchedTime, monotonic: number): number {
  return ms + Math.min(monotonic - lastEventAt, CREDIT_MS);
}

/** `durationMs` is that of a node's Lease, if the event was its renewal. */
export function afterEvent(time: WatchedTime, monotonic: number, durationMs?: number): WatchedTime {
  const ms = watchedMs(time, monotonic);
  const startMs = hasStopped(time, monotonic) ? ms : time.startMs;
  if (durationMs === undefined) return { ...time, ms, startMs, lastEventAt: monotonic };
  const longestPauseMs = Math.min(time.longestPauseMs, renewalGap(durationMs));
  return { ms, startMs, lastEventAt: monotonic, lastRenewalAt: monotonic, longestPauseMs };
}

/** The watch broke, so kubelets may have lost their connections too. */
export function afterRelist(time: WatchedTime): WatchedTime {
  return { ...time, lastRenewalAt: -Infinity };
}

/** For how long nothing has been heard since `heardMs`, which is a value of `watchedMs`. */
export function silenceMs(time: WatchedTime, heardMs: number, monotonic: number): number {
  return hasStopped(time, monotonic) ? 0 : watchedMs(time, monotonic) - Math.max(heardMs, time.startMs);
}

import { readyCondition } from '../../api/node.js';
import type { Heartbeat } from '../../api/remediation-status.js';
import { SECOND } from '../../utils/duration.js';
import { toTimestamp } from '../../utils/timestamp.js';
import type { LeaseReading } from './effects.js';
import type { Facts, LeaseHistory, Memory } from './facts.js';
import { timeOf } from './state.js';

export const READ_LEASE_EVERY_MS = 2 * SECOND;
const USUAL_DURATION_MS = 40 * SECOND;
const SLACK_MS = 2 * SECOND;
/** After a longer gap between two readings the API server may have been away, and then no kubelet could renew. */
const LONGEST_GAP_MS = 8 * SECOND;
/** For how long a renewal that was sent just before the power went may still be on its way. */
const IN_FLIGHT_MS = 5 * SECOND;

export interface LeaseCheck {
  /** `silent`: the node has missed a renewal. `waiting`: it is too early to tell. */
  readonly result: 'silent' | 'waiting' | 'renewed';
  /** To be stored, and passed to the next check. */
  readonly heartbeat?: Heartbeat;
  readonly history: LeaseHistory;
}

type Clocks = Pick<Facts, 'now' | 'monotonic' | 'memory' | 'remediation'>;

/** A kubelet renews four times in each lease duration, with a little jitter. */
export function renewalGap(durationMs: number): number {
  return (durationMs * 1.05) / 4 + SLACK_MS;
}

/**
 * Whether Kubernetes has already seen the node fall silent, so that we need not. It then sets Ready to Unknown; True
 * and False come from a kubelet. The age of `renewTime` can only speak against this, as the node's clock may be slow.
 */
function isKnownSilent(reading: LeaseReading, durationMs: number, { now, remediation }: Clocks): boolean {
  const { node, renewTime, renewalStoredAt, readyStoredAt = -Infinity } = reading;
  if (!node || (readyCondition(node)?.status ?? 'Unknown') !== 'Unknown') return false;
  if (renewTime === undefined) return true;
  if (now - timeOf(renewTime) <= Math.max(durationMs, USUAL_DURATION_MS)) return false;
  if (renewalStoredAt === undefined) return true;
  // Kubernetes does not wait longer for a long Lease, so such a node can be Unknown between two renewals.
  const hasExpired = renewalStoredAt + durationMs < timeOf(remediation.metadata.creationTimestamp);
  return renewalStoredAt < readyStoredAt && (durationMs <= USUAL_DURATION_MS || hasExpired);
}

/** A Lease that is deleted is made again with the duration that it had. */
function durationOf({ durationSeconds }: LeaseReading, earlier: LeaseHistory | undefined): number {
  return durationSeconds === undefined ? (earlier?.durationMs ?? USUAL_DURATION_MS) : durationSeconds * SECOND;
}

/** A reading that fails breaks the series, as a gap does. */
export function withFailedReading(memory: Memory): Memory {
  return { ...memory, lease: memory.lease && { ...memory.lease, readAt: -Infinity } };
}

/** Whether a node that should be off has missed a renewal. Silence is counted on this process's monotonic clock. */
export function checkLease(heartbeat: Heartbeat | undefined, reading: LeaseReading, clocks: Clocks): LeaseCheck {
  const { now, monotonic, memory } = clocks;
  const { lease: earlier } = memory;
  const durationMs = durationOf(reading, earlier);
  const renewTime = reading.renewTime ?? heartbeat?.renewTime;
  const history = { renewTime, durationMs, readAt: monotonic, unchangedSince: monotonic };
  const quietUntil = toTimestamp(now + renewalGap(durationMs));
  const askedAt = now - (monotonic - reading.askedAt);
  if (!heartbeat) {
    const isSeenSilent = (reading.watchedSilenceMs ?? 0) >= renewalGap(durationMs);
    if (isSeenSilent || isKnownSilent(reading, durationMs, clocks)) return { result: 'silent', history };
    return { result: 'waiting', history, heartbeat: { renewTime, since: toTimestamp(askedAt), quietUntil } };
  }
  const isUnbroken = earlier !== undefined && monotonic - earlier.readAt <= LONGEST_GAP_MS;
  if (renewTime === heartbeat.renewTime) {
    if (!isUnbroken) return { result: 'waiting', history, heartbeat: { ...heartbeat, quietUntil } };
    const { unchangedSince } = earlier;
    const isSilent = reading.askedAt - unchangedSince >= renewalGap(durationMs);
    return { result: isSilent ? 'silent' : 'waiting', history: { ...history, unchangedSince }, heartbeat };
  }
  // One renewal may have been in flight at the `off`, and only restarts the wait. So a wrong clock can delay or fail
  // a fence, but never confirm one.
  const isEarly = isUnbroken && reading.askedAt - earlier.unchangedSince <= IN_FLIGHT_MS;
  const wasInFlight = isEarly && !heartbeat.excused && timeOf(renewTime) <= timeOf(heartbeat.since);
  const renewed = { ...heartbeat, renewTime, quietUntil, excused: true };
  return { result: wasInFlight ? 'waiting' : 'renewed', history, heartbeat: renewed };
}

/** The wall time at which to read the Lease again. */
export function nextReadingAt({ unchangedSince, durationMs }: LeaseHistory, { now, monotonic }: Clocks): number {
  return now + Math.min(READ_LEASE_EVERY_MS, Math.max(0, unchangedSince + renewalGap(durationMs) - monotonic));
}

import type { Heartbeat } from '../../api/remediation-status.js';
import { SECOND } from '../../utils/duration.js';
import { toTimestamp } from '../../utils/timestamp.js';
import { type State, timeOf } from './state.js';
import { failed, fenced, type Moment, oneTimeout, wrongMachine } from './transitions.js';

/** One reading of a node's Lease in `kube-node-lease`. */
export interface Pulse {
  /** Taken before the request, so that a slow reply is never counted as silence. */
  readonly askedAt: number;
  readonly renewTime?: string;
  readonly leaseDurationSeconds?: number;
  readonly isReady: boolean;
  /** Ready is False, which only a running kubelet reports. Silence would have made it Unknown. */
  readonly reportsTrouble?: boolean;
  /** The API server may have been away since the last reading, and then no kubelet could renew. */
  readonly followsGap?: boolean;
}

export type Hearing =
  | { readonly kind: 'silent' }
  | { readonly kind: 'listening'; readonly heartbeat: Heartbeat }
  | { readonly kind: 'renewed'; readonly heartbeat: Heartbeat };

const RECENT_MS = 40 * SECOND;
const SLACK_MS = 2 * SECOND;

/** A kubelet renews four times in each lease duration, with a little jitter. */
function renewalGap({ leaseDurationSeconds = 40 }: Pulse): number {
  return (Math.min(Math.max(leaseDurationSeconds, 1), 240) * SECOND * 1.05) / 4 + SLACK_MS;
}

function mayBeAlive({ renewTime, askedAt, isReady, reportsTrouble = false }: Pulse): boolean {
  // An old time may only mean a slow clock, and a kubelet makes a lost Lease again.
  return isReady || (renewTime === undefined ? reportsTrouble : askedAt - timeOf(renewTime) <= RECENT_MS);
}

/** Whether a node that should be off has stayed silent for long enough to have missed a renewal. */
export function listen(heartbeat: Heartbeat | undefined, pulse: Pulse, now: number): Hearing {
  const { renewTime, askedAt } = pulse;
  const quietUntil = toTimestamp(now + renewalGap(pulse));
  if (!heartbeat) {
    if (!mayBeAlive(pulse)) return { kind: 'silent' };
    return { kind: 'listening', heartbeat: { renewTime, since: toTimestamp(askedAt), quietUntil } };
  }
  if (renewTime === undefined || renewTime === heartbeat.renewTime) {
    if (pulse.followsGap) return { kind: 'listening', heartbeat: { ...heartbeat, quietUntil } };
    return askedAt >= timeOf(heartbeat.quietUntil) ? { kind: 'silent' } : { kind: 'listening', heartbeat };
  }
  const next = { ...heartbeat, renewTime, quietUntil, excused: true };
  // A renewal that was sent just before the power went can be stored after it. A second one cannot.
  const wasUnderWay = !heartbeat.excused && timeOf(renewTime) <= timeOf(heartbeat.since);
  return { kind: wasUnderWay ? 'listening' : 'renewed', heartbeat: next };
}

/** The phase `Confirming`: the device has reported success, and the node must bear that out. */
export function afterPulse(state: State, pulse: Pulse, moment: Moment): State {
  const hearing = listen(state.heartbeat, pulse, moment.now);
  if (hearing.kind === 'silent') return fenced(state, moment.now);
  const next = { ...state, heartbeat: hearing.heartbeat };
  if (hearing.kind === 'listening') return next;
  if (state.method !== 'Unconfirmed') return wrongMachine(state, moment);
  // Such an agent may return before the power goes, so a renewal is not yet a contradiction.
  if (moment.now < timeOf(hearing.heartbeat.since) + oneTimeout(moment.policy)) return next;
  const message =
    `The agent reported success, but node ${state.nodeName ?? ''} has neither rebooted nor stopped renewing its ` +
    'Lease. Nothing was released. Check that the options name its machine.';
  return failed(state, { reason: 'NodeStillRunning', message }, moment);
}

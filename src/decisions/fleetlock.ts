import type { Node } from '../api/builtin.js';
import { isGranted, type Lock, LockAnnotation, lockOf } from '../api/fleetlock.js';
import { failureOf, hasGoAhead, isEnded, progressOf } from '../api/go-ahead.js';
import type { MaintenanceRequest } from '../api/maintenance-request.js';
import { expectedMs } from '../api/maintenance-state.js';
import { bootIdOf } from '../api/node.js';
import { MINUTE } from '../utils/duration.js';
import { shortList } from '../utils/text.js';
import { toTimestamp } from '../utils/timestamp.js';

/** Zincati asks again 300 to 330 s after a no, and a call may be held for `LONGEST_WAIT_MS`. */
export const ABANDONED_MS = 45 * MINUTE;
export const LONGEST_WAIT_MS = 25 * MINUTE;
const REFRESH_MS = 10 * MINUTE;
/**
 * `steady-state` may come before the kubelet has told of a new boot, while the Node still shows its old Ready. After
 * this long it shows the new boot or is not Ready, unless there was no reboot.
 */
export const SETTLE_MS = 5 * MINUTE;

interface LockFacts {
  readonly node: Node | undefined;
  readonly request: MaintenanceRequest | undefined;
}

/** Null removes one. */
export type Annotations = Readonly<Record<string, string | null>>;

export type AskStep =
  | { readonly kind: 'create' | 'end' }
  | { readonly kind: 'wait' | 'refuse'; readonly why: string }
  /** After `grant` has been written, and only then, the answer is yes. */
  | { readonly kind: 'note' | 'grant'; readonly annotations: Annotations };

function hasRebooted({ grantedBoot }: Lock, node: Node | undefined): boolean {
  const boot = node && bootIdOf(node);
  return grantedBoot !== undefined && boot !== undefined && boot !== grantedBoot;
}

function grant(lock: Lock, node: Node | undefined, now: number): AskStep {
  const since = isGranted(lock) && !hasRebooted(lock, node) ? lock.grantedAt : undefined;
  const annotations = {
    [LockAnnotation.askedAt]: toTimestamp(now),
    [LockAnnotation.grantedAt]: toTimestamp(since ?? now),
    [LockAnnotation.grantedBoot]: (node && bootIdOf(node)) ?? null,
    [LockAnnotation.steadyAt]: null,
  };
  return { kind: 'grant', annotations };
}

function grantOrWait(
  request: MaintenanceRequest,
  others: readonly MaintenanceRequest[],
  { lock, node }: { lock: Lock; node: Node },
  now: number,
): AskStep {
  // They share the slot, but a reboot must not come in the midst of their work.
  const isShared = others.length > 0 && !isGranted(lock);
  if (hasGoAhead(request) && !isShared) return grant(lock, node, now);
  if (now - lock.askedAt > REFRESH_MS) {
    return { kind: 'note', annotations: { [LockAnnotation.askedAt]: toTimestamp(now) } };
  }
  const names = shortList(others.map(({ metadata }) => metadata.name));
  return { kind: 'wait', why: hasGoAhead(request) ? `The node is in maintenance for ${names}` : progressOf(request) };
}

/** For `pre-reboot`. `others` are the node's other open requests. */
export function nextAsk({ node, request }: LockFacts, others: readonly MaintenanceRequest[], now: number): AskStep {
  if (!request) return { kind: 'create' };
  if (isEnded(request)) {
    const detail = request.status?.phase === 'Returning' ? `: ${progressOf(request)}` : '';
    return { kind: 'wait', why: `The node is still returning from its last request${detail}` };
  }
  const lock = lockOf(request);
  if (!lock || request.spec.nodeName !== node?.metadata.name) {
    return { kind: 'refuse', why: `Somebody else has made the MaintenanceRequest ${request.metadata.name}` };
  }
  if (request.status?.phase === 'Failed') return { kind: 'refuse', why: failureOf(request) ?? progressOf(request) };
  // A second update is a second turn, after the checks of the first.
  if (lock.steadyAt !== undefined && hasRebooted(lock, node)) return { kind: 'end' };
  return grantOrWait(request, others, { lock, node }, now);
}

type SteadyStep = { readonly kind: 'none' | 'end' } | { readonly kind: 'note'; readonly annotations: Annotations };

/** For `steady-state`, which comes at each start of the client. It is no proof of a reboot, and ends no grant at once. */
export function nextSteady({ node, request }: LockFacts, now: number): SteadyStep {
  const lock = request && !isEnded(request) && request.spec.nodeName === node?.metadata.name && lockOf(request);
  if (!lock || lock.steadyAt !== undefined) return { kind: 'none' };
  if (lock.grantedAt === undefined) return { kind: 'end' };
  return { kind: 'note', annotations: { [LockAnnotation.steadyAt]: toTimestamp(now) } };
}

export const LOCK_ENDS = ['Rebooted', 'GivenBack', 'Abandoned', 'NodeGone'] as const;
export type LockEnd = (typeof LOCK_ENDS)[number];
export type LockTrouble = 'NoReboot' | 'NoSteadyState';

type TidyStep =
  | { readonly kind: 'keep'; readonly until?: number; readonly trouble?: LockTrouble }
  | { readonly kind: 'end'; readonly reason: LockEnd };

/** What becomes of a lock between its client's calls. */
export function nextTidy({ node, request }: LockFacts, now: number): TidyStep {
  const lock = request && !isEnded(request) && lockOf(request);
  if (!request || !lock) return { kind: 'keep' };
  const endAt = (until: number, reason: LockEnd): TidyStep =>
    now < until ? { kind: 'keep', until } : { kind: 'end', reason };
  if (request.status?.phase === 'Failed') return { kind: 'end', reason: 'NodeGone' };
  if (lock.grantedAt === undefined) return endAt(lock.askedAt + ABANDONED_MS, 'Abandoned');
  const isNewBoot = hasRebooted(lock, node);
  if (lock.steadyAt !== undefined) {
    return isNewBoot ? { kind: 'end', reason: 'Rebooted' } : endAt(lock.steadyAt + SETTLE_MS, 'GivenBack');
  }
  // The protocol cannot take a yes back, so a late grant is reported and never ended.
  const until = lock.grantedAt + (expectedMs(request.spec.expectedDuration) ?? Infinity);
  return now < until ? { kind: 'keep', until } : { kind: 'keep', trouble: isNewBoot ? 'NoSteadyState' : 'NoReboot' };
}

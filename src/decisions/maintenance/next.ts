import { isEnded } from '../../api/go-ahead.js';
import type { MaintenanceRequest, MaintenanceRequestStatus } from '../../api/maintenance-request.js';
import { expectedEnd, hasCondition } from '../../api/maintenance-state.js';
import type { MaintenanceWish } from '../../api/node-reboot.js';
import { SECOND } from '../../utils/duration.js';
import { sameJson } from '../../utils/merge-patch.js';
import { timeOf } from '../reboot/time.js';
import type { Facts } from './facts.js';
import { failureOf, requestStatus } from './request-status.js';
import { hasFinalizer, openRequests, wishOf } from './wish.js';

const RETRY_MS = 15 * SECOND;

export type Decision =
  | { readonly kind: 'readLive' }
  | { readonly kind: 'addFinalizer' | 'removeFinalizer'; readonly request: MaintenanceRequest }
  | { readonly kind: 'storeRequest'; readonly request: MaintenanceRequest; readonly status: MaintenanceRequestStatus }
  /** On the NodeReboot, where the node's own reconciler takes it up like any other request for work. */
  | { readonly kind: 'storeWish'; readonly wish: MaintenanceWish | undefined }
  | { readonly kind: 'wait'; readonly until: number };

const hasFailed = ({ status }: MaintenanceRequest): boolean => status?.phase === 'Failed';

/** A deleted request stays for as long as the node is on its way back, so that its tool can wait for that. */
function isStillNeeded(request: MaintenanceRequest, { status: { work, maintenance } = {} }: Facts): boolean {
  const { phase, readyAt } = request.status ?? {};
  if (hasFailed(request)) return false;
  if (!isEnded(request)) return true;
  if (!work) return false;
  // A repair takes the place of a return that has failed, and keeps its cordon.
  if (!work.maintenance) return work.repair === true && timeOf(work.cordonedAt) < timeOf(readyAt ?? 0, SECOND);
  if (work.handedBackAt !== undefined) return phase !== 'Queued' && phase !== undefined;
  return maintenance === undefined;
}

/** Pinning a Node and giving it up are both for good, so neither rests on a cache. */
function needsLiveRead(request: MaintenanceRequest, facts: Facts): boolean {
  if (hasFailed(request) || (isEnded(request) && !hasFinalizer(request))) return false;
  return request.status?.nodeUID === undefined || failureOf(request, facts) !== undefined;
}

function storeRequest(requests: readonly MaintenanceRequest[], facts: Facts, now: number): Decision | undefined {
  for (const request of requests) {
    const status = requestStatus(request, facts, now);
    if (!sameJson(status, request.status)) return { kind: 'storeRequest', request, status };
  }
  return undefined;
}

/** What must be on record before the node hears of it. Above all, a go-ahead is taken back before the cordon can go. */
function prepare(facts: Facts, now: number): Decision | undefined {
  const { requests, isLive } = facts;
  const unsettled = requests.filter((request) => needsLiveRead(request, facts));
  if (unsettled.length > 0 && !isLive) return { kind: 'readLive' };
  const request = requests.find((each) => !isEnded(each) && !hasFinalizer(each) && !failureOf(each, facts));
  if (request) return { kind: 'addFinalizer', request };
  const withdrawn = requests.filter((each) => isEnded(each) && hasCondition(each, 'Ready'));
  return storeRequest([...unsettled, ...withdrawn], facts, now);
}

function storeWish(facts: Facts): Decision | undefined {
  const wish = wishOf(facts);
  const isStored = !facts.status || facts.problem !== undefined || sameJson(wish, facts.status.maintenance);
  return isStored ? undefined : { kind: 'storeWish', wish };
}

function letGo(facts: Facts): Decision | undefined {
  const request = facts.requests.find((each) => hasFinalizer(each) && !isStillNeeded(each, facts));
  // A write whose reply was lost may have started a drain that our copy does not show.
  return request && (facts.isLive ? { kind: 'removeFinalizer', request } : { kind: 'readLive' });
}

function wakeAt(facts: Facts, now: number): number {
  const ends = openRequests(facts).map(({ spec, status }) => expectedEnd(status?.readyAt, spec.expectedDuration));
  return Math.min(facts.problem === undefined ? Infinity : now + RETRY_MS, ...ends.filter((end) => end > now));
}

/** What the requests for one node need next. */
export function next(facts: Facts, now: number): Decision {
  const decision =
    prepare(facts, now) ??
    storeWish(facts) ??
    letGo(facts) ??
    storeRequest(facts.requests.filter(hasFinalizer), facts, now);
  return decision ?? { kind: 'wait', until: wakeAt(facts, now) };
}

import { isEnded } from '../../api/go-ahead.js';
import type { MaintenanceRequest } from '../../api/maintenance-request.js';
import { expectedMs } from '../../api/maintenance-state.js';
import { MAINTENANCE_FINALIZER } from '../../api/maintenance-vocabulary.js';
import type { MaintenanceWish } from '../../api/node-reboot.js';
import { digest } from '../../utils/digest.js';
import { compareText, printable, truncate } from '../../utils/text.js';
import type { Facts } from './facts.js';

const MAX_NAMES = 10;

export function hasFinalizer({ metadata }: MaintenanceRequest): boolean {
  return metadata.finalizers?.includes(MAINTENANCE_FINALIZER) ?? false;
}

/** The requests that ask for this very Node, oldest first. */
export function openRequests({ requests, node }: Facts): MaintenanceRequest[] {
  const isOpen = (request: MaintenanceRequest): boolean =>
    !isEnded(request) && request.status?.phase !== 'Failed' && request.status?.nodeUID === node?.metadata.uid;
  return (node ? requests.filter(isOpen) : []).sort(
    ({ metadata: a }, { metadata: b }) =>
      compareText(a.creationTimestamp, b.creationTimestamp) || compareText(a.name, b.name),
  );
}

function describe({ metadata, spec: { requester, reason } }: MaintenanceRequest): string {
  return printable(`Maintenance for ${requester || `request ${metadata.name}`}${reason ? `: ${reason}` : ''}`);
}

/** One request with no expected end leaves the node with none. */
function longest(requests: readonly MaintenanceRequest[]): string | undefined {
  const ms = (duration: string | undefined): number => expectedMs(duration) ?? Infinity;
  return requests.map(({ spec }) => spec.expectedDuration).reduce((a, b) => (ms(b) > ms(a) ? b : a));
}

/** What the open requests ask for together. */
export function wishOf(facts: Facts): MaintenanceWish | undefined {
  const requests = openRequests(facts);
  const [first] = requests;
  if (!first) return undefined;
  const others = requests.length > 1 ? ` (and ${requests.length - 1} more)` : '';
  return {
    // Each new request changes it. That write makes an earlier leader's late hand-back fail, before the go-ahead is given.
    id: digest(requests.map(({ metadata }) => metadata.uid)),
    requests: requests.slice(0, MAX_NAMES).map(({ metadata }) => metadata.name),
    reason: truncate(describe(first), 400) + others,
    ignoreSchedule: requests.some(({ spec }) => spec.ignoreSchedule) || undefined,
    expectedDuration: longest(requests),
  };
}

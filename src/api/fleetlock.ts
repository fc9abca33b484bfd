import { parseTimestamp } from '../utils/timestamp.js';
import { requestName } from './go-ahead.js';
import type { MaintenanceRequest } from './maintenance-request.js';
import { maintenanceRequests } from './maintenance-vocabulary.js';
import { allow } from './permission.js';

export const FLEETLOCK_REQUESTER = 'fleetlock';

/** On the request that stands for a node's lock. */
export const LockAnnotation = {
  askedAt: 'rekindle.dev/fleetlock-asked-at',
  /** Written before any yes, so a request without it is one that no client may reboot on. */
  grantedAt: 'rekindle.dev/fleetlock-granted-at',
  grantedBoot: 'rekindle.dev/fleetlock-granted-boot',
  /** When the client gave its grant back. */
  steadyAt: 'rekindle.dev/fleetlock-steady-at',
} as const;

export interface Lock {
  readonly askedAt: number;
  readonly grantedAt?: number;
  readonly grantedBoot?: string;
  readonly steadyAt?: number;
}

export function lockName(node: string): string {
  return requestName(FLEETLOCK_REQUESTER, node);
}

/** Undefined for a request that FleetLock did not make. */
export function lockOf({ metadata, spec }: MaintenanceRequest): Lock | undefined {
  const { name, annotations = {} } = metadata;
  const askedAt = parseTimestamp(annotations[LockAnnotation.askedAt]);
  if (askedAt === undefined || name !== lockName(spec.nodeName)) return undefined;
  const granted = annotations[LockAnnotation.grantedAt];
  return {
    askedAt,
    // A grant that cannot be read is still a grant.
    grantedAt: granted === undefined ? undefined : (parseTimestamp(granted) ?? askedAt),
    grantedBoot: annotations[LockAnnotation.grantedBoot],
    steadyAt: parseTimestamp(annotations[LockAnnotation.steadyAt]),
  };
}

/** Its client may reboot at any moment. */
export function isGranted({ grantedAt, steadyAt }: Lock): boolean {
  return grantedAt !== undefined && steadyAt === undefined;
}

/** Without FleetLock the controller makes and ends no request, so this is bound only with it. */
export const fleetLockRole = {
  name: 'rekindle-fleetlock',
  rules: [allow(maintenanceRequests, ['create', 'delete'])],
};

import { findCondition } from '../api/conditions.js';
import type { MaintenanceRequest } from '../api/maintenance-request.js';
import { expectedEnd, hasCondition, isInMaintenance } from '../api/maintenance-state.js';
import { MaintenanceCondition } from '../api/maintenance-vocabulary.js';
import type { NodeRebootStatus } from '../api/node-reboot.js';
import { shortList } from '../utils/text.js';
import { toSecondTimestamp } from '../utils/timestamp.js';

/** What `-o json` prints, so its fields are public. */
export interface MaintenanceSummary {
  /** The names of the oldest ten. */
  readonly requests: readonly string[];
  readonly reason: string;
  /** Set once the node has been handed over, if every request has an `expectedDuration`. */
  readonly expectedUntil?: string;
}

/** Infinity unless the node has been handed over for an expected time. */
export function maintenanceEndsAt({ work, maintenance }: NodeRebootStatus): number {
  return isInMaintenance(work) ? expectedEnd(work?.orderedAt, maintenance?.expectedDuration) : Infinity;
}

export function maintenanceSummary(status: NodeRebootStatus): MaintenanceSummary | undefined {
  if (!status.maintenance) return undefined;
  const { requests, reason } = status.maintenance;
  const end = maintenanceEndsAt(status);
  return { requests, reason, expectedUntil: end < Infinity ? toSecondTimestamp(end) : undefined };
}

export function isOverdue(request: MaintenanceRequest): boolean {
  return hasCondition(request, 'Overdue');
}

export function hasFailed({ status }: MaintenanceRequest): boolean {
  return status?.phase === 'Failed';
}

/** A request that has failed has no node whose row could show it. */
export function requestWarnings(requests: readonly MaintenanceRequest[]): string[] {
  const overdue = requests.filter(isOverdue).map(({ metadata, spec }) => `${metadata.name} (${spec.nodeName})`);
  const failed = requests.filter(hasFailed).map(({ metadata, status }) => {
    return `${metadata.name} (${findCondition(status?.conditions, MaintenanceCondition.Failed)?.reason ?? ''})`;
  });
  return [
    overdue.length > 0 &&
      `MaintenanceRequest ${shortList(overdue)} is past its expectedDuration. Its node stays cordoned until it is deleted.`,
    failed.length > 0 && `MaintenanceRequest ${shortList(failed)} can never be served. Delete it.`,
  ].filter((text) => text !== false);
}

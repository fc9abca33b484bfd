import { parseDuration } from '../utils/duration.js';
import { parseTimestamp } from '../utils/timestamp.js';
import { findCondition } from './conditions.js';
import type { MaintenanceRequest } from './maintenance-request.js';
import type { MaintenanceCondition } from './maintenance-vocabulary.js';
import type { Work } from './node-reboot.js';

/** The node has been drained and handed over. Somebody may have their hands in it, so only they can end this. */
export function isInMaintenance(work: Work | undefined): boolean {
  return work?.maintenance === true && work.step === 'Ordered' && work.handedBackAt === undefined;
}

export function hasCondition({ status }: MaintenanceRequest, type: keyof typeof MaintenanceCondition): boolean {
  return findCondition(status?.conditions, type)?.status === 'True';
}

/** Undefined for a duration that is unset, zero or too long to count. */
export function expectedMs(expectedDuration: string | undefined): number | undefined {
  return parseDuration(expectedDuration ?? '0s') || undefined;
}

/** Infinity if nothing is expected, or the node has not been handed over. */
export function expectedEnd(since: string | undefined, expectedDuration: string | undefined): number {
  return (parseTimestamp(since) ?? Infinity) + (expectedMs(expectedDuration) ?? Infinity);
}

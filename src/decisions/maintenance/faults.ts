import type { Fault } from '../../api/fault.js';
import { maintenanceRequestSpec } from '../../api/maintenance-request.js';
import { parseDuration } from '../../utils/duration.js';

/** What the CRD's schema cannot refuse. */
export function requestFaults(spec: unknown): Fault[] {
  const expected = maintenanceRequestSpec.safeParse(spec).data?.expectedDuration;
  const isTooLong = expected !== undefined && parseDuration(expected) === undefined;
  return isTooLong ? [{ path: 'spec.expectedDuration', message: 'is longer than a duration can be' }] : [];
}

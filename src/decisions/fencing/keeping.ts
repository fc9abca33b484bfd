import type { Remediation } from '../../api/remediation.js';
import { MINUTE } from '../../utils/duration.js';
import { timeOf } from './state.js';

/**
 * What only a deleted remediation knows is stored elsewhere before it goes. If that keeps failing it goes anyway,
 * because the node's next fence may need its name.
 */
export function mayStillKeep({ metadata, status }: Remediation, now: number): boolean {
  return now < Math.max(timeOf(metadata.deletionTimestamp), timeOf(status?.fencing?.finishedAt)) + MINUTE;
}

import type { NodeRebootStatus } from '../../api/node-reboot.js';
import { parseTimestamp } from '../../utils/timestamp.js';
import type { CompiledPolicy } from './policy.js';

export interface Deadline {
  /** When the node fell due. */
  readonly since: number;
  readonly at: number;
  readonly overdue: boolean;
}

/** Undefined if the node is not due, or its policy has no `deadline`. */
export function deadlineOf(
  status: NodeRebootStatus | undefined,
  policy: Pick<CompiledPolicy, 'ms'> | undefined,
  now: number,
): Deadline | undefined {
  const since = parseTimestamp(status?.deadline?.since);
  if (since === undefined || !policy?.ms.deadline) return undefined;
  const at = since + policy.ms.deadline;
  return { since, at, overdue: at <= now };
}

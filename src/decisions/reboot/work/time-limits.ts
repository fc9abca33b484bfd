import type { Work } from '../../../api/node-reboot.js';
import { parseTimestamp } from '../../../utils/timestamp.js';
import type { Policy } from '../policy.js';
import { deadlineAfter } from '../time.js';

/**
 * Pods are lost when these two limits run out, so an edit of the policy reaches them while they run. Every other limit
 * stays as it was when its step began.
 */
export function withEditedLimits(work: Work, policy: Policy | undefined): Work {
  const isWaiting = work.step === 'WaitingForPods';
  // A drain that release 0.1.0 began has no `evictingSince`, and keeps its limit.
  const since = parseTimestamp(isWaiting ? work.stepSince : work.evictingSince);
  if (!policy || since === undefined) return work;
  if (isWaiting) return { ...work, deadline: deadlineAfter(policy.ms.waitForPods, since) };
  const isRunning = work.step === 'Evicting' && !work.drainForced;
  return isRunning ? { ...work, drainDeadline: deadlineAfter(policy.ms.drainTimeout, since) } : work;
}

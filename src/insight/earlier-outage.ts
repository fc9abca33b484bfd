import type { Node } from '../api/builtin.js';
import { findCondition } from '../api/conditions.js';
import { FencingCondition } from '../api/fencing-vocabulary.js';
import type { NodeRebootStatus } from '../api/node-reboot.js';
import { bootIdOf, readyCondition } from '../api/node.js';
import type { Remediation } from '../api/remediation.js';
import { STALE_READY_MS } from '../decisions/reboot/availability.js';
import { parseTimestamp } from '../utils/timestamp.js';

// A remediation stays until somebody deletes it, so its result may be about an outage that is long over.

/** When the machine was fenced, or else when the remediation failed. Undefined until it has a result. */
function decidedAt({ status }: Remediation): number | undefined {
  const succeeded = findCondition(status?.conditions, FencingCondition.succeeded);
  if (!succeeded || succeeded.status === 'Unknown') return undefined;
  return parseTimestamp(status?.fencing?.fencedAt ?? status?.fencing?.finishedAt ?? succeeded.lastTransitionTime);
}

function isLaterBoot({ status }: Remediation, bootId: string | undefined): boolean {
  const fencedBoot = status?.fencing?.bootId;
  return fencedBoot !== undefined && bootId !== undefined && bootId !== fencedBoot;
}

/** Whether the node is known to have come back after this remediation ended, and to be down now. */
export function isDownAgain(remediation: Remediation, status: NodeRebootStatus): boolean {
  const decided = decidedAt(remediation);
  const downSince = parseTimestamp(status.downSince);
  if (decided === undefined || downSince === undefined) return false;
  if ((parseTimestamp(status.returnedAt) ?? 0) > decided) return true;
  // A node that was Ready when it was fenced is seen to go down only after the fence.
  return downSince > decided + (isLaterBoot(remediation, status.agent?.bootId) ? 0 : STALE_READY_MS);
}

/** Whether the node may have run since this remediation ended. Unlike `isDownAgain`, it says yes in doubt. */
export function mayHaveRunSince(remediation: Remediation, node: Node): boolean {
  const decided = decidedAt(remediation);
  if (decided === undefined) return false;
  const changedAt = parseTimestamp(readyCondition(node)?.lastTransitionTime) ?? 0;
  return changedAt > decided || isLaterBoot(remediation, bootIdOf(node));
}

import type { Node } from '../../api/builtin.js';
import type { CallFailure } from '../../api/fence-results.js';
import type { NodeReboot, NodeRebootStatus } from '../../api/node-reboot.js';
import { bootIdOf } from '../../api/node.js';
import { isUnfit, orderOfBoot, reportOfBoot } from '../../api/watchdog-state.js';
import { CALLED_OFF } from '../../api/watchdog-vocabulary.js';
import type { FenceOrder } from '../../api/watchdog.js';
import { printable } from '../../utils/text.js';
import type { NodeIdentity } from '../device.js';

/** A node as the API server shows it. */
export interface Sighting {
  readonly node: Node | undefined;
  readonly reboot: NodeReboot | undefined;
  readonly lastRenewal: string | undefined;
}

/** For a status with no terms for this boot. `Interrupted` if that will pass by itself. */
export function notArmed(status: NodeRebootStatus | undefined, bootId: string | undefined): CallFailure {
  const report = reportOfBoot(status, bootId);
  const hasReported = status?.agent !== undefined && status.agent.bootId === bootId;
  const why = hasReported ? 'Its agent runs without --watchdog-device' : 'No agent has reported from this boot';
  return {
    cause: isUnfit(status) ? 'NotArmed' : 'Interrupted',
    message: `The node's watchdog is not armed. ${printable(report?.cause?.message ?? why)}`,
  };
}

function reportedBoots({ agent }: NodeRebootStatus = {}): (string | undefined)[] {
  return [agent?.bootId, agent?.watchdog?.bootId];
}

/**
 * Why the node may be running pods although its watchdog fires. A renewal may come from the next boot, whose kubelet
 * has not reported it yet and which is not armed.
 */
export function callOff(seen: Sighting, { uid, bootId }: NodeIdentity, order?: FenceOrder): CallFailure | undefined {
  const { node, reboot, lastRenewal } = seen;
  if (!node || node.metadata.uid !== uid) return { cause: 'Failed', message: 'The Node was deleted or replaced' };
  // An agent arms only when it has reported its boot. So after an order, a report of another boot is of a later one.
  const boots = [bootIdOf(node), ...(order ? reportedBoots(reboot?.status) : [])];
  if (boots.some((id) => id !== undefined && id !== bootId)) {
    return { cause: 'NodeRunning', message: CALLED_OFF.booted };
  }
  if (!order) return undefined;
  if (lastRenewal !== undefined && lastRenewal !== order.lastRenewal) {
    return { cause: 'NodeRunning', message: CALLED_OFF.renewed };
  }
  // While the order was away, a read could have given the node a permit.
  const stands = orderOfBoot(reboot?.status, bootId)?.id === order.id;
  return stands ? undefined : { cause: 'Failed', message: "The fence order has gone from the node's NodeReboot" };
}

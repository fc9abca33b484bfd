import type { PowerStatus } from '../../api/fence-results.js';
import type { DeviceTraits } from '../../api/fencing-spec.js';
import { FencingAnnotation } from '../../api/fencing-vocabulary.js';
import { isReady } from '../../api/node.js';
import { hasPurpose } from '../../api/remediation-state.js';
import { MINUTE } from '../../utils/duration.js';
import { hasRebooted } from './confirming.js';
import type { Facts } from './facts.js';
import { type Failure, timeOf } from './state.js';

// What differs for the fences of `fence now`, `fence power-on` and `fence drill`.

/** A failed remediation stays this long: people can read why, and a node that did die is no longer Ready by then. */
const KEEP_FAILED_MS = 5 * MINUTE;

/** When a finished remediation is to be deleted, if the Node does not change. */
export function deletionTime({ remediation, state, node }: Facts): number {
  const isWanted = remediation.metadata.annotations?.[FencingAnnotation.deleteWhenBack] === 'true';
  if (!isWanted || !node || !isReady(node)) return Infinity;
  if (hasRebooted({ node, state })) return -Infinity;
  // A node that is cut off from its storage may be Ready all along.
  return state.failure && state.method !== 'Fabric' ? timeOf(state.finishedAt) + KEEP_FAILED_MS : Infinity;
}

export function isSaidNotSuspended({ remediation }: Facts): boolean {
  return remediation.metadata.annotations?.[FencingAnnotation.notSuspended] === 'true';
}

/** Until its first `off`, a power-on must see that the machine is off already. */
export function mustFindOff({ remediation, state }: Facts): boolean {
  return hasPurpose(remediation, 'PowerOn') && !state.switched;
}

const endsOn = ({ action, method, command }: DeviceTraits): boolean =>
  action === 'reboot' && (method === 'Power' || command === 'reboot');

/** Why these devices may not be used for the remediation's purpose. `before` is what they said, if they were asked. */
export function purposeRefusal(
  facts: Facts,
  devices: readonly DeviceTraits[],
  before: Readonly<Record<string, PowerStatus['power']>> | undefined,
): Failure | undefined {
  const isPowerOn = hasPurpose(facts.remediation, 'PowerOn');
  if (!isPowerOn && !hasPurpose(facts.remediation, 'Drill')) return undefined;
  const unfit = devices.find((device) => !endsOn(device) || (isPowerOn && !device.canSwitchOn));
  if (unfit) {
    const message =
      unfit.method === 'Watchdog'
        ? `${unfit.agent} can only fence a node that has fallen silent, so it is not used.`
        : `With these options, ${unfit.agent} would leave the machine off or cut off, so it is not used.`;
    return { reason: 'InvalidSpec', message };
  }
  const isOn = mustFindOff(facts) && before !== undefined && devices.every(({ path }) => before[path] === 'On');
  return isOn ? { reason: 'NodeStillRunning', message: 'The machine is on, so nothing was switched.' } : undefined;
}

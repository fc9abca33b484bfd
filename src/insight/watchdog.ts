import type { NodeRebootStatus } from '../api/node-reboot.js';
import { orderOfBoot, refusalsNeeded, reportOfBoot, resetWaitMs } from '../api/watchdog-state.js';
import type { Arming } from '../api/watchdog.js';
import type { State } from '../decisions/fencing/state.js';
import { formatDuration, SECOND } from '../utils/duration.js';

const namesOf = ({ witnesses }: Arming): string => witnesses.map(({ node }) => node).join(', ');
const waitOf = (arming: Arming): string => formatDuration(Math.ceil(resetWaitMs(arming) / SECOND) * SECOND);

/** In place of the phase `PoweringOff`, because a watchdog switches nothing off. */
export function watchdogProgress(
  fencing: Pick<State, 'phase' | 'method' | 'lastError'> | undefined,
): string | undefined {
  if (fencing?.phase !== 'PoweringOff' || fencing.method !== 'Watchdog') return undefined;
  return fencing.lastError ? 'Trying its watchdog' : 'Waiting until its watchdog must have reset it';
}

/** Undefined for a node that has no watchdog. */
export function watchdogOutlook(status: NodeRebootStatus | undefined, bootId: string | undefined): string | undefined {
  const order = orderOfBoot(status, bootId);
  if (order) {
    const { arming } = order;
    return (
      `Ordered to reset the node. A fence waits ${waitOf(arming)} for that, once ${refusalsNeeded(arming)} of its ` +
      `witnesses (${namesOf(arming)}) have stored the order`
    );
  }
  if (!status?.agent?.watchdog?.state) return undefined;
  const { arming, cause } = reportOfBoot(status, bootId) ?? {};
  if (arming) return `Armed, with the witnesses ${namesOf(arming)}. A fence waits ${waitOf(arming)} for the reset`;
  return `Not armed. ${cause?.message ?? 'The agent has not reported on it in this boot'}`;
}

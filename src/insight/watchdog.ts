import type { NodeRebootStatus } from '../api/node-reboot.js';
import { orderOfBoot, refusalsNeeded, reportOfBoot, resetWaitMs } from '../api/watchdog-state.js';
import type { Arming } from '../api/watchdog.js';
import { formatDuration, SECOND } from '../utils/duration.js';

const namesOf = ({ witnesses }: Arming): string => witnesses.map(({ node }) => node).join(', ');
const waitOf = (arming: Arming): string => formatDuration(Math.ceil(resetWaitMs(arming) / SECOND) * SECOND);

/** Undefined for a node that has no watchdog. */
export function watchdogOutlook(status: NodeRebootStatus | undefined, bootId: string | undefined): string | undefined {
  const order = orderOfBoot(status, bootId);
  if (order) {
    const { arming } = order;
    return (
      `Ordered to reset the node. Its pods can move ${waitOf(arming)} after ${refusalsNeeded(arming)} of its ` +
      `witnesses (${namesOf(arming)}) have stored that order`
    );
  }
  if (!status?.agent?.watchdog?.state) return undefined;
  const { arming, cause } = reportOfBoot(status, bootId) ?? {};
  if (arming) return `Armed, with the witnesses ${namesOf(arming)}. A fence waits ${waitOf(arming)} for the reset`;
  return `Not armed. ${cause?.message ?? 'The agent has not reported on it in this boot'}`;
}

import { SECOND } from '../utils/duration.js';
import type { NodeRebootStatus } from './node-reboot.js';
import type { Arming, FenceOrder, WatchdogReport } from './watchdog.js';

// The terms of fencing with a watchdog, which agent and controller must read alike. See docs/watchdog.md.

/** What a witness is asked about, and refuses. */
export function bootName(node: string, bootId: string): string {
  return `${node}/${bootId}`;
}

export function reportOfBoot(
  status: NodeRebootStatus | undefined,
  bootId: string | undefined,
): WatchdogReport | undefined {
  const report = status?.agent?.watchdog;
  return report?.bootId === bootId ? report : undefined;
}

export function orderOfBoot(status: NodeRebootStatus | undefined, bootId: string | undefined): FenceOrder | undefined {
  const order = status?.watchdog?.order;
  return order?.bootId === bootId ? order : undefined;
}

/** Its timer may run, so whatever stops the agent resets the node. */
export function holdsWatchdog(status: NodeRebootStatus | undefined, bootId: string | undefined): boolean {
  return (reportOfBoot(status, bootId)?.state ?? 'Disarmed') !== 'Disarmed';
}

/** As `holdsWatchdog`, but a missing report proves nothing: it is lost when somebody deletes the NodeReboot. */
export function mayHoldWatchdog(status: NodeRebootStatus | undefined, bootId: string | undefined): boolean {
  return !reportOfBoot(status, bootId) || holdsWatchdog(status, bootId);
}

/** It has no watchdog, or cannot arm it. Work on the node, a boot or a restart of the agent changes nothing here. */
export function isUnfit(status: NodeRebootStatus | undefined): boolean {
  const { state, cause } = status?.agent?.watchdog ?? {};
  return !state || (cause !== undefined && !['Starting', 'Stopping', 'Work'].includes(cause.reason));
}

/** So many that the rest are too few for a permit. */
export function refusalsNeeded({ witnesses, needed }: Arming): number {
  return Math.max(0, witnesses.length - needed + 1);
}

/** The witnesses of the order that have stored it. Under another key, a witness is another witness. */
export function refusersOf(
  node: string,
  { bootId, arming }: FenceOrder,
  statusOf: (witness: string) => NodeRebootStatus | undefined,
): string[] {
  return arming.witnesses.flatMap(({ node: name, publicKey }) => {
    const witness = statusOf(name)?.agent?.watchdog?.witness;
    return witness?.publicKey === publicKey && witness.refused?.includes(bootName(node, bootId)) ? name : [];
  });
}

/**
 * From the last refusal to the latest reset. After the permit the timer can be restarted twice: by a feed that stalled
 * after its check, and when the agent dies. A tenth more is for clocks that run at different speeds.
 */
export function resetWaitMs({ permitSeconds, timeoutSeconds }: Arming): number {
  return Math.round((permitSeconds + 3 * timeoutSeconds) * SECOND * 1.1);
}

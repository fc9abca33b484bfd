import type { PlannedAction } from '../api/action.js';
import type { Claim } from '../api/agent-report.js';
import type { NodeRebootStatus, Order } from '../api/node-reboot.js';
import { fullUnitName, isUnitName } from '../api/unit-name.js';
import { MINUTE, parseDuration } from '../utils/duration.js';
import { parseTimestamp } from '../utils/timestamp.js';
import type { Journal } from './ports.js';
import type { Finding } from './report.js';

/** How long past its expiry an order that was claimed in time may still begin: about one restart of the agent. */
const LATE_START_MS = 2 * MINUTE;

export const INTERRUPTED = 'the agent stopped while it was carrying out the actions, and does not repeat them';

export function isReboot({ actions }: Order): boolean {
  return actions.some(({ type }) => type === 'Reboot');
}

export function unitsOf({ actions }: Order): string[] {
  return [...new Set(actions.flatMap(({ unit }) => unit ?? []))];
}

function isKnown({ type, unit, timeout }: PlannedAction, among: number): boolean {
  if (timeout !== undefined && parseDuration(timeout) === undefined) return false;
  if (type === 'Reload' || type === 'Restart') return unit !== undefined;
  return type === 'DaemonReload' || (type === 'Reboot' && among === 1);
}

/** Undefined if the order may be claimed. */
export function whyNotClaim(order: Order, { bootId, need }: Finding, now: number): string | undefined {
  if (order.bootId !== bootId) return 'it is for another boot';
  if (now >= (parseTimestamp(order.expiresAt) ?? -Infinity)) return "it has expired by this node's clock";
  if (!order.actions.every((action) => isKnown(action, order.actions.length))) {
    return 'this version of the agent does not know its actions';
  }
  if (!isReboot(order) && !order.repair && (!need || need.id !== order.changesId))
    return 'it was planned for other changes';
  return undefined;
}

/** For an order that we claimed before a crash or a lost reply. Undefined if it may still begin. */
export function whyNotResume(
  status: NodeRebootStatus,
  claim: Claim,
  finding: Finding,
  now: number,
): string | undefined {
  const { order } = status;
  return order?.id === claim.orderId ? whyNotClaim(order, finding, now - LATE_START_MS) : 'it is gone';
}

/** The host has the last word on units, whatever the order says. */
export function forbiddenUnit({ actions }: Order, allowedUnits: readonly string[]): string | undefined {
  const allowed = new Set(allowedUnits.map(fullUnitName));
  return actions.find(({ unit }) => unit !== undefined && !(isUnitName(unit) && allowed.has(fullUnitName(unit))))?.unit;
}

/** The stored claim is ours, and we know that we have not acted on it. */
export function awaitsStart(stored: Claim | undefined, journal: Journal | undefined): boolean {
  if (!stored || !journal || journal.begun || stored.result) return false;
  return stored.orderId === journal.claim.orderId && stored.token === journal.claim.token;
}

function newerOf(stored: Claim | undefined, ours: Claim): Claim {
  return stored?.orderId === ours.orderId && stored.result && !ours.result ? stored : ours;
}

/** A stored claim is never dropped, not even after a boot: a controller that was down must still learn of it. */
export function claimToReport({ agent, order }: NodeRebootStatus, journal: Journal | undefined): Claim | undefined {
  const stored = agent?.claim;
  if (journal?.begun && journal.claim.orderId === (order?.id ?? stored?.orderId)) return newerOf(stored, journal.claim);
  if (!stored || stored.result || stored.orderId !== order?.id || awaitsStart(stored, journal)) return stored;
  // Our record of it is lost. A reboot may still be under way, but nobody is watching over lesser actions.
  return isReboot(order) ? stored : { ...stored, result: 'Failed', message: INTERRUPTED };
}

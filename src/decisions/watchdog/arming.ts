import { REPORT_LIMITS } from '../../api/change.js';
import type { NodeRebootStatus } from '../../api/node-reboot.js';
import { reportOfBoot } from '../../api/watchdog-state.js';
import { MAX_WITNESSES, MIN_WITNESSES, PERMIT_MS } from '../../api/watchdog-vocabulary.js';
import type { Arming, WatchdogReport, Witness } from '../../api/watchdog.js';
import { MINUTE, SECOND } from '../../utils/duration.js';
import { sameJson } from '../../utils/merge-patch.js';
import { truncate } from '../../utils/text.js';

// When an agent opens its watchdog, what it stores about that, and when it stops the timer again.

/** New terms need witnesses that answer now. */
const LATELY_MS = 10 * SECOND;
/** A node that lives on reads of the API alone would be reset by its next outage, so it does not do so for long. */
const WITHOUT_WITNESSES_MS = 2 * MINUTE;

export type DeviceState =
  /** `Running`: its timer runs, and we do not have it open. */
  | { readonly kind: 'Idle' | 'Running' | 'Held'; readonly timeoutMs: number }
  | { readonly kind: 'Unfit'; readonly problem: string };

export interface Facts {
  /** What every report of this process holds. */
  readonly own: Pick<WatchdogReport, 'bootId' | 'instance' | 'witness' | 'witnessError'>;
  readonly status: NodeRebootStatus | undefined;
  /** Unset if the agent is only a witness. */
  readonly device?: DeviceState;
  readonly isOrdered: boolean;
  readonly isStopping: boolean;
  /** No write of an earlier process can land any more. */
  readonly isSettled: boolean;
  /** A write of ours that may still land. */
  readonly inDoubt?: WatchdogReport;
  readonly uptimeMs: number;
  /** By `witnessId`: the time since its last yes. */
  readonly silenceMs: ReadonlyMap<string, number>;
}

type Step = { readonly kind: 'rest' | 'open' | 'disarm' } | { readonly kind: 'write'; readonly report: WatchdogReport };

type Wish = Pick<WatchdogReport, 'arming' | 'cause'>;
type Cause = NonNullable<WatchdogReport['cause']>;

const unarmed = (reason: Cause['reason'], message: string): Wish => ({ cause: { reason, message } });

const STARTING = unarmed('Starting', 'The agent is starting');

export function witnessId({ address, publicKey }: Witness): string {
  return `${address} ${publicKey}`;
}

/** `neverMs` is the silence of a witness that has never answered. */
function hasQuorum({ silenceMs }: Facts, { witnesses, needed }: Arming, withinMs: number, neverMs: number): boolean {
  return witnesses.filter((witness) => (silenceMs.get(witnessId(witness)) ?? neverMs) < withinMs).length >= needed;
}

function withWitnesses(facts: Facts, { kind, timeoutMs }: Extract<DeviceState, { timeoutMs: number }>): Wish {
  const { status, own, uptimeMs } = facts;
  const witnesses = status?.watchdog?.witnesses ?? [];
  if (witnesses.length < MIN_WITNESSES) {
    return unarmed(
      'NoWitnesses',
      'The controller has picked no witnesses. The agents of at least two other nodes must be witnesses',
    );
  }
  const picked = {
    ...{ permitSeconds: PERMIT_MS / SECOND, timeoutSeconds: Math.ceil(timeoutMs / SECOND) },
    ...{ needed: witnesses.length < MAX_WITNESSES ? 1 : 2, witnesses },
  };
  if (hasQuorum(facts, picked, LATELY_MS, Infinity)) return { arming: picked };
  const stored = kind === 'Held' ? reportOfBoot(status, own.bootId)?.arming : undefined;
  if (stored && hasQuorum(facts, stored, WITHOUT_WITNESSES_MS, uptimeMs)) return { arming: stored };
  if (uptimeMs < LATELY_MS) return STARTING;
  const names = witnesses.map(({ node, address }) => `${node} (${address})`).join(', ');
  // A witness refuses by its silence, and for good. With the order wiped, nothing here tells that from lost messages.
  const message =
    'Too few of its witnesses answer. If a fence of this node began since its last boot, reboot it: ' +
    `they refuse that boot for good. Otherwise check that UDP gets through to ${names}`;
  return unarmed('WitnessesSilent', truncate(message, REPORT_LIMITS.text));
}

/** The terms with which the node should be armed, or why it should not be. */
function wishOf(facts: Facts, device: DeviceState): Wish {
  const { status, own, isStopping } = facts;
  if (device.kind === 'Unfit') return unarmed('DeviceUnfit', device.problem);
  if (isStopping) return unarmed('Stopping', 'The agent was told to stop');
  // Even the restart of a service may take the agent or its network away.
  if (status?.order?.bootId === own.bootId) return unarmed('Work', 'The node has an order to reboot or restart');
  if (status?.work?.maintenance) return unarmed('Work', 'The node is taken out for maintenance');
  return withWitnesses(facts, device);
}

function writeIfChanged({ status, own }: Facts, fields: Partial<WatchdogReport>): Step {
  const report = { ...fields, ...own };
  return !status?.agent || sameJson(report, status.agent.watchdog) ? { kind: 'rest' } : { kind: 'write', report };
}

/** Reboots and maintenance rely on `Disarmed`, so that word goes before the timer starts. */
function announceAndOpen(facts: Facts): Step {
  const step = writeIfChanged(facts, { state: 'Arming', ...STARTING });
  return step.kind === 'rest' ? { kind: 'open' } : step;
}

function nextWithDevice(facts: Facts, device: DeviceState): Step {
  const { status, own, isSettled } = facts;
  // An earlier agent has died with it open, and the node resets unless we take over.
  if (device.kind === 'Running') return { kind: 'open' };
  const { arming, cause } = wishOf(facts, device);
  if (device.kind !== 'Held') {
    // A fence would take a report that is still of the last boot for one of the next, and be called off.
    if (arming && isSettled && status?.agent?.bootId === own.bootId) return announceAndOpen(facts);
    return writeIfChanged(facts, { state: 'Disarmed', cause: cause ?? STARTING.cause });
  }
  if (arming && status?.agent) return writeIfChanged(facts, { state: 'Armed', arming });
  // Only with no terms stored, and none on their way, can no fence begin that would count on the timer.
  if (isSettled && !reportOfBoot(status, own.bootId)?.arming) return { kind: 'disarm' };
  return writeIfChanged(facts, { state: 'Disarming', cause });
}

/** `status` must be from a consistent read or a write's reply before any step but `rest` is taken. */
export function next(facts: Facts): Step {
  const { status, own, device, inDoubt } = facts;
  if (inDoubt) return { kind: 'write', report: inDoubt };
  // Up to its reset, the node stays a witness of others.
  if (facts.isOrdered) return writeIfChanged(facts, reportOfBoot(status, own.bootId) ?? {});
  return device ? nextWithDevice(facts, device) : writeIfChanged(facts, {});
}

/** The terms that a fence could be counting on. Witnesses give a permit only if it is one under each of them. */
export function termsToObey({ status, own, isSettled, inDoubt }: Facts): Arming[] {
  const terms = [reportOfBoot(status, own.bootId)?.arming, inDoubt?.arming];
  return isSettled ? terms.filter((arming) => arming !== undefined) : [];
}

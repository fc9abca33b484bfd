import { findCondition } from '../api/conditions.js';
import { FencingCondition } from '../api/fencing-vocabulary.js';
import type { NodeRebootStatus } from '../api/node-reboot.js';
import { mayBeOff } from '../api/remediation-state.js';
import type { Remediation } from '../api/remediation.js';
import { keyOf } from '../utils/kube-object.js';
import { hintFor } from './device-hints.js';
import { isDownAgain } from './earlier-outage.js';
import { watchdogProgress } from './watchdog.js';

/** Part of what `-o json` prints, so its fields are public. */
export interface FenceSummary {
  /** `namespace/name`. */
  readonly remediation: string;
  readonly state: 'InProgress' | 'Waiting' | 'Succeeded' | 'Failed';
  readonly since: string;
  readonly reason: string;
  readonly message: string;
  readonly mayBeOff: boolean;
  /** What is known of the power, if the fence has ended and the machine is not seen on. */
  readonly power?: string;
  /** The node came back after this fence ended, and is down again. The result says nothing about the new outage. */
  readonly downAgain?: true;
  /** Its remediation was deleted before the node was fenced. It stays only to see that the power is on. */
  readonly calledOff?: true;
  /** Set while the fence waits after an error. */
  readonly lastError?: string;
  /** What the device's error probably means. */
  readonly hint?: string;
}

export function isCalledOff({ status }: Remediation): boolean {
  return findCondition(status?.conditions, FencingCondition.succeeded)?.reason === 'RemediationDeleted';
}

function aboutError(remediation: Remediation): Pick<FenceSummary, 'calledOff' | 'hint'> {
  return isCalledOff(remediation) ? { calledOff: true } : { hint: hintFor(remediation.status?.fencing?.lastError) };
}

function powerOf({ status }: Remediation, { downSince }: NodeRebootStatus): string | undefined {
  const poweredOn = findCondition(status?.conditions, FencingCondition.poweredOn);
  const isBack = status?.fencing?.phase === 'Finished' && downSince === undefined;
  return poweredOn?.status === 'True' || isBack ? undefined : poweredOn?.message;
}

export function fenceSummary(remediation: Remediation, status: NodeRebootStatus): FenceSummary {
  const { conditions, fencing } = remediation.status ?? {};
  const succeeded = findCondition(conditions, FencingCondition.succeeded);
  const waiting = findCondition(conditions, FencingCondition.waiting);
  const common = {
    remediation: keyOf(remediation.metadata),
    since: remediation.metadata.creationTimestamp,
    mayBeOff: mayBeOff(remediation),
    downAgain: isDownAgain(remediation, status) || undefined,
    ...aboutError(remediation),
  };
  if (succeeded && succeeded.status !== 'Unknown') {
    const state = succeeded.status === 'True' ? 'Succeeded' : 'Failed';
    const power = common.downAgain ? undefined : powerOf(remediation, status);
    return { ...common, state, reason: succeeded.reason, message: succeeded.message, power };
  }
  if (waiting?.status === 'True')
    return {
      ...common,
      state: 'Waiting',
      reason: waiting.reason,
      message: waiting.message,
      lastError: fencing?.lastError,
    };
  const reason = fencing?.phase ?? 'Pending';
  const doing = watchdogProgress(fencing) ?? reason;
  return {
    ...common,
    state: 'InProgress',
    reason,
    message: fencing?.lastError ? `${doing}, after: ${fencing.lastError}` : doing,
  };
}

/** The node is down again, and no remediation is about the new outage. */
export function isLeftUnfenced(fences: readonly FenceSummary[] | undefined): boolean {
  return fences?.every(({ downAgain }) => downAgain) ?? false;
}

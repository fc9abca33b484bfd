// What a fence driver answers. It is here because the decisions use it, and may not import a driver.

export interface CallFailure {
  /** `NodeRunning` ends the fence, since another attempt could reset a node that is back. */
  readonly cause:
    'TimedOut' | 'LoginRefused' | 'Unreachable' | 'Interrupted' | 'NotArmed' | 'NoWitness' | 'NodeRunning' | 'Failed';
  /** Redacted. */
  readonly message: string;
}

/** After a failure the command may have taken effect all the same, or may still do so, unless it `wasWithheld`. */
export type SwitchResult =
  /** `lastRenewal`: the success holds only for as long as the node's Lease stays at this. */
  | { readonly ok: true; readonly lastRenewal?: string }
  | { readonly ok: false; readonly failure: CallFailure; readonly wasWithheld?: true };

/** `PartlyOn`: of a device's several plugs, some are on and some are off. */
export type PowerStatus =
  { readonly power: 'On' | 'Off' | 'PartlyOn' } | { readonly power: 'Unknown'; readonly failure: CallFailure };

/** Who goes first when not everybody can, most urgent first. */
export const PRIORITIES = ['MachineOff', 'FirstAttempt', 'Retry', 'Check'] as const;
export type Priority = (typeof PRIORITIES)[number];

/** What a device says when it is asked which machine it switches. */
export type IdentityAnswer =
  /** `uuid` is as the device spells it, and unset if it has none. */
  | { readonly kind: 'Machine'; readonly uuid?: string }
  /** It has several systems, and its agent would pick one by position. */
  | { readonly kind: 'SeveralSystems' }
  /** It works through the node's own agent, and so reaches no other machine. */
  | { readonly kind: 'OwnAgent' }
  | { readonly kind: 'NoAnswer'; readonly message: string }
  /** Its kind of device cannot be asked. */
  | { readonly kind: 'Unsupported' };

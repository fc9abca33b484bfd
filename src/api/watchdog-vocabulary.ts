import { SECOND } from '../utils/duration.js';

export const WATCHDOG_AGENT = 'fence_rekindle_watchdog';
/** It may never grow: a new agent takes over a running watchdog under the terms that its predecessor stored. */
export const PERMIT_MS = 20 * SECOND;
/** With one witness, the death of a node that also serves the API would reset the other. */
export const MIN_WITNESSES = 2;
export const MAX_WITNESSES = 3;
export const MAX_REFUSALS = 64;

export const UNARMED_REASONS = [
  'Starting',
  'Stopping',
  'Work',
  'DeviceUnfit',
  'NoWitnesses',
  'WitnessesSilent',
] as const;

/** Why a fence by watchdog is called off. */
export const CALLED_OFF = {
  booted: 'It has booted again',
  renewed: 'It renewed its Lease after the fence order. The order is final, so its watchdog still resets it once',
} as const;

import { SECOND } from '../../utils/duration.js';
import { sameJson } from '../../utils/merge-patch.js';
import type { Effect } from './effects.js';
import type { FenceEvent } from './events.js';
import type { DeviceProblem, Facts, Memory, Recent, Session, SessionDevice } from './facts.js';
import type { State, Wait } from './state.js';

export type Decision =
  | { readonly kind: 'store'; readonly state: State }
  /** With no time, until something changes. */
  | { readonly kind: 'wait'; readonly until?: number }
  /** `intent` must be stored just before the effect. */
  | { readonly kind: 'effect'; readonly effect: Effect; readonly intent?: State };

/** What follows from an effect's result. What is unset stays as it was. */
export interface Outcome {
  readonly state?: State;
  readonly memory?: Memory;
  readonly recent?: Recent;
  readonly events?: readonly FenceEvent[];
  /** Nothing more is to be done until then, unless something changes. */
  readonly waitUntil?: number;
}

/** How often we look for what no watch tells us about. */
export const POLL_MS = 3 * SECOND;

export const store = (state: State): Decision => ({ kind: 'store', state });
export const perform = (effect: Effect, intent?: State): Decision => ({ kind: 'effect', effect, intent });

export function storeIfChanged(state: State, wanted: State): Decision | undefined {
  return sameJson(state, wanted) ? undefined : store(wanted);
}

/** Waits with the reason on the object. */
export function waitFor(state: State, { reason, message }: Wait, until?: number): Decision {
  return storeIfChanged(state, { ...state, waiting: { reason, message } }) ?? { kind: 'wait', until };
}

export function pollFor({ state, now }: Facts, waiting: Wait): Outcome {
  return { state: { ...state, waiting }, waitUntil: now + POLL_MS };
}

/** The open session if it is the one that is wanted, or else the decision to open that. */
export function sessionFor({ recent }: Facts, wanted: Omit<Effect<'openSession'>, 'type'>): Session | Decision {
  const { session } = recent;
  const paths = session?.devices.map(({ path }) => path);
  return session?.purpose === wanted.purpose && sameJson(paths, wanted.paths)
    ? session
    : perform({ type: 'openSession', ...wanted });
}

export function usableDevices(session: Session | undefined): SessionDevice[] {
  return session?.devices.filter((device): device is SessionDevice => !('problem' in device)) ?? [];
}

export function deviceProblems(session: Session | undefined): DeviceProblem[] {
  return session?.devices.filter((device) => 'problem' in device) ?? [];
}

/** Says which device a message is about, unless it is the main one. */
export function aboutDevice(path: string, message: string): string {
  return path ? `${path}: ${message}` : message;
}

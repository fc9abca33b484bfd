import type { FailureReason, WaitReason } from '../../api/fencing-vocabulary.js';
import type { Fencing, PinnedDevice, SwitchedDevice } from '../../api/remediation-status.js';
import { parseTimestamp } from '../../utils/timestamp.js';

export interface Cause<Reason extends string> {
  readonly reason: Reason;
  readonly message: string;
}
export type Failure = Cause<FailureReason>;
export type Wait = Cause<WaitReason>;
/** What became of the annotation `rekindle.dev/confirmed-off`. */
export type Verdict = Cause<'Accepted' | 'Checking' | 'NodeReady' | 'NodeStillRunning' | 'WrongNode'>;

/** A remediation's progress: `status.fencing`, and what only its conditions hold. */
export interface State extends Readonly<Fencing> {
  readonly released?: boolean;
  readonly failure?: Failure;
  readonly waiting?: Wait;
  readonly verdict?: Verdict;
}

/** `Succeeded` is True or False. */
export function isDecided({ released, failure }: State): boolean {
  return released === true || failure !== undefined;
}

/** Between the first attempt and the end of the release. Nothing may switch the machine on then. */
export function isActive({ phase }: Pick<State, 'phase'>): boolean {
  return phase === 'PoweringOff' || phase === 'Confirming' || phase === 'Releasing';
}

/** It is waiting for the node to miss a renewal. */
export function readsLease({ phase, heartbeat, verdict }: State): boolean {
  return phase === 'Confirming' || heartbeat !== undefined || verdict?.reason === 'Checking';
}

/** The devices that we still have to see on again. */
export function owedDevices({ switched = [] }: Pick<State, 'switched'>): SwitchedDevice[] {
  return switched.filter(({ restore }) => restore === 'Owed');
}

/** A time that is not set lies in the past. */
export function timeOf(timestamp: string | undefined): number {
  return parseTimestamp(timestamp) ?? -Infinity;
}

/** Until when an `off` that was not confirmed may still land. */
export function offLandsUntil({ switched = [] }: State): number {
  return Math.max(...switched.map(({ watchUntil }) => timeOf(watchUntil)));
}

export function levelDevices({ levels, level = 0 }: State): readonly PinnedDevice[] {
  return levels?.[level]?.devices ?? [];
}

export function levelPaths(state: State): string[] {
  return levelDevices(state).map(({ path }) => path);
}

export function switchedAt({ switched = [] }: State, path: string): SwitchedDevice | undefined {
  return switched.find((device) => device.path === path);
}

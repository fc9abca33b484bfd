import { FencingAnnotation } from '../../api/fencing-vocabulary.js';
import type { Remediation } from '../../api/remediation.js';
import { keyOf } from '../../utils/kube-object.js';
import { takesConfirmation } from './confirmation.js';
import { isActive, owedDevices, readState, type State, timeOf } from './state.js';

/** Another remediation. */
export interface Peer {
  readonly key: string;
  readonly state: State;
  /** This process has let it start or switch on, which its status may not show yet. */
  readonly isClaimed: boolean;
  /** A person says that its machine is off, and that is still being weighed. */
  readonly awaitsConfirmation: boolean;
}

export function awaitsConfirmation({ metadata }: Remediation, state: State): boolean {
  const uid = metadata.annotations?.[FencingAnnotation.confirmedOff];
  return uid !== undefined && uid === state.nodeUid && !metadata.deletionTimestamp && takesConfirmation(state);
}

export function toPeer(remediation: Remediation, claimed: State | undefined): Peer | undefined {
  const state = claimed ?? readState(remediation.status);
  if (!state) return undefined;
  const key = keyOf(remediation.metadata);
  return { key, state, isClaimed: claimed !== undefined, awaitsConfirmation: awaitsConfirmation(remediation, state) };
}

/** From the start until the machine is on again. A power-on that keeps failing makes way for another device. */
export function isOperating({ state, isClaimed }: Peer): boolean {
  const isAboutToSwitchOn = !state.failures && owedDevices(state).some(({ power }) => power === 'Off');
  return isClaimed || isActive(state) || isAboutToSwitchOn;
}

/** Switching on now could wake the machine under a release, or against a person's word. */
export function forbidsPowerOn(peer: Peer): boolean {
  const isBeingWeighed = peer.awaitsConfirmation && peer.state.verdict?.reason !== 'WrongNode';
  return peer.isClaimed || isActive(peer.state) || isBeingWeighed;
}

/** A later fence, or a person, has settled that the machine stays off. */
export function overrulesPowerOn({ state: other }: Peer, state: State, createdAt: number): boolean {
  const since = other.proof === 'Person' ? createdAt : timeOf(state.startedAt);
  return other.leaveOff === true && other.fencedAt !== undefined && timeOf(other.fencedAt) >= since;
}

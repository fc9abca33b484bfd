import { FencingAnnotation } from '../../api/fencing-vocabulary.js';
import type { Remediation } from '../../api/remediation.js';
import { keyOf } from '../../utils/kube-object.js';
import type { Peer } from './facts.js';
import { isActive, owedDevices, type State, timeOf } from './state.js';
import { readState } from './status.js';

/** Whether a person's confirmation can still change anything. */
export function takesConfirmation(state: Pick<State, 'proof' | 'released' | 'phase'>): boolean {
  return state.proof !== 'Person' && !(state.released && state.phase === 'Finished');
}

export function awaitsConfirmation({ metadata }: Remediation, state: State): boolean {
  const uid = metadata.annotations?.[FencingAnnotation.confirmedOff];
  return uid !== undefined && uid === state.nodeUid && !metadata.deletionTimestamp && takesConfirmation(state);
}

/** `lock` is the state in which the remediation has locked its node, if it has. */
export function toPeer(remediation: Remediation, lock: State | undefined): Peer | undefined {
  const state = lock ?? readState(remediation.status);
  if (!state) return undefined;
  const key = keyOf(remediation.metadata);
  return { key, state, hasLock: lock !== undefined, awaitsConfirmation: awaitsConfirmation(remediation, state) };
}

/** It has seen the machine off, and still has to switch it on. */
function hasMachineOff({ state }: Peer): boolean {
  return owedDevices(state).some(({ power }) => power === 'Off');
}

/** From the start until the machine is on again. A power-on that keeps failing makes way for another device. */
export function isOperating(peer: Peer): boolean {
  return peer.hasLock || isActive(peer.state) || (!peer.state.failures && hasMachineOff(peer));
}

/** Its power-on is due. Fences that overtook it could keep the machine off one after the other. */
export function isAboutToSwitchOn({ state, awaitsConfirmation: isSaidOff }: Peer): boolean {
  return state.phase === 'PoweringOn' && !state.retryAt && !isSaidOff;
}

/** Switching on now could wake the machine under a release, or against a person's confirmation. */
export function forbidsPowerOn(peer: Peer): boolean {
  const isBeingChecked = peer.awaitsConfirmation && peer.state.verdict?.reason !== 'WrongNode';
  return peer.hasLock || isActive(peer.state) || isBeingChecked;
}

/** A later fence, or a person, has settled that the machine stays off. */
export function overrulesPowerOn({ state: other }: Peer, state: State, createdAt: number): boolean {
  const since = other.proof === 'Person' ? createdAt : timeOf(state.startedAt);
  // A fence that left a virtual machine off only because it found it off may have found our own `off`.
  const wasMeant = other.proof === 'Person' || other.action === 'off' || !other.switched?.some(({ wasOff }) => wasOff);
  return wasMeant && other.leaveOff === true && other.fencedAt !== undefined && timeOf(other.fencedAt) >= since;
}

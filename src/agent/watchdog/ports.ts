import type { KubeApi } from '../../kube/api.js';
import type { Clock } from '../../utils/clock.js';
import type { Logger } from '../../utils/logger.js';
import type { Store } from '../ports.js';
import type { WatchdogDevice } from './device.js';

export interface KeyPair {
  readonly publicKey: string;
  readonly privateKey: string;
}

export interface Signatures {
  newKeys(): KeyPair;
  /** Throws if the key is not one. */
  signer(privateKey: string): (data: Buffer) => Buffer;
  verify(publicKey: string, data: Buffer, signature: Buffer): boolean;
}

/** `host` is the sender's address without its port. What is returned goes back to the sender. */
export type Receiver = (message: Buffer, host: string) => Buffer | undefined;

/** Messages may be lost, late or forged. */
export interface Datagrams {
  send(address: string, message: Buffer): void;
  receive(receiver: Receiver): void;
}

/** In one file, so that a witness cannot forget a refusal and keep its identity. */
export interface WitnessState extends KeyPair {
  readonly refused: readonly string[];
}

export interface WatchdogPorts {
  readonly api: KubeApi;
  readonly clock: Clock;
  readonly log: Logger;
  /** Nobody must be able to guess the next one. */
  readonly newId: () => string;
  readonly signatures: Signatures;
  readonly witnessState: Store<WitnessState>;
  /** Two sockets, so that a flood of questions crowds out no answer. */
  readonly witnessSocket: Datagrams;
  readonly feederSocket: Datagrams;
  /** Unset if the agent is only a witness. */
  readonly device?: WatchdogDevice;
}

export interface WatchdogSettings {
  readonly nodeName: string;
  readonly bootId: string;
  /** Where others reach `witnessSocket`. */
  readonly address: string;
}

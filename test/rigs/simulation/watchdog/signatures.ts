import type { KeyPair, Signatures } from '../../../../src/agent/watchdog/ports.js';

const SIGNATURE_BYTES = 64;

/** A signature is a number in a list of all that was ever signed. So it costs little, and nobody can forge one. */
export class Notary implements Signatures {
  readonly #signed: { readonly key: string; readonly data: Buffer }[] = [];
  #keys = 0;

  newKeys(): KeyPair {
    const key = `key${++this.#keys}`;
    return { publicKey: key, privateKey: key };
  }

  signer(key: string): (data: Buffer) => Buffer {
    return (data) => {
      const signature = Buffer.allocUnsafe(SIGNATURE_BYTES);
      signature.writeUInt32LE(this.#signed.push({ key, data }) - 1);
      return signature;
    };
  }

  verify(key: string, data: Buffer, signature: Buffer): boolean {
    const entry = this.#signed[signature.readUInt32LE()];
    return entry?.key === key && (entry.data === data || entry.data.equals(data));
  }
}

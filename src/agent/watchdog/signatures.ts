import { createPrivateKey, createPublicKey, generateKeyPairSync, sign, verify } from 'node:crypto';
import type { Signatures } from './ports.js';

const der = (key: string) => ({ key: Buffer.from(key, 'base64'), format: 'der' }) as const;

export const ed25519: Signatures = {
  newKeys() {
    const { publicKey, privateKey } = generateKeyPairSync('ed25519', {
      publicKeyEncoding: { type: 'spki', format: 'der' },
      privateKeyEncoding: { type: 'pkcs8', format: 'der' },
    });
    return { publicKey: publicKey.toString('base64'), privateKey: privateKey.toString('base64') };
  },
  signer(privateKey) {
    const key = createPrivateKey({ ...der(privateKey), type: 'pkcs8' });
    return (data) => sign(null, data, key);
  },
  verify(publicKey, data, signature) {
    try {
      return verify(null, data, createPublicKey({ ...der(publicKey), type: 'spki' }), signature);
    } catch {
      // The key comes from another node, and may be anything.
      return false;
    }
  },
};

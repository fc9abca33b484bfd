// The certificate library throws on import without it.
import 'reflect-metadata';
import { createPrivateKey, KeyObject, webcrypto, X509Certificate } from 'node:crypto';
import { createSecureContext } from 'node:tls';
import * as x509 from '@peculiar/x509';

/** Both in PEM form. */
export interface KeyPair {
  readonly cert: string;
  readonly key: string;
}

export interface Certificate extends KeyPair {
  readonly expiresAt: number;
}

export interface CertificateSource {
  /** Until the signal aborts, calls `serve` with the certificate to use, whenever that may have changed. */
  run(serve: (certificate: Certificate) => void, signal: AbortSignal): Promise<void>;
}

// Valid from long ago, so that it works whatever the difference between our clock and the API server's.
const NOT_BEFORE = new Date('2020-01-01T00:00:00Z');
const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };

/** Self-signed and trusted directly, so there is no authority whose key could sign for other names. */
export async function issueCertificate(hostName: string, expiresAt: number): Promise<KeyPair> {
  const keys = await webcrypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);
  const certificate = await x509.X509CertificateGenerator.createSelfSigned(
    {
      // The name differs each time, because OpenSSL tries only the first of several certificates with one subject.
      name: [{ CN: [`rekindle webhook until ${new Date(expiresAt).toISOString()}`] }],
      notBefore: NOT_BEFORE,
      notAfter: new Date(expiresAt),
      keys,
      signingAlgorithm: ALGORITHM,
      extensions: [
        new x509.BasicConstraintsExtension(false, undefined, true),
        new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
        new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
        new x509.SubjectAlternativeNameExtension([{ type: 'dns', value: hostName }]),
      ],
    },
    webcrypto,
  );
  const key = KeyObject.from(keys.privateKey).export({ type: 'pkcs8', format: 'pem' }).toString();
  return { cert: `${certificate.toString('pem')}\n`, key };
}

/** Throws unless a TLS server can use the pair. */
export function readCertificate({ cert, key }: KeyPair): Certificate {
  let parsed: X509Certificate;
  try {
    parsed = new X509Certificate(cert);
  } catch (cause) {
    throw new Error('tls.crt is not a certificate in PEM form', { cause });
  }
  try {
    // To OpenSSL, no key at all, or one of another type than the certificate's, is not yet an error.
    if (!parsed.checkPrivateKey(createPrivateKey(key))) throw new Error('they do not match');
    createSecureContext({ cert, key });
  } catch (cause) {
    throw new Error('tls.key is not the key of tls.crt, in PEM form and with no passphrase', { cause });
  }
  return { cert, key, expiresAt: Date.parse(parsed.validTo) };
}

export function isForHost({ cert }: KeyPair, hostName: string): boolean {
  return new X509Certificate(cert).checkHost(hostName, { subject: 'never' }) !== undefined;
}

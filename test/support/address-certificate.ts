import 'reflect-metadata';
import { KeyObject, webcrypto } from 'node:crypto';
import * as x509 from '@peculiar/x509';

/** Self-signed, for a server that is reached by its IP address. */
export async function addressCertificate(address: string) {
  const signingAlgorithm = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
  const keys = await webcrypto.subtle.generateKey(signingAlgorithm, true, ['sign', 'verify']);
  const extensions = [new x509.SubjectAlternativeNameExtension([{ type: 'ip', value: address }])];
  const fields = { name: 'CN=test server', notAfter: new Date(4e12), keys, signingAlgorithm, extensions };
  const certificate = await x509.X509CertificateGenerator.createSelfSigned(fields, webcrypto);
  const key = KeyObject.from(keys.privateKey).export({ type: 'pkcs8', format: 'pem' }).toString();
  return { cert: certificate.toString('pem'), key };
}

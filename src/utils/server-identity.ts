import { X509Certificate } from 'node:crypto';
import { isIPv6 } from 'node:net';
import tls, { type PeerCertificate } from 'node:tls';

/** Without the brackets of an IPv6 address. */
export function hostOf({ hostname }: URL): string {
  return hostname.replace(/^\[|\]$/g, '');
}

/** Node's own check, except that some of its releases, such as 24.17 and 24.18, match no IPv6 address. */
export function checkServerIdentity(host: string, certificate: PeerCertificate): Error | undefined {
  if (isIPv6(host) && new X509Certificate(certificate.raw).checkIP(host) !== undefined) return undefined;
  return tls.checkServerIdentity(host, certificate);
}

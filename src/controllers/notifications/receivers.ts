import { type Secret, secrets } from '../../api/builtin.js';
import { notifications, type Receiver } from '../../api/notifications.js';
import { parseDestination } from '../../api/receivers/destination.js';
import type { KubeApi } from '../../kube/api.js';
import type { Failure } from '../../notify/attempt.js';
import type { Destination } from '../../notify/outbox.js';
import { decodeText } from '../../utils/decode-text.js';
import { messageOf } from '../../utils/errors.js';
import type { NotifyingPolicy } from './audiences.js';

const CA_KEY = 'ca.crt';

/** Read apart from the rest of the spec: a policy that is invalid elsewhere still has news to tell. */
export function receiversOf(policy: NotifyingPolicy | undefined): Receiver[] {
  return notifications.safeParse(policy?.spec?.notifications).data ?? [];
}

/** How events and metrics name a receiver. */
export function receiverName({ secretName, key }: Receiver): string {
  return `${secretName}/${key}`;
}

function certificatesIn(encoded: string): string | undefined {
  try {
    const pem = decodeText(Buffer.from(encoded, 'base64'));
    return pem.includes('-----BEGIN CERTIFICATE-----') ? pem : undefined;
  } catch {
    return undefined;
  }
}

export function destinationIn(
  secret: Secret | undefined,
  receiver: Receiver,
  namespace: string,
): Destination | Failure {
  const { secretName, key } = receiver;
  // Both may be about to appear, as when a secret store fills them in.
  if (!secret) return { problem: `there is no Secret ${secretName} in the namespace ${namespace}`, retry: true };
  const data = new Map(Object.entries(secret.data ?? {}));
  const url = data.get(key);
  if (url === undefined) return { problem: `Secret ${secretName} has no key ${key}`, retry: true };
  const encodedCa = data.get(CA_KEY);
  const ca = encodedCa ? certificatesIn(encodedCa) : undefined;
  if (encodedCa && !ca) return { problem: `${CA_KEY} in Secret ${secretName} is not a PEM certificate`, retry: false };
  try {
    return { compose: parseDestination(Buffer.from(url, 'base64')), ca };
  } catch (error) {
    return { problem: `the URL in Secret ${secretName} ${messageOf(error)}`, retry: false };
  }
}

/** Throws only if the API server cannot say. */
export async function readDestination(
  api: KubeApi,
  receiver: Receiver,
  namespace: string,
): Promise<Destination | Failure> {
  const secret = await api.get(secrets, { namespace, name: receiver.secretName });
  return destinationIn(secret, receiver, namespace);
}

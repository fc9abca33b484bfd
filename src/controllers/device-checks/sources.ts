import { type Secret, secrets } from '../../api/builtin.js';
import type { CacheSource } from '../../kube/cache.js';

/** Only names and versions. Annotations go too: `kubectl apply` keeps a copy of the data there. */
export function secretVersionSource(namespace: string): CacheSource<Secret> {
  const trim = ({ metadata: { name, uid, resourceVersion, creationTimestamp } }: Secret): Secret => ({
    metadata: { name, namespace, uid, resourceVersion, creationTimestamp },
  });
  return { resource: secrets, query: { namespace }, trim };
}

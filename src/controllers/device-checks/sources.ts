import { secrets } from '../../api/builtin.js';
import type { CacheSource } from '../../kube/cache.js';
import type { KubeObject } from '../../utils/kube-object.js';

/** Only names and versions. `kubectl apply` keeps a copy of the data in an annotation, hence the small pages. */
export function secretVersionSource(namespace: string): CacheSource<KubeObject> {
  const trim = ({ metadata: { name, uid, resourceVersion, creationTimestamp } }: KubeObject): KubeObject => ({
    metadata: { name, namespace, uid, resourceVersion, creationTimestamp },
  });
  return { resource: secrets, query: { namespace, metadataOnly: true }, pageSize: 25, trim };
}

import { secrets } from '../../api/builtin.js';
import type { CacheSource } from '../../kube/cache.js';
import type { KubeObject } from '../../utils/kube-object.js';

/** Controllers share a cache only if they pass the same source. */
const sources = new Map<string, CacheSource<KubeObject>>();

/** Only names and versions. `kubectl apply` keeps a copy of the data in an annotation, hence the small pages. */
export function secretVersionSource(namespace: string): CacheSource<KubeObject> {
  const trim = ({ metadata: { name, uid, resourceVersion, creationTimestamp } }: KubeObject): KubeObject => ({
    metadata: { name, namespace, uid, resourceVersion, creationTimestamp },
  });
  const source = sources.get(namespace) ?? {
    resource: secrets,
    query: { namespace, metadataOnly: true },
    pageSize: 25,
    trim,
  };
  sources.set(namespace, source);
  return source;
}

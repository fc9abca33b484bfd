import type { KubeApi } from '../../src/kube/api.js';
import { ApiError } from '../../src/kube/api-error.js';
import { keyOf, type KubeObject, type ObjectRef, type Resource } from '../../src/utils/kube-object.js';

type Fields = Record<string, unknown>;

export function applyMergePatch(target: unknown, patch: unknown): unknown {
  const isRecord = (value: unknown): value is Fields =>
    typeof value === 'object' && value !== null && !Array.isArray(value);
  if (!isRecord(patch)) return patch;
  const merged = new Map(Object.entries(isRecord(target) ? target : {}));
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) merged.delete(key);
    else if (value !== undefined) merged.set(key, applyMergePatch(merged.get(key), value));
  }
  return Object.fromEntries(merged);
}

/** Single objects in memory, with the API server's rules for resource versions. It has no lists and no watches. */
export function objectStore() {
  const objects = new Map<string, KubeObject>();
  const writes: string[] = [];
  let version = 0;
  const key = (resource: Resource, ref: ObjectRef) => `${resource.kind} ${keyOf(ref)}`;
  const save = (name: string, object: unknown) => {
    const saved = applyMergePatch(object, { metadata: { resourceVersion: String(++version) } }) as KubeObject;
    objects.set(name, saved);
    writes.push(name);
    return structuredClone(saved);
  };
  const api = {
    get: async (resource: Resource, ref: ObjectRef) => structuredClone(objects.get(key(resource, ref))),
    delete: async (resource: Resource, ref: ObjectRef) => objects.delete(key(resource, ref)),
    async create(resource: Resource, draft: KubeObject) {
      const name = key(resource, draft.metadata);
      if (objects.has(name)) throw new ApiError(409);
      return save(name, applyMergePatch(draft, { metadata: { uid: `uid-${version}` } }));
    },
    async patch(resource: Resource, ref: ObjectRef, patch: Partial<KubeObject>) {
      const current = objects.get(key(resource, ref));
      if (!current) throw new ApiError(404);
      const expected = patch.metadata?.resourceVersion;
      if (expected && expected !== current.metadata.resourceVersion) throw new ApiError(409);
      return save(key(resource, ref), applyMergePatch(current, patch));
    },
  };
  return { api: api as unknown as KubeApi, writes };
}

import type { KubeObject, Resource } from '../utils/kube-object.js';
import { mergePatch } from '../utils/merge-patch.js';
import type { KubeApi } from './api.js';
import { isConflict, isNotFound } from './api-error.js';

const MAX_ATTEMPTS = 8;

/** Writes the difference, if there is one. Throws a conflict if the object has changed since it was read. */
export async function updateStatus<T extends KubeObject & { readonly status?: object }>(
  api: KubeApi,
  resource: Resource<T>,
  object: T,
  status: NonNullable<T['status']>,
): Promise<T> {
  const patch = mergePatch(object.status ?? {}, status);
  if (!patch) return object;
  const metadata = { resourceVersion: object.metadata.resourceVersion };
  return api.patch(resource, object.metadata, { metadata, status: patch }, { subresource: 'status' });
}

/**
 * Writes what `change` alters outside the status, guarded by the resource version. After a conflict it reads the object
 * again and asks `change` anew. Undefined if the object is gone, or another one now has its name.
 */
export async function updateObject<T extends KubeObject>(
  api: KubeApi,
  resource: Resource<T>,
  object: T,
  change: (current: T) => T,
): Promise<T | undefined> {
  let current: T | undefined = object;
  for (let attempt = 1; current?.metadata.uid === object.metadata.uid; attempt++) {
    const patch = mergePatch(current, change(current));
    if (!patch) return current;
    const metadata = { ...(patch.metadata as object | undefined), resourceVersion: current.metadata.resourceVersion };
    try {
      return await api.patch(resource, object.metadata, { ...patch, metadata });
    } catch (error) {
      if (isNotFound(error)) return undefined;
      if (!isConflict(error) || attempt === MAX_ATTEMPTS) throw error;
    }
    current = await api.get(resource, object.metadata);
  }
  return undefined;
}

export function withFinalizer<T extends KubeObject>(object: T, finalizer: string): T {
  const finalizers = object.metadata.finalizers ?? [];
  if (finalizers.includes(finalizer)) return object;
  return { ...object, metadata: { ...object.metadata, finalizers: [...finalizers, finalizer] } };
}

export function withoutFinalizer<T extends KubeObject>(object: T, finalizer: string): T {
  const finalizers = object.metadata.finalizers?.filter((other) => other !== finalizer);
  return { ...object, metadata: { ...object.metadata, finalizers } };
}

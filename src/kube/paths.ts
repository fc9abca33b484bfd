import type { ObjectRef, Resource } from '../utils/kube-object.js';
import { ApiError } from './api-error.js';

function segment(name: string): string {
  // An empty name, or dots, would address the whole collection or its parent.
  if (/^\.{0,2}$|[/%\p{Surrogate}]/u.test(name))
    throw new ApiError(404, { message: `"${name}" cannot be the name of an object` });
  return encodeURIComponent(name);
}

export function collectionPath({ apiVersion, plural, namespaced }: Resource, namespace?: string): string {
  const scope = namespaced && namespace !== undefined ? `/namespaces/${segment(namespace)}` : '';
  return `/${apiVersion.includes('/') ? 'apis' : 'api'}/${apiVersion}${scope}/${plural}`;
}

export function objectPath(resource: Resource, { name, namespace }: ObjectRef, subresource?: string): string {
  return `${collectionPath(resource, namespace)}/${segment(name)}${subresource ? `/${subresource}` : ''}`;
}

export function withQuery(path: string, parameters: Readonly<Record<string, string | number | undefined>>): string {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(parameters)) if (value) query.set(name, String(value));
  return query.size > 0 ? `${path}?${query.toString()}` : path;
}

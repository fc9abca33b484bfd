import type { Resource } from '../utils/kube-object.js';

export type Verb = 'get' | 'list' | 'watch' | 'create' | 'update' | 'patch' | 'delete';

/** One RBAC rule. */
export interface Permission {
  readonly apiGroups: readonly string[];
  readonly resources: readonly string[];
  readonly verbs: readonly Verb[];
  readonly resourceNames?: readonly string[];
}

/** What one part of the controller needs. */
export interface Permissions {
  readonly cluster: readonly Permission[];
  /** In the controller's own namespace. */
  readonly namespace: readonly Permission[];
}

export function groupOf({ apiVersion }: Resource): string {
  return apiVersion.includes('/') ? apiVersion.slice(0, apiVersion.indexOf('/')) : '';
}

export function allow(resource: Resource, verbs: readonly Verb[], subresource?: string): Permission {
  return {
    apiGroups: [groupOf(resource)],
    resources: [subresource ? `${resource.plural}/${subresource}` : resource.plural],
    verbs,
  };
}

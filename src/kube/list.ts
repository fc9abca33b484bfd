import type { KubeObject, Resource } from '../utils/kube-object.js';
import type { CallOptions, KubeApi, Query } from './api.js';

const PAGE_SIZE = 250;

export interface ListOptions<T> extends CallOptions {
  /** Applied page by page, so that only one page of whole objects is ever in memory. */
  readonly trim?: (object: T) => T;
}

export async function listSnapshot<T extends KubeObject>(
  api: KubeApi,
  resource: Resource<T>,
  query: Query = {},
  { trim, ...options }: ListOptions<T> = {},
): Promise<{ items: T[]; resourceVersion: string }> {
  const items: T[] = [];
  let token: string | undefined;
  for (;;) {
    const page = await api.listPage(resource, { ...query, limit: PAGE_SIZE, continue: token }, options);
    for (const item of page.items) items.push(trim ? trim(item) : item);
    if (!page.continue) return { items, resourceVersion: page.resourceVersion };
    token = page.continue;
  }
}

/** Every page of a list, read from the API server. */
export async function list<T extends KubeObject>(
  api: KubeApi,
  resource: Resource<T>,
  query?: Query,
  options?: ListOptions<T>,
): Promise<T[]> {
  return (await listSnapshot(api, resource, query, options)).items;
}

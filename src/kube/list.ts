import type { KubeObject, Resource } from '../utils/kube-object.js';
import { TooLargeError } from '../utils/read-bounded.js';
import type { CallOptions, KubeApi, Query } from './api.js';

const PAGE_SIZE = 250;

export interface ListOptions<T> extends CallOptions {
  /** Applied page by page, so that only one page of whole objects is ever in memory. */
  readonly trim?: (object: T) => T;
  readonly pageSize?: number;
}

const isTooLarge = (error: unknown): boolean => error instanceof Error && error.cause instanceof TooLargeError;

interface PageOptions<T> extends Omit<ListOptions<T>, 'trim'> {
  readonly onPage: (items: readonly T[]) => void;
}

/** Resolves with the list's `resourceVersion`. */
export async function readPages<T extends KubeObject>(
  api: KubeApi,
  resource: Resource<T>,
  query: Query,
  { onPage, pageSize = PAGE_SIZE, ...options }: PageOptions<T>,
): Promise<string> {
  let token: string | undefined;
  for (let limit = pageSize; ;) {
    const page = await api.listPage(resource, { ...query, limit, continue: token }, options).catch((error: unknown) => {
      if (limit === 1 || !isTooLarge(error)) throw error;
    });
    if (!page) {
      // The server counts objects, not bytes, and one object can have over a MiB.
      limit = Math.ceil(limit / 10);
      continue;
    }
    onPage(page.items);
    if (!page.continue) return page.resourceVersion;
    token = page.continue;
  }
}

export async function listSnapshot<T extends KubeObject>(
  api: KubeApi,
  resource: Resource<T>,
  query: Query = {},
  { trim, ...options }: ListOptions<T> = {},
): Promise<{ items: T[]; resourceVersion: string }> {
  const items: T[] = [];
  const onPage = (page: readonly T[]): void => {
    for (const item of page) items.push(trim ? trim(item) : item);
  };
  return { items, resourceVersion: await readPages(api, resource, query, { ...options, onPage }) };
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

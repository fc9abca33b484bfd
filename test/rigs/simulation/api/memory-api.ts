import { pods } from '../../../../src/api/builtin.js';
import type * as api from '../../../../src/kube/api.js';
import { keyOf, type KubeObject, type ObjectRef, type Resource } from '../../../../src/utils/kube-object.js';
import type { MergePatch } from '../../../../src/utils/merge-patch.js';
import type { Process } from '../world/process.js';
import { evict } from './eviction.js';
import { filterOf } from './query.js';
import { request } from './request.js';
import type { Store } from './store.js';
import { Watch } from './watch.js';

const VERSION: Resource = { apiVersion: '', kind: 'Version', plural: 'version', namespaced: false };

/** One process's client of the store, over a network that fails as the world's weather says. */
export class MemoryApi implements api.KubeApi {
  readonly #process: Process;
  readonly #store: Store;

  constructor(process: Process) {
    this.#process = process;
    this.#store = process.world.store;
  }

  get<T extends KubeObject>(resource: Resource<T>, ref: ObjectRef, options?: api.CallOptions): Promise<T | undefined> {
    const { world } = this.#process;
    const call = { verb: 'get', resource, namespace: ref.namespace, options };
    if (resource.kind === 'Secret' && this.#process.refusalOf('get', resource)) world.secretMissedAt = world.now;
    return request(this.#process, call, () => {
      const found = this.#store.get(resource, keyOf(ref));
      if (resource.kind === 'Secret' && !found) world.secretMissedAt = world.now;
      return found;
    });
  }

  /** A server may ignore the limit, and this one does. */
  listPage<T extends KubeObject>(
    resource: Resource<T>,
    query: api.PageQuery,
    options?: api.CallOptions,
  ): Promise<api.Page<T>> {
    return request(this.#process, { verb: 'list', resource, options }, () => ({
      items: this.#store.all(resource).filter(filterOf(query)),
      resourceVersion: String(this.#store.version),
    }));
  }

  create<T extends KubeObject>(resource: Resource<T>, draft: api.Draft<T>, options?: api.CallOptions): Promise<T> {
    return request(this.#process, { verb: 'create', resource, options }, (by) =>
      this.#store.create(resource, draft, by),
    );
  }

  patch<T extends KubeObject>(
    resource: Resource<T>,
    ref: ObjectRef,
    patch: MergePatch,
    options?: api.WriteOptions,
  ): Promise<T> {
    return request(this.#process, { verb: 'patch', resource, options }, (by) =>
      options?.subresource
        ? this.#store.patchStatus(resource, ref, patch, by)
        : this.#store.patch(resource, ref, patch, by),
    );
  }

  delete(resource: Resource, ref: ObjectRef, options?: api.DeleteOptions): Promise<boolean> {
    return request(this.#process, { verb: 'delete', resource, options }, (by) =>
      this.#store.delete(resource, ref, options, by),
    );
  }

  evict(pod: ObjectRef, options: api.DeleteOptions): Promise<void> {
    return request(this.#process, { verb: 'evict', resource: pods, options }, (by) =>
      evict(this.#store, pod, options, by),
    );
  }

  async watch<T extends KubeObject>(
    resource: Resource<T>,
    query: api.Query,
    options: api.WatchOptions<T>,
  ): Promise<void> {
    try {
      const filter = await request(this.#process, { verb: 'watch', resource, options }, () => filterOf(query));
      await new Watch(this.#process, resource, filter, options).run();
    } catch (error) {
      if (!options.signal.aborted) throw error;
    }
  }

  version(options?: api.CallOptions): Promise<api.VersionInfo> {
    const version = { major: '1', minor: '34', gitVersion: 'v1.34.3' };
    return request(this.#process, { verb: 'get', resource: VERSION, options }, () => version);
  }
}

import { childController } from '../utils/abort.js';
import type { CallOptions, KubeApi } from './api.js';
import type { Term } from './leader-election.js';

/** An API that starts no call after the term is over, and abandons those that are under way. */
export function apiForTerm(api: KubeApi, term: Term): KubeApi {
  async function during<O extends CallOptions, R>(options: O, call: (options: O) => Promise<R>): Promise<R> {
    term.assertLeading();
    if (!options.signal) return call({ ...options, signal: term.signal });
    const both = childController(term.signal, options.signal);
    try {
      return await call({ ...options, signal: both.signal });
    } finally {
      both.abort();
    }
  }
  return {
    followers: api.followers,
    get: (resource, ref, options = {}) => during(options, (bound) => api.get(resource, ref, bound)),
    listPage: (resource, query, options = {}) => during(options, (bound) => api.listPage(resource, query, bound)),
    create: (resource, draft, options = {}) => during(options, (bound) => api.create(resource, draft, bound)),
    patch: (resource, ref, patch, options = {}) => during(options, (bound) => api.patch(resource, ref, patch, bound)),
    delete: (resource, ref, options = {}) => during(options, (bound) => api.delete(resource, ref, bound)),
    evict: (pod, options) => during(options, (bound) => api.evict(pod, bound)),
    watch: (resource, query, options) => during(options, (bound) => api.watch(resource, query, bound)),
    version: (options = {}) => during(options, (bound) => api.version(bound)),
  };
}

/** Stands for a cache that holds at most one object, named a. */
export function cacheOfOne() {
  const listeners = [];
  let object;
  return {
    get: () => object,
    untilListed: async () => undefined,
    remember: (now) => (object = now),
    values: () => (object ? [object] : []),
    onChange: (listener) => listeners.push(listener),
    put(now) {
      const before = object;
      object = now;
      for (const listener of listeners) listener('a', now, before);
    },
  };
}

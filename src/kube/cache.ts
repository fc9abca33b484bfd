import { childController } from '../utils/abort.js';
import { backoff } from '../utils/backoff.js';
import { type Cancel, type Clock, sleep } from '../utils/clock.js';
import { MINUTE, SECOND } from '../utils/duration.js';
import { messageOf } from '../utils/errors.js';
import { keyOf, type KubeObject, type Resource } from '../utils/kube-object.js';
import type { Logger } from '../utils/logger.js';
import { sameJson } from '../utils/merge-patch.js';
import type { KubeApi, Query, WatchEvent } from './api.js';
import { hasStatus, isNotFound, UnreadableWatchError } from './api-error.js';
import { listSnapshot } from './list.js';
import { isRoutineEnd, type WatchEnd } from './watch-end.js';

export interface CacheSource<T extends KubeObject> {
  readonly resource: Resource<T>;
  readonly query?: Query;
  /** For objects that are often large. */
  readonly pageSize?: number;
  /** For collections that change hundreds of times a second. See `WatchOptions`. */
  readonly restMs?: number;
  /** Keeps only the fields in use. The default drops `managedFields`. */
  readonly trim?: (object: T) => T;
}

export interface CachePorts {
  readonly api: KubeApi;
  readonly clock: Clock;
  readonly log: Logger;
}

/** `now` is undefined after a deletion, `before` for a new object. */
type ChangeListener<T> = (key: string, now: T | undefined, before: T | undefined) => void;

export function withoutManagedFields<T extends KubeObject>(object: T): T {
  return { ...object, metadata: { ...object.metadata, managedFields: undefined } };
}

export const LISTENER_FAILED = 'cannot handle a change';

/** After a longer gap between two watches, the API server may have been away without our seeing it. */
const MAX_GAP_MS = 20 * SECOND;

/** Resource versions are decimal numbers. They only grow, until etcd is restored. */
function isNewer(version: string, than: string): boolean {
  return version.length === than.length ? version > than : version.length > than.length;
}

/** A local copy of a collection, kept up by list and watch. */
export class Cache<T extends KubeObject> {
  readonly #source: CacheSource<T>;
  readonly #trim: (object: T) => T;
  readonly #ports: CachePorts;
  readonly #objects = new Map<string, T>();
  readonly #changeListeners = new Set<ChangeListener<T>>();
  readonly #stateListeners = new Set<() => void>();
  readonly #firstList: Promise<void>;
  #markListed: () => void = () => undefined;
  /** Every copy that was ever kept. */
  readonly #copies = new WeakSet<T>();
  #version = '';
  #mustList = true;
  /** When the last list or watch ended. On the monotonic clock, like the next. */
  #pausedAt = 0;
  #listAgainAt: number | undefined;
  #lastEnd: WatchEnd | undefined;
  #lists = 0;
  #problem: string | undefined = 'not listed yet';

  constructor(source: CacheSource<T>, ports: CachePorts) {
    this.#source = source;
    this.#trim = source.trim ?? withoutManagedFields;
    this.#ports = ports;
    this.#firstList = new Promise((resolve) => (this.#markListed = resolve));
  }

  /** True once the first list is in. Before that, absence means nothing. */
  get listed(): boolean {
    return this.#lists > 0;
  }

  /** How many lists have come in. Each but the first follows a break in the watch. */
  get lists(): number {
    return this.#lists;
  }

  /** Why the copy may be out of date. Undefined while the watch is open. */
  get problem(): string | undefined {
    return this.#problem;
  }

  get size(): number {
    return this.#objects.size;
  }

  /** The key is that of `keyOf`. */
  get(key: string): T | undefined {
    return this.#objects.get(key);
  }

  values(): IterableIterator<T> {
    return this.#objects.values();
  }

  /** Also resolves when the cache stops without ever having listed. */
  untilListed(): Promise<void> {
    return this.#firstList;
  }

  /** The listener is first told of every object that is already here. */
  onChange(listener: ChangeListener<T>): Cancel {
    for (const [key, object] of this.#objects) this.#tell(() => listener(key, object, undefined), key);
    this.#changeListeners.add(listener);
    return () => this.#changeListeners.delete(listener);
  }

  /** Called when `problem` comes or goes. */
  onStateChange(listener: () => void): Cancel {
    this.#stateListeners.add(listener);
    return () => this.#stateListeners.delete(listener);
  }

  /** Takes in the reply to our own read or write, so that we never act on a copy older than that. */
  remember(object: T): void {
    // An update that had nothing to write hands back our own copy, which may be from before a restore.
    if (this.#copies.has(object)) return;
    // If the watch is already past this version, it may have reported the object's deletion since.
    if (isNewer(object.metadata.resourceVersion, this.#version)) this.#store(this.#trim(object));
  }

  async run(signal: AbortSignal): Promise<void> {
    const { api, clock } = this.#ports;
    const follower = { resource: this.#source.resource.plural, isUp: () => this.#problem === undefined };
    api.followers?.add(follower);
    for (let failures = 0; !signal.aborted;) {
      const started = clock.monotonic();
      try {
        if (this.#mustList) await this.#list(signal);
        await this.#watch(signal);
        this.#setProblem('the watch is being renewed');
      } catch (error) {
        this.#report(error, signal);
        if (hasStatus(error, 429)) await sleep(clock, Math.min(error.retryAfterMs ?? 0, 30 * SECOND), signal);
      }
      failures = clock.monotonic() - started > 5 * SECOND ? 0 : failures + 1;
      if (failures > 0) await sleep(clock, backoff(failures, 100, 3 * SECOND), signal);
    }
    api.followers?.delete(follower);
    this.#markListed();
  }

  async #list(signal: AbortSignal): Promise<void> {
    const { resource, query, pageSize } = this.#source;
    const { api, clock, log } = this.#ports;
    const earlier = new Map(this.#objects);
    const options = { signal, pageSize, trim: this.#trim, timeoutMs: 60 * SECOND };
    const { items, resourceVersion } = await listSnapshot(api, resource, query, options);
    const known = [this.#version, ...[...earlier.values()].map(({ metadata }) => metadata.resourceVersion)];
    const wentBack = known.some((version) => isNewer(version, resourceVersion));
    if (wentBack) log.warn({ resource: resource.plural }, 'resource versions went back, as after a restore of etcd');
    // A reply from before the restore may still reach `remember`, and would hide the changes that follow.
    this.#listAgainAt = wentBack ? clock.monotonic() + MINUTE : undefined;
    this.#version = resourceVersion;
    const listed = new Map(items.map((item) => [keyOf(item.metadata), item]));
    for (const key of new Set([...this.#objects.keys(), ...listed.keys()])) {
      const kept = this.#objects.get(key);
      // Only what we wrote during the list can be newer than it. Anything else goes, even back in time.
      const writtenSince = kept && kept !== earlier.get(key) && isNewer(kept.metadata.resourceVersion, resourceVersion);
      if (!writtenSince) this.#replace(key, listed.get(key));
    }
    this.#mustList = false;
    this.#pausedAt = clock.monotonic();
    this.#lists++;
    this.#markListed();
  }

  async #watch(signal: AbortSignal): Promise<void> {
    const { api, clock } = this.#ports;
    const stream = childController(signal);
    const stopToList = (): void => {
      this.#mustList = true;
      stream.abort();
    };
    const cancelTimer =
      this.#listAgainAt === undefined ? undefined : clock.after(this.#listAgainAt - clock.monotonic(), stopToList);
    let openedAt: number | undefined;
    let heardAt: number | undefined;
    try {
      await api.watch(this.#source.resource, this.#source.query ?? {}, {
        resourceVersion: this.#version,
        signal: stream.signal,
        restMs: this.#source.restMs,
        onOpen: () => {
          openedAt = clock.monotonic();
          if (openedAt - this.#pausedAt > MAX_GAP_MS) stopToList();
          else this.#setProblem(undefined);
        },
        onEvent: (event) => {
          heardAt = clock.monotonic();
          if (!stream.signal.aborted) this.#apply(event);
        },
      });
      this.#noteEnd(false, openedAt, heardAt);
    } catch (error) {
      // A server that turns the watch away is running, and a list before each try would only add to its load.
      if (openedAt !== undefined || !hasStatus(error, 401, 403, 429)) this.#noteEnd(true, openedAt, heardAt);
      // 410: our version is too old.
      this.#mustList ||= hasStatus(error, 404, 410, 504) || error instanceof UnreadableWatchError;
      throw error;
    } finally {
      cancelTimer?.();
      stream.abort();
    }
  }

  #noteEnd(broke: boolean, openedAt: number | undefined, heardAt: number | undefined): void {
    const now = this.#ports.clock.monotonic();
    const end = { broke, lastedMs: now - (openedAt ?? now), idleMs: now - (heardAt ?? openedAt ?? now) };
    this.#mustList ||= !isRoutineEnd(end, this.#lastEnd);
    this.#lastEnd = end;
    this.#pausedAt = now;
  }

  #apply({ type, object }: WatchEvent<T>): void {
    this.#version = object.metadata.resourceVersion;
    if (type === 'BOOKMARK') return;
    const key = keyOf(object.metadata);
    if (type !== 'DELETED') this.#store(this.#trim(object));
    else if (!isNewer(this.#objects.get(key)?.metadata.resourceVersion ?? '', this.#version))
      this.#replace(key, undefined);
  }

  #store(object: T): void {
    const key = keyOf(object.metadata);
    const kept = this.#objects.get(key)?.metadata.resourceVersion ?? '';
    if (isNewer(object.metadata.resourceVersion, kept)) this.#replace(key, object);
  }

  #replace(key: string, object: T | undefined): void {
    const before = this.#objects.get(key);
    // After a restore, one version can stand for two different states.
    if (before?.metadata.resourceVersion === object?.metadata.resourceVersion && sameJson(before, object)) return;
    if (object) {
      this.#objects.set(key, object);
      this.#copies.add(object);
    } else this.#objects.delete(key);
    for (const listener of this.#changeListeners) this.#tell(() => listener(key, object, before), key);
  }

  /** A listener that throws must stop neither the watch nor the other listeners. */
  #tell(listener: () => void, key?: string): void {
    try {
      listener();
    } catch (error) {
      const { kind } = this.#source.resource;
      this.#ports.log.error({ kind, key, error: messageOf(error) }, LISTENER_FAILED);
    }
  }

  #report(error: unknown, signal: AbortSignal): void {
    if (signal.aborted) return;
    const { plural } = this.#source.resource;
    const problem = isNotFound(error) ? `the cluster does not know ${plural}: install the CRDs` : messageOf(error);
    if (problem !== this.#problem) {
      this.#ports.log[hasStatus(error, 410) ? 'debug' : 'warn'](
        { resource: plural, error: problem },
        'cannot watch; retrying',
      );
    }
    this.#setProblem(problem);
  }

  #setProblem(problem: string | undefined): void {
    const changed = (problem === undefined) !== (this.#problem === undefined);
    this.#problem = problem;
    if (changed) for (const listener of this.#stateListeners) this.#tell(listener);
  }
}

import type { KubeObject, ObjectMeta, ObjectRef, Resource } from '../utils/kube-object.js';
import type { MergePatch } from '../utils/merge-patch.js';

export interface CallOptions {
  readonly signal?: AbortSignal;
  /** Limits the whole call, pauses after a 429 included. */
  readonly timeoutMs?: number;
}

export interface WriteOptions extends CallOptions {
  readonly subresource?: 'status' | 'scale';
}

export interface Query {
  /** Unset: all namespaces. */
  readonly namespace?: string;
  readonly labelSelector?: string;
  readonly fieldSelector?: string;
  /** The server then sends each object's `metadata` and nothing else. */
  readonly metadataOnly?: boolean;
}

export interface PageQuery extends Query {
  readonly limit?: number;
  readonly continue?: string;
}

export interface Page<T> {
  readonly items: readonly T[];
  readonly resourceVersion: string;
  readonly continue?: string;
}

export interface WatchEvent<T> {
  /** A bookmark's object holds nothing but its `resourceVersion`. */
  readonly type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK';
  readonly object: T;
}

export interface WatchOptions<T> {
  readonly resourceVersion: string;
  readonly signal: AbortSignal;
  /** A rest after each catching up. Events then come that much later, in batches, which cost far less each. */
  readonly restMs?: number;
  readonly onOpen?: () => void;
  readonly onEvent: (event: WatchEvent<T>) => void;
}

export interface DeleteOptions extends CallOptions {
  /** A name is not an identity: with these, an object that was replaced or changed gives a 409. */
  readonly uid?: string;
  readonly resourceVersion?: string;
  readonly gracePeriodSeconds?: number;
}

/** An object before the server has stored it. */
export type Draft<T extends KubeObject> = Omit<T, 'metadata'> & {
  readonly metadata: Partial<ObjectMeta> & { readonly generateName?: string };
};

export interface VersionInfo {
  readonly major: string;
  readonly minor: string;
  readonly gitVersion: string;
  readonly emulationMajor?: string;
  readonly emulationMinor?: string;
}

/** A cache that is running. */
export interface Follower {
  /** The plural, such as `nodes`. */
  readonly resource: string;
  readonly isUp: () => boolean;
}

/** Everything we ask of Kubernetes. Reads are never served from a cache. A refusal throws an `ApiError`. */
export interface KubeApi {
  /** Each cache enters itself here, so that none can be left out of the metrics. */
  readonly followers?: Set<Follower>;
  /** Undefined if there is no such object. */
  get<T extends KubeObject>(resource: Resource<T>, ref: ObjectRef, options?: CallOptions): Promise<T | undefined>;
  listPage<T extends KubeObject>(resource: Resource<T>, query: PageQuery, options?: CallOptions): Promise<Page<T>>;
  create<T extends KubeObject>(resource: Resource<T>, draft: Draft<T>, options?: CallOptions): Promise<T>;
  /** A `metadata.resourceVersion` in the patch is a precondition. */
  patch<T extends KubeObject>(
    resource: Resource<T>,
    ref: ObjectRef,
    patch: MergePatch,
    options?: WriteOptions,
  ): Promise<T>;
  /** False if it was already gone. */
  delete(resource: Resource, ref: ObjectRef, options?: DeleteOptions): Promise<boolean>;
  /** A 429 is thrown, not retried: here it usually comes from a PodDisruptionBudget. */
  evict(pod: ObjectRef, options: DeleteOptions): Promise<void>;
  /** Resolves when the stream ends, falls silent or is aborted; the caller then watches again. */
  watch<T extends KubeObject>(resource: Resource<T>, query: Query, options: WatchOptions<T>): Promise<void>;
  version(options?: CallOptions): Promise<VersionInfo>;
}

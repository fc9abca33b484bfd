import type { IncomingMessage } from 'node:http';
import { childController } from '../utils/abort.js';
import { backoff } from '../utils/backoff.js';
import { type Clock, sleep, systemClock } from '../utils/clock.js';
import { formatDuration, SECOND } from '../utils/duration.js';
import type { KubeObject, ObjectRef, Resource } from '../utils/kube-object.js';
import type { MergePatch } from '../utils/merge-patch.js';
import type * as api from './api.js';
import { ApiError, type FailureStatus, hasStatus, isNotFound, readFailure } from './api-error.js';
import type { Connection } from './connection.js';
import { collectionPath, objectPath, withQuery } from './paths.js';
import { chunksOf, type HttpRequest, readBody, Transport } from './transport.js';
import { watchDecoder } from './watch-stream.js';

const REQUEST_TIMEOUT_MS = 15 * SECOND;
// A healthy watch gets a bookmark each minute, unless nothing at all is written to etcd.
const WATCH_SILENCE_MS = 75 * SECOND;
const UNAUTHORIZED = 'Unauthorized: the API server does not accept these credentials. Check that they are current.';
const TIMED_OUT = new Error('timed out');
const pods: Resource = { apiVersion: 'v1', kind: 'Pod', plural: 'pods', namespaced: true };

interface ClientOptions {
  readonly clock?: Clock;
  readonly userAgent?: string;
}

async function refusal(response: IncomingMessage): Promise<ApiError> {
  const text = await readBody(response);
  let status: FailureStatus;
  try {
    status = readFailure(JSON.parse(text));
  } catch {
    status = { message: `the API server answered ${response.statusCode ?? 0}: ${text.trim().slice(0, 200)}` };
  }
  const asked = Number(response.headers['retry-after']);
  const details = { ...status.details, retryAfterSeconds: asked > 0 ? asked : status.details?.retryAfterSeconds };
  const message = response.statusCode === 401 ? UNAUTHORIZED : status.message;
  return new ApiError(response.statusCode ?? 0, { ...status, message, details });
}

function metadataAs(kind: 'PartialObjectMetadata' | 'PartialObjectMetadataList'): string {
  return `application/json;as=${kind};g=meta.k8s.io;v=v1`;
}

function deleteBody({ uid, resourceVersion, gracePeriodSeconds }: api.DeleteOptions): object {
  return { gracePeriodSeconds, preconditions: { uid, resourceVersion }, propagationPolicy: 'Background' };
}

async function unlessNotFound<T>(call: () => Promise<T>): Promise<T | undefined> {
  try {
    return await call();
  } catch (error) {
    if (isNotFound(error)) return undefined;
    throw error;
  }
}

/** Raw JSON in and out, so that fields newer than this program are never lost. */
export class KubeClient implements api.KubeApi {
  readonly followers = new Set<api.Follower>();
  readonly #transport: Transport;
  readonly #clock: Clock;
  readonly #origin: string;
  readonly #watches = new Set<AbortController>();
  readonly #closing = childController();

  constructor(connection: Connection, { clock = systemClock, userAgent = 'rekindle' }: ClientOptions = {}) {
    this.#transport = new Transport(connection, clock, userAgent);
    this.#clock = clock;
    this.#origin = connection.server.origin;
  }

  get<T extends KubeObject>(resource: Resource<T>, ref: ObjectRef, options?: api.CallOptions): Promise<T | undefined> {
    return unlessNotFound(() => this.call<T>({ method: 'GET', path: objectPath(resource, ref) }, options));
  }

  async listPage<T extends KubeObject>(
    resource: Resource<T>,
    query: api.PageQuery,
    options?: api.CallOptions,
  ): Promise<api.Page<T>> {
    const { namespace, metadataOnly, ...parameters } = query;
    const accept = metadataOnly ? metadataAs('PartialObjectMetadataList') : undefined;
    const path = withQuery(collectionPath(resource, namespace), parameters);
    type List = { items: T[] | null; metadata?: { resourceVersion?: string; continue?: string } };
    const { items, metadata } = await this.call<List>({ method: 'GET', path, accept }, options);
    // Any other JSON would read as an empty list, and so as a node with no pods.
    if (typeof metadata?.resourceVersion !== 'string') throw this.#notKubernetes('a list');
    return { items: items ?? [], resourceVersion: metadata.resourceVersion, continue: metadata.continue || undefined };
  }

  async create<T extends KubeObject>(
    resource: Resource<T>,
    draft: api.Draft<T>,
    options?: api.CallOptions,
  ): Promise<T> {
    const body = { apiVersion: resource.apiVersion, kind: resource.kind, ...draft };
    return this.call({ method: 'POST', path: collectionPath(resource, draft.metadata.namespace), body }, options);
  }

  async patch<T extends KubeObject>(
    resource: Resource<T>,
    ref: ObjectRef,
    body: MergePatch,
    options?: api.WriteOptions,
  ): Promise<T> {
    return this.call({ method: 'PATCH', path: objectPath(resource, ref, options?.subresource), body }, options);
  }

  async delete(resource: Resource, ref: ObjectRef, options: api.DeleteOptions = {}): Promise<boolean> {
    const send = (): Promise<object> =>
      this.call({ method: 'DELETE', path: objectPath(resource, ref), body: deleteBody(options) }, options);
    return (await unlessNotFound(send)) !== undefined;
  }

  async evict(pod: ObjectRef, options: api.DeleteOptions): Promise<void> {
    const metadata = { name: pod.name, namespace: pod.namespace };
    const body = { apiVersion: 'policy/v1', kind: 'Eviction', metadata, deleteOptions: deleteBody(options) };
    const request: HttpRequest = { method: 'POST', path: objectPath(pods, pod, 'eviction'), body };
    await this.#within(options, (signal) => this.#send(request, signal));
  }

  version(options?: api.CallOptions): Promise<api.VersionInfo> {
    return this.call({ method: 'GET', path: '/version' }, options);
  }

  async watch<T extends KubeObject>(
    resource: Resource<T>,
    query: api.Query,
    options: api.WatchOptions<T>,
  ): Promise<void> {
    const { namespace, metadataOnly, ...selectors } = query;
    const accept = metadataOnly ? metadataAs('PartialObjectMetadata') : undefined;
    const parameters = { ...selectors, watch: 1, allowWatchBookmarks: 1, resourceVersion: options.resourceVersion };
    const path = withQuery(collectionPath(resource, namespace), parameters);
    this.#closing.signal.throwIfAborted();
    const stream = childController(options.signal, this.#closing.signal);
    const giveUp = (): void => {
      // The next watch must not wait its turn on each of the idle connections, which are probably as dead.
      this.#transport.dropIdleConnections();
      stream.abort();
    };
    let cancelTimer = this.#clock.after(REQUEST_TIMEOUT_MS, () => {
      stream.abort(TIMED_OUT);
      giveUp();
    });
    const heard = (): void => {
      cancelTimer();
      cancelTimer = this.#clock.after(WATCH_SILENCE_MS, giveUp);
    };
    this.#watches.add(stream);
    try {
      const response = await this.#transport.open({ method: 'GET', path, accept }, stream.signal);
      if (response.statusCode !== 200) throw await refusal(response);
      heard();
      options.onOpen?.();
      const decode = watchDecoder(options.onEvent);
      for await (const chunk of chunksOf(response)) {
        heard();
        decode(chunk);
        const hasCaughtUp = chunk.length < response.readableHighWaterMark;
        if (options.restMs && hasCaughtUp) await sleep(this.#clock, options.restMs, stream.signal);
      }
    } catch (error) {
      if (stream.signal.reason === TIMED_OUT) throw this.#unanswered(REQUEST_TIMEOUT_MS, error);
      if (!stream.signal.aborted) throw error;
    } finally {
      cancelTimer();
      this.#watches.delete(stream);
      stream.abort();
    }
  }

  /** Any request, with the time-out and the 429 back-off of all the others. */
  call<T>(request: HttpRequest, options: api.CallOptions = {}): Promise<T> {
    return this.#within(options, async (signal) => {
      for (let attempt = 1; ; attempt++) {
        try {
          return await this.#send<T>(request, signal);
        } catch (error) {
          if (!hasStatus(error, 429)) throw error;
          await sleep(this.#clock, Math.max(error.retryAfterMs ?? 0, backoff(attempt, 250, 4 * SECOND)), signal);
          if (signal.aborted) throw error;
        }
      }
    });
  }

  /** Abandons every call and refuses new ones, so that nothing keeps the process alive. */
  close(): void {
    this.#closing.abort(new Error('the connection to the API server was closed'));
    this.#transport.close();
  }

  async #send<T>(request: HttpRequest, signal: AbortSignal): Promise<T> {
    const response = await this.#transport.open(request, signal);
    if ((response.statusCode ?? 0) >= 300) throw await refusal(response);
    const text = await readBody(response);
    try {
      return JSON.parse(text) as T;
    } catch {
      throw this.#notKubernetes('JSON');
    }
  }

  async #within<T>(
    { signal, timeoutMs = REQUEST_TIMEOUT_MS }: api.CallOptions,
    work: (signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    const call = childController(signal, this.#closing.signal);
    const cancelTimer = this.#clock.after(timeoutMs, () => call.abort(TIMED_OUT));
    try {
      return await work(call.signal);
    } catch (cause) {
      if (cause instanceof ApiError || call.signal.reason !== TIMED_OUT) throw cause;
      // If one connection has gone silent, the others to that server probably have too.
      this.#transport.dropIdleConnections();
      for (const watch of this.#watches) watch.abort();
      throw this.#unanswered(timeoutMs, cause);
    } finally {
      cancelTimer();
      call.abort();
    }
  }

  #notKubernetes(expected: string): Error {
    return new Error(`${this.#origin} did not answer with ${expected}. Check that it is a Kubernetes API server.`);
  }

  #unanswered(timeoutMs: number, cause: unknown): Error {
    return new Error(`the API server at ${this.#origin} did not answer within ${formatDuration(timeoutMs)}`, { cause });
  }
}

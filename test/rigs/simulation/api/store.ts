import { namespaces, type Pod } from '../../../../src/api/builtin.js';
import { isFinished } from '../../../../src/api/pod.js';
import { ApiError } from '../../../../src/kube/api-error.js';
import type { DeleteOptions, Draft } from '../../../../src/kube/api.js';
import { SECOND } from '../../../../src/utils/duration.js';
import {
  keyOf,
  type KubeObject,
  type ObjectMeta,
  type ObjectRef,
  type Resource,
} from '../../../../src/utils/kube-object.js';
import { type MergePatch, sameJson } from '../../../../src/utils/merge-patch.js';
import { toSecondTimestamp } from '../../../../src/utils/timestamp.js';
import { type Author, History, WORLD } from '../../safety/history.js';
import type { EventLoop } from '../event-loop.js';
import { managedFieldsAfter } from './managed-fields.js';
import { admitted, isCustom, merged, withoutEmpty } from './documents.js';

type Stored = KubeObject & { readonly spec?: unknown; readonly status?: unknown };

const OPTIONAL_METADATA = ['labels', 'annotations', 'finalizers', 'ownerReferences'];

export function refusal(status: number, reason: string, message: string): ApiError {
  return new ApiError(status, { reason, message });
}

function checkPreconditions({ metadata }: KubeObject, { uid, resourceVersion }: Partial<ObjectMeta>): void {
  if (
    (uid ?? metadata.uid) !== metadata.uid ||
    (resourceVersion ?? metadata.resourceVersion) !== metadata.resourceVersion
  ) {
    throw refusal(409, 'Conflict', `${metadata.name} has been modified`);
  }
}

function graceOf(resource: Resource, object: KubeObject, asked: number | undefined): number {
  const pod: Pod | undefined = resource.kind === 'Pod' ? object : undefined;
  if (!pod?.spec?.nodeName || isFinished(pod)) return 0;
  return asked ?? pod.spec.terminationGracePeriodSeconds ?? 30;
}

/** The API server's storage. */
export class Store extends History {
  version = 1;
  /** Each open watch. It is told of versions that a restore of etcd is about to take back. */
  readonly watches = new Set<(lostVersion: number) => void>();
  readonly #loop: EventLoop;

  constructor(loop: EventLoop) {
    super();
    this.#loop = loop;
  }

  create<T extends KubeObject>(resource: Resource<T>, draft: Draft<T>, author = WORLD): T {
    const { generateName = '', name = `${generateName}${this.version}`, namespace } = draft.metadata;
    const key = keyOf({ name, namespace });
    if (namespace !== undefined && !this.get(namespaces, namespace)) {
      throw refusal(404, 'NotFound', `namespaces "${namespace}" not found`);
    }
    if (this.get(resource, key)) throw refusal(409, 'AlreadyExists', `${resource.plural} "${name}" already exists`);
    const { metadata, spec, status, ...rest } = merged(undefined, draft) as Stored;
    const custom = isCustom(resource);
    const object = {
      ...rest,
      metadata: {
        ...(withoutEmpty(metadata, OPTIONAL_METADATA) as ObjectMeta),
        name,
        uid: `uid-${this.version}`,
        creationTimestamp: toSecondTimestamp(this.#loop.now),
        generation: custom ? 1 : undefined,
      },
      spec: admitted(resource, 'spec', spec),
      status: custom ? undefined : status,
    };
    return this.#commit(resource, object, author) as T;
  }

  patch<T extends KubeObject>(resource: Resource<T>, ref: ObjectRef, patch: MergePatch, author = WORLD): T {
    const old = this.#existing(resource, ref, patch);
    const next = merged(old, { ...patch, status: undefined }) as Stored;
    const spec = next.spec === old.spec ? old.spec : admitted(resource, 'spec', next.spec);
    const metadata = withoutEmpty(next.metadata, OPTIONAL_METADATA) as ObjectMeta;
    const isDeleted = old.metadata.deletionTimestamp !== undefined;
    if (isDeleted && metadata.finalizers?.some((name) => !old.metadata.finalizers?.includes(name))) {
      throw refusal(422, 'Invalid', 'no new finalizers can be added if the object is being deleted');
    }
    if (isDeleted && !metadata.finalizers && resource.kind !== 'Pod') {
      this.#remove(resource, old, author);
      return { ...next, metadata } as T;
    }
    const isSameSpec = sameJson(spec, old.spec);
    if (isSameSpec && sameJson({ ...next, spec, metadata }, old)) return old as T;
    const generation = metadata.generation && metadata.generation + Number(!isSameSpec);
    return this.#commit(resource, { ...next, spec, metadata: { ...metadata, generation } }, author) as T;
  }

  patchStatus<T extends KubeObject>(resource: Resource<T>, ref: ObjectRef, patch: MergePatch, author = WORLD): T {
    const old = this.#existing(resource, ref, patch);
    const status = patch.status === undefined ? old.status : merged(old.status, patch.status);
    if (status === old.status) return old as T;
    return this.#commit(
      resource,
      { ...old, status: admitted(resource, 'status', status, old.status) },
      author,
      'status',
    ) as T;
  }

  delete(resource: Resource, ref: ObjectRef, options: DeleteOptions = {}, author = WORLD): boolean {
    const old = this.get(resource, keyOf(ref));
    if (!old) return false;
    checkPreconditions(old, options);
    const grace = graceOf(resource, old, options.gracePeriodSeconds);
    const { finalizers, deletionTimestamp, generation } = old.metadata;
    if (grace === 0 && !finalizers) this.#remove(resource, old, author);
    else if (deletionTimestamp === undefined) {
      const marked = {
        deletionTimestamp: toSecondTimestamp(this.#loop.now + grace * SECOND),
        deletionGracePeriodSeconds: grace,
        generation: generation && generation + 1,
      };
      this.#commit(resource, { ...old, metadata: { ...old.metadata, ...marked } }, author);
    }
    return true;
  }

  #existing(resource: Resource, ref: ObjectRef, patch: MergePatch): Stored {
    const old = this.get(resource, keyOf(ref));
    if (!old) throw refusal(404, 'NotFound', `${resource.plural} "${ref.name}" not found`);
    const { resourceVersion, uid = old.metadata.uid } = (patch.metadata ?? {}) as Partial<ObjectMeta>;
    checkPreconditions(old, { resourceVersion });
    if (uid !== old.metadata.uid) throw refusal(422, 'Invalid', 'metadata.uid: field is immutable');
    return old;
  }

  #commit(resource: Resource, object: Stored, author: Author, subresource?: 'status'): KubeObject {
    const before = this.get(resource, keyOf(object.metadata));
    const manager = author.role === 'world' ? author.name : 'rekindle';
    const managedFields = managedFieldsAfter(resource, {
      manager,
      subresource,
      at: this.#loop.now,
      before,
      after: object,
    });
    const metadata = { ...object.metadata, resourceVersion: String(++this.version), managedFields };
    const now = { ...object, metadata };
    this.record({ resource, at: this.#loop.now, author, metadata, now });
    return now;
  }

  #remove(resource: Resource, old: KubeObject, author: Author): void {
    const metadata = { ...old.metadata, resourceVersion: String(++this.version) };
    this.record({ resource, at: this.#loop.now, author, metadata, now: undefined });
  }
}

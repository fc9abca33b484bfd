import { keyOf, type KubeObject, type ObjectMeta, type Resource } from '../../../src/utils/kube-object.js';

/** Who made a request, and how old its knowledge could be then. */
export interface Author {
  readonly name: string;
  readonly role: 'controller' | 'agent' | 'world';
  readonly verb: string;
  readonly sentAt: number;
  /** A read that it has just made shows all that happened before this time. */
  readonly readSince: number;
  /** Its watches have told it of all that happened before this time. */
  readonly watchedSince: number;
  /** In chaos: the stored object may also hold an earlier write of the controller, whose outcome the audit log lacks. */
  readonly followsUnknownWrite?: boolean;
}

export const WORLD: Author = { name: 'world', role: 'world', verb: 'write', sentAt: 0, readSince: 0, watchedSince: 0 };
export const KUBELET: Author = { ...WORLD, name: 'kubelet' };
export const CONTROLLER_MANAGER: Author = { ...WORLD, name: 'kube-controller-manager' };

interface Change<T extends KubeObject = KubeObject> {
  readonly resource: Resource;
  readonly at: number;
  readonly author: Author;
  readonly metadata: ObjectMeta;
  /** Undefined after a deletion. */
  readonly now: T | undefined;
}

/** One stored change. Objects are never altered, so everybody shares them. */
export interface Revision<T extends KubeObject = KubeObject> extends Change<T> {
  readonly key: string;
  readonly before: T | undefined;
  readonly previous: Revision<T> | undefined;
}

interface Table {
  readonly latest: Map<string, Revision>;
  readonly log: Revision[];
  readonly listeners: Set<(revision: Revision) => void>;
}

/** Every state that every object has had. */
export class History {
  /** Told of every change before anybody else. */
  onCommit: (revision: Revision) => void = () => undefined;
  readonly #tables = new Map<string, Table>();

  get<T extends KubeObject>(resource: Resource<T>, key: string): T | undefined {
    return this.#table(resource).latest.get(key)?.now as T | undefined;
  }

  all<T extends KubeObject>(resource: Resource<T>): T[] {
    const objects: T[] = [];
    for (const { now } of this.#table(resource).latest.values()) if (now) objects.push(now as T);
    return objects;
  }

  log<T extends KubeObject>(resource: Resource<T>): readonly Revision<T>[] {
    return this.#table(resource).log as Revision<T>[];
  }

  /** Every state that the object has had since that time, newest first. Undefined stands for its absence. */
  statesSince<T extends KubeObject>(resource: Resource<T>, key: string, since: number): (T | undefined)[] {
    const states: (T | undefined)[] = [];
    for (let revision = this.#table(resource).latest.get(key); ; revision = revision.previous) {
      states.push(revision?.now as T | undefined);
      if (!revision || revision.at < since) return states;
    }
  }

  listen<T extends KubeObject>(resource: Resource<T>, listener: (revision: Revision<T>) => void): () => void {
    const { listeners } = this.#table(resource);
    listeners.add(listener as (revision: Revision) => void);
    return () => listeners.delete(listener as (revision: Revision) => void);
  }

  record({ resource, at, author, metadata, now }: Change): void {
    const { latest, log, listeners } = this.#table(resource);
    const key = keyOf(metadata);
    const previous = latest.get(key);
    const revision = { resource, key, at, author, metadata, now, before: previous?.now, previous };
    latest.set(key, revision);
    log.push(revision);
    this.onCommit(revision);
    for (const listener of listeners) listener(revision);
  }

  #table({ plural }: Resource): Table {
    let table = this.#tables.get(plural);
    if (!table) this.#tables.set(plural, (table = { latest: new Map(), log: [], listeners: new Set() }));
    return table;
  }
}

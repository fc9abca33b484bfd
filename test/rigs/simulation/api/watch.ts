import type { WatchEvent, WatchOptions } from '../../../../src/kube/api.js';
import { SECOND } from '../../../../src/utils/duration.js';
import type { KubeObject, Resource } from '../../../../src/utils/kube-object.js';
import type { Process } from '../world/process.js';
import type { Revision } from '../../safety/history.js';
import { refusal } from './store.js';

/** After this the real client gives up a silent stream. */
const SILENCE_MS = 75 * SECOND;

/** One stream of changes. It keeps their order, but may lag, break or fall silent. */
export class Watch<T extends KubeObject> {
  readonly #process: Process;
  readonly #resource: Resource<T>;
  readonly #filter: (object: KubeObject) => boolean;
  readonly #options: WatchOptions<T>;
  #busyUntil = 0;
  #isBroken = false;
  #close: (() => void) | undefined;

  constructor(
    process: Process,
    resource: Resource<T>,
    filter: (object: KubeObject) => boolean,
    options: WatchOptions<T>,
  ) {
    this.#process = process;
    this.#resource = resource;
    this.#filter = filter;
    this.#options = options;
  }

  run(): Promise<void> {
    const { store, random, weather } = this.#process.world;
    const { resourceVersion, signal, onOpen } = this.#options;
    return new Promise((resolve) => {
      signal.throwIfAborted();
      if (random.chance(weather.badWatches)) throw refusal(410, 'Expired', 'too old resource version');
      const unlisten = store.listen(this.#resource, (revision) => this.#send(revision));
      const forget = this.#process.onDisconnect(() => this.#break(1));
      const foresee = (version: number): void => this.#sendLost(version);
      store.watches.add(foresee);
      const close = (): void => {
        this.#close = undefined;
        unlisten();
        store.watches.delete(foresee);
        forget();
        signal.removeEventListener('abort', close);
        resolve();
      };
      this.#close = close;
      signal.addEventListener('abort', close);
      onOpen?.();
      // The real server takes a version from the future, and says nothing until it has got there.
      if (Number(resourceVersion) > store.version) this.#process.later(SILENCE_MS, () => this.#close?.());
      const log = store.log(this.#resource);
      const seen = log.findLastIndex(({ metadata }) => Number(metadata.resourceVersion) <= Number(resourceVersion));
      for (const revision of log.slice(seen + 1)) this.#send(revision);
      if (this.#process.isCutOff || this.#process.refusalOf('watch', this.#resource)) this.#break(1);
    });
  }

  #eventOf({ now, before, metadata }: Revision<T>): WatchEvent<T> | undefined {
    const wasIn = before !== undefined && this.#filter(before);
    if (now && this.#filter(now)) return { type: wasIn ? 'MODIFIED' : 'ADDED', object: now };
    return wasIn
      ? {
          type: 'DELETED',
          object: { ...before, metadata: { ...before.metadata, resourceVersion: metadata.resourceVersion } },
        }
      : undefined;
  }

  #send(revision: Revision<T>): void {
    const process = this.#process;
    const isNews = Number(revision.metadata.resourceVersion) > Number(this.#options.resourceVersion);
    const event = process.isAlive && isNews ? this.#eventOf(revision) : undefined;
    if (!event) return;
    const { random, weather, now } = process.world;
    if (!this.#isBroken && random.chance(weather.badWatches)) this.#misbehave();
    if (!this.#isBroken) this.#busyUntil = Math.max(this.#busyUntil, now + random.between(1, 12));
    process.delayed('watch', revision.at, this.#busyUntil);
    if (!this.#isBroken) process.later(this.#busyUntil - now, () => this.#close && this.#options.onEvent(event));
  }

  /** Sends the writes that a restore of etcd is about to undo. They change nothing but versions. */
  #sendLost(version: number): void {
    const { store, random, now } = this.#process.world;
    const resourceVersion = String(version);
    const touched = store.all(this.#resource).filter((object) => this.#filter(object) && random.chance(0.3));
    const events = [
      ...touched.map((one) => ({
        type: 'MODIFIED',
        object: { ...one, metadata: { ...one.metadata, resourceVersion } },
      })),
      { type: 'BOOKMARK', object: { metadata: { resourceVersion } } },
    ] as WatchEvent<T>[];
    if (this.#isBroken) return;
    this.#process.later(Math.max(0, this.#busyUntil - now), () => this.#close && events.forEach(this.#options.onEvent));
  }

  #misbehave(): void {
    const { world, name } = this.#process;
    const fault = world.random.pick(['lags', 'lags', 'lags', 'breaks', 'breaks', 'falls silent']);
    if (fault === 'lags')
      this.#busyUntil = Math.max(this.#busyUntil, world.now + world.random.between(200, 15 * SECOND));
    else this.#break(fault === 'breaks' ? 1 : SILENCE_MS);
    world.note(name, `the watch of ${this.#resource.plural} ${fault} (${this.#busyUntil - world.now} ms)`);
  }

  #break(noticedAfterMs: number): void {
    if (this.#isBroken) return;
    const { now } = this.#process.world;
    this.#isBroken = true;
    this.#busyUntil = Math.max(this.#busyUntil, now + noticedAfterMs);
    this.#process.later(this.#busyUntil - now, () => this.#close?.());
  }
}

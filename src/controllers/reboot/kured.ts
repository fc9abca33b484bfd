import { KuredAnnotation } from '../../api/reboot-vocabulary.js';
import { type KuredLock, kuredLocks } from '../../decisions/reboot/neighbours.js';
import { sameJson } from '../../utils/merge-patch.js';
import type { Environment } from '../context.js';
import type { ClusterView } from './cluster-view.js';

interface Lock extends KuredLock {
  /** Its Node is gone. */
  readonly orphaned: boolean;
}

/** Follows the lock of a kured that is still installed. */
export class KuredWatcher {
  readonly #view: ClusterView;
  readonly #environment: Environment;
  readonly #daemonSet: string;
  #locks: readonly Lock[] = [];
  #reported = new Set<Lock>();

  /** `daemonSet` is `namespace/name`. */
  constructor(view: ClusterView, environment: Environment, daemonSet: string) {
    this.#view = view;
    this.#environment = environment;
    this.#daemonSet = daemonSet;
  }

  watch(onChange: () => void): void {
    const { daemonSets, nodes } = this.#view;
    const update = (): void => {
      const text = daemonSets.get(this.#daemonSet)?.metadata.annotations?.[KuredAnnotation.Lock];
      const found = text === undefined ? [] : kuredLocks(text, this.#daemonSet);
      const locks = found.map((lock) => ({ ...lock, orphaned: lock.node !== undefined && !nodes.get(lock.node) }));
      if (sameJson(locks, this.#locks)) return;
      this.#locks = locks;
      this.#reported = new Set();
      onChange();
    };
    daemonSets.onChange((key) => key === this.#daemonSet && update());
    nodes.onChange((_name, now, before) => this.#locks.length > 0 && !(now && before) && update());
  }

  /** The locks that still count. */
  locks(): readonly KuredLock[] {
    const { clock, log } = this.#environment;
    return this.#locks.filter((lock) => {
      if (!lock.orphaned && lock.until > clock.now()) return true;
      const why = lock.orphaned ? 'that Node is gone' : 'it is past its TTL';
      if (!this.#reported.has(lock)) log.info({}, `${lock.description}, but ${why}: ignoring it`);
      this.#reported.add(lock);
      return false;
    });
  }
}

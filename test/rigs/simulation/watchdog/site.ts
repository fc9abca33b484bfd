import type { Trace } from '../trace.js';
import { World } from '../world/world.js';
import { Notary } from './signatures.js';

/** The chance of a fault at each opportunity, besides those of the weather. */
export interface Hazards {
  /** A call to the device is held up after the permit was checked. */
  readonly stalls: number;
  readonly badDisks: number;
  readonly lostDatagrams: number;
  readonly lateDatagrams: number;
  /** Duplicated, replayed or forged. */
  readonly falseDatagrams: number;
}

export const NO_HAZARDS: Hazards = { stalls: 0, badDisks: 0, lostDatagrams: 0, lateDatagrams: 0, falseDatagrams: 0 };

/** What has just happened on a node. The moments between such steps are far too short to be hit by chance. */
type Moment = 'step' | 'order' | 'refusal';

/** A world whose machines have watchdogs. */
export class Site extends World {
  readonly notary = new Notary();
  /** Otherwise an agent has another address in each pod and each boot. */
  readonly keepsAddresses: boolean;
  hazards = NO_HAZARDS;
  onMoment: (node: string, moment: Moment) => void = () => undefined;
  readonly #drift: number;

  constructor(seed: number, trace?: Trace) {
    super(seed, trace);
    this.#drift = this.random.pick([0, 0.01, 0.04, 0.04]);
    this.keepsAddresses = this.random.chance(0.6);
  }

  /** How fast some clock runs. The worst is a controller that is fast, and a node that is slow. */
  clockRate(tends: 'fast' | 'slow'): number {
    return 1 + this.#drift * this.random.pick([-1, 0, 1, 1, 1, 1]) * (tends === 'fast' ? 1 : -1);
  }
}

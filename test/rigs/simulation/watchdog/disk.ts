import type { Store } from '../../../../src/agent/ports.js';
import type { WitnessState } from '../../../../src/agent/watchdog/ports.js';
import { SECOND } from '../../../../src/utils/duration.js';
import type { Process } from '../world/process.js';
import type { Site } from './site.js';

type Content = WitnessState | 'damaged' | undefined;

/** The witness's file. What is renamed into place can be read at once, but outlasts a power cut only when flushed. */
export class Disk {
  /** When its last read or write ended, or will end. */
  busyUntil = -Infinity;
  fullUntil = 0;
  readonly #site: Site;
  #cached: Content;
  #flushed: Content;

  constructor(site: Site) {
    this.#site = site;
  }

  spoil(content: 'damaged' | undefined): void {
    this.#cached = this.#flushed = content;
  }

  losePower(): void {
    if (this.#cached !== this.#flushed) this.#site.count('disks: writes lost before their flush');
    this.#cached = this.#flushed;
  }

  storeOf(process: Process): Store<WitnessState> {
    return {
      load: async () => {
        await this.#work(process);
        if (this.#cached === 'damaged') throw new Error('its checksum is wrong');
        return this.#cached;
      },
      save: async (state) => {
        await this.#work(process);
        if (this.#site.now < this.fullUntil) throw new Error('no space left on device');
        this.#cached = state;
        await this.#work(process);
        if (this.#site.random.chance(this.#site.hazards.badDisks / 4)) throw new Error('input/output error');
        this.#flushed = state;
      },
    };
  }

  #work(process: Process): Promise<void> {
    const { random, hazards, now } = this.#site;
    const durationMs = random.between(1, random.chance(hazards.badDisks) ? 15 * SECOND : 10);
    this.busyUntil = now + durationMs;
    return new Promise((resolve) => process.later(durationMs, resolve));
  }
}

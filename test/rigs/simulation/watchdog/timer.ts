import type { Surroundings } from '../world/surroundings.js';

/** How long before it fires `onLastMoment` is called. */
const LAST_MOMENT_MS = 20;

/** A watchdog as Linux drives it. It has one holder, and only a `V` or the end of the boot stops it. */
export class WatchdogTimer {
  readonly timeoutMs: number;
  holder: object | undefined;
  /** Infinity while it is stopped. */
  firesAt = Infinity;
  onLastMoment: () => void = () => undefined;
  onFire: () => void = () => undefined;
  readonly #world: Surroundings;
  readonly #lastsMs: number;
  #isTicking = false;

  /** `rate` is how fast its own clock runs. */
  constructor(world: Surroundings, timeoutMs: number, rate: number) {
    this.#world = world;
    this.timeoutMs = timeoutMs;
    this.#lastsMs = Math.round(timeoutMs / rate);
  }

  get isRunning(): boolean {
    return this.firesAt < Infinity;
  }

  open(holder: object): void {
    this.holder = holder;
    this.#restart();
  }

  write(holder: object): void {
    if (this.holder === holder) this.#restart();
  }

  /** With no `V` before it, as when its holder dies. */
  close(holder: object): void {
    if (this.holder !== holder) return;
    this.holder = undefined;
    this.#restart();
  }

  stop(): void {
    this.holder = undefined;
    this.firesAt = Infinity;
  }

  #restart(): void {
    this.firesAt = this.#world.now + this.#lastsMs;
    if (!this.#isTicking) this.#tick();
  }

  /** It looks only when the time could be up, because a timer for each feed would cost too much. */
  #tick(): void {
    const { now, loop } = this.#world;
    if (this.firesAt - now === LAST_MOMENT_MS) this.onLastMoment();
    if (this.firesAt <= now) {
      this.stop();
      this.onFire();
    }
    const leftMs = this.firesAt - now;
    this.#isTicking = this.isRunning;
    if (this.#isTicking) loop.after(leftMs > LAST_MOMENT_MS ? leftMs - LAST_MOMENT_MS : leftMs, () => this.#tick());
  }
}

import { LISTENER_FAILED } from '../../../../src/kube/cache.js';
import type { Cancel, Clock } from '../../../../src/utils/clock.js';
import { SECOND } from '../../../../src/utils/duration.js';
import type { Resource } from '../../../../src/utils/kube-object.js';
import type { Logger } from '../../../../src/utils/logger.js';
import type { Author } from '../../safety/history.js';
import { START } from '../event-loop.js';
import type { Surroundings } from './surroundings.js';

/** How old a process's knowledge may be when nothing has delayed it. A request takes 16 ms at most. */
const REACTION_MS = SECOND;

/** The last unbroken stretch in which something on its way to a process was held up. */
class Delay {
  #since = -Infinity;
  #until = -Infinity;

  add(from: number, to: number): void {
    this.#since = from > this.#until + REACTION_MS ? from : Math.min(this.#since, from);
    this.#until = Math.max(this.#until, to);
  }

  endedBefore(time: number): boolean {
    return this.#until < time;
  }

  /** All that happened before this time has reached the process. */
  horizon(now: number): number {
    return (now > this.#until + REACTION_MS ? now : this.#since) - REACTION_MS;
  }
}

/** One run of a program. All that reaches it goes through here, so after a crash none of its promises settles. */
export class Process {
  readonly world: Surroundings;
  readonly name: string;
  readonly clock: Clock;
  readonly log: Logger;
  isAlive = true;
  skewMs: number;
  /** How fast its monotonic clock runs. Set it before the program starts. */
  rate = 1;
  frozenUntil = 0;
  onExit: () => void = () => undefined;
  readonly #role: Author['role'];
  readonly #delays = { read: new Delay(), watch: new Delay() };
  readonly #connections = new Set<() => void>();
  /** Set while it is frozen, and until it has caught up. */
  #held: (() => void)[] | undefined;
  #cutOffUntil: number;

  constructor(world: Surroundings, name: string, role: Author['role']) {
    this.world = world;
    this.name = name;
    this.#role = role;
    this.skewMs = world.skew();
    this.#cutOffUntil = Math.max(0, world.apiOutages.lastEnd);
    this.clock = {
      now: () => world.now + this.skewMs,
      monotonic: () => (world.now - START) * this.rate,
      after: (delayMs, callback) => this.later(Math.max(1, Math.ceil(delayMs / this.rate)), callback),
    };
    const write = (fields: object, message: string): void => {
      if (!this.isAlive) return;
      world.note(name, `logs "${message}"`, fields);
      world.onLog(fields, message);
    };
    const error = (fields: object, message: string): void => {
      write(fields, message);
      if (message === LISTENER_FAILED) world.violate('Error', JSON.stringify(fields));
    };
    this.log = { debug: write, info: write, warn: write, error, child: () => this.log };
  }

  get isCutOff(): boolean {
    return this.world.now < this.#cutOffUntil;
  }

  /** The status with which the API server refuses this, if it does. */
  refusalOf(verb: string, { plural }: Resource, namespace?: string): number | undefined {
    const { refusals } = this.world;
    if (refusals.size === 0 || this.#role !== 'controller') return undefined;
    const names = [`${verb} ${plural}`, `${verb} ${plural} in ${namespace ?? ''}`];
    return [...refusals].find(({ request }) => names.includes(request))?.status;
  }

  /** Whether nothing has frozen it, cut it off or held up its requests and watches since then. */
  wasFree(since: number): boolean {
    return this.#cutOffUntil < since && this.#delays.watch.endedBefore(since);
  }

  author(verb: string): Author {
    const { now } = this.world;
    const { read, watch } = this.#delays;
    return {
      name: this.name,
      role: this.#role,
      verb,
      sentAt: now,
      readSince: read.horizon(now),
      watchedSince: watch.horizon(now),
    };
  }

  /** Records that it cannot know before `to` what happened at `from`. A slow read also delays what its watches tell it. */
  delayed(what: 'read' | 'watch', from: number, to: number): void {
    if (to - from < REACTION_MS / 10) return;
    if (what === 'read') this.#delays.read.add(from, to);
    this.#delays.watch.add(from, to);
  }

  later(delayMs: number, callback: () => void): Cancel {
    let isWanted = true;
    const cancel = this.world.loop.after(delayMs, () => {
      if (this.#held) this.#held.push(() => isWanted && callback());
      else if (this.isAlive) callback();
    });
    return () => {
      isWanted = false;
      cancel();
    };
  }

  /** Every effect on the world passes here. The process may die or freeze just before it, or just after. */
  callOut(effect: () => void): void {
    const { random, weather } = this.world;
    if (!this.isAlive) return;
    const mishap = random.chance(weather.crashes) ? 'crash' : random.maybe(weather.freezes, 'freeze');
    const strike = (): void => (mishap === 'crash' ? this.crash() : this.freeze());
    const isBefore = mishap !== undefined && random.chance(0.5);
    if (isBefore) strike();
    if (this.#held) this.#held.push(effect);
    else if (!isBefore || mishap !== 'crash') effect();
    if (mishap && !isBefore) strike();
  }

  crash(): void {
    if (!this.isAlive) return;
    this.world.note(this.name, 'ends');
    this.isAlive = false;
    this.#held = undefined;
    this.onExit();
  }

  /** As SIGSTOP. A leader that is frozen for long enough wakes up beside its successor. */
  freeze(forMs?: number): void {
    if (this.#held || !this.isAlive) return;
    const { world } = this;
    const durationMs = forMs ?? world.random.between(200, world.random.pick([5, 60]) * SECOND);
    world.note(this.name, `freezes for ${durationMs} ms`);
    world.count('freezes');
    this.#held = [];
    this.frozenUntil = world.now + durationMs;
    this.delayed('read', world.now, world.now + durationMs);
    world.loop.after(durationMs, () => {
      const held = this.#held ?? [];
      this.#held = undefined;
      for (const callback of held) this.later(0, callback);
    });
  }

  cutOff(durationMs: number, { keepsWatches = false } = {}): void {
    this.#cutOffUntil = Math.max(this.#cutOffUntil, this.world.now + durationMs);
    if (!keepsWatches) for (const listener of this.#connections) listener();
  }

  onDisconnect(listener: () => void): Cancel {
    this.#connections.add(listener);
    return () => this.#connections.delete(listener);
  }

  /** Neither program may end with an error, whatever the world does. */
  supervise(main: Promise<void>): void {
    main.then(
      () => this.crash(),
      (error: unknown) => this.isAlive && this.world.violate('Error', `${this.name} threw ${String(error)}`),
    );
  }
}

import type { WatchdogDevice } from '../../../../src/agent/watchdog/device.js';
import type { Receiver, Signatures } from '../../../../src/agent/watchdog/ports.js';
import { Watchdog } from '../../../../src/agent/watchdog/watchdog.js';
import type { Clock } from '../../../../src/utils/clock.js';
import { SECOND } from '../../../../src/utils/duration.js';
import type { Computer } from '../world/computer.js';
import { Process } from '../world/process.js';
import type { Disk } from './disk.js';
import type { Network, Station } from './network.js';
import type { Site } from './site.js';
import { ThreadApi } from './thread-api.js';
import type { WatchdogTimer } from './timer.js';

/** A permit lasts 20 s and feeds come each second, so a feed this late is the last under its permit. */
const LAST_FEED_AFTER_MS = 18.9 * SECOND;
/** The longest pause before a witness tries its disk again. */
const DISK_RETRY_MS = 6 * SECOND;

/** A machine as the watchdog's thread sees it. */
export interface Hardware extends Computer {
  readonly site: Site;
  readonly network: Network;
  readonly disk: Disk;
  readonly timer: WatchdogTimer;
  /** False if its agent is only a witness. */
  readonly hasWatchdog: boolean;
  readonly rate: number;
  /** Its agent has died with the timer running, and no other has started yet. */
  readonly isOrphaned: boolean;
  /** It has a fence order, and everything happens at the moment that puts its reset off the longest. */
  readonly isClinging: boolean;
}

/** One run of the real `Watchdog`. */
export class Thread extends Process implements Station {
  readonly address: string;
  readonly machine: Hardware;
  readonly process = this;
  readonly api: ThreadApi;
  readonly startedAt: number;
  /** An earlier one has died with the timer running. */
  readonly isHeir: boolean;
  readonly missed = new Map<string, number>();
  answeredAt = -Infinity;
  onQuestion?: Receiver;
  onAnswer?: Receiver;
  /** The key with which it signs. */
  key: string | undefined;

  constructor(machine: Hardware, address: string) {
    super(machine.site, `watchdog-${machine.name}`, 'agent');
    this.machine = machine;
    this.address = address;
    this.api = new ThreadApi(machine.site, this);
    this.startedAt = machine.site.now;
    this.isHeir = machine.isOrphaned;
    this.skewMs = machine.skewMs;
    this.rate = machine.rate;
  }

  get awaitsDisk(): boolean {
    return this.key === undefined && this.world.now < this.machine.disk.busyUntil + DISK_RETRY_MS;
  }

  run(stopping: AbortSignal): Promise<void> {
    const { site, name: nodeName, bootId, network, disk, hasWatchdog } = this.machine;
    const ports = {
      ...{ api: this.api, clock: this.#clock(), log: this.log, newId: () => site.newId('id') },
      ...{ signatures: this.#signatures(), witnessState: disk.storeOf(this), ...network.socketsOf(this) },
      device: hasWatchdog ? this.#device() : undefined,
    };
    return new Watchdog({ nodeName, bootId, address: this.address }, ports, stopping).run();
  }

  /** The code after a call that stalls runs at once, so its clock is put forward to the end of the stall. */
  get #aheadMs(): number {
    return Math.max(0, this.frozenUntil - this.world.now);
  }

  #clock(): Clock {
    const { clock, rate } = this;
    return {
      now: () => clock.now() + this.#aheadMs,
      monotonic: () => clock.monotonic() + this.#aheadMs * rate,
      after: (delayMs, callback) => clock.after(delayMs + this.#aheadMs * rate, callback),
    };
  }

  #signatures(): Signatures {
    const { notary } = this.machine.site;
    return {
      newKeys: () => notary.newKeys(),
      signer: (key) => notary.signer((this.key = key)),
      verify: (key, data, signature) => notary.verify(key, data, signature),
    };
  }

  #stallMs(): number {
    const { site, timer, isClinging, rate } = this.machine;
    const { now, random, hazards } = site;
    const isLastFeed = isClinging && timer.isRunning && (now - this.answeredAt) * rate >= LAST_FEED_AFTER_MS;
    if (isLastFeed) return Math.max(0, timer.firesAt - now - 50);
    return random.chance(hazards.stalls) ? random.between(100, 1.2 * timer.timeoutMs) : 0;
  }

  #call(effect: () => void): void {
    if (!this.isAlive) return;
    const stallMs = this.#aheadMs || this.#stallMs();
    if (stallMs === 0) {
      effect();
      return;
    }
    this.world.count('stalls between a check and its feed');
    this.world.loop.after(stallMs, () => this.isAlive && effect());
    this.freeze(stallMs);
  }

  #device(): WatchdogDevice {
    const { site, timer, name } = this.machine;
    const step = (what: string, effect: () => void): void =>
      this.#call(() => {
        site.note(this.name, what);
        site.count(`agents: ${what}`);
        effect();
        site.onMoment(name, 'step');
      });
    const write = (): void => timer.write(this);
    return {
      inspect: () =>
        new Promise((resolve) => {
          const durationMs = site.random.between(1, 50);
          this.later(durationMs, () => resolve({ timeoutMs: timer.timeoutMs, isRunning: timer.isRunning }));
        }),
      open: () => {
        if (timer.holder) throw new Error('the device is busy');
        step(timer.isRunning ? 'takes over a running timer' : 'starts the timer', () => timer.open(this));
      },
      runningTimeoutMs: () => timer.timeoutMs,
      feed: () => this.#call(write),
      disarm: () => step('stops the timer', () => timer.stop()),
    };
  }
}

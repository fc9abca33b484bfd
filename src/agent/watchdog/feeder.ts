import { PERMIT_MS } from '../../api/watchdog-vocabulary.js';
import type { DeviceState } from '../../decisions/watchdog/arming.js';
import { MINUTE } from '../../utils/duration.js';
import { messageOf } from '../../utils/errors.js';
import { reportText } from '../report.js';
import type { WatchdogDevice } from './device.js';
import type { WatchdogPorts } from './ports.js';

export const INSPECT_AGAIN_MS = MINUTE;

/** The only one to touch the device. It restarts the timer only under a permit, and never after a fence order. */
export class Feeder {
  readonly #device: WatchdogDevice;
  readonly #ports: WatchdogPorts;
  #state: DeviceState = { kind: 'Unfit', problem: 'The device has not been inspected yet' };
  #inspectedAt = -Infinity;
  #permitFrom = -Infinity;
  #isOrdered = false;
  #hasLapsed = false;

  constructor(device: WatchdogDevice, ports: WatchdogPorts) {
    this.#device = device;
    this.#ports = ports;
  }

  get state(): DeviceState {
    return this.#state;
  }

  get isOrdered(): boolean {
    return this.#isOrdered;
  }

  get permitAgeMs(): number {
    return this.#ports.clock.monotonic() - this.#permitFrom;
  }

  /** A permit counts from when its question was sent, however late the answer is. */
  permit(sentAt: number): void {
    this.#permitFrom = Math.max(this.#permitFrom, sentAt);
  }

  obeyOrder(): void {
    if (!this.#isOrdered) this.#ports.log.error({}, 'this node is being fenced, and its watchdog will reset it');
    this.#isOrdered = true;
  }

  /** A finding is trusted for a minute, so that one is fresh whenever the device is opened. */
  async inspectIfDue(): Promise<void> {
    const now = this.#ports.clock.monotonic();
    if (this.#state.kind === 'Held' || now - this.#inspectedAt < INSPECT_AGAIN_MS) return;
    this.#inspectedAt = now;
    try {
      const { timeoutMs, isRunning } = await this.#device.inspect();
      this.#state = { kind: isRunning ? 'Running' : 'Idle', timeoutMs };
    } catch (error) {
      this.#refuse(error);
    }
  }

  open(): void {
    if (!this.#mayFeed()) throw new Error('the permit ran out before the watchdog was opened');
    try {
      this.#device.open();
    } catch (error) {
      this.#refuse(error);
      return;
    }
    try {
      this.#state = { kind: 'Held', timeoutMs: this.#device.runningTimeoutMs() };
    } catch (error) {
      // A timer that was running before may be one that a fence counts on.
      if (this.#state.kind === 'Running') this.#state = { ...this.#state, kind: 'Held' };
      else this.#giveBack(error);
    }
    // Not every driver takes the opening of a running timer for a feed.
    this.feed();
  }

  feed(): void {
    if (this.#state.kind !== 'Held') return;
    const mayFeed = this.#mayFeed();
    try {
      if (mayFeed) this.#device.feed();
    } catch (error) {
      this.#ports.log.error({ error: messageOf(error) }, 'cannot feed the watchdog');
    }
    if (mayFeed === this.#hasLapsed && !this.#isOrdered) {
      if (mayFeed) this.#ports.log.info({}, 'the agent has a permit again, and feeds the watchdog');
      else this.#ports.log.error({}, 'the watchdog will reset this node unless its witnesses or the API server answer');
    }
    this.#hasLapsed = !mayFeed;
  }

  disarm(): void {
    if (this.#state.kind !== 'Held') return;
    this.#device.disarm();
    this.#state = { ...this.#state, kind: 'Idle' };
  }

  #mayFeed(): boolean {
    return !this.#isOrdered && this.permitAgeMs < PERMIT_MS;
  }

  #giveBack(error: unknown): void {
    this.#refuse(error);
    this.#device.disarm();
  }

  #refuse(error: unknown): void {
    this.#state = { kind: 'Unfit', problem: reportText(messageOf(error)) };
  }
}

import type { CallFailure, SwitchResult } from '../../api/fence-results.js';
import { orderOfBoot, refusalsNeeded, refusersOf, reportOfBoot, resetWaitMs } from '../../api/watchdog-state.js';
import type { FenceOrder } from '../../api/watchdog.js';
import { type Clock, sleep } from '../../utils/clock.js';
import { formatDuration, SECOND } from '../../utils/duration.js';
import { messageOf } from '../../utils/errors.js';
import { printable } from '../../utils/text.js';
import { toTimestamp } from '../../utils/timestamp.js';
import type { NodeIdentity } from '../device.js';
import type { SessionRequest } from '../driver.js';
import type { ReadOptions, WatchdogCluster } from './cluster.js';
import { callOff, notArmed, type Sighting } from './sighting.js';

export interface WatchdogPorts {
  readonly clock: Clock;
  readonly newId: () => string;
  readonly cluster: WatchdogCluster;
}

type Failure = Extract<SwitchResult, { ok: false }>;

const READ_TIMEOUT_MS = 5 * SECOND;
const FIRST_PAUSE_MS = 100;
const LOOK_EVERY_MS = 2 * SECOND;
/** After an outage of the API server, a kubelet that has booted meanwhile gets this long to show itself. */
const AFTER_OUTAGE_MS = 15 * SECOND;

const failed = (failure: CallFailure): Failure => ({ ok: false, failure });
const INTERRUPTED = failed({ cause: 'Interrupted', message: 'The wait for the watchdog was interrupted' });

/** One attempt to fence a node: shut every source of its permits, then wait until its watchdog must have fired. */
export class WatchdogFence {
  readonly #target: NodeIdentity;
  readonly #request: SessionRequest;
  readonly #ports: WatchdogPorts;
  readonly #reading: ReadOptions;
  readonly #deadline: number;

  constructor(target: NodeIdentity, request: SessionRequest, ports: WatchdogPorts) {
    this.#target = target;
    this.#request = request;
    this.#ports = ports;
    this.#reading = { signal: request.signal, timeoutMs: READ_TIMEOUT_MS };
    this.#deadline = ports.clock.monotonic() + request.timeoutMs;
  }

  async run(): Promise<SwitchResult> {
    const order = await this.#poll(() => this.#placeOrder(), 'The fence order could not be stored');
    if ('ok' in order) return order;
    const refused = await this.#poll(() => this.#countRefusals(order), 'Too few witnesses have stored the order');
    return refused.ok ? this.#waitForReset(order) : refused;
  }

  async #look(): Promise<Sighting> {
    const { cluster } = this.#ports;
    const { name } = this.#target;
    const [node, reboot, lastRenewal] = await Promise.all([
      cluster.node(name, this.#reading),
      cluster.nodeReboot(name, this.#reading),
      cluster.lastRenewal(name, this.#reading),
    ]);
    return { node, reboot, lastRenewal };
  }

  /** Repeats `step` up to the spec's `timeout`, for as long as it throws or gives a reason to wait. */
  async #poll<T extends object>(step: () => Promise<T | string>, what: string): Promise<T | Failure> {
    const { clock } = this.#ports;
    const { signal, timeoutMs, assertLeading } = this.#request;
    for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(1.5 * pauseMs, LOOK_EVERY_MS)) {
      assertLeading();
      const result = await step().catch(messageOf);
      if (signal.aborted) return INTERRUPTED;
      if (typeof result !== 'string') return result;
      if (clock.monotonic() >= this.#deadline) {
        return failed({ cause: 'TimedOut', message: `${what} within ${formatDuration(timeoutMs)}: ${result}` });
      }
      await sleep(clock, pauseMs, signal);
    }
  }

  async #placeOrder(): Promise<FenceOrder | Failure | string> {
    const { cluster, clock, newId } = this.#ports;
    const { bootId = '' } = this.#target;
    const seen = await this.#look();
    const standing = orderOfBoot(seen.reboot?.status, bootId);
    const over = callOff(seen, this.#target, standing);
    if (over) return { ...failed(over), wasWithheld: standing ? undefined : true };
    if (standing) return standing;
    const arming = reportOfBoot(seen.reboot?.status, bootId)?.arming;
    if (!seen.reboot || !arming) {
      return { ...failed({ ...notArmed(seen.reboot?.status, bootId), cause: 'NotArmed' }), wasWithheld: true };
    }
    const order = { id: newId(), bootId, at: toTimestamp(clock.now()), lastRenewal: seen.lastRenewal, arming };
    this.#request.assertLeading();
    this.#request.signal.throwIfAborted();
    // Guarded by the version that showed these terms, so the agent has neither changed nor withdrawn them.
    return (await cluster.storeOrder(seen.reboot, order)) ? order : 'the NodeReboot keeps changing';
  }

  async #countRefusals(order: FenceOrder): Promise<SwitchResult | string> {
    const { cluster } = this.#ports;
    const names = order.arming.witnesses.map(({ node }) => node);
    const [seen, witnesses] = await Promise.all([
      this.#look(),
      Promise.all(names.map((name) => cluster.nodeReboot(name, this.#reading))),
    ]);
    const over = callOff(seen, this.#target, order);
    if (over) return failed(over);
    const refusers = refusersOf(this.#target.name, order, (name) => witnesses[names.indexOf(name)]?.status);
    const needed = refusalsNeeded(order.arming);
    if (refusers.length >= needed) return { ok: true };
    const silent = printable(names.filter((name) => !refusers.includes(name)).join(', '));
    return `a fence needs ${needed}. Check the agent on ${silent}`;
  }

  /** The spec's `timeout` does not cut this wait short. It only limits a last look that keeps failing. */
  async #waitForReset(order: FenceOrder): Promise<SwitchResult> {
    const { clock } = this.#ports;
    const { signal, timeoutMs } = this.#request;
    let until = clock.monotonic() + resetWaitMs(order.arming);
    const giveUpAt = until + timeoutMs;
    for (;;) {
      await sleep(clock, Math.min(LOOK_EVERY_MS, until - clock.monotonic()), signal);
      const askedAt = clock.monotonic();
      const seen = await this.#look().catch(messageOf);
      if (signal.aborted) return INTERRUPTED;
      if (typeof seen === 'string') {
        if (askedAt >= giveUpAt)
          return failed({ cause: 'TimedOut', message: `Cannot check that the node has stayed down: ${seen}` });
        until = Math.max(until, clock.monotonic() + AFTER_OUTAGE_MS);
        continue;
      }
      const over = callOff(seen, this.#target, order);
      if (over) return failed(over);
      if (askedAt >= until) return { ok: true, lastRenewal: order.lastRenewal };
    }
  }
}

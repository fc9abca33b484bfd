import type { CallFailure } from '../../api/fence-results.js';
import { childController } from '../../utils/abort.js';
import { type Clock, sleep } from '../../utils/clock.js';
import { formatDuration } from '../../utils/duration.js';
import { showOutput } from '../agents/redaction.js';
import type { Device } from '../device.js';
import type { SessionLimits } from '../driver.js';
import { type RedfishSettings, settingsOf } from './options.js';

/** Its message may hold what the BMC wrote, and is not redacted yet. */
export class RedfishError extends Error {
  readonly failure: CallFailure['cause'];

  constructor(message: string, failure: CallFailure['cause'] = 'Failed') {
    super(message);
    this.failure = failure;
  }
}

export type CallLimits = SessionLimits & { readonly clock: Clock };

/** One call of a session, with its time limit. */
export class Call {
  /** What it is waiting for, to explain a time-out. */
  waitingFor = 'its turn';
  /** What it has seen that may explain any failure. */
  note = '';
  readonly clock: Clock;
  readonly settings: RedfishSettings;
  readonly #limits: CallLimits;
  readonly #deadline: number;
  readonly #running: AbortController;

  constructor(settings: RedfishSettings, limits: CallLimits) {
    const { clock, timeoutMs, signal } = (this.#limits = limits);
    this.clock = clock;
    this.settings = settings;
    this.#deadline = timeoutMs > 0 ? clock.monotonic() + timeoutMs : Infinity;
    this.#running = childController(signal);
    if (timeoutMs > 0) {
      this.signal.addEventListener(
        'abort',
        clock.after(timeoutMs, () => this.end()),
      );
    }
  }

  get signal(): AbortSignal {
    return this.#running.signal;
  }

  /** Throws unless more may be sent. It reads the clock, because a process that was frozen runs its timers late. */
  assertRunning(): void {
    const { signal, timeoutMs, assertLeading } = this.#limits;
    assertLeading();
    if (signal.aborted) throw new RedfishError('it was interrupted', 'Interrupted');
    if (this.signal.aborted || this.clock.monotonic() >= this.#deadline) {
      throw new RedfishError(
        `after ${formatDuration(timeoutMs)} it was still waiting for ${this.waitingFor}`,
        'TimedOut',
      );
    }
  }

  async pause(delayMs: number, waitingFor: string): Promise<void> {
    this.waitingFor = waitingFor;
    if (delayMs > 0) await sleep(this.clock, delayMs, this.signal);
    this.assertRunning();
  }

  end(): void {
    this.#running.abort();
  }
}

/** Does the work within the limits. What goes wrong with the BMC is a result, and is redacted. */
export async function withCall<T>(
  device: Device,
  action: string,
  limits: CallLimits,
  work: (call: Call) => Promise<T>,
): Promise<{ readonly value: T } | { readonly failure: CallFailure }> {
  const settings = settingsOf(device.options);
  const call = settings && new Call(settings, limits);
  try {
    if (!call) throw new RedfishError('--ip names no host');
    return { value: await work(call) };
  } catch (error) {
    if (!(error instanceof RedfishError)) throw error;
    const secrets = [...device.secrets, settings?.authorization ?? ''];
    const message = `${device.agent} ${action} failed: ${showOutput(error.message, secrets)}${call?.note ?? ''}`;
    return { failure: { cause: error.failure, message } };
  } finally {
    call?.end();
  }
}

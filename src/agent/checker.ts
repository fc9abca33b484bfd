import type { PlannedAction } from '../api/action.js';
import { sleep } from '../utils/clock.js';
import { messageOf } from '../utils/errors.js';
import { sameJson } from '../utils/merge-patch.js';
import type { AgentPorts, Need } from './ports.js';
import type { Finding } from './report.js';

function sameFinding(a: Finding | undefined, b: Finding): boolean {
  return a?.bootId === b.bootId && a.error === b.error && a.need?.id === b.need?.id;
}

/** Asks the host what is due: each period and on demand, but one question at a time. */
export class Checker {
  readonly #ports: AgentPorts;
  readonly #signal: AbortSignal;
  readonly #onChange: () => void;
  #turn: Promise<unknown> = Promise.resolve();
  #latest: Finding | undefined;

  constructor(ports: AgentPorts, signal: AbortSignal, onChange: () => void) {
    this.#ports = ports;
    this.#signal = signal;
    this.#onChange = onChange;
  }

  /** Undefined until the first check has ended. */
  get latest(): Finding | undefined {
    return this.#latest;
  }

  /** A check that begins after this call. Throws only if the boot ID has never been read. */
  fresh(): Promise<Finding> {
    return this.#inTurn(() => this.#check());
  }

  markApplied(need: Need, actions: readonly PlannedAction[]): Promise<void> {
    return this.#inTurn(() => need.markApplied(actions));
  }

  async run(): Promise<void> {
    const { clock, host, log } = this.#ports;
    while (!this.#signal.aborted) {
      await this.fresh().catch((error: unknown) =>
        log.error({ error: messageOf(error) }, 'cannot read the boot ID, so the agent reports nothing'),
      );
      await sleep(clock, host.checkPeriodMs, this.#signal);
    }
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#turn.then(work);
    this.#turn = result.catch(() => undefined);
    return result;
  }

  async #check(): Promise<Finding> {
    const finding = { ...(await this.#find()), boot: this.#ports.host.describeBoot() };
    // A check that our own stop cut short says nothing about the host.
    if (this.#signal.aborted) return this.#latest ?? finding;
    const changed = !sameFinding(this.#latest, finding);
    const bootChanged = !sameJson(this.#latest?.boot, finding.boot);
    this.#latest = finding;
    if (changed) {
      const { need, error } = finding;
      if (error === undefined)
        this.#ports.log.info({ reason: need?.reason }, need ? 'a reboot or a lesser action is due' : 'nothing is due');
      else this.#ports.log.warn({ error }, 'cannot tell whether anything is due');
    }
    if (changed || bootChanged) this.#onChange();
    return finding;
  }

  async #find(): Promise<Finding> {
    const { host } = this.#ports;
    let bootId = this.#latest?.bootId;
    try {
      bootId = await host.bootId();
      return { bootId, need: await host.check(bootId, this.#signal) };
    } catch (error) {
      if (bootId === undefined) throw error;
      return { bootId, error: messageOf(error) };
    }
  }
}

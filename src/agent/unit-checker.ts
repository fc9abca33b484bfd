import type { AgentReport } from '../api/agent-report.js';
import type { NodeRebootStatus } from '../api/node-reboot.js';
import { isUnitName } from '../api/unit-name.js';
import { childController } from '../utils/abort.js';
import { sleep } from '../utils/clock.js';
import { SECOND } from '../utils/duration.js';
import { messageOf } from '../utils/errors.js';
import type { AgentPorts } from './ports.js';
import { reportText } from './report.js';

const RETRY_MS = 15 * SECOND;

function askingWork({ work, unitsToCheck }: NodeRebootStatus, bootId: string): string | undefined {
  return unitsToCheck && work?.step === 'Ordered' && work.bootId !== bootId ? work.id : undefined;
}

/** After the reboot that followed a failed action, finds out whether the units of that action work now. */
export class UnitChecker {
  readonly #ports: AgentPorts;
  readonly #signal: AbortSignal;
  readonly #onChange: () => void;
  #task: { readonly workId: string; readonly stop: AbortController } | undefined;
  #result: AgentReport['unitCheck'];

  constructor(ports: AgentPorts, signal: AbortSignal, onChange: () => void) {
    this.#ports = ports;
    this.#signal = signal;
    this.#onChange = onChange;
  }

  get result(): AgentReport['unitCheck'] {
    return this.#result;
  }

  /** Begins or ends the check, as the status asks. */
  follow(status: NodeRebootStatus, bootId: string): void {
    const { unitsToCheck, agent } = status;
    const workId = askingWork(status, bootId);
    if (workId === this.#task?.workId) return;
    this.#task?.stop.abort();
    this.#task = workId === undefined ? undefined : { workId, stop: childController(this.#signal) };
    this.#result = agent?.bootId === bootId && agent.unitCheck?.workId === workId ? agent.unitCheck : undefined;
    if (this.#task) void this.#run(this.#task.workId, unitsToCheck?.filter(isUnitName) ?? [], this.#task.stop.signal);
  }

  /** Goes on after a failure, so that a node that somebody repairs comes back by itself. */
  async #run(workId: string, units: readonly string[], signal: AbortSignal): Promise<void> {
    const { host, clock } = this.#ports;
    for (;;) {
      const error = await host.watchUnits(units, 'boot', signal).then(
        () => undefined,
        (cause: unknown) => reportText(messageOf(cause)),
      );
      if (signal.aborted) return;
      // A unit that keeps crashing is caught in another state each time, which is not worth a write.
      this.#result = { workId, error: error && (this.#result?.error ?? error) };
      this.#onChange();
      if (error === undefined) return;
      await sleep(clock, RETRY_MS, signal);
    }
  }
}

import type { CallFailure } from '../../api/fence-results.js';
import { childController } from '../../utils/abort.js';
import type { Clock } from '../../utils/clock.js';
import type { Device } from '../device.js';
import type { DeviceSession, FenceDriver, SessionRequest } from '../driver.js';
import { type Calls, callsOf, succeeded } from './calls.js';
import { sizeOf } from './catalog.js';
import type { Identify } from './identity.js';
import { Responsiveness } from './responsiveness.js';
import type { AgentRun, FenceAgents } from './runner.js';
import { type Applicant, Scheduler } from './scheduler.js';

interface AgentDriverOptions {
  readonly clock: Clock;
  /** How many agents may run at once. */
  readonly maxProcesses: number;
  /** Unset: no device is asked which machine it switches. */
  readonly identify?: Identify;
}

const hasStatus = ({ method, canSwitchOn }: Device): boolean => method !== 'Unconfirmed' || canSwitchOn;

/** Agents ask for the status before they switch, so where that hung, another run would only hang as long again. */
function failedSession(failures: ReadonlyMap<string, CallFailure>): DeviceSession {
  const failureOf = ({ path }: Device): CallFailure =>
    failures.get(path) ?? { cause: 'Failed', message: 'the device is not one of this session' };
  const fail: Calls['fence'] = (device) => Promise.resolve({ ok: false, failure: failureOf(device) });
  return {
    fence: fail,
    powerOn: fail,
    status: (device) => Promise.resolve({ power: 'Unknown', failure: failureOf(device) }),
    identify: (device) => Promise.resolve({ kind: 'NoAnswer', message: failureOf(device).message }),
    close: () => undefined,
  };
}

class AgentDriver implements FenceDriver {
  readonly metadata: FenceDriver['metadata'];
  readonly #agents: FenceAgents;
  readonly #clock: Clock;
  readonly #identify: Identify | undefined;
  readonly #scheduler: Scheduler;
  readonly #responsiveness: Responsiveness;
  readonly #runs = new Map<Promise<AgentRun>, AbortSignal>();

  constructor(agents: FenceAgents, { clock, maxProcesses, identify }: AgentDriverOptions) {
    this.metadata = agents.metadata;
    this.#agents = agents;
    this.#clock = clock;
    this.#identify = identify;
    this.#scheduler = new Scheduler(clock, maxProcesses);
    this.#responsiveness = new Responsiveness(clock);
  }

  open(devices: readonly Device[], request: SessionRequest): Promise<DeviceSession | undefined> {
    if (request.signal.aborted) return Promise.resolve(undefined);
    const { priority } = request;
    const known = devices.map((device) => this.#responsiveness.of(device));
    const session = childController(request.signal);
    const close = (): void => session.abort();
    return new Promise<DeviceSession | undefined>((resolve, reject) => {
      let turn: AbortController | undefined;
      const probe = async (calls: Calls, signal: AbortSignal): Promise<void> => {
        const failures = await this.#probe(devices, calls);
        if (signal.aborted) return;
        if (failures.size === devices.length) {
          resolve(failedSession(failures));
          close();
        } else this.#scheduler.endProbe(applicant, failures.size === 0);
      };
      const applicant: Applicant = {
        priority,
        size: devices.reduce((sum, { agent }) => sum + sizeOf(agent), 0),
        hosts: devices.map(({ location, address }) => location.host ?? address),
        // A check can be interrupted at any time, so it does no harm if it hangs.
        isAnswering: priority === 'Check' || known.every((lateness) => lateness === 0),
        canProbe: devices.every(hasStatus),
        lateness: Math.max(0, ...known.map((lateness) => lateness ?? 0)),
        onAdmitted: (use) => {
          const { signal } = (turn = childController(session.signal));
          const calls = this.#calls({ ...request, signal });
          const identify = this.#identify;
          if (use === 'Probe') probe(calls, signal).catch(reject);
          else
            resolve({ ...calls, close, identify: identify && ((device) => identify(device, { ...request, signal })) });
        },
        onInterrupted: () => turn?.abort(),
        onHostBusy: request.onHostBusy,
      };
      session.signal.addEventListener('abort', () => {
        resolve(undefined);
        // The next session must not start before this one's agents have been told to end.
        turn?.abort();
        this.#scheduler.remove(applicant);
      });
      this.#scheduler.add(applicant);
    }).catch((error: unknown) => {
      close();
      throw error;
    });
  }

  /** The failures of the devices that do not answer, by their paths. */
  async #probe(devices: readonly Device[], calls: Calls): Promise<Map<string, CallFailure>> {
    const failures = new Map<string, CallFailure>();
    const ask = async (device: Device): Promise<void> => {
      const status = await calls.status(device);
      if (status.power === 'Unknown' && this.#responsiveness.of(device) !== 0)
        failures.set(device.path, status.failure);
    };
    await Promise.all(devices.map(ask));
    return failures;
  }

  #calls({ priority, signal, timeoutMs, assertLeading }: SessionRequest): Calls {
    return callsOf(async (device, action, options) => {
      // An agent that was interrupted keeps its memory, and its login, until it has ended.
      await Promise.allSettled([...this.#runs].flatMap(([run, { aborted }]) => (aborted ? [run] : [])));
      assertLeading();
      if (signal.aborted) return { end: 'aborted', output: '' };
      const startedAt = this.#clock.monotonic();
      const running = this.#agents.run({ agent: device.agent, action, options, timeoutMs, signal });
      this.#runs.set(running, signal);
      const run = await running.finally(() => this.#runs.delete(running));
      // What a check saw says little about the moment at which the node has died.
      if (priority !== 'Check' && run.end !== 'aborted') {
        const tookMs = run.end === 'timedOut' ? Infinity : this.#clock.monotonic() - startedAt;
        this.#responsiveness.record(device, succeeded(action, run) ? 0 : tookMs);
      }
      return run;
    }, timeoutMs);
  }
}

/** Fences by running fence agents, no more at once than there is room for. */
export function agentDriver(agents: FenceAgents, options: AgentDriverOptions): FenceDriver {
  return new AgentDriver(agents, options);
}

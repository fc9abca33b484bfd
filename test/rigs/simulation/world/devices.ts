import type { AgentCall, AgentRun, FenceAgents } from '../../../../src/fence/agents/runner.js';
import type { AgentMetadata } from '../../../../src/fence/metadata.js';
import { SECOND } from '../../../../src/utils/duration.js';
import type { FenceRecord } from '../../safety/fence-records.js';
import type { Rules } from '../../safety/rules.js';
import type { Machine, Switch } from './machine.js';
import type { Process } from './process.js';
import type { World } from './world.js';

export const AGENT = 'fence_simulated';
export const PASSWORD = 'simulated-s3cr3t';
export const AGENT_TIMEOUT_MS = 20 * SECOND;

const METADATA: AgentMetadata = {
  options: ['action', 'ip', 'plug', 'username', 'password', 'method'].map((name) => {
    return { name, longOption: `--${name}`, aliases: [name], isFlag: false };
  }),
  actions: ['on', 'off', 'reboot', 'status'],
  isFabric: false,
};

const FAILURE: AgentRun = { end: 'exited', code: 1, output: `Failed: cannot log in with password=${PASSWORD}\n` };

type Fault = 'fails' | 'hangs' | 'hangs after it took effect' | 'takes effect late' | 'reports a false success';

const FAULTS: Readonly<Record<AgentCall['action'], readonly Fault[]>> = {
  status: ['fails', 'hangs'],
  reboot: ['fails', 'hangs', 'hangs after it took effect'],
  on: ['fails', 'hangs', 'hangs after it took effect', 'reports a false success'],
  off: [
    'fails',
    'hangs',
    'hangs after it took effect',
    'reports a false success',
    'takes effect late',
    'takes effect late',
  ],
};

/** A call that has reached its device. The options `ip` and `plug` name the switch and the machine. */
interface Command {
  readonly action: AgentCall['action'];
  readonly machine: Machine;
  readonly which: Switch;
  readonly record: FenceRecord | undefined;
}

/** The fence devices of all machines. */
export class Devices {
  /** When a call last went wrong for each remediation. */
  readonly lastFaultAt = new Map<FenceRecord | undefined, number>();
  /** Until when each kind of switch answers nobody. */
  readonly deadUntil = new Map<Switch, number>();
  readonly #world: World;
  readonly #rules: Rules;

  constructor(world: World, rules: Rules) {
    this.#world = world;
    this.#rules = rules;
  }

  agentsOf(process: Process): FenceAgents {
    return {
      metadata: (agent) => Promise.resolve(agent === AGENT ? METADATA : undefined),
      run: (call) => this.#run(process, call),
    };
  }

  /** The option `username` tells the remediations of one machine apart. All escalations have the same. */
  #commandOf({ action, options }: AgentCall): Command | undefined {
    const machine = this.#world.machines.get(options.plug ?? '');
    const records = this.#rules.records
      .all()
      .filter(({ spec }) => spec?.sharedparameters?.['--username'] === options.username);
    const record = records.findLast((each) => each.machine === machine?.name) ?? records.at(-1);
    return machine && { action, machine, which: options.ip as Switch, record };
  }

  #run(process: Process, call: AgentCall): Promise<AgentRun> {
    const { action, signal, timeoutMs } = call;
    const command = this.#commandOf(call);
    if (!command) return Promise.resolve({ end: 'exited', code: 1, output: 'Failed: no such plug' });
    if (signal.aborted) return Promise.resolve({ end: 'aborted', output: '' });
    const { record, machine } = command;
    if (record && action === 'on') this.#rules.fencing.switchingOn(record);
    else if (record && action !== 'status')
      this.#rules.fencing.switchingOff(record, machine.name, process.author(action));
    return new Promise((resolve) => {
      let isRunning = true;
      const end = (run: AgentRun): void => {
        isRunning = false;
        cancelTimer();
        signal.removeEventListener('abort', kill);
        process.later(1, () => resolve(run));
      };
      const kill = (): void => end({ end: 'aborted', output: '' });
      const cancelTimer = process.later(timeoutMs || Infinity, () => end({ end: 'timedOut', output: '' }));
      signal.addEventListener('abort', kill);
      // An agent dies with the controller, but goes on while that is only frozen.
      const step = (leastMs: number, mostMs: number, next: () => void): void =>
        this.#world.within(leastMs, mostMs, () => isRunning && process.isAlive && next());
      process.callOut(() =>
        step(50, 400, () => {
          const run = this.#answer(command, call, process.name);
          if (run) step(10, action === 'status' ? 300 : 2 * SECOND, () => end(run));
        }),
      );
    });
  }

  /** Undefined if the agent hangs. */
  #answer(command: Command, { options }: AgentCall, caller: string): AgentRun | undefined {
    const world = this.#world;
    const { action, machine, which, record } = command;
    const isRefused = options.password !== PASSWORD || world.now < (this.deadUntil.get(which) ?? 0);
    const fault = isRefused ? 'fails' : world.random.maybe(world.weather.badDevices, world.random.pick(FAULTS[action]));
    const code = action === 'status' && machine.switchedOff.has(which) ? 2 : 0;
    world.note(caller, `${action} of ${machine.name} at its ${which} ${fault ?? `exits with ${code}`}`);
    if (fault) this.lastFaultAt.set(record, world.now);
    if (!fault || fault === 'hangs after it took effect') this.#carryOut(command);
    if (fault === 'takes effect late') return this.#carryOutLate(command);
    if (fault === 'fails') return FAILURE;
    return !fault || fault === 'reports a false success' ? { end: 'exited', code, output: '' } : undefined;
  }

  #carryOutLate(command: Command): AgentRun | undefined {
    const world = this.#world;
    // Nobody can wait for ever. The promise is to watch for one time-out.
    world.within(SECOND, AGENT_TIMEOUT_MS - 2 * world.maxSkewMs - 2 * SECOND, () => this.#carryOut(command));
    world.count('late power-offs');
    return world.random.maybe(0.5, FAILURE);
  }

  #carryOut({ action, machine, which, record }: Command): void {
    if (action === 'off' || action === 'reboot') machine.switchOff(which, record);
    if (action === 'on' || action === 'reboot') machine.switchOn(which, record?.node !== machine.name);
    if (action === 'reboot' && record) this.#rules.fencing.cycled(record);
    this.#world.count(`fence agents: ${action}`);
  }
}

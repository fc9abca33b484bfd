import { remediations } from '../../../../src/api/fencing-vocabulary.js';
import type { Identify } from '../../../../src/fence/agents/identity.js';
import type { AgentCall, AgentRun, FenceAgents } from '../../../../src/fence/agents/runner.js';
import type { AgentMetadata } from '../../../../src/fence/metadata.js';
import { SECOND } from '../../../../src/utils/duration.js';
import type { FenceRecord } from '../../safety/fence-records.js';
import type { Rules } from '../../safety/rules.js';
import { Identities } from './identities.js';
import type { Machine, Switch } from './machine.js';
import type { Process } from './process.js';
import type { World } from './world.js';

export const AGENT = 'fence_simulated';
/** It reports a suspended machine as off, and its `on` resumes it. */
export const VM_AGENT = 'fence_virsh';
export const PASSWORD = 'simulated-s3cr3t';
/** The option `username` of the HealthPolicies' template. */
export const HEALTH_USER = 'health';
export const AGENT_TIMEOUT_MS = 20 * SECOND;

export const METADATA: AgentMetadata = {
  options: ['action', 'ip', 'plug', 'username', 'password', 'method'].map((name) => {
    return { name, longOption: `--${name}`, aliases: [name], isFlag: false };
  }),
  actions: ['on', 'off', 'reboot', 'status'],
  isFabric: false,
};

const STATUS_OFF = 2;
const FAILURE: AgentRun = { end: 'exited', code: 1, output: `Failed: cannot log in with password=${PASSWORD}\n` };

const ALWAYS = ['fails', 'hangs', 'fails after it took effect', 'hangs after it took effect'] as const;

type Fault = (typeof ALWAYS)[number] | 'takes effect late' | 'reports a false success';

const FAULTS: Readonly<Record<AgentCall['action'], readonly Fault[]>> = {
  status: ['fails', 'hangs'],
  reboot: [...ALWAYS, 'fails after it took effect', 'reports a false success', 'takes effect late'],
  on: [...ALWAYS, 'reports a false success'],
  off: [...ALWAYS, 'reports a false success', 'takes effect late', 'takes effect late'],
};

/** The option `plug` is a machine's name, or at the `pdu` a list such as `a.feed-a,a.feed-b`. */
export const machineOfPlug = (plug: string | undefined): string | undefined => plug?.split('.')[0];

/** A call that has reached its device. */
interface Command {
  readonly action: AgentCall['action'];
  readonly machine: Machine;
  readonly switches: readonly Switch[];
  readonly record: FenceRecord | undefined;
}

export interface DeviceAccess {
  readonly agents: FenceAgents;
  readonly identify: Identify;
}

/** The fence devices of all machines. */
export class Devices {
  /** When a call last went wrong for each remediation. */
  readonly lastFaultAt = new Map<FenceRecord | undefined, number>();
  readonly lastCallAt = new Map<FenceRecord | undefined, number>();
  readonly #world: World;
  readonly #rules: Rules;
  #bmcsFailUntil = 0;

  constructor(world: World, rules: Rules) {
    this.#world = world;
    this.#rules = rules;
  }

  /** No BMC answers for this long. */
  failFor(durationMs: number): void {
    this.#bmcsFailUntil = Math.max(this.#bmcsFailUntil, this.#world.now + durationMs);
  }

  mend(): void {
    this.#bmcsFailUntil = 0;
  }

  accessOf(process: Process): DeviceAccess {
    const world = this.#world;
    const identities = new Identities(process);
    return {
      agents: {
        metadata: (agent) => Promise.resolve(agent === AGENT || agent === VM_AGENT ? METADATA : undefined),
        run: (call) => this.#run(process, call, identities),
      },
      identify: ({ options: { ip, plug = '', username, password } }) =>
        world.hasUuids && ip === 'bmc'
          ? identities.ask(username, plug, password !== PASSWORD || world.now < this.#bmcsFailUntil)
          : Promise.resolve({ kind: 'Unsupported' }),
    };
  }

  /** The option `username` tells the remediations of one machine apart. All escalations have the same. */
  #commandOf({ action, options }: AgentCall): Command | undefined {
    const machine = this.#world.machines.get(machineOfPlug(options.plug) ?? '');
    const switches = options.ip === 'pdu' ? options.plug?.split(',').map((plug) => plug.split('.')[1]) : [options.ip];
    const records = this.#rules.records
      .all()
      .filter(({ spec }) => spec?.sharedparameters?.['--username'] === options.username);
    const ofMachine = records.filter((each) => each.machine === machine?.name);
    const record = options.username === HEALTH_USER ? this.#atWork(ofMachine) : (ofMachine.at(-1) ?? records.at(-1));
    return machine && { action, machine, switches: switches as Switch[], record };
  }

  /** A HealthPolicy's remediations all have one template, and a node's may overlap. They take turns. */
  #atWork(records: readonly FenceRecord[]): FenceRecord | undefined {
    const log = this.#world.store.log(remediations);
    const begun = records.flatMap((record) => {
      const state = log.findLast(({ now }) => now?.metadata.uid === record.uid)?.now?.status?.fencing;
      return state?.startedAt ? { record, isAtWork: state.phase !== 'Finished' && !record.goneAt } : [];
    });
    return (begun.findLast(({ isAtWork }) => isAtWork) ?? begun.at(-1))?.record;
  }

  #run(process: Process, call: AgentCall, identities: Identities): Promise<AgentRun> {
    const { action, signal, timeoutMs } = call;
    const command = this.#commandOf(call);
    if (!command) return Promise.resolve({ end: 'exited', code: 1, output: 'Failed: no such plug' });
    if (signal.aborted) return Promise.resolve({ end: 'aborted', output: '' });
    const { record, machine } = command;
    const world = this.#world;
    this.lastCallAt.set(record, world.now);
    if (record && action === 'on') this.#rules.fencing.switchingOn(record);
    else if (record && action !== 'status') {
      const isNamed =
        call.options.ip === 'bmc' &&
        (record.isMainWrong === true || identities.hasNamed(call.options.username, machine.name));
      if (isNamed && record.node !== machine.name)
        world.violate(
          'S2',
          `${record.name} switched ${machine.name} off, whose BMC had said that it is not the node's`,
        );
      this.#rules.fencing.switchingOff(record, machine.name, process.author(action));
    }
    return new Promise((resolve) => {
      let isRunning = true;
      const end = (run: AgentRun): void => {
        isRunning = false;
        signal.removeEventListener('abort', kill);
        process.later(1, () => resolve(run));
      };
      const kill = (): void => end({ end: 'aborted', output: '' });
      signal.addEventListener('abort', kill);
      // An agent dies with the controller. While that is only frozen, it goes on until its own time-out.
      const step = (leastMs: number, mostMs: number, next: () => void): void =>
        world.within(leastMs, mostMs, () => isRunning && process.isAlive && next());
      process.callOut(() => {
        const isSlow = world.random.chance(world.weather.badDevices / 3);
        if (isSlow) world.note(process.name, `starts a slow ${action} of ${machine.name}`);
        step(timeoutMs, timeoutMs, () => {
          this.lastFaultAt.set(record, world.now);
          end({ end: 'timedOut', output: '' });
        });
        step(50, isSlow ? timeoutMs : 400, () => {
          const run = this.#answer(command, call, process.name);
          if (run) step(10, action === 'status' ? 300 : 2 * SECOND, () => end(this.#reported(command, run)));
        });
      });
    });
  }

  #reported({ action, record }: Command, run: AgentRun): AgentRun {
    const saysOff = action === 'status' ? run.code === STATUS_OFF : action === 'reboot' && run.code === 0;
    if (record && saysOff) this.#rules.fencing.reportedOff(record);
    return run;
  }

  #faultOf({ action, switches }: Command, password: string | undefined): Fault | undefined {
    const { now, random, weather } = this.#world;
    const isRefused = password !== PASSWORD || (switches.includes('bmc') && now < this.#bmcsFailUntil);
    return isRefused ? 'fails' : random.maybe(weather.badDevices, random.pick(FAULTS[action]));
  }

  /** Undefined if the agent hangs. */
  #answer(command: Command, { options }: AgentCall, caller: string): AgentRun | undefined {
    const world = this.#world;
    const { action, machine, switches, record } = command;
    const fault = this.#faultOf(command, options.password);
    const areOff = switches.every((which) => machine.switchedOff.has(which));
    const code = action === 'status' && areOff ? STATUS_OFF : 0;
    world.note(caller, `${action} of ${machine.name} at its ${switches.join()} ${fault ?? `exits with ${code}`}`);
    if (fault) this.lastFaultAt.set(record, world.now);
    if (!fault) this.#carryOut(command);
    // It may have got only part of the way through a list.
    if (fault?.endsWith('after it took effect'))
      this.#carryOut({ ...command, switches: switches.slice(0, world.random.between(1, switches.length)) });
    if (fault === 'takes effect late') return this.#carryOutLate(command);
    if (fault?.startsWith('fails')) return FAILURE;
    return !fault || fault === 'reports a false success' ? { end: 'exited', code, output: '' } : undefined;
  }

  #carryOutLate(command: Command): AgentRun | undefined {
    const world = this.#world;
    // The product promises to watch for a late `off` for one time-out, so it lands within that.
    world.within(SECOND, AGENT_TIMEOUT_MS - 2 * world.maxSkewMs - 2 * SECOND, () => this.#carryOut(command));
    world.count('late power-offs');
    return world.random.maybe(0.5, FAILURE);
  }

  #carryOut({ action, machine, switches, record }: Command): void {
    this.#world.count(`fence agents: ${action}`);
    if (action === 'status') return;
    const outages = action === 'on' ? [] : switches.flatMap((which) => machine.switchOff(which, record) ?? []);
    if (action !== 'off') this.#switchOn(machine, switches, record);
    if (action === 'reboot' && record) this.#rules.fencing.cycled(record);
    for (const outage of outages) if (record) this.#rules.fencing.tookPower(record, outage);
    if (record && outages.length > 0) this.#rules.audit.tookPower(record);
  }

  /** As the real agents, it does nothing if any plug of a list is on. */
  #switchOn(machine: Machine, switches: readonly Switch[], record: FenceRecord | undefined): void {
    if (!switches.every((which) => machine.switchedOff.has(which))) return;
    if (machine.isSuspended)
      this.#world.violate('S1', `${machine.name} was suspended, and is resumed with its old pods`);
    for (const which of switches) machine.switchOn(which, record);
  }
}

import { Agent } from '../../../../src/agent/agent.js';
import type { AgentPorts, Host, Journal, Need, Store } from '../../../../src/agent/ports.js';
import { childController } from '../../../../src/utils/abort.js';
import { SECOND } from '../../../../src/utils/duration.js';
import { toSecondTimestamp } from '../../../../src/utils/timestamp.js';
import { MemoryApi } from '../api/memory-api.js';
import type { Computer } from './computer.js';
import { Process } from './process.js';

export const UNIT = 'containerd.service';

/** Does something on the machine that takes a while. The process may not live to hear of the outcome. */
function takes<T>(process: Process, durationMs: number, effect: () => T | Error): Promise<T> {
  return new Promise((resolve, reject) => {
    process.callOut(() => {
      const outcome = effect();
      process.delayed('read', process.world.now, process.world.now + durationMs);
      process.later(durationMs, () => (outcome instanceof Error ? reject(outcome) : resolve(outcome)));
    });
  });
}

function needOf(machine: Computer): Need | undefined {
  const due = machine.patches;
  if (due.length === 0) return undefined;
  return {
    id: due.map(({ id }) => id).join(),
    reason: 'patched',
    changes: due.map(({ name }) => ({ kind: 'Package', name, change: 'Modified' })),
    markApplied: () =>
      Promise.resolve(void (machine.patches = machine.patches.filter((patch) => !due.includes(patch)))),
  };
}

function hostOf(machine: Computer, process: Process): Host {
  const { bootId } = machine;
  const { world } = process;
  const { random } = world;
  const misbehaves = (): boolean => world.isStormy && random.chance(world.weather.badHosts / 2);
  return {
    checkPeriodMs: 45 * SECOND,
    bootId: () => Promise.resolve(bootId),
    describeBoot: () => ({
      bootedAt: toSecondTimestamp(machine.bootedAt + machine.skewMs),
      kernel: { running: machine.kernel, next: machine.nextKernel },
    }),
    check: () =>
      machine.checkBrokenSince === undefined
        ? Promise.resolve(needOf(machine))
        : Promise.reject(new Error('exit status 2')),
    busy: () => {
      const isBusy = misbehaves();
      if (isBusy) world.count('busy hosts');
      return Promise.resolve(isBusy ? 'apt holds its lock' : undefined);
    },
    watchUnits: () => takes(process, 5 * SECOND, () => (misbehaves() ? new Error('the unit crashed') : undefined)),
    reboot: () => {
      const author = process.author('reboot');
      return takes(process, 50, () => machine.rebootCommand(author));
    },
    apply: () => {
      const [author, durationMs] = [process.author('apply'), random.between(100, 8 * SECOND)];
      return takes(process, durationMs, () => machine.restartUnit(author));
    },
  };
}

function journalOf(machine: Computer, process: Process): Store<Journal> {
  const { world } = process;
  return {
    load: () => Promise.resolve(machine.journal),
    save: (journal) =>
      takes(process, 2, () => {
        if (world.random.chance(world.weather.badHosts / 8)) return new Error('no space left on device');
        machine.journal = journal;
        return undefined;
      }),
  };
}

export function agentPorts(machine: Computer, process: Process): AgentPorts {
  return {
    api: new MemoryApi(process),
    clock: process.clock,
    log: process.log,
    newId: () => machine.world.newId('token'),
    host: hostOf(machine, process),
    journal: journalOf(machine, process),
  };
}

/** Starts the real agent on a simulated machine. */
export function startAgent(machine: Computer): Process {
  const { world, name } = machine;
  const process = new Process(world, `agent-${name}`, 'agent');
  process.skewMs = machine.skewMs;
  const ports = agentPorts(machine, process);
  process.supervise(new Agent({ nodeName: name, allowedUnits: [UNIT] }, ports, childController().signal).run());
  return process;
}

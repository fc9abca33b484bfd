import { pods } from '../../api/builtin.js';
import { messageOf } from '../../utils/errors.js';
import type { Lab } from '../lab.js';
import type { Machine } from '../machine/machine.js';
import type { Outcome } from '../machine/sockets.js';
import { budgetManifest } from '../objects.js';
import { KERNEL, RACKS } from './cluster.js';
import type { Observer } from './observer.js';

interface Trouble {
  readonly help: string;
  cause(machine: Machine, lab: Lab): void | Promise<void>;
}

const stubbornPod = ({ name }: Machine): string => `ledger-on-${name}`;

function patch(machine: Machine): void {
  machine.kernel.install(machine.kernel.running.replace(/(?<=-)\d+/, (build) => String(Number(build) + 1)));
  machine.requireReboot(KERNEL);
}

const TROUBLES: Readonly<Record<string, Trouble>> = {
  patch: { help: 'a new kernel asks for a reboot', cause: patch },
  'stuck-drain': {
    help: 'patch, with a pod whose PodDisruptionBudget never lets it go',
    async cause(machine, lab) {
      await lab.apply(budgetManifest(stubbornPod(machine), { minAvailable: 1 }));
      await lab.addPod(stubbornPod(machine), { node: machine.name });
      patch(machine);
    },
  },
  'no-return': {
    help: 'patch, and the machine freezes on its way down',
    cause(machine) {
      machine.onRebootCommand = 'hang';
      patch(machine);
    },
  },
  crash: { help: 'the machine freezes now', cause: (machine) => machine.crash() },
  'cut-off': { help: 'the machine runs on, but loses its network', cause: (machine) => machine.partition() },
  'power-cut': {
    help: 'the machine loses power, and so does any BMC in it',
    async cause(machine) {
      if (machine.hasBmc) await machine.bmc.kill();
      machine.powerOff();
    },
  },
  repair: {
    help: 'the trouble ends, and the machine is switched on',
    async cause(machine, lab) {
      machine.onRebootCommand = 'reboot';
      await lab.api.delete(pods, { namespace: 'default', name: stubbornPod(machine) });
      if (machine.hasBmc) await machine.bmc.start();
      machine.heal();
      if (machine.state === 'hung') machine.powerOff();
      machine.powerOn();
    },
  },
};

const USAGE = [
  'usage: provoke TROUBLE NODE|RACK|all ...',
  ...Object.entries(TROUBLES).map(([name, { help }]) => `  ${name.padEnd(13)}${help}`),
  `Nodes: ${Object.entries(RACKS)
    .map(([node, rack]) => `${node} (rack ${rack})`)
    .join(', ')}`,
].join('\n');

/** The command `provoke`, with which a person brings about the cases of the guides and the runbook. */
export async function provoke(
  lab: Lab,
  observer: Observer,
  [name = '', ...targets]: readonly string[],
): Promise<Outcome> {
  const trouble = Object.hasOwn(TROUBLES, name) ? TROUBLES[name] : undefined;
  const meant = (target: string): Machine[] =>
    [...lab.machines.values()].filter((machine) => [machine.name, RACKS[machine.name], 'all'].includes(target));
  const refusal = (why: string): Outcome => ({ code: 1, output: `${why}\n${USAGE}` });
  if (name === '') return { code: 0, output: USAGE };
  if (!trouble) return refusal(`There is no trouble named ${name}.`);
  if (targets.length === 0) return refusal('Name a node or a rack, or say all.');
  const unknown = targets.find((target) => meant(target).length === 0);
  if (unknown !== undefined) return refusal(`There is no node or rack named ${unknown}.`);
  const machines = [...new Set(targets.flatMap(meant))];
  try {
    for (const machine of machines) {
      observer.see({ what: 'provoked', node: machine.name, detail: name });
      await trouble.cause(machine, lab);
    }
  } catch (error) {
    return { code: 1, output: messageOf(error) };
  }
  return { output: `${machines.map((machine) => machine.name).join(', ')}: ${trouble.help}` };
}

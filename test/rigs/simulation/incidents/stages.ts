import { nodes } from '../../../../src/api/builtin.js';
import { nodeReboots } from '../../../../src/api/reboot-resources.js';
import { promotionFor } from '../../../../src/decisions/reboot/stages/own-need.js';
import { SECOND } from '../../../../src/utils/duration.js';
import type { Machine } from '../world/machine.js';
import type { World } from '../world/world.js';
import { edit, type Incident, type Incidents } from './incident.js';

/** As `rekindle promote` does it. */
function promote(world: World, name: string): void {
  const promoted = promotionFor(world.store.get(nodeReboots, name)?.status);
  if (promoted === undefined) return;
  world.count('promotions');
  edit(world, nodeReboots, { name }, { spec: { promoted } });
}

function onCanary(upset: (canary: Machine) => void): Incident {
  return ({ world }) => {
    const canaries = [...world.machines.values()].filter(
      ({ name, state }) => state === 'running' && world.store.get(nodes, name)?.metadata.labels?.zone === 'east',
    );
    if (canaries.length > 0) upset(world.random.pick(canaries));
  };
}

export const ROLLOUTS: Incidents = {
  'sees nearly all machines patched within seconds': ({ world }) => {
    const name = world.random.pick(['kernel', 'kernel', 'containerd'] as const);
    const kernel = world.newId('6.2.');
    const install = (machine: Machine): void => {
      if (machine.state === 'running' && name === 'kernel') machine.nextKernel = kernel;
      machine.patch(name);
    };
    for (const machine of world.machines.values())
      if (world.random.chance(0.9)) world.within(0, 5 * SECOND, () => install(machine));
  },
};

export const STAGE_INCIDENTS: Incidents = {
  ...ROLLOUTS,
  'sees a canary crash and boot': onCanary((canary) => canary.boot()),
  'sees a canary lose Ready for a while': onCanary(({ world, kubelet }) => {
    kubelet.setHealthy(false);
    world.within(SECOND, 60 * SECOND, () => kubelet.setHealthy(true));
  }),
  'sees a promotion, and perhaps the next patch': (stage, machine) => {
    const { world } = stage;
    for (const name of world.machines.keys()) promote(world, name);
    if (world.random.chance(0.5)) world.within(0, 30 * SECOND, () => machine.patch('containerd'));
  },
};

/** A soak that is over, or canaries that are done, must wake the nodes that wait. */
export function stalledStages({ store, now, maxSkewMs }: World): string[] {
  const all = store.all(nodeReboots);
  const isQuiet = all.every(
    ({ status }) => status?.policy !== 'east' || (status.phase === 'Idle' && !status.waitingFor),
  );
  return all.flatMap(({ metadata: { name }, status }) =>
    (status?.waitingFor ?? []).flatMap(({ reason, message }) => {
      const isOver = reason === 'Soak' && Date.parse(status?.stage?.soakEndsAt ?? '') < now - maxSkewMs;
      return isOver || (isQuiet && reason === 'Stage' && message.includes('to finish'))
        ? `${name} still waits: ${message}`
        : [];
    }),
  );
}

/** In the morning a person overrules a canary that has failed, or that has not got the kernel. Nothing else needs that. */
export function lookAfterStages(world: World): void {
  for (const { metadata, status } of world.store.all(nodeReboots)) {
    const needsPerson = status?.waitingFor?.some(({ message }) => /clean reboot|would boot kernel/.test(message));
    if (needsPerson) promote(world, metadata.name);
  }
}

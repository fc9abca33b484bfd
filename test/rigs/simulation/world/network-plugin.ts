import { nodes } from '../../../../src/api/builtin.js';
import { nodeReboots } from '../../../../src/api/reboot-resources.js';
import { SECOND } from '../../../../src/utils/duration.js';
import type { World } from './world.js';

const TYPE = 'NetworkUnavailable';

function setCondition({ store }: World, name: string, status: 'True' | 'False'): void {
  const others = store.get(nodes, name)?.status?.conditions?.filter(({ type }) => type !== TYPE);
  if (others) store.patchStatus(nodes, { name }, { status: { conditions: [...others, { type: TYPE, status }] } });
}

export function loseNetwork(world: World, name: string): void {
  world.count('lost networks');
  setCondition(world, name, 'True');
  world.within(5 * SECOND, 150 * SECOND, () => setCondition(world, name, 'False'));
}

/** One kind of plugin never clears the condition. Another sets it when it is stopped, and is slow to clear it. */
export function runNetworkPlugin(world: World): void {
  const { store, random } = world;
  if (random.chance(0.05)) {
    for (const name of world.machines.keys()) setCondition(world, name, 'True');
  } else if (random.chance(0.25)) {
    store.listen(nodeReboots, ({ key, before, now }) => {
      const isClaimedNow = now?.status?.work?.claimed && !before?.status?.work?.claimed;
      if (isClaimedNow && world.isStormy) world.within(0, SECOND, () => loseNetwork(world, key));
    });
  }
}

import { nodes, type Pod, pods } from '../../../../src/api/builtin.js';
import { isReady } from '../../../../src/api/node.js';
import { isPodReady } from '../../../../src/api/pod.js';
import { disruptionBudgets } from '../../../../src/api/workloads.js';
import { SECOND } from '../../../../src/utils/duration.js';
import { podDraft } from './workloads.js';
import type { World } from './world.js';

const BUDGET = { namespace: 'default', name: 'tolerant' };
const CORDON = { key: 'node.kubernetes.io/unschedulable', operator: 'Exists', effect: 'NoSchedule' };

function running({ store }: World): Pod[] {
  return store.all(pods).filter(({ metadata }) => metadata.labels?.app === 'tolerant' && !metadata.deletionTimestamp);
}

/** Like the real scheduler, this favours the node that has just been emptied. */
function place({ store, random }: World): string | undefined {
  const open = store
    .all(nodes)
    .filter((node) => isReady(node) && !node.spec?.taints?.some(({ effect }) => effect !== 'PreferNoSchedule'));
  const cordoned = open.filter(({ spec }) => spec?.unschedulable);
  const choice = cordoned.length > 0 && random.chance(0.8) ? cordoned : open;
  return choice.length > 0 ? random.pick(choice).metadata.name : undefined;
}

/** A ReplicaSet whose pods tolerate the cordon, with a PodDisruptionBudget that lets one of them go. */
export function runTolerantWorkload(world: World, replicas: number): void {
  const { store } = world;
  const minAvailable = replicas - 1;
  const spec = { minAvailable, selector: { matchLabels: { app: 'tolerant' } } };
  store.create(disruptionBudgets, { metadata: BUDGET, spec });
  const replenish = (): void => {
    const nodeName = running(world).length < replicas ? place(world) : undefined;
    if (nodeName === undefined) return;
    const draft = podDraft('tolerant', world.newId('tolerant-x'), 300);
    store.create(pods, { ...draft, spec: { nodeName, tolerations: [...(draft.spec?.tolerations ?? []), CORDON] } });
  };
  store.listen(pods, ({ metadata }) => {
    if (metadata.labels?.app !== 'tolerant') return;
    const disruptionsAllowed = Math.max(0, running(world).filter(isPodReady).length - minAvailable);
    store.patch(disruptionBudgets, BUDGET, { status: { observedGeneration: 1, disruptionsAllowed } });
    world.within(10, SECOND, replenish);
  });
  store.listen(nodes, () => running(world).length < replicas && world.within(10, SECOND, replenish));
}

import { nodes, type Pod, pods } from '../../../../src/api/builtin.js';
import { readyCondition } from '../../../../src/api/node.js';
import { SECOND } from '../../../../src/utils/duration.js';
import { keyOf, type KubeObject, type Resource } from '../../../../src/utils/kube-object.js';
import { toSecondTimestamp } from '../../../../src/utils/timestamp.js';
import { CONTROLLER_MANAGER, type Revision } from '../../safety/history.js';
import { TaintEvictionController } from './taint-eviction.js';
import { NOT_READY_TAINTS, podDraft } from './workloads.js';
import type { World } from './world.js';

/** Tells of each change in order, up to `lagMs` late. */
function inform<T extends KubeObject>(
  world: World,
  resource: Resource<T>,
  lagMs: number,
  handle: (revision: Revision<T>) => void,
): void {
  let busyUntil = 0;
  world.store.listen(resource, (revision) => {
    busyUntil = Math.max(busyUntil, world.now + world.random.between(1, lagMs));
    world.loop.after(busyUntil - world.now, () => handle(revision));
  });
}

/** Gives a Node that is not Ready its NoExecute taint, and takes that away again. */
function taintByReadiness({ store, now }: World, name: string): void {
  const node = store.get(nodes, name);
  if (!node) return;
  const wanted = NOT_READY_TAINTS[readyCondition(node)?.status ?? ''];
  const old = node.spec?.taints ?? [];
  const taints = old.filter(({ key }) => key === wanted || !Object.values(NOT_READY_TAINTS).includes(key));
  if (wanted && !taints.some(({ key }) => key === wanted))
    taints.push({ key: wanted, effect: 'NoExecute', timeAdded: toSecondTimestamp(now) });
  store.patch(nodes, { name }, { spec: { taints } }, CONTROLLER_MANAGER);
}

/** The node controller's taints, taint eviction and a Parallel StatefulSet. The last two share one lagging pod cache. */
export function runControllerManager(world: World): void {
  const { store, random } = world;
  const cache = new Map<string, Pod>();
  const podLagMs = random.pick([20, 20, 500, 500, 3 * SECOND, 3 * SECOND, 15 * SECOND, 30 * SECOND]);
  const eviction = new TaintEvictionController(world, cache, random.pick([20, SECOND, 5 * SECOND]));
  const tolerationSeconds = random.pick([5, 20, 300]);
  const create = (name: string): void => {
    const draft = podDraft('db', name, tolerationSeconds);
    if (!store.get(pods, keyOf({ ...draft.metadata, name }))) store.create(pods, draft, CONTROLLER_MANAGER);
  };
  inform(world, pods, podLagMs, ({ key, now, before, metadata }) => {
    if (now) cache.set(key, now);
    else cache.delete(key);
    if (!now || now.spec?.nodeName !== before?.spec?.nodeName) eviction.podChanged(key, now);
    if (!now && metadata.labels?.app === 'db') world.within(5, 500, () => create(metadata.name));
  });
  inform(world, nodes, random.pick([20, 500]), ({ key, now, before }) => {
    eviction.nodeChanged(key, now);
    if (now && readyCondition(now)?.status !== (before && readyCondition(before)?.status))
      world.within(10, 5 * SECOND, () => taintByReadiness(world, key));
  });
  for (let ordinal = random.between(0, 2); ordinal >= 0; ordinal--) create(`db-${ordinal}`);
}

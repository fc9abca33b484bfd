import { daemonSets, type Node, nodes, type Pod, pods } from '../../../../src/api/builtin.js';
import { isReady } from '../../../../src/api/node.js';
import { SECOND } from '../../../../src/utils/duration.js';
import { podsOn } from './kubelet.js';
import type { World } from './world.js';

/** `web` is replicated, `plugin` belongs to a DaemonSet, `batch` blocks and `job` is waited for. */
export type App = 'web' | 'plugin' | 'batch' | 'job' | 'stray';

export function addPod(world: World, app: App, nodeName: string): Pod {
  const owner = { apiVersion: 'apps/v1', kind: 'DaemonSet', name: app, uid: app, controller: true };
  const ownerReferences = app === 'plugin' ? [owner] : undefined;
  const metadata = { namespace: 'default', name: world.newId(`${app}-`), labels: { app }, ownerReferences };
  return world.store.create(pods, { metadata, spec: { nodeName }, status: { phase: 'Pending' } });
}

function isSchedulable(node: Node): boolean {
  return (
    isReady(node) &&
    !node.spec?.unschedulable &&
    !node.spec?.taints?.some(({ effect }) => effect !== 'PreferNoSchedule')
  );
}

/** The scheduler, a ReplicaSet, a DaemonSet, and the collector of pods whose Node is gone. */
export function runWorkloads(world: World, { replicas, plugin }: { replicas: number; plugin: boolean }): void {
  const { store, random } = world;
  store.create(daemonSets, { metadata: { namespace: 'default', name: 'plugin' } });
  let isPlanned = false;
  const reconcile = (): void => {
    isPlanned = false;
    for (const { metadata, spec } of store.all(pods)) {
      if (!store.get(nodes, spec?.nodeName ?? '')) store.delete(pods, metadata, { gracePeriodSeconds: 0 });
    }
    const open = store
      .all(nodes)
      .filter(isSchedulable)
      .map(({ metadata }) => metadata.name);
    const running = store
      .all(pods)
      .filter(({ metadata }) => metadata.labels?.app === 'web' && !metadata.deletionTimestamp);
    for (let count = running.length; count < replicas && open.length > 0; count++)
      addPod(world, 'web', random.pick(open));
    for (const name of plugin ? open : []) {
      if (!podsOn(world, name).some(({ metadata }) => metadata.labels?.app === 'plugin')) addPod(world, 'plugin', name);
    }
  };
  const plan = (): void => {
    if (!isPlanned) world.within(10, 2 * SECOND, reconcile);
    isPlanned = true;
  };
  store.listen(nodes, plan);
  store.listen(pods, ({ now, before }) => {
    const isLeaving = now?.metadata.deletionTimestamp !== before?.metadata.deletionTimestamp;
    if (!now || isLeaving) plan();
    if (now && (!before || isLeaving))
      world.within(50, 5 * SECOND, () => world.machines.get(now.spec?.nodeName ?? '')?.kubelet.runPods());
  });
}

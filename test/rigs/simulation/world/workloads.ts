import { daemonSets, type Node, nodes, type Pod, pods } from '../../../../src/api/builtin.js';
import { OUT_OF_SERVICE_TAINT } from '../../../../src/api/fencing-vocabulary.js';
import { isReady } from '../../../../src/api/node.js';
import type { Draft } from '../../../../src/kube/api.js';
import { SECOND } from '../../../../src/utils/duration.js';
import { podsOn } from './kubelet.js';
import type { World } from './world.js';

/**
 * `web` and `tolerant` are replicated, `db` belongs to a StatefulSet and `plugin` to a DaemonSet, `batch` blocks and `job`
 * is waited for.
 */
type App = 'web' | 'tolerant' | 'db' | 'plugin' | 'batch' | 'job' | 'stray';

const OWNERS: Partial<Record<App, string>> = {
  web: 'ReplicaSet',
  tolerant: 'ReplicaSet',
  db: 'StatefulSet',
  plugin: 'DaemonSet',
};

/** By the status of the condition Ready. */
export const NOT_READY_TAINTS: Readonly<Record<string, string>> = {
  False: 'node.kubernetes.io/not-ready',
  Unknown: 'node.kubernetes.io/unreachable',
};

export function podDraft(app: App, name: string, tolerationSeconds: number | undefined): Draft<Pod> {
  const kind = OWNERS[app];
  const ownerReferences = kind ? [{ apiVersion: 'apps/v1', kind, name: app, uid: app, controller: true }] : undefined;
  const generateName = kind && `${app}-`;
  const tolerations = Object.values(NOT_READY_TAINTS).map((key) => {
    return { key, operator: 'Exists', effect: 'NoExecute', tolerationSeconds };
  });
  const metadata = { namespace: 'default', name, generateName, labels: { app }, ownerReferences };
  return { metadata, spec: { tolerations }, status: { phase: 'Pending' } };
}

export function addPod(world: World, app: App, nodeName: string): Pod {
  const draft = podDraft(app, world.newId(`${app}-x`), app === 'plugin' ? undefined : 300);
  return world.store.create(pods, { ...draft, spec: { ...draft.spec, nodeName } });
}

function isGarbage({ store }: World, { metadata, spec }: Pod): boolean {
  if (spec?.nodeName === undefined) return false;
  const node = store.get(nodes, spec.nodeName);
  const isOutOfService = node?.spec?.taints?.some(({ key }) => key === OUT_OF_SERVICE_TAINT.key) === true;
  return !node || (isOutOfService && !isReady(node) && metadata.deletionTimestamp !== undefined);
}

function isSchedulable(node: Node): boolean {
  return (
    isReady(node) &&
    !node.spec?.unschedulable &&
    !node.spec?.taints?.some(({ effect }) => effect !== 'PreferNoSchedule')
  );
}

/** The scheduler, a ReplicaSet, a DaemonSet, and the collector of pods whose Node is gone or out of service. */
export function runWorkloads(world: World, { replicas, plugin }: { replicas: number; plugin: boolean }): void {
  const { store, random } = world;
  store.create(daemonSets, { metadata: { namespace: 'default', name: 'plugin' } });
  let isPlanned = false;
  const reconcile = (): void => {
    isPlanned = false;
    for (const pod of store.all(pods))
      if (isGarbage(world, pod)) store.delete(pods, pod.metadata, { gracePeriodSeconds: 0 });
    const open = store
      .all(nodes)
      .filter(isSchedulable)
      .map(({ metadata }) => metadata.name);
    for (const { metadata, spec } of open.length > 0 ? store.all(pods) : []) {
      if (!spec?.nodeName) store.patch(pods, metadata, { spec: { nodeName: random.pick(open) } });
    }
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
    if (!now?.spec?.nodeName || isLeaving) plan();
    if (now && (now.spec?.nodeName !== before?.spec?.nodeName || isLeaving))
      world.within(50, 5 * SECOND, () => world.machines.get(now.spec?.nodeName ?? '')?.kubelet.runPods());
  });
}

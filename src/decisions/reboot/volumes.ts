import type { Node, Pod } from '../../api/builtin.js';
import { isReady } from '../../api/node.js';
import { claimsOf, isFinished } from '../../api/pod.js';
import type { VolumeRead } from './facts.js';

/** The kinds of volume, besides CSI, that a kubelet lists as in use. Each has its own way to name them there. */
const OTHER_ATTACHED_KINDS = [
  'iscsi',
  'fc',
  'rbd',
  'awsElasticBlockStore',
  'azureDisk',
  'cinder',
  'gcePersistentDisk',
  'portworxVolume',
  'vsphereVolume',
];

/** No kubelet will correct the list of a node that is down. */
export function volumesInUse(node: Node): readonly string[] {
  return (isReady(node) ? node.status?.volumesInUse : undefined) ?? [];
}

export function claimsInUse(pods: readonly Pod[]): string[] {
  return [...new Set(pods.filter((pod) => !isFinished(pod)).flatMap(claimsOf))];
}

/** The volumes that are in use, though none of the pods that are still on the node accounts for them. */
export function lingeringVolumes(node: Node, pods: readonly Pod[], read: VolumeRead | undefined): string[] {
  const specs = read?.volumes.flatMap(({ spec }) => spec ?? []) ?? [];
  const kept = specs.flatMap(({ csi }) => (csi ? `kubernetes.io/csi/${csi.driver}^${csi.volumeHandle}` : []));
  const inline = pods.filter((pod) => !isFinished(pod)).flatMap(({ spec }) => spec?.volumes ?? []);
  const unnamed = [...specs, ...inline].filter((source) => OTHER_ATTACHED_KINDS.some((kind) => kind in source));
  const others = volumesInUse(node).filter((name) => !kept.includes(name));
  return others.length > unnamed.length ? others : [];
}

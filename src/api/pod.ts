import { keyOf, managesSpecField } from '../utils/kube-object.js';
import type { Pod, Taint, Toleration } from './builtin.js';

const MIRROR_ANNOTATION = 'kubernetes.io/config.mirror';
const CORDON_TAINT: Taint = { key: 'node.kubernetes.io/unschedulable', effect: 'NoSchedule' };
const LOCAL_VOLUME_KINDS = ['projected', 'secret', 'configMap', 'downwardAPI', 'emptyDir', 'hostPath'];
const PINNED = [{ fieldsV1: { 'f:spec': { 'f:nodeName': {} } } }];

export function isMirrorPod(pod: Pod): boolean {
  return pod.metadata.annotations?.[MIRROR_ANNOTATION] !== undefined;
}

/** The name of the DaemonSet that controls the pod, if one does. */
export function daemonSetOf(pod: Pod): string | undefined {
  const owner = pod.metadata.ownerReferences?.find(({ controller }) => controller);
  return owner?.kind === 'DaemonSet' && owner.apiVersion === 'apps/v1' ? owner.name : undefined;
}

export function isFinished(pod: Pod): boolean {
  return pod.status?.phase === 'Succeeded' || pod.status?.phase === 'Failed';
}

export function isPodReady(pod: Pod): boolean {
  return pod.status?.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True') ?? false;
}

export function tolerates({ key, operator, value, effect }: Toleration, taint: Taint): boolean {
  if (effect && effect !== taint.effect) return false;
  if (key && key !== taint.key) return false;
  return operator === 'Exists' || (value ?? '') === (taint.value ?? '');
}

/** The name of the pod's Deployment. Its ReplicaSets are named after it and the hash of their template. */
export function deploymentOf({ metadata }: Pod): string | undefined {
  const owner = metadata.ownerReferences?.find(({ controller }) => controller);
  const suffix = `-${metadata.labels?.['pod-template-hash'] ?? ''}`;
  return owner?.kind === 'ReplicaSet' && owner.name.endsWith(suffix) ? owner.name.slice(0, -suffix.length) : undefined;
}

/** Whether its creator set `spec.nodeName`. The scheduler's binding is not recorded as a managed field. */
function isPinned({ metadata }: Pod): boolean {
  return metadata.managedFields?.some((entry) => managesSpecField(entry, 'nodeName')) ?? false;
}

/** Whether a pod like it can come to a cordoned node. */
export function ignoresCordon(pod: Pod): boolean {
  return isPinned(pod) || (pod.spec?.tolerations?.some((toleration) => tolerates(toleration, CORDON_TAINT)) ?? false);
}

/** The PersistentVolumeClaims that it mounts, as `namespace/name`. */
export function claimsOf({ metadata: { namespace, name }, spec }: Pod): string[] {
  return (spec?.volumes ?? []).flatMap((volume) => {
    const claim = volume.ephemeral ? `${name}-${volume.name}` : volume.persistentVolumeClaim?.claimName;
    return claim === undefined ? [] : keyOf({ namespace, name: claim });
  });
}

/** What a drain, a blocker and `verify` need of a pod. */
export function trimPod(pod: Pod): Pod {
  const { metadata, spec = {}, status } = pod;
  const { name, generateName, namespace, uid, resourceVersion, creationTimestamp, deletionTimestamp } = metadata;
  const { nodeName, nodeSelector, tolerations } = spec;
  const mirror = metadata.annotations?.[MIRROR_ANNOTATION];
  const volumes = spec.volumes?.filter((volume) => !LOCAL_VOLUME_KINDS.some((kind) => kind in volume));
  return {
    metadata: {
      ...{ name, generateName, namespace, uid, resourceVersion, creationTimestamp, deletionTimestamp },
      labels: metadata.labels,
      annotations: mirror === undefined ? undefined : { [MIRROR_ANNOTATION]: mirror },
      ownerReferences: metadata.ownerReferences,
      managedFields: isPinned(pod) ? PINNED : undefined,
    },
    spec: { nodeName, nodeSelector, tolerations, volumes },
    status: { phase: status?.phase, conditions: status?.conditions?.filter(({ type }) => type === 'Ready') },
  };
}

import type { Node, NodeCondition } from './builtin.js';
import { REPORT_LIMITS } from './change.js';

/** A role whose members must keep a majority. k3s and RKE2 can give the two to different nodes. */
export type Quorum = 'control-plane' | 'etcd';

const QUORUMS: readonly Quorum[] = ['control-plane', 'etcd'];

export const QUORUM_LABELS: Readonly<Record<Quorum, readonly string[]>> = {
  'control-plane': ['node-role.kubernetes.io/control-plane', 'node-role.kubernetes.io/master'],
  etcd: ['node-role.kubernetes.io/etcd'],
};

export function readyCondition(node: Node): NodeCondition | undefined {
  return node.status?.conditions?.find(({ type }) => type === 'Ready');
}

export function isReady(node: Node): boolean {
  return readyCondition(node)?.status === 'True';
}

export function bootIdOf(node: Node): string | undefined {
  return node.status?.nodeInfo?.bootID || undefined;
}

export function kernelOf(node: Node): string | undefined {
  return node.status?.nodeInfo?.kernelVersion?.slice(0, REPORT_LIMITS.id) || undefined;
}

export function isNetworkUnavailable(node: Node): boolean {
  return (
    node.status?.conditions?.some(({ type, status }) => type === 'NetworkUnavailable' && status === 'True') ?? false
  );
}

export function quorumsOf(node: Node): Quorum[] {
  return QUORUMS.filter((quorum) => QUORUM_LABELS[quorum].some((label) => node.metadata.labels?.[label] !== undefined));
}

export function isQuorumMember(node: Node): boolean {
  return quorumsOf(node).length > 0;
}

const KEPT_CONDITIONS = ['Ready', 'NetworkUnavailable'];

/** What the cache keeps of a Node. Image lists and field managers are most of the rest. */
export function trimNode(node: Node): Node {
  const { name, uid, resourceVersion, creationTimestamp, deletionTimestamp, labels, annotations } = node.metadata;
  return {
    metadata: { name, uid, resourceVersion, creationTimestamp, deletionTimestamp, labels, annotations },
    spec: { taints: node.spec?.taints, unschedulable: node.spec?.unschedulable },
    status: {
      conditions: node.status?.conditions
        ?.filter(({ type }) => KEPT_CONDITIONS.includes(type))
        .map(({ type, status, reason, lastTransitionTime }) => ({ type, status, reason, lastTransitionTime })),
      // Only a drain needs them, and on other nodes they change all day.
      volumesInUse: node.spec?.unschedulable ? node.status?.volumesInUse : undefined,
      nodeInfo: {
        systemUUID: node.status?.nodeInfo?.systemUUID,
        bootID: bootIdOf(node),
        kernelVersion: kernelOf(node),
      },
    },
  };
}

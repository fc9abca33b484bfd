import type { Node, NodeCondition } from './builtin.js';

export const CONTROL_PLANE_LABELS = ['node-role.kubernetes.io/control-plane', 'node-role.kubernetes.io/master'];

export function readyCondition(node: Node): NodeCondition | undefined {
  return node.status?.conditions?.find(({ type }) => type === 'Ready');
}

export function isReady(node: Node): boolean {
  return readyCondition(node)?.status === 'True';
}

export function bootIdOf(node: Node): string | undefined {
  return node.status?.nodeInfo?.bootID || undefined;
}

export function isControlPlane(node: Node): boolean {
  return CONTROL_PLANE_LABELS.some((label) => node.metadata.labels?.[label] !== undefined);
}

/** What the cache keeps of a Node. Image lists and field managers are most of the rest. */
export function trimNode(node: Node): Node {
  const { name, uid, resourceVersion, creationTimestamp, deletionTimestamp, labels, annotations } = node.metadata;
  const ready = readyCondition(node);
  return {
    metadata: { name, uid, resourceVersion, creationTimestamp, deletionTimestamp, labels, annotations },
    spec: { taints: node.spec?.taints, unschedulable: node.spec?.unschedulable },
    status: {
      conditions: ready && [
        { type: ready.type, status: ready.status, reason: ready.reason, lastTransitionTime: ready.lastTransitionTime },
      ],
      // Only a drain needs them, and on other nodes they change all day.
      volumesInUse: node.spec?.unschedulable ? node.status?.volumesInUse : undefined,
      nodeInfo: { bootID: bootIdOf(node) },
    },
  };
}

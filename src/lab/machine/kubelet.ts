import { type Node, nodes } from '../../api/builtin.js';
import { bootIdOf, readyCondition } from '../../api/node.js';
import type { KubeApi } from '../../kube/api.js';
import { isNotFound } from '../../kube/api-error.js';
import { leases } from '../../kube/lease.js';
import { sleep, systemClock } from '../../utils/clock.js';
import { toMicroTimestamp } from '../../utils/timestamp.js';
import { nodeManifest, type NodeOptions, readyConditions } from '../objects.js';

interface KubeletSpec extends NodeOptions {
  readonly name: string;
  readonly bootId: string;
  readonly kernel: string;
  readonly ready: boolean;
  readonly heartbeatMs: number;
  readonly port?: number;
  /** As a real one, it creates a missing Node only when it starts. */
  readonly register: boolean;
}

const RETRY_MS = 500;

async function renewLease(api: KubeApi, { metadata: { name, uid } }: Node, signal: AbortSignal): Promise<void> {
  const ownerReferences = [{ apiVersion: 'v1', kind: 'Node', name, uid }];
  const lease = {
    metadata: { name, namespace: 'kube-node-lease', ownerReferences },
    spec: { holderIdentity: name, leaseDurationSeconds: 40, renewTime: toMicroTimestamp(Date.now()) },
  };
  try {
    await api.patch(leases, lease.metadata, lease, { signal });
  } catch (error) {
    if (!isNotFound(error)) throw error;
    await api.create(leases, lease, { signal });
  }
}

async function heartbeat(api: KubeApi, spec: KubeletSpec, signal: AbortSignal): Promise<void> {
  const { name, bootId, kernel, port } = spec;
  const ready = spec.ready ? 'True' : 'False';
  let node = await api.get(nodes, { name }, { signal });
  if (spec.register)
    node ??= await api.create(nodes, nodeManifest(name, spec, { bootId, kernel, ready, port }), { signal });
  if (!node) return;
  await renewLease(api, node, signal);
  const readyChanged = readyCondition(node)?.status !== ready;
  if (!readyChanged && bootIdOf(node) === bootId) return;
  const others = node.status?.conditions?.filter(({ type }) => type !== 'Ready') ?? [];
  const conditions = readyChanged ? [...readyConditions(ready), ...others] : undefined;
  const patch = {
    metadata: { resourceVersion: node.metadata.resourceVersion },
    status: { nodeInfo: { bootID: bootId, kernelVersion: kernel }, conditions },
  };
  await api.patch(nodes, { name }, patch, { subresource: 'status', signal });
}

/** Keeps the Node's status and Lease up until the signal aborts. `onBeat` follows each heartbeat that got through. */
export async function runKubelet(
  api: KubeApi,
  spec: KubeletSpec,
  signal: AbortSignal,
  onBeat: () => void,
): Promise<void> {
  let { register } = spec;
  while (!signal.aborted) {
    let nextBeat = performance.now() + spec.heartbeatMs;
    try {
      await heartbeat(api, { ...spec, register }, signal);
      register = false;
      onBeat();
    } catch {
      // The API server may be restarting.
      nextBeat = performance.now() + RETRY_MS;
    }
    await sleep(systemClock, nextBeat - performance.now(), signal);
  }
}

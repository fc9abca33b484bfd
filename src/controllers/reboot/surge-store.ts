import { configMaps, type Deployment, deployments } from '../../api/builtin.js';
import { type Surge, SURGES_NAME, surgesIn, surgeText } from '../../api/surge.js';
import { isNotFound } from '../../kube/api-error.js';
import type { KubeApi } from '../../kube/api.js';

// The record is not on the Deployment: its annotations are copied to its ReplicaSets, and back by a rollback.

interface Place {
  readonly api: KubeApi;
  /** The controller's. */
  readonly namespace: string;
}

export async function readSurges({ api, namespace }: Place): Promise<ReturnType<typeof surgesIn>> {
  return surgesIn(await api.get(configMaps, { namespace, name: SURGES_NAME }));
}

/** Throws a conflict if the Deployment has changed since it was read. */
export async function scale(api: KubeApi, { metadata }: Deployment, replicas: number): Promise<void> {
  const patch = { metadata: { resourceVersion: metadata.resourceVersion }, spec: { replicas } };
  await api.patch(deployments, metadata, patch, { subresource: 'scale' });
}

export async function recordSurge({ api, namespace }: Place, surge: Surge): Promise<void> {
  const [metadata, data] = [{ namespace, name: SURGES_NAME }, { [surge.uid]: surgeText(surge) }];
  await api.patch(configMaps, metadata, { data }).catch((error: unknown) => {
    if (!isNotFound(error)) throw error;
    return api.create(configMaps, { metadata, data });
  });
}

export async function forgetSurge({ api, namespace }: Place, { uid }: Surge): Promise<void> {
  await api.patch(configMaps, { namespace, name: SURGES_NAME }, { data: { [uid]: null } });
}

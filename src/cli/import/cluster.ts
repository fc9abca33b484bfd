import { configMaps, daemonSets, secrets } from '../../api/builtin.js';
import { kuredContainerOf } from '../../importers/kured/daemon-set.js';
import { listAt, textAt } from '../../importers/kured/fields.js';
import type { KubeApi } from '../../kube/api.js';
import { hasStatus } from '../../kube/api-error.js';
import { list } from '../../kube/list.js';
import { UserError } from '../../utils/errors.js';
import { keyOf, type KubeObject, refOf, type Resource } from '../../utils/kube-object.js';
import { listIfAllowed } from '../cluster/session.js';

const serviceMonitors: Resource = {
  apiVersion: 'monitoring.coreos.com/v1',
  kind: 'ServiceMonitor',
  plural: 'servicemonitors',
  namespaced: true,
};

async function getIfAllowed(
  api: KubeApi,
  resource: Resource,
  namespace: string | undefined,
  name: string,
): Promise<object[]> {
  try {
    // One that does not exist gave kured no settings either.
    const object = (await api.get(resource, { namespace, name })) ?? { metadata: { namespace, name } };
    return [{ ...object, kind: resource.kind }];
  } catch (error) {
    if (hasStatus(error, 403)) return [];
    throw error;
  }
}

/** A Secret is read only under `envFrom`, where nothing else tells which variables it sets. */
async function withSources(api: KubeApi, daemonSet: KubeObject): Promise<object[]> {
  const container = kuredContainerOf(daemonSet);
  const named = (field: string, path: string): string[] =>
    listAt(container, field).flatMap((entry) => textAt(entry, path) ?? []);
  const { namespace } = daemonSet.metadata;
  const configMapNames = new Set([
    ...named('envFrom', 'configMapRef.name'),
    ...named('env', 'valueFrom.configMapKeyRef.name'),
  ]);
  const sources = await Promise.all([
    ...[...configMapNames].map((name) => getIfAllowed(api, configMaps, namespace, name)),
    ...named('envFrom', 'secretRef.name').map((name) => getIfAllowed(api, secrets, namespace, name)),
  ]);
  return [{ ...daemonSet, kind: daemonSets.kind }, ...sources.flat()];
}

/** Each DaemonSet of kured, or the one named, with the ConfigMaps and Secrets that its settings come from, and the ServiceMonitors. */
export async function readCluster(api: KubeApi, wanted: string | undefined): Promise<object[]> {
  const all = await list(api, daemonSets, { namespace: refOf(wanted ?? '').namespace });
  const found = all.filter((object) => kuredContainerOf(object) && (!wanted || keyOf(object.metadata) === wanted));
  if (found.length === 0) {
    throw new UserError(
      `this cluster has no DaemonSet ${wanted ? `${wanted} ` : ''}that runs kured. Give a file, or choose another --context.`,
    );
  }
  const monitors = (await listIfAllowed(api, serviceMonitors)) ?? [];
  return [
    ...(await Promise.all(found.map((daemonSet) => withSources(api, daemonSet)))).flat(),
    ...monitors.map((monitor) => ({ ...monitor, kind: serviceMonitors.kind })),
  ];
}

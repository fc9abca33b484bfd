import { pods } from '../../src/api/builtin.js';
import { KUBELET_LEASE_NAMESPACE } from '../../src/api/install.js';
import { isPodReady } from '../../src/api/pod.js';
import { leases } from '../../src/kube/lease.js';
import { list } from '../../src/kube/list.js';
import type { Lab } from '../../src/lab/lab.js';
import { workloadManifest, type WorkloadOptions } from '../../src/lab/objects.js';
import { Replacements } from '../../src/lab/replacements.js';
import { HOUR } from '../../src/utils/duration.js';
import { toMicroTimestamp } from '../../src/utils/timestamp.js';

/** Gives the node a Lease that was last renewed an hour ago, so that a fence need not wait for a missed renewal. */
export async function addOldLease(lab: Lab, name: string): Promise<void> {
  const metadata = { namespace: KUBELET_LEASE_NAMESPACE, name };
  const spec = { holderIdentity: name, leaseDurationSeconds: 40, renewTime: toMicroTimestamp(Date.now() - HOUR) };
  await lab.api.create(leases, { metadata, spec });
}

export const spareOf = (name: string): string => `${name}-spare`;

/**
 * Adds a StatefulSet and a machine of that name, and a spare machine. All pods run on the first, which then freezes.
 * Its Node is still Ready: `lab.setNodeReady` chooses the moment at which Kubernetes starts to count tolerations.
 */
export async function addDeadStatefulSet(lab: Lab, name: string, options: WorkloadOptions): Promise<Replacements> {
  // Kubernetes taints one unreachable node in ten seconds for each zone.
  const labels = { 'topology.kubernetes.io/zone': name };
  const machine = await lab.addMachine(name, { labels });
  await lab.apply(
    workloadManifest('StatefulSet', name, { ...options, spec: { ...options.spec, nodeSelector: labels } }),
  );
  const running = async (): Promise<number> =>
    (await list(lab.api, pods, { labelSelector: `app=${name}` })).filter(isPodReady).length;
  await lab.waitFor(`the pods of ${name} to run`, running, { until: (count) => count === options.replicas });
  await lab.addMachine(spareOf(name), { labels });
  const replacements = await Replacements.follow(lab, name, name);
  machine.crash();
  await lab.api.delete(leases, { namespace: KUBELET_LEASE_NAMESPACE, name });
  await addOldLease(lab, name);
  return replacements;
}

import { nodes } from '../../api/builtin.js';
import { KUBELET_LEASE_NAMESPACE } from '../../api/install.js';
import { nodeReboots } from '../../api/reboot-resources.js';
import type { WatchdogCluster } from '../../fence/watchdog/cluster.js';
import type { KubeApi } from '../../kube/api.js';
import { isConflict } from '../../kube/api-error.js';
import { leases } from '../../kube/lease.js';
import { updateStatus } from '../../kube/updates.js';

export function watchdogCluster(api: KubeApi): WatchdogCluster {
  return {
    node: (name, options) => api.get(nodes, { name }, options),
    nodeReboot: (name, options) => api.get(nodeReboots, { name }, options),
    async lastRenewal(name, options) {
      return (await api.get(leases, { namespace: KUBELET_LEASE_NAMESPACE, name }, options))?.spec?.renewTime;
    },
    async storeOrder(reboot, order) {
      const status = { ...reboot.status, watchdog: { ...reboot.status?.watchdog, order } };
      try {
        await updateStatus(api, nodeReboots, reboot, status);
        return true;
      } catch (error) {
        if (isConflict(error)) return false;
        throw error;
      }
    },
  };
}

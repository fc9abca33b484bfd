import { nodes } from '../../../../src/api/builtin.js';
import { remediations } from '../../../../src/api/fencing-vocabulary.js';
import { nodeReboots } from '../../../../src/api/reboot-resources.js';
import { leases } from '../../../../src/kube/lease.js';
import type { KubeObject, Resource } from '../../../../src/utils/kube-object.js';
import type { Store } from './store.js';

const OWNERS: readonly Resource[] = [nodes, nodeReboots];
const DEPENDENTS: readonly Resource[] = [nodeReboots, leases, remediations];

/** Deletes objects whose owners are all gone. `later` decides how soon. */
export function collectGarbage(store: Store, later: (sweep: () => void) => void): void {
  const isOrphan = ({ metadata }: KubeObject): boolean =>
    metadata.ownerReferences?.every(({ kind, name, uid }) => {
      const resource = OWNERS.find((owner) => owner.kind === kind);
      return resource !== undefined && store.get(resource, name)?.metadata.uid !== uid;
    }) ?? false;
  const sweep = (): void => {
    for (const resource of DEPENDENTS) {
      for (const { metadata } of store.all(resource).filter(isOrphan)) store.delete(resource, metadata);
    }
  };
  for (const resource of OWNERS) store.listen(resource, ({ now }) => now ?? later(sweep));
  for (const resource of DEPENDENTS) {
    store.listen(resource, ({ now, metadata, before }) => {
      if (now && metadata.ownerReferences !== before?.metadata.ownerReferences && isOrphan(now)) later(sweep);
    });
  }
}

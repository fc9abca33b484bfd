import { nodes } from '../../../../src/api/builtin.js';
import { remediations } from '../../../../src/api/fencing-vocabulary.js';
import { DEFAULT_NAMESPACE } from '../../../../src/api/install.js';
import { isReady } from '../../../../src/api/node.js';
import { leases } from '../../../../src/kube/lease.js';
import { SECOND } from '../../../../src/utils/duration.js';
import { keyOf } from '../../../../src/utils/kube-object.js';
import { toMicroTimestamp } from '../../../../src/utils/timestamp.js';
import { leaseEnd, nodeLease } from '../../safety/node-lease.js';
import { fenceSpec, rightPlugs } from '../manifests.js';
import type { World } from '../world/world.js';

export const RIVAL = 'NodeHealthCheck-workers';
const LEASE_SECONDS = 600;

/** Takes or renews the Lease, unless another holds it. True if the rival was its holder already. */
function takeLease({ store, now }: World, node: string): boolean {
  const ref = nodeLease(node);
  const old = store.get(leases, keyOf(ref));
  const isOwn = old?.spec?.holderIdentity === RIVAL;
  if (leaseEnd(old) > now + (isOwn ? (LEASE_SECONDS / 2) * SECOND : 0)) return isOwn;
  const spec = { holderIdentity: RIVAL, renewTime: toMicroTimestamp(now), leaseDurationSeconds: LEASE_SECONDS };
  if (old) store.patch(leases, ref, { spec });
  else store.create(leases, { metadata: ref, spec });
  return isOwn;
}

/** As NodeHealthCheck: it takes the Lease of a node that is not Ready, and then makes a remediation of its own. */
export function runRival(world: World): void {
  const { store, random } = world;
  const [waitMs, periodMs] = [random.pick([0, 0, 10, 40]) * SECOND, random.pick([3, 10]) * SECOND];
  const plugs = rightPlugs(world);
  const wellAt = new Map<string, number>();
  const refOf = (node: string): { namespace: string; name: string } => ({ namespace: DEFAULT_NAMESPACE, name: node });
  const remediate = (node: string): void => {
    if (!takeLease(world, node) || store.get(remediations, keyOf(refOf(node)))) return;
    world.count('fences of the rival');
    const metadata = { ...refOf(node), labels: { owner: RIVAL } };
    store.create(remediations, { metadata, spec: fenceSpec(world, world.newId('rival'), plugs) });
  };
  const withdraw = (node: string): void => {
    wellAt.set(node, world.now);
    if (store.get(remediations, keyOf(refOf(node)))?.metadata.labels?.owner === RIVAL)
      store.delete(remediations, refOf(node));
    else if (store.get(leases, keyOf(nodeLease(node)))?.spec?.holderIdentity === RIVAL)
      store.delete(leases, nodeLease(node));
  };
  const look = (): void => {
    world.loop.after(periodMs, look);
    for (const name of world.now < world.apiOutages.lastEnd ? [] : world.machines.keys()) {
      const node = store.get(nodes, name);
      if (!node || isReady(node) || world.isRepaired) withdraw(name);
      else if (world.now > (wellAt.get(name) ?? 0) + waitMs) remediate(name);
    }
  };
  look();
}

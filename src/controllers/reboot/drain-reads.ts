import { pods } from '../../api/builtin.js';
import { KUBELET_LEASE_NAMESPACE } from '../../api/install.js';
import type { Work } from '../../api/node-reboot.js';
import { trimPod } from '../../api/pod.js';
import { disruptionBudgets, type PersistentVolume, persistentVolumes, volumeClaims } from '../../api/workloads.js';
import type { BudgetRead, RenewalRead, VolumeRead } from '../../decisions/reboot/facts.js';
import { isAhead } from '../../decisions/reboot/returning-pods.js';
import { leases } from '../../kube/lease.js';
import { list } from '../../kube/list.js';
import { messageOf } from '../../utils/errors.js';
import { refOf } from '../../utils/kube-object.js';
import { printable, truncate } from '../../utils/text.js';
import type { Ports } from './ports.js';

const describe = (error: unknown): string => truncate(printable(messageOf(error)), 300);

export async function readBudgets(
  { api, view }: Ports,
  namespaces: readonly string[],
  work: Work,
): Promise<BudgetRead> {
  const ahead = [...view.reboots.values()].filter(
    ({ status }) => status?.work && status.work.id !== work.id && isAhead(status.work, work),
  );
  try {
    // Pods first: one that goes down between the two reads is then counted twice, and not missed.
    const podsAhead = await Promise.all(
      ahead.map(({ metadata }) =>
        list(api, pods, { fieldSelector: `spec.nodeName=${metadata.name}` }, { trim: trimPod }),
      ),
    );
    const budgets = await Promise.all(namespaces.map((namespace) => list(api, disruptionBudgets, { namespace })));
    return { namespaces, budgets: budgets.flat(), podsAhead: podsAhead.flat() };
  } catch (error) {
    return { namespaces, budgets: [], podsAhead: [], problem: describe(error) };
  }
}

export async function readRenewal({ api }: Ports, name: string): Promise<RenewalRead> {
  try {
    return { renewTime: (await api.get(leases, { namespace: KUBELET_LEASE_NAMESPACE, name }))?.spec?.renewTime };
  } catch (error) {
    return { problem: describe(error) };
  }
}

export async function readVolumes({ api }: Ports, claims: readonly string[]): Promise<VolumeRead> {
  const volumeOf = async (claim: string): Promise<PersistentVolume | undefined> => {
    const name = (await api.get(volumeClaims, refOf(claim)))?.spec?.volumeName;
    return name ? api.get(persistentVolumes, { name }) : undefined;
  };
  try {
    return { claims, volumes: (await Promise.all(claims.map(volumeOf))).filter((volume) => volume !== undefined) };
  } catch (error) {
    return { claims, volumes: [], problem: describe(error) };
  }
}

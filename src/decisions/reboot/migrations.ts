import type { Pod } from '../../api/builtin.js';
import { HOUR } from '../../utils/duration.js';
import { KUBEVIRT_BUDGET_PREFIX } from './disruption-budgets.js';
import type { Cause, Evictions } from './facts.js';

/** How long past its time-out a forced drain waits for migrations. KubeVirt retries for ever if no node has room. */
export const MIGRATION_OVERTIME_MS = HOUR;

const MIGRATING = [
  'Eviction triggered evacuation of VMI',
  'Evacuation in progress',
  'Eviction request for target Pod',
  KUBEVIRT_BUDGET_PREFIX,
];

/** KubeVirt refuses the eviction of a VM's pod, and moves the VM instead. Only the text of the refusal says so. */
export function kubeVirtCause(refusal: string): Cause | undefined {
  if (refusal.includes('is not live-migratable')) {
    const cure = 'Stop the VM, or set its evictionStrategy to LiveMigrateIfPossible';
    return { reason: 'NotMigratable', message: `its VM cannot be live-migrated, so waiting will not help. ${cure}` };
  }
  if (!MIGRATING.some((text) => refusal.includes(text))) return undefined;
  return { reason: 'Migration', message: 'KubeVirt is migrating the VM' };
}

/** A VM counts until an answer rules its migration out. A new leader has no answers yet, and an error is none. */
export function mayBeMigrating({ metadata }: Pod, evictions: Evictions | undefined): boolean {
  if (metadata.deletionTimestamp !== undefined) return false;
  const { reason, message = '' } = evictions?.attempts.get(metadata.uid)?.refusal ?? {};
  if (metadata.labels?.['kubevirt.io'] !== 'virt-launcher') return reason === 'Migration';
  // With a second budget beside KubeVirt's, the API server names neither.
  return reason === 'DisruptionBudget' ? message.includes('more than one') : reason !== 'NotMigratable';
}

import type { Work } from '../../api/node-reboot.js';
import { isHealthy } from './disruption-budgets.js';
import { podsToLeave, returnedPods } from './drain.js';
import { drains } from './due-work.js';
import type { StatusFacts } from './facts.js';
import { contestedPods } from './returning-pods.js';
import { claimsInUse, volumesInUse } from './volumes.js';

/** Few drains need budgets or volumes, so these are read when they are needed, and not watched. */
export type DrainRead =
  | { readonly kind: 'readBudgets'; readonly namespaces: readonly string[]; readonly work: Work }
  | { readonly kind: 'readVolumes'; readonly claims: readonly string[] };

/** All that is to be read, if some of it has not been. */
function toRead(needed: readonly string[], read: readonly string[] = []): string[] | undefined {
  return needed.every((key) => read.includes(key)) ? undefined : [...new Set([...read, ...needed])];
}

function isDraining(work: Work): boolean {
  return ['Evicting', 'Settling', 'Ordered'].includes(work.step) && !work.claimed && drains(work.actions);
}

function volumeRead({ node, pods, volumeRead }: StatusFacts, { step }: Work): DrainRead | undefined {
  const claims = step === 'Evicting' && volumesInUse(node).length > 0 && toRead(claimsInUse(pods), volumeRead?.claims);
  return claims ? { kind: 'readVolumes', claims } : undefined;
}

/** What must be read before the drain can go on. */
export function missingRead(facts: StatusFacts, now: number): DrainRead | undefined {
  const { status, workPolicy, budgetRead } = facts;
  const { work } = status;
  if (!work || !workPolicy || !isDraining(work)) return undefined;
  const leaving = work.drainForced ? [] : podsToLeave(facts, workPolicy, now);
  const isEmpty = leaving.length === 0;
  const guarded = isEmpty ? returnedPods(facts, workPolicy, now).filter(isHealthy) : contestedPods(leaving, facts);
  const namespaces = toRead(
    guarded.map(({ metadata }) => metadata.namespace ?? ''),
    budgetRead?.namespaces,
  );
  if (namespaces) return { kind: 'readBudgets', namespaces, work };
  return isEmpty ? volumeRead(facts, work) : undefined;
}

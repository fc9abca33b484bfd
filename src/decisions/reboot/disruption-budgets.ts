import type { Pod } from '../../api/builtin.js';
import { isPodReady } from '../../api/pod.js';
import type { DisruptionBudget } from '../../api/workloads.js';
import { fromLabelSelector, matches } from '../selector.js';

/** KubeVirt guards each VM with such a budget, and answers an eviction by migrating the VM. */
export const KUBEVIRT_BUDGET_PREFIX = 'kubevirt-disruption-budget-';

export function covers({ metadata, spec }: DisruptionBudget, pod: Pod): boolean {
  // No selector selects nothing, and an empty one the whole namespace.
  const selector = spec?.selector && fromLabelSelector(spec.selector).selector;
  return !!selector && metadata.namespace === pod.metadata.namespace && matches(selector, pod.metadata.labels);
}

/** As a budget counts its pods. */
export function isHealthy(pod: Pod): boolean {
  return isPodReady(pod) && pod.metadata.deletionTimestamp === undefined;
}

/** Like the eviction API, this trusts no status that is older than the spec. */
export function disruptionsAllowed({ metadata, status }: DisruptionBudget): number {
  return (status?.observedGeneration ?? 0) < (metadata.generation ?? 0) ? 0 : (status?.disruptionsAllowed ?? 0);
}

function podCount(limit: number | string, pods: number): number {
  return typeof limit === 'number' ? limit : Math.ceil((parseInt(limit, 10) * pods) / 100);
}

/** How many must stay healthy if the workload has this many pods. */
export function podsNeeded({ spec }: DisruptionBudget, pods: number): number {
  if (spec?.maxUnavailable !== undefined) return Math.max(0, pods - podCount(spec.maxUnavailable, pods));
  return podCount(spec?.minAvailable ?? 0, pods);
}

/** Not even while all its pods are healthy. */
export function neverAllowsDisruption(budget: DisruptionBudget): boolean {
  const pods = budget.status?.expectedPods ?? 0;
  return pods > 0 && podsNeeded(budget, pods) >= pods;
}

/** A limit in terms of the workload's size, such as `maxUnavailable: 0`, grows with each pod that is added. */
export function oneMorePodHelps(budget: DisruptionBudget): boolean {
  const { expectedPods = 0, currentHealthy = 0 } = budget.status ?? {};
  return currentHealthy + 1 > podsNeeded(budget, expectedPods + 1);
}

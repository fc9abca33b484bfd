import { type Pod, pods } from '../../../../src/api/builtin.js';
import { isPodReady } from '../../../../src/api/pod.js';
import { type DisruptionBudget, disruptionBudgets } from '../../../../src/api/workloads.js';
import { ApiError } from '../../../../src/kube/api-error.js';
import type { DeleteOptions } from '../../../../src/kube/api.js';
import { keyOf, type ObjectRef } from '../../../../src/utils/kube-object.js';
import type { Author } from '../../safety/history.js';
import { refusal, type Store } from './store.js';

function covers({ metadata, spec }: DisruptionBudget, pod: Pod): boolean {
  const isSelected = Object.entries(spec?.selector?.matchLabels ?? {}).every(
    ([key, value]) => pod.metadata.labels?.[key] === value,
  );
  return isSelected && pod.metadata.namespace === metadata.namespace;
}

function forbids(store: Store, budget: DisruptionBudget, pod: Pod): boolean {
  if (!covers(budget, pod) || pod.status?.phase !== 'Running' || pod.metadata.deletionTimestamp) return false;
  const others = store.all(pods).filter((other) => other !== pod && covers(budget, other));
  return (
    others.filter((other) => isPodReady(other) && !other.metadata.deletionTimestamp).length <
    Number(budget.spec?.minAvailable)
  );
}

export function evict(store: Store, ref: ObjectRef, options: DeleteOptions, author?: Author): void {
  const pod = store.get(pods, keyOf(ref));
  if (!pod) throw refusal(404, 'NotFound', `pods "${ref.name}" not found`);
  const budget = store.all(disruptionBudgets).find((each) => forbids(store, each, pod));
  if (budget) {
    const message = `The disruption budget ${budget.metadata.name} needs ${budget.spec?.minAvailable ?? 0} healthy pods`;
    throw new ApiError(429, {
      reason: 'TooManyRequests',
      message: "Cannot evict pod as it would violate the pod's disruption budget.",
      details: { causes: [{ reason: 'DisruptionBudget', message }] },
    });
  }
  store.delete(pods, ref, options, author);
}

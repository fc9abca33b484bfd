import type { Pod } from '../../api/builtin.js';
import type { Work } from '../../api/node-reboot.js';
import { ignoresCordon } from '../../api/pod.js';
import { keyOf } from '../../utils/kube-object.js';
import { compareText } from '../../utils/text.js';
import { covers, disruptionsAllowed, isHealthy } from './disruption-budgets.js';
import { drains } from './due-work.js';
import type { BudgetRead, Cause } from './facts.js';
import { podNames } from './obstacles.js';

// A pod that tolerates the cordon, or names its node, can come back as fast as it is evicted. So the drain records
// which of them it found, by UID: a StatefulSet's pod keeps its name, and creation times are by another clock.

/** Once the record is this long, it takes no more pods. */
const MAX_RECORDED = 300;
const MAX_BUDGETS_SHOWN = 5;

type Recorded = Work['evictOnce'];

function lineage({ metadata: { namespace, name, generateName } }: Pod): string {
  return keyOf({ namespace, name: generateName ?? name });
}

export function hasComeBack(pod: Pod, recorded: Recorded): boolean {
  if (!recorded || !ignoresCordon(pod) || recorded.some(({ uid }) => uid === pod.metadata.uid)) return false;
  // Nothing says that a pod with no owner will be made again, until that has happened.
  const isRemade = !!pod.metadata.ownerReferences?.length || recorded.some(({ name }) => name === lineage(pod));
  return isRemade || recorded.length >= MAX_RECORDED;
}

export function withRecorded(recorded: Recorded = [], leaving: readonly Pod[]): Recorded {
  const added = leaving.filter((pod) => ignoresCordon(pod) && !recorded.some(({ uid }) => uid === pod.metadata.uid));
  return [...recorded, ...added.map((pod) => ({ uid: pod.metadata.uid, name: lineage(pod) }))];
}

/** Whether the other node may go down before this one. Of two that are draining, the later gives way. */
export function isAhead(other: Work, work: Work): boolean {
  if (!drains(other.actions)) return false;
  if (other.step === 'Ordered') return true;
  const isEarlier = (compareText(other.startedAt, work.startedAt) || compareText(other.id, work.id)) < 0;
  return isEarlier && (other.step === 'Evicting' || other.step === 'Settling');
}

/** The pods that came back go down with the node, so their budgets must allow that for all of them at once. */
export function returnedPodCauses(returned: readonly Pod[], read: BudgetRead | undefined): Cause[] {
  const healthy = returned.filter(isHealthy);
  if (healthy.length === 0) return [];
  if (!read || read.problem !== undefined) {
    const message = `Cannot see the PodDisruptionBudgets of pod ${podNames(healthy)}: ${read?.problem ?? 'not read yet'}`;
    return [{ reason: 'Cluster', message }];
  }
  const messages = read.budgets.flatMap((budget) => {
    const here = healthy.filter((pod) => covers(budget, pod));
    const ahead = read.podsAhead.filter((pod) => isHealthy(pod) && covers(budget, pod));
    const allowed = disruptionsAllowed(budget);
    if (here.length === 0 || here.length + ahead.length <= allowed) return [];
    const others = ahead.length > 0 ? `, as would pod ${podNames(ahead)} on another node` : '';
    return (
      `Pod ${podNames(here)} came back despite the cordon and would go down with the node${others}. ` +
      `PodDisruptionBudget ${keyOf(budget.metadata)} allows ${allowed === 0 ? 'no disruption' : `only ${allowed}`}`
    );
  });
  return messages
    .sort()
    .slice(0, MAX_BUDGETS_SHOWN)
    .map((message) => ({ reason: 'DisruptionBudget', message }));
}

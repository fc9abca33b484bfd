import type { Pod } from '../../api/builtin.js';
import type { Work } from '../../api/node-reboot.js';
import { ignoresCordon } from '../../api/pod.js';
import { keyOf } from '../../utils/kube-object.js';
import { compareText } from '../../utils/text.js';
import { covers, disruptionsAllowed, isHealthy } from './disruption-budgets.js';
import { drains } from './due-work.js';
import type { BudgetRead, Cause, StatusFacts } from './facts.js';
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

/** Those of the pods to leave whose siblings may have come back to another node, and be going down with it. */
export function contestedPods(leaving: readonly Pod[], { node, fleet }: Pick<StatusFacts, 'node' | 'fleet'>): Pod[] {
  const isAlone = fleet.notable.size === Number(fleet.notable.has(node.metadata.name));
  return isAlone ? [] : leaving.filter((pod) => isHealthy(pod) && ignoresCordon(pod));
}

/** Pods that may not go down yet. */
interface Hold {
  readonly pods: readonly Pod[];
  readonly cause: Cause;
}

interface Shortfall {
  readonly here: readonly Pod[];
  readonly ahead: readonly Pod[];
  readonly verdict: string;
}

function unseen(pods: readonly Pod[], read: BudgetRead | undefined): Hold[] {
  const isSeen = ({ metadata }: Pod): boolean =>
    read?.problem === undefined && read?.namespaces.includes(metadata.namespace ?? '') === true;
  const rest = pods.filter((pod) => !isSeen(pod));
  const message = `Cannot see the PodDisruptionBudgets of pod ${podNames(rest)}: ${read?.problem ?? 'not read yet'}`;
  return rest.length > 0 ? [{ pods: rest, cause: { reason: 'Cluster', message } }] : [];
}

/** The budgets that do not allow the loss of these healthy pods, on top of those on the nodes ahead. */
function shortfalls(pods: readonly Pod[], read: BudgetRead | undefined): Shortfall[] {
  return (read?.budgets ?? []).flatMap((budget) => {
    const here = pods.filter((pod) => covers(budget, pod));
    const ahead = read?.podsAhead.filter((pod) => isHealthy(pod) && covers(budget, pod)) ?? [];
    const allowed = disruptionsAllowed(budget);
    if (here.length === 0 || here.length + ahead.length <= allowed) return [];
    const allowance = allowed === 0 ? 'no disruption' : `only ${allowed}`;
    return { here, ahead, verdict: `PodDisruptionBudget ${keyOf(budget.metadata)} allows ${allowance}` };
  });
}

/** The pods that came back go down with the node, so their budgets must allow that for all of them at once. */
export function returnedPodHolds(returned: readonly Pod[], read: BudgetRead | undefined): Hold[] {
  const healthy = returned.filter(isHealthy);
  const holds = shortfalls(healthy, read).map(({ here, ahead, verdict }): Hold => {
    const others = ahead.length > 0 ? `, as would pod ${podNames(ahead)} on another node` : '';
    const message = `Pod ${podNames(here)} came back despite the cordon and would go down with the node${others}`;
    return { pods: here, cause: { reason: 'DisruptionBudget', message: `${message}. ${verdict}` } };
  });
  return [...unseen(healthy, read), ...holds];
}

/** The eviction API would let these go: it counts a pod as Ready until well after its node has gone down. */
export function evictionHolds(contested: readonly Pod[], read: BudgetRead | undefined): Hold[] {
  const holds = shortfalls(contested, read)
    .filter(({ ahead }) => ahead.length > 0)
    .map(({ here, ahead, verdict }): Hold => {
      const message = `Pod ${podNames(here)} waits for pod ${podNames(ahead)} on another node, which goes first`;
      return { pods: here, cause: { reason: 'DisruptionBudget', message: `${message}. ${verdict}` } };
    });
  return [...unseen(contested, read), ...holds];
}

export function holdCauses(holds: readonly Hold[]): Cause[] {
  return holds
    .map(({ cause }) => cause)
    .sort((a, b) => compareText(a.message, b.message))
    .slice(0, MAX_BUDGETS_SHOWN);
}

export function withoutHeld(pods: readonly Pod[], holds: readonly Hold[]): Pod[] {
  return pods.filter((pod) => !holds.some((hold) => hold.pods.includes(pod)));
}

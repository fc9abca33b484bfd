import type { Node, Pod } from '../api/builtin.js';
import { deploymentOf, ignoresCordon } from '../api/pod.js';
import type { DisruptionBudget } from '../api/workloads.js';
import {
  covers,
  disruptionsAllowed,
  isHealthy,
  KUBEVIRT_BUDGET_PREFIX,
  neverAllowsDisruption,
  oneMorePodHelps,
} from '../decisions/reboot/disruption-budgets.js';
import { podsToLeave } from '../decisions/reboot/drain.js';
import { livePods, podNames } from '../decisions/reboot/obstacles.js';
import type { CompiledPolicy } from '../decisions/reboot/policy.js';
import { hasCome } from '../decisions/reboot/time.js';
import { MINUTE, SECOND } from '../utils/duration.js';
import { keyOf } from '../utils/kube-object.js';
import { compareText, printable } from '../utils/text.js';
import { counted } from './wording.js';

/** A PodDisruptionBudget that refuses every eviction, even while all its pods are healthy. */
export interface StrictBudget {
  /** `namespace/name`. */
  readonly budget: string;
  readonly message: string;
  readonly remedy: string;
  /** With `drain.surge` a drain gets past it, if its pods are a Deployment's. */
  readonly surgeHelps: boolean;
  /** As in `Its Cluster`. Operators of databases and storage often lift their budgets during a drain. */
  readonly owner?: string;
}

const isKubeVirts = ({ metadata }: DisruptionBudget): boolean => metadata.name.startsWith(KUBEVIRT_BUDGET_PREFIX);

function ownerOf({ metadata, spec }: DisruptionBudget): string | undefined {
  // Longhorn has a budget for each node, and sets no owner on it.
  if (spec?.selector?.matchLabels?.['longhorn.io/component'] === 'instance-manager') return 'Longhorn manager';
  return metadata.ownerReferences?.[0]?.kind;
}

function strictBudget(budget: DisruptionBudget): StrictBudget {
  const { metadata, spec, status } = budget;
  const field = spec?.maxUnavailable === undefined ? 'minAvailable' : 'maxUnavailable';
  const limit = printable(`${field}: ${spec?.[field] ?? 0}`);
  const pods = counted(status?.expectedPods ?? 0, 'pod');
  const surgeHelps = oneMorePodHelps({ ...budget, status: { ...status, currentHealthy: status?.expectedPods } });
  return {
    budget: keyOf(metadata),
    message: `PodDisruptionBudget ${keyOf(metadata)} never allows a disruption (${limit}, with ${pods})`,
    remedy: surgeHelps ? 'Add a replica, loosen the budget, or for a Deployment set drain.surge' : 'Loosen the budget',
    surgeHelps,
    owner: ownerOf(budget),
  };
}

/** Sorted by name. Budgets with no pods are left out, and so are KubeVirt's, which give way to a migration. */
export function strictBudgets(budgets: readonly DisruptionBudget[]): StrictBudget[] {
  return budgets
    .filter((budget) => neverAllowsDisruption(budget) && !isKubeVirts(budget))
    .map(strictBudget)
    .sort((a, b) => compareText(a.budget, b.budget));
}

interface OutlookInput {
  readonly node: Node;
  readonly policy: CompiledPolicy;
  /** Those on the node. */
  readonly pods: readonly Pod[];
  readonly budgets: readonly DisruptionBudget[];
}

/** Something that looks likely to hold a drain. */
interface DrainRisk {
  readonly reason: 'DisruptionBudget' | 'Eviction' | 'PodsToFinish';
  readonly message: string;
}

function budgetRisk(budget: DisruptionBudget, pods: readonly Pod[], { spec }: CompiledPolicy): string | undefined {
  const [name, allowed] = [keyOf(budget.metadata), disruptionsAllowed(budget)];
  const [strict] = strictBudgets([budget]);
  if (strict) {
    const surges = spec.drain.surge && strict.surgeHelps && pods.every((pod) => deploymentOf(pod) !== undefined);
    const advice = strict.owner ? `Its ${printable(strict.owner)} may lift it during the drain` : strict.remedy;
    return `${strict.message}. It covers pod ${podNames(pods)}. ${surges ? 'drain.surge will try an extra pod' : advice}`;
  }
  if (allowed === 0) return `PodDisruptionBudget ${name} allows no disruption now. It covers pod ${podNames(pods)}`;
  const returning = pods.filter(ignoresCordon);
  if (returning.length <= allowed) return undefined;
  return `Pod ${podNames(returning)} may come back despite the cordon, and PodDisruptionBudget ${name} allows only ${allowed} to go down`;
}

function budgetRisks(leaving: readonly Pod[], { budgets, policy }: OutlookInput): string[] {
  const guarded = leaving.filter(isHealthy);
  const shared = guarded.filter((pod) => budgets.filter((budget) => covers(budget, pod)).length > 1);
  const messages = budgets.flatMap((budget) => {
    const pods = isKubeVirts(budget) ? [] : guarded.filter((pod) => covers(budget, pod));
    return (pods.length > 0 ? budgetRisk(budget, pods, policy) : undefined) ?? [];
  });
  if (shared.length > 0) {
    messages.push(`Pod ${podNames(shared)} has more than one PodDisruptionBudget, so Kubernetes refuses to evict it`);
  }
  return messages.sort();
}

function slowPods(leaving: readonly Pod[], { spec, ms }: CompiledPolicy, now: number): string[] {
  const stuck = leaving.filter(({ metadata }) => hasCome(metadata.deletionTimestamp, now, MINUTE));
  const override = spec.drain.gracePeriodSeconds;
  const graceMs = (pod: Pod): number =>
    SECOND * (override < 0 ? (pod.spec?.terminationGracePeriodSeconds ?? 0) : override);
  const slow = leaving.filter((pod) => ms.drainTimeout > 0 && graceMs(pod) > ms.drainTimeout);
  return [
    stuck.length > 0 &&
      `Pod ${podNames(stuck)} is still there after its grace period. Look at its finalizers, or set drain.skipWaitForDeleteTimeout`,
    slow.length > 0 && `Pod ${podNames(slow)} may take longer to stop than drain.timeout (${spec.drain.timeout})`,
  ].filter((message) => message !== false);
}

/** What would hold a drain of this node that began now. An admission webhook's refusal cannot be foreseen. */
export function drainOutlook(input: OutlookInput, now: number): DrainRisk[] {
  const { node, pods, policy } = input;
  const leaving = podsToLeave({ node, pods, status: {}, orphanedPods: new Set(), ownPods: new Map() }, policy, now);
  const awaited = livePods(pods, policy.podsToWaitFor);
  const risks = (reason: DrainRisk['reason'], messages: readonly string[]): DrainRisk[] =>
    messages.map((message) => ({ reason, message }));
  return [
    ...risks('PodsToFinish', awaited.length > 0 ? [`drain.waitForPods lets pod ${podNames(awaited)} finish`] : []),
    ...risks('DisruptionBudget', budgetRisks(leaving, input)),
    ...risks('Eviction', slowPods(leaving, policy, now)),
  ];
}

import type { Deployment, Pod } from '../../api/builtin.js';
import { CONTROLLER_NAME } from '../../api/install.js';
import type { Work } from '../../api/node-reboot.js';
import { deploymentOf, isFinished } from '../../api/pod.js';
import type { Surge } from '../../api/surge.js';
import type { DisruptionBudget, VolumeClaim } from '../../api/workloads.js';
import { keyOf, managesSpecField } from '../../utils/kube-object.js';
import { printable, truncate } from '../../utils/text.js';
import { covers, isHealthy, oneMorePodHelps, podsNeeded } from './disruption-budgets.js';
import { drains } from './due-work.js';
import type { StatusFacts } from './facts.js';
import { isAtOrAfter } from './work/steps.js';

// A surge only makes room in a budget. The pod is still evicted, so no mistake here can take it down against that budget.

/** A `note` is for the status of the nodes that wait for this Deployment. */
type SurgeStep =
  | { readonly kind: 'raise'; readonly surge: Surge }
  | { readonly kind: 'restore' | 'forget'; readonly surge: Surge }
  | { readonly kind: 'wait'; readonly note?: string };

/** The Deployments, as `namespace/name`, whose pods a budget keeps on this node. */
export function deploymentsToSurge(facts: Pick<StatusFacts, 'status' | 'workPolicy' | 'pods' | 'evictions'>): string[] {
  const { status, workPolicy, pods, evictions } = facts;
  if (status.work?.step !== 'Evicting' || status.work.drainForced || !workPolicy?.spec.drain.surge) return [];
  const keys = pods.flatMap((pod) => {
    const [name, { uid, namespace }] = [deploymentOf(pod), pod.metadata];
    const isKept = isHealthy(pod) && evictions?.attempts.get(uid)?.refusal?.reason === 'DisruptionBudget';
    return isKept && name !== undefined ? keyOf({ namespace, name }) : [];
  });
  return [...new Set(keys)].sort();
}

/** Whether its `replicas` is still our doing. Whoever has set it since, even to the same number, has the last word. */
export function isSurged({ metadata, spec }: Deployment, { uid, replicas }: Surge): boolean {
  const managers = metadata.managedFields?.filter((entry) => managesSpecField(entry, 'replicas')) ?? [];
  const isOurs = managers.every(({ manager }) => manager === CONTROLLER_NAME);
  return metadata.uid === uid && spec?.replicas === replicas + 1 && isOurs;
}

/** Those that its ReplicaSets count. */
function activePods({ metadata }: Deployment, pods: readonly Pod[]): Pod[] {
  return pods.filter(
    (pod) => deploymentOf(pod) === metadata.name && !isFinished(pod) && pod.metadata.deletionTimestamp === undefined,
  );
}

export interface RaiseFacts {
  readonly deployment: Deployment;
  /** At least its own. */
  readonly pods: readonly Pod[];
  readonly budgets: readonly DisruptionBudget[];
  /** Those that its template names. */
  readonly claims: readonly VolumeClaim[];
  /** It was raised during this drain, and not by us lowered. */
  readonly wasRaised: boolean;
}

function designObstacle({ deployment: { spec }, claims }: RaiseFacts): string | undefined {
  const { strategy, template } = spec ?? {};
  if (strategy?.type === 'Recreate') return 'its strategy is Recreate';
  if (parseInt(String(strategy?.rollingUpdate?.maxSurge), 10) === 0) return 'its maxSurge is 0';
  if (template?.spec?.nodeName) return 'its template names the node';
  const single = claims.find(({ spec }) => !spec?.accessModes?.some((mode) => mode.endsWith('Many')));
  return single && `only one node can mount its claim ${single.metadata.name}`;
}

function isSettled({ metadata, spec, status }: Deployment, pods: readonly Pod[]): boolean {
  const counts = [status?.replicas, status?.updatedReplicas, pods.filter(isHealthy).length];
  return status?.observedGeneration === metadata.generation && counts.every((count) => count === spec?.replicas);
}

/** For a Deployment that has no surge, and a pod that a drain cannot evict. */
export function raiseStep(facts: RaiseFacts): SurgeStep {
  const { deployment, budgets, wasRaised } = facts;
  const { uid, namespace = '', name } = deployment.metadata;
  const replicas = deployment.spec?.replicas ?? 1;
  const pods = activePods(deployment, facts.pods);
  const [budget, second] = budgets.filter((each) => pods.some((pod) => covers(each, pod)));
  const size = Math.max(replicas, budget?.status?.currentHealthy ?? 0);
  // This budget has room again as soon as the pods that were evicted are replaced.
  if (!budget || podsNeeded(budget, size) < size) return { kind: 'wait' };
  const obstacles = [
    designObstacle(facts),
    second && 'it has more than one PodDisruptionBudget',
    wasRaised && 'somebody else changed its replicas during this drain, perhaps an autoscaler or a GitOps tool',
    !isSettled(deployment, pods) && 'not all its pods are Ready and up to date',
    !oneMorePodHelps(budget) && `PodDisruptionBudget ${budget.metadata.name} would still allow no disruption`,
  ];
  const obstacle = obstacles.find((each) => typeof each === 'string');
  if (obstacle === undefined) return { kind: 'raise', surge: { uid, namespace, name, replicas } };
  return { kind: 'wait', note: `Deployment ${keyOf(deployment.metadata)} gets no extra pod: ${obstacle}` };
}

export interface RestoreFacts {
  readonly surge: Surge;
  readonly deployment?: Deployment;
  readonly pods: readonly Pod[];
  /** For each Node that exists and has one of those pods, the work on it. */
  readonly nodes: ReadonlyMap<string, Work | undefined>;
}

/** A ReplicaSet that shrinks keeps its oldest Ready pod, so that must not be one that is going down, or has. */
function isAtRisk(pod: Pod, nodes: RestoreFacts['nodes']): boolean {
  const node = pod.spec?.nodeName;
  if (node === undefined) return false;
  const work = nodes.get(node);
  return !nodes.has(node) || (work !== undefined && drains(work.actions) && !isAtOrAfter(work, 'AfterBoot'));
}

function progressNote({ metadata }: Deployment, pods: readonly Pod[]): string {
  const conditions = pods.flatMap(({ status }) => status?.conditions ?? []);
  const unplaced = conditions.find(({ type, status }) => type === 'PodScheduled' && status === 'False');
  const state = unplaced
    ? `, which no node takes: ${truncate(printable(unplaced.message ?? ''), 300)}`
    : ' to be Ready';
  return `Waiting for the extra pod of Deployment ${keyOf(metadata)}${state}`;
}

/** For a stored surge. All the nodes that drain pods of one Deployment share it. */
export function restoreStep({ surge, deployment, nodes, ...facts }: RestoreFacts): SurgeStep {
  if (!deployment || !isSurged(deployment, surge)) return { kind: 'forget', surge };
  const pods = activePods(deployment, facts.pods);
  if (pods.some((pod) => isAtRisk(pod, nodes))) return { kind: 'wait', note: progressNote(deployment, pods) };
  // While the controller manager still counts the evicted pod, it would keep that one and delete the new one.
  return (deployment.status?.replicas ?? 0) > pods.length ? { kind: 'wait' } : { kind: 'restore', surge };
}

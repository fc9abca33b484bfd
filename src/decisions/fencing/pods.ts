import type { Node, Pod, Taint } from '../../api/builtin.js';
import { EVICTION_TAINT, OUT_OF_SERVICE_TAINT } from '../../api/fencing-vocabulary.js';
import { daemonSetOf, isMirrorPod, tolerates } from '../../api/pod.js';
import { MINUTE, SECOND } from '../../utils/duration.js';
import { type State, timeOf } from './state.js';

// Kubernetes evicts the pods of a tainted node by name, some time after it has chosen them. If we delete such a pod
// first and its replacement gets the same name, the eviction hits the replacement on its healthy node.

const OWNERS_WITH_NEW_NAMES = ['ReplicaSet', 'ReplicationController', 'Job', 'DaemonSet'];
/** Around the time at which an eviction is due. It covers a difference of clocks, and a long queue of evictions. */
const EVICTION_WINDOW = { beforeMs: 5 * SECOND, afterMs: MINUTE };

function mustRelease(pod: Pod, strategy: State['strategy']): boolean {
  const { finalizers = [], deletionGracePeriodSeconds } = pod.metadata;
  const awaitsOnlyFinalizers = deletionGracePeriodSeconds === 0 && finalizers.length > 0;
  if (isMirrorPod(pod) || awaitsOnlyFinalizers) return false;
  if (strategy !== 'OutOfServiceTaint') return daemonSetOf(pod) === undefined;
  const tolerations = pod.spec?.tolerations ?? [];
  return [EVICTION_TAINT, OUT_OF_SERVICE_TAINT].some((taint) => !tolerations.some((one) => tolerates(one, taint)));
}

/** Whether its replacement may get its name, as those of StatefulSets and of many operators do. */
export function mayReuseName({ metadata }: Pod): boolean {
  return metadata.ownerReferences?.some(({ kind }) => !OWNERS_WITH_NEW_NAMES.includes(kind)) ?? false;
}

/** As in Kubernetes, the first toleration that matches counts. */
function evictionDueAt(pod: Pod, taint: Taint): number {
  const toleration = pod.spec?.tolerations?.find((one) => tolerates(one, taint));
  const seconds = toleration ? (toleration.tolerationSeconds ?? Infinity) : 0;
  return seconds === Infinity ? Infinity : timeOf(taint.timeAdded) + Math.max(0, seconds) * SECOND;
}

function isBeingEvicted(pod: Pod, node: Node, now: number): boolean {
  const { deletionTimestamp, deletionGracePeriodSeconds = 0 } = pod.metadata;
  const deletedAt = timeOf(deletionTimestamp) - deletionGracePeriodSeconds * SECOND;
  const evicting = node.spec?.taints?.filter(({ effect }) => effect === 'NoExecute') ?? [];
  return evicting.some((taint) => {
    const dueAt = evictionDueAt(pod, taint);
    const from = dueAt - EVICTION_WINDOW.beforeMs;
    return from <= now && now < dueAt + EVICTION_WINDOW.afterMs && deletedAt < from;
  });
}

/** A StatefulSet replaces its lowest missing ordinal first. A pod with a finalizer is not replaced at once. */
function quickestToBeReplaced(pods: readonly Pod[]): Pod | undefined {
  const ordinal = ({ metadata }: Pod): number => Number(/\d+$/.exec(metadata.name)?.[0]);
  return pods
    .filter(({ metadata: { ownerReferences, finalizers = [] } }) => {
      const isOfSet = ownerReferences?.some(
        ({ apiVersion, kind }) => apiVersion === 'apps/v1' && kind === 'StatefulSet',
      );
      return isOfSet === true && finalizers.length === 0;
    })
    .sort((a, b) => ordinal(a) - ordinal(b))[0];
}

export interface PodChoice {
  readonly pods: readonly Pod[];
  readonly last?: Pod;
  /** Other pods must wait until Kubernetes has evicted them. */
  readonly awaitsEviction: boolean;
}

/** Which of the fenced node's pods to force-delete now. */
export function choosePods(found: readonly Pod[], node: Node, strategy: State['strategy'], now: number): PodChoice {
  const due = found.filter((pod) => mustRelease(pod, strategy));
  const free = due.filter((pod) => !(mayReuseName(pod) && isBeingEvicted(pod, node, now)));
  const last = strategy === 'OutOfServiceTaint' ? quickestToBeReplaced(free) : undefined;
  return { pods: free.filter((pod) => pod !== last), last, awaitsEviction: free.length < due.length };
}

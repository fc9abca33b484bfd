import type { Node, Pod, Taint } from '../../api/builtin.js';
import { EVICTION_TAINT, OUT_OF_SERVICE_TAINT } from '../../api/fencing-vocabulary.js';
import { daemonSetOf, isMirrorPod, tolerates } from '../../api/pod.js';
import { MINUTE, SECOND } from '../../utils/duration.js';
import { type State, timeOf } from './state.js';

// Kubernetes evicts the pods of a tainted node by name, some time after it has chosen them. If we delete such a pod
// first and its replacement gets the same name, the eviction hits the replacement on its healthy node.

const OWNERS_WITH_NEW_NAMES = ['ReplicaSet', 'ReplicationController', 'Job', 'DaemonSet'];
/** How far the controller manager's cache of pods is taken to lag, where nothing shows that it has caught up. */
export const LONGEST_CACHE_LAG_MS = 20 * SECOND;
const CLOCK_SLACK_MS = 5 * SECOND;
/** Around the time at which an eviction is due. It is called off only when that cache has seen the deletion. */
const EVICTION_WINDOW = { beforeMs: LONGEST_CACHE_LAG_MS + CLOCK_SLACK_MS, afterMs: MINUTE };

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

/** For a remediation that a former leader worked on. */
export function mayHaveJustDeleted(state: State | undefined, now: number): boolean {
  const endedAt = state?.phase === 'Releasing' ? now : timeOf(state?.finishedAt);
  return state?.fencedAt !== undefined && now - endedAt < LONGEST_CACHE_LAG_MS + CLOCK_SLACK_MS;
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
  const near = [...new Set(evicting.map((taint) => evictionDueAt(pod, taint)))].filter(
    (dueAt) => dueAt - EVICTION_WINDOW.beforeMs <= now && now < dueAt + EVICTION_WINDOW.afterMs,
  );
  // The mark shows that one eviction is over, but not that a second one is.
  return near.length > 1 || near.some((dueAt) => deletedAt < dueAt - CLOCK_SLACK_MS);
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

interface PodChoice {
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

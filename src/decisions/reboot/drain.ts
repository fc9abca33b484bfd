import type { Node, Pod } from '../../api/builtin.js';
import { isReady } from '../../api/node.js';
import { daemonSetOf, isFinished, isMirrorPod, tolerates } from '../../api/pod.js';
import { SECOND } from '../../utils/duration.js';
import { parseTimestamp } from '../../utils/timestamp.js';
import { matches } from '../selector.js';
import type { Cause, Facts } from './facts.js';
import type { Moment } from './moment.js';
import { podNames } from './obstacles.js';
import type { Policy } from './policy.js';

const MAX_REFUSALS_SHOWN = 5;

function isOfDaemonSet(pod: Pod, facts: Facts): boolean {
  const daemonSet = daemonSetOf(pod);
  return daemonSet !== undefined && !isFinished(pod) && facts.hasDaemonSet(pod.metadata.namespace ?? '', daemonSet);
}

function isSparedOwnPod(pod: Pod, { ownPod, status }: Facts): boolean {
  const own = ownPod(pod);
  if (own !== 'Movable') return own === 'Stuck';
  // It tolerates the cordon, so its replacement may land here again. Creation times are cut to the second.
  return (parseTimestamp(pod.metadata.creationTimestamp) ?? 0) + SECOND > (parseTimestamp(status.work?.startedAt) ?? 0);
}

function isNotWorthWaitingFor({ metadata }: Pod, node: Node, { ms }: Policy, time: Moment): boolean {
  if (metadata.deletionTimestamp === undefined) return false;
  // No kubelet will report its end, so it gets its grace period and no more.
  if (!isReady(node)) return time.reached(metadata.deletionTimestamp);
  return ms.skipWaitForDelete > 0 && time.reached(metadata.deletionTimestamp, ms.skipWaitForDelete);
}

/** The pods that must be gone before the order, by the filters of `kubectl drain --force --ignore-daemonsets`. */
export function podsToLeave(facts: Facts, policy: Policy, time: Moment): Pod[] {
  return facts.pods.filter(
    (pod) =>
      (!policy.podsToDrain || matches(policy.podsToDrain, pod.metadata.labels)) &&
      !isMirrorPod(pod) &&
      !isOfDaemonSet(pod, facts) &&
      !isSparedOwnPod(pod, facts) &&
      !isNotWorthWaitingFor(pod, facts.node, policy, time),
  );
}

/** What a drain waits for. Pods that were refused for the same cause are named together. */
export function drainCauses(pods: readonly Pod[], refused: Facts['refusedEvictions']): Cause[] {
  const groups = new Map<string, { readonly cause: Cause; readonly pods: Pod[] }>();
  const leaving: Pod[] = [];
  for (const pod of pods) {
    const cause = pod.metadata.deletionTimestamp === undefined ? refused.get(pod.metadata.uid) : undefined;
    if (cause && !groups.has(cause.message)) groups.set(cause.message, { cause, pods: [] });
    (cause ? groups.get(cause.message)?.pods : leaving)?.push(pod);
  }
  const causes = [...groups.keys()]
    .sort()
    .slice(0, MAX_REFUSALS_SHOWN)
    .flatMap((message) => groups.get(message) ?? [])
    .map((group) => ({ ...group.cause, message: `Cannot evict pod ${podNames(group.pods)}: ${group.cause.message}` }));
  if (leaving.length > 0) causes.push({ reason: 'Eviction', message: `Waiting for pod ${podNames(leaving)} to leave` });
  return causes;
}

/** Judged by readiness, cordon, taints and `nodeSelector`; the scheduler may know more. */
export function couldRunOn(pod: Pod, node: Node): boolean {
  const { tolerations = [], nodeSelector = {} } = pod.spec ?? {};
  const repelling = node.spec?.taints?.filter(({ effect }) => effect !== 'PreferNoSchedule') ?? [];
  return (
    isReady(node) &&
    !node.spec?.unschedulable &&
    repelling.every((taint) => tolerations.some((toleration) => tolerates(toleration, taint))) &&
    Object.entries(nodeSelector).every(([key, value]) => node.metadata.labels?.[key] === value)
  );
}

import type { Node, Pod } from '../../api/builtin.js';
import { isReady } from '../../api/node.js';
import { daemonSetOf, ignoresCordon, isFinished, isMirrorPod, tolerates } from '../../api/pod.js';
import { MINUTE } from '../../utils/duration.js';
import { matches } from '../selector.js';
import type { Cause, Evictions, StatusFacts } from './facts.js';
import { podNames } from './obstacles.js';
import type { CompiledPolicy } from './policy.js';
import { hasComeBack } from './returning-pods.js';
import { hasCome } from './time.js';

const MAX_REFUSALS_SHOWN = 5;
/** An ill node may be unable to stop its pods, and that must not keep it from its repair. */
const REPAIR_PATIENCE_MS = MINUTE;

type PodFacts = Pick<StatusFacts, 'node' | 'status' | 'pods' | 'orphanedPods' | 'ownPods'>;

function isOfDaemonSet(pod: Pod, facts: PodFacts): boolean {
  return daemonSetOf(pod) !== undefined && !facts.orphanedPods.has(pod.metadata.uid);
}

/** How long past its grace period a deleted pod is waited for. 0: until it has gone. */
export function patienceMs({ ms }: CompiledPolicy, { work }: PodFacts['status']): number {
  return ms.skipWaitForDelete || (work?.repair ? REPAIR_PATIENCE_MS : 0);
}

function isNotWorthWaitingFor({ metadata }: Pod, { node, status }: PodFacts, limitMs: number, now: number): boolean {
  if (metadata.deletionTimestamp === undefined) return false;
  // No kubelet will report its end, so it gets its grace period and no more. Only a reboot makes sure of that.
  if (!isReady(node) && !status.work?.maintenance) return hasCome(metadata.deletionTimestamp, now);
  return limitMs > 0 && hasCome(metadata.deletionTimestamp, now, limitMs);
}

/** The filters of `kubectl drain --force --ignore-daemonsets`, and our own. */
function podsConcerned(facts: PodFacts, policy: CompiledPolicy, now: number): Pod[] {
  return facts.pods.filter(
    (pod) =>
      (!policy.podsToDrain || matches(policy.podsToDrain, pod.metadata.labels)) &&
      !isFinished(pod) &&
      !isMirrorPod(pod) &&
      !isOfDaemonSet(pod, facts) &&
      facts.ownPods.get(pod.metadata.uid) !== 'Stuck' &&
      !isNotWorthWaitingFor(pod, facts, patienceMs(policy, facts.status), now),
  );
}

/** The pods that must be gone before the order. */
export function podsToLeave(facts: PodFacts, policy: CompiledPolicy, now: number): Pod[] {
  return podsConcerned(facts, policy, now).filter((pod) => !hasComeBack(pod, facts.status.work?.evictOnce));
}

/**
 * The pods that have come to a node in maintenance while somebody had uncordoned it. Those that ignore the cordon may be
 * the maintenance itself, as an upgrade Job or `kubectl debug` is.
 */
export function strayPods(facts: PodFacts, policy: CompiledPolicy, now: number): Pod[] {
  return podsConcerned(facts, policy, now).filter((pod) => !ignoresCordon(pod));
}

/** The pods that came despite the cordon. They stay. */
export function returnedPods(facts: PodFacts, policy: CompiledPolicy, now: number): Pod[] {
  return podsConcerned(facts, policy, now).filter((pod) => hasComeBack(pod, facts.status.work?.evictOnce));
}

function refusalCause({ reason, message }: Cause, pods: readonly Pod[]): Cause {
  if (reason === 'Migration') return { reason, message: `${message} of pod ${podNames(pods)}` };
  return { reason, message: `Cannot evict pod ${podNames(pods)}: ${message}` };
}

/** What a drain waits for. Pods that were refused for the same cause are named together. */
export function drainCauses(pods: readonly Pod[], evictions: Evictions | undefined): Cause[] {
  const groups = new Map<string, { readonly cause: Cause; readonly pods: Pod[] }>();
  const leaving: Pod[] = [];
  for (const pod of pods) {
    const { uid, deletionTimestamp } = pod.metadata;
    const cause = deletionTimestamp === undefined ? evictions?.attempts.get(uid)?.refusal : undefined;
    if (cause && !groups.has(cause.message)) groups.set(cause.message, { cause, pods: [] });
    (cause ? groups.get(cause.message)?.pods : leaving)?.push(pod);
  }
  const causes = [...groups.keys()]
    .sort()
    .slice(0, MAX_REFUSALS_SHOWN)
    .flatMap((message) => groups.get(message) ?? [])
    .map((group) => refusalCause(group.cause, group.pods));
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

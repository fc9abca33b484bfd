import type { Node, Pod, Taint } from '../../api/builtin.js';
import {
  EVICTION_TAINT,
  FENCING_FINALIZER,
  FENCING_TAINTS,
  FencingAnnotation,
  OUT_OF_SERVICE_TAINT,
} from '../../api/fencing-vocabulary.js';
import { daemonSetOf, isMirrorPod, tolerates } from '../../api/pod.js';
import type { Remediation } from '../../api/remediation.js';
import { toSecondTimestamp } from '../../utils/timestamp.js';
import type { State } from './state.js';

const isSame = (a: Taint, b: Taint): boolean => a.key === b.key && a.effect === b.effect;

export function hasTaint(node: Node, taint: Taint): boolean {
  return node.spec?.taints?.some((other) => isSame(other, taint)) ?? false;
}

export interface TaintFacts {
  /** Every remediation that names the node. */
  readonly remediations: readonly Remediation[];
  /** The UID of a remediation that is releasing at this moment. No other may add a NoExecute taint. */
  readonly releasing?: string;
  readonly now: number;
}

/** The Node with the taints that its remediations need, and without those of ours that none needs. */
export function withFencingTaints(node: Node, { remediations, releasing, now }: TaintFacts): Node {
  const own = remediations.filter(({ status }) => status?.fencing?.nodeUid === node.metadata.uid);
  const live = own.filter(({ metadata }) => !metadata.deletionTimestamp);
  const lists = (remediation: Remediation, { key }: Taint): boolean =>
    remediation.status?.fencing?.taints?.includes(key) ?? false;
  // Until a remediation of fence-agents-remediation has been taken over, its needs are unknown.
  const keepsAll = remediations.some(({ metadata, status }) => {
    return !status?.fencing && !metadata.deletionTimestamp && metadata.finalizers?.includes(FENCING_FINALIZER);
  });
  const recorded = node.metadata.annotations?.[FencingAnnotation.ownedTaints]?.split(',') ?? [];
  let taints = node.spec?.taints ?? [];
  const owned: string[] = [];
  for (const taint of FENCING_TAINTS) {
    const needers = live.filter((remediation) => lists(remediation, taint));
    if (hasTaint(node, taint)) {
      const isInherited = own.some(
        (remediation) => remediation.status?.fencing?.inherited && lists(remediation, taint),
      );
      if (!recorded.includes(taint.key) && !isInherited) continue;
      if (needers.length > 0 || keepsAll) owned.push(taint.key);
      else taints = taints.filter((other) => !isSame(other, taint));
    } else if (needers.some(({ metadata }) => taint.effect === 'NoSchedule' || metadata.uid === releasing)) {
      taints = [...taints, { ...taint, timeAdded: toSecondTimestamp(now) }];
      owned.push(taint.key);
    }
  }
  if (owned.join() === recorded.join() && taints.length === (node.spec?.taints?.length ?? 0)) {
    if (owned.every((key) => node.spec?.taints?.some((taint) => taint.key === key))) return node;
  }
  const annotations = { ...node.metadata.annotations, [FencingAnnotation.ownedTaints]: owned.join() || undefined };
  return {
    ...node,
    metadata: { ...node.metadata, annotations: annotations as Record<string, string> },
    spec: { ...node.spec, taints },
  };
}

/** Whether a pod on the fenced node is to be force-deleted. */
export function mustRelease(pod: Pod, strategy: State['strategy']): boolean {
  if (isMirrorPod(pod)) return false;
  if (strategy !== 'OutOfServiceTaint') return daemonSetOf(pod) === undefined;
  const tolerations = pod.spec?.tolerations ?? [];
  return [EVICTION_TAINT, OUT_OF_SERVICE_TAINT].some((taint) => !tolerations.some((one) => tolerates(one, taint)));
}

import type { Node, Taint } from '../../api/builtin.js';
import { FENCING_FINALIZER, FENCING_TAINTS, FencingAnnotation } from '../../api/fencing-vocabulary.js';
import type { Remediation } from '../../api/remediation.js';
import { toSecondTimestamp } from '../../utils/timestamp.js';

const isSame = (a: Taint, b: Taint): boolean => a.key === b.key && a.effect === b.effect;

export function hasTaint(node: Node, taint: Taint): boolean {
  return node.spec?.taints?.some((other) => isSame(other, taint)) ?? false;
}

interface TaintFacts {
  /** Every remediation that names the node. */
  readonly remediations: readonly Remediation[];
  /** The UID of a remediation that is releasing at this moment. No other may add a NoExecute taint. */
  readonly releasing?: string;
  readonly now: number;
}

function recordedKeys({ metadata }: Node): string[] {
  return metadata.annotations?.[FencingAnnotation.ownedTaints]?.split(',') ?? [];
}

/** What else the annotation holds. It stays in front of our keys, so that removing those restores it. */
function unknownKeys(node: Node): string[] {
  const unknown = recordedKeys(node).filter((text) => !FENCING_TAINTS.some(({ key }) => key === text));
  return unknown.join() === '' ? [] : unknown;
}

export function hasUnreadableTaints(node: Node): boolean {
  return unknownKeys(node).length > 0;
}

/** Until a remediation of fence-agents-remediation has been taken over, its needs are unknown. */
function awaitsTakeover({ metadata, status }: Remediation): boolean {
  return !status?.fencing && !metadata.deletionTimestamp && (metadata.finalizers ?? []).includes(FENCING_FINALIZER);
}

/** Undefined for a taint that is not ours, or is neither there nor needed. */
function fateOf(taint: Taint, node: Node, facts: TaintFacts): 'add' | 'keep' | 'remove' | undefined {
  const listing = facts.remediations.filter(({ status: { fencing } = {} }) => {
    return fencing?.nodeUid === node.metadata.uid && fencing.taints?.includes(taint.key);
  });
  const needing = listing.filter(({ metadata }) => !metadata.deletionTimestamp);
  if (!hasTaint(node, taint)) {
    const mayAdd = needing.some(({ metadata }) => taint.effect === 'NoSchedule' || metadata.uid === facts.releasing);
    return mayAdd ? 'add' : undefined;
  }
  const inherited = listing.flatMap(({ status }) => status?.fencing?.inheritedTaints ?? []);
  if (![...recordedKeys(node), ...inherited].includes(taint.key)) return undefined;
  return needing.length > 0 || facts.remediations.some(awaitsTakeover) ? 'keep' : 'remove';
}

/** The Node with the taints that its remediations need, and without those of ours that none needs. */
export function withFencingTaints(node: Node, facts: TaintFacts): Node {
  const those = (...fates: readonly unknown[]): Taint[] =>
    FENCING_TAINTS.filter((taint) => fates.includes(fateOf(taint, node, facts)));
  const [added, removed] = [those('add'), those('remove')];
  const owned = [...unknownKeys(node), ...those('add', 'keep').map(({ key }) => key)];
  if (added.length + removed.length === 0 && owned.join() === recordedKeys(node).join()) return node;
  const taints = [
    ...(node.spec?.taints ?? []).filter((taint) => !removed.some((other) => isSame(other, taint))),
    ...added.map((taint) => ({ ...taint, timeAdded: toSecondTimestamp(facts.now) })),
  ];
  const annotations = { ...node.metadata.annotations, [FencingAnnotation.ownedTaints]: owned.join() || undefined };
  return {
    ...node,
    metadata: { ...node.metadata, annotations: annotations as Record<string, string> },
    spec: { ...node.spec, taints },
  };
}

import type { Node } from '../../api/builtin.js';
import { FencingAnnotation, type WaitReason } from '../../api/fencing-vocabulary.js';
import { bootIdOf, isQuorumMember, isReady, quorumsOf } from '../../api/node.js';
import type { Remediation } from '../../api/remediation.js';
import { targetNodeName } from '../../api/remediation-state.js';
import { awaitsConfirmation } from '../../decisions/fencing/peers.js';
import { mayHaveJustDeleted } from '../../decisions/fencing/pods.js';
import { readState } from '../../decisions/fencing/status.js';
import type { WorkQueue } from '../../kube/work-queue.js';
import { sameJson } from '../../utils/merge-patch.js';
import { compareText } from '../../utils/text.js';
import { toSecondTimestamp } from '../../utils/timestamp.js';
import type { RemediationIndex, Tracked } from './remediation-index.js';
import type { Services } from './services.js';

export interface Queues {
  /** By UID. */
  readonly remediations: WorkQueue;
  /** By the Node's name. */
  readonly taints: WorkQueue;
}

const WAITS_FOR_OTHER_NODES: readonly (WaitReason | undefined)[] = ['ConcurrentFenceLimit', 'ControlPlaneQuorum'];

/** Wakes the remediations of one node, and those that wait for other nodes, oldest first. */
export function wakeOthers(
  index: RemediationIndex,
  queue: WorkQueue,
  nodeName: string | undefined,
  exceptUid?: string,
): void {
  const waiting = index.all().filter(({ remediation: { status } }) => {
    return status?.fencing?.phase === 'Pending' && WAITS_FOR_OTHER_NODES.includes(readState(status)?.waiting?.reason);
  });
  const woken = [...index.ofNode(nodeName), ...waiting].map(({ remediation }) => remediation.metadata);
  for (const { uid } of woken.sort((a, b) => compareText(a.creationTimestamp, b.creationTimestamp))) {
    if (uid !== exceptUid) queue.add(uid);
  }
}

/** A person's confirmation only ends a running agent if it can be accepted. */
function isConfirmedOff({ remediation }: Tracked, node: Node | undefined): boolean {
  const state = readState(remediation.status);
  return state !== undefined && node !== undefined && !isReady(node) && awaitsConfirmation(remediation, state);
}

function onRemediation(services: Services, now: Remediation, before: Remediation | undefined): void {
  const { index, clock } = services;
  const tracked = index.put(now);
  if (!before && mayHaveJustDeleted(now.status?.fencing, clock.now())) index.notePodDeletion(now, clock.monotonic());
  const changed = (annotation: string): boolean =>
    now.metadata.annotations?.[annotation] !== before?.metadata.annotations?.[annotation];
  const isDeleted = now.metadata.deletionTimestamp !== before?.metadata.deletionTimestamp;
  const node = services.nodes.get(targetNodeName(now) ?? '');
  const isConfirmed = changed(FencingAnnotation.confirmedOff) && isConfirmedOff(tracked, node);
  if (isDeleted || changed(FencingAnnotation.timedOut) || isConfirmed) tracked.interrupt?.abort();
}

function onRemediationGone({ index, clock, dryRun }: Services, { metadata, ...rest }: Remediation): void {
  index.get(metadata.uid)?.interrupt?.abort();
  const { phase, switched } = rest.status?.fencing ?? {};
  if (!switched || phase === 'Finished' || dryRun) {
    index.remove(metadata.uid);
    return;
  }
  const deletionTimestamp = metadata.deletionTimestamp ?? toSecondTimestamp(clock.now());
  index.put({ ...rest, metadata: { ...metadata, deletionTimestamp } }).isRemoved = true;
}

export function followRemediations(services: Services, queues: Queues): void {
  let isListing = true;
  services.remediations.onChange((_key, now, before) => {
    const isGone = before !== undefined && before.metadata.uid !== now?.metadata.uid;
    if (isGone) onRemediationGone(services, before);
    if (now) onRemediation(services, now, isGone ? undefined : before);
    for (const remediation of isGone ? [before, now] : [now]) {
      if (!remediation) continue;
      const { uid, deletionTimestamp } = remediation.metadata;
      const nodeName = targetNodeName(remediation);
      queues.remediations.add(uid);
      if (!isListing) services.wakeOthers(nodeName, uid);
      // Not left to the remediation's own run, which may be busy switching on.
      if (nodeName !== undefined && (isGone || deletionTimestamp)) queues.taints.add(nodeName);
    }
  });
  isListing = false;
}

function ourAnnotations(node: Node | undefined): string[] {
  const keys = [FencingAnnotation.ownedTaints, FencingAnnotation.leftOff];
  return keys.flatMap((key) => node?.metadata.annotations?.[key] ?? []);
}

function whatMatters(node: Node | undefined): unknown {
  return (
    node && [node.metadata.uid, isReady(node), bootIdOf(node), quorumsOf(node), node.spec?.taints, ourAnnotations(node)]
  );
}

export function followNodes({ nodes, index }: Services, queues: Queues): void {
  nodes.onChange((name, now, before) => {
    if (sameJson(whatMatters(now), whatMatters(before))) return;
    // What we have put on a Node may outlive its remediation.
    if (ourAnnotations(now).length > 0) queues.taints.add(name);
    for (const tracked of index.ofNode(name)) {
      const isGone = before !== undefined && before.metadata.uid !== now?.metadata.uid;
      if (isGone || (before && isReady(before) && isConfirmedOff(tracked, now))) tracked.interrupt?.abort();
      queues.remediations.add(tracked.remediation.metadata.uid);
    }
    if ([now, before].some((node) => node && isQuorumMember(node))) wakeOthers(index, queues.remediations, undefined);
  });
}

import type { Node } from '../api/builtin.js';
import { isReady } from '../api/node.js';
import type { Remediation } from '../api/remediation.js';
import { mayHaveRunSince } from './earlier-outage.js';

/** It has ended and keeps its taints, and it has no owner that would delete it. */
export function awaitsDeletion({ metadata, status }: Remediation): boolean {
  const { phase, taints = [] } = status?.fencing ?? {};
  return phase === 'Finished' && taints.length > 0 && !metadata.deletionTimestamp && !metadata.ownerReferences?.length;
}

function keepsTaintOn(remediation: Remediation, node: Node): boolean {
  const { nodeUid, taints = [] } = remediation.status?.fencing ?? {};
  return nodeUid === node.metadata.uid && (node.spec?.taints ?? []).some(({ key }) => taints.includes(key));
}

/** The nodes that are back from a fence, and take no pods until a person deletes its remediation. */
export function leftTainted(remediations: readonly Remediation[], nodes: readonly Node[]): Set<string> {
  const byName = new Map(nodes.map((node) => [node.metadata.name, node]));
  const names = remediations.filter(awaitsDeletion).flatMap((remediation) => {
    const node = byName.get(remediation.status?.fencing?.nodeName ?? '');
    // A node stays Ready for a while after its machine is switched off.
    const isBack = node && isReady(node) && mayHaveRunSince(remediation, node);
    return isBack && keepsTaintOn(remediation, node) ? node.metadata.name : [];
  });
  return new Set(names);
}

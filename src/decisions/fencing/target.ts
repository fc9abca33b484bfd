import type { Node } from '../../api/builtin.js';
import { FencingAnnotation, MACHINE_GROUPS } from '../../api/fencing-vocabulary.js';
import type { Remediation } from '../../api/remediation.js';
import { type KubeObject, keyOf, type OwnerReference } from '../../utils/kube-object.js';
import { printable, truncate } from '../../utils/text.js';
import { type Failure, timeOf } from './state.js';

/** What we use of a Machine of OpenShift or of Cluster API. */
export interface Machine extends KubeObject {
  readonly spec?: { readonly providerID?: string };
  readonly status?: { readonly nodeRef?: { readonly name?: string; readonly uid?: string } };
}

export function nodeNotFound(message: string): Failure {
  return { reason: 'RemediationFinishedNodeNotFound', message };
}

/** Why the Node of that name is not the one that the remediation was made for. */
export function nodeMismatch({ metadata }: Remediation, name: string, node: Node | undefined): Failure | undefined {
  if (!node) {
    return nodeNotFound(name ? `There is no Node "${truncate(printable(name), 253)}".` : 'No Node is named.');
  }
  const uid = metadata.annotations?.[FencingAnnotation.nodeUid];
  if (uid !== undefined && uid !== node.metadata.uid) {
    return nodeNotFound(`Node ${name} does not have the UID in ${FencingAnnotation.nodeUid}: it has been replaced.`);
  }
  if (uid === undefined && timeOf(node.metadata.creationTimestamp) > timeOf(metadata.creationTimestamp)) {
    return nodeNotFound(`Node ${name} joined after this remediation was made, so it is not the Node that was meant.`);
  }
  return undefined;
}

/** Undefined if nothing on either side ties the two together or tells them apart. */
function isMachineOf(machine: Machine, node: Node): boolean | undefined {
  const uid = machine.status?.nodeRef?.uid;
  if (uid) return uid === node.metadata.uid;
  const [ours, theirs] = [node.spec?.providerID, machine.spec?.providerID];
  return ours && theirs ? ours === theirs : undefined;
}

/** A management cluster holds the Machines of other clusters, whose Nodes may have the same names as its own. */
export function machineMismatch(owner: OwnerReference, machine: Machine, node: Node | undefined): Failure | undefined {
  const isOurs = node && isMachineOf(machine, node);
  const [key, name] = [keyOf(machine.metadata), machine.status?.nodeRef?.name ?? ''];
  if (owner.apiVersion.startsWith(`${MACHINE_GROUPS.openShift}/`)) {
    return isOurs === false ? nodeNotFound(`Node ${name} no longer belongs to Machine ${key}.`) : undefined;
  }
  if (isOurs) return undefined;
  const message =
    `Node ${name} of Machine ${key} is not in this cluster: no Node here has both its name and its UID or ` +
    'provider ID. rekindle only fences the Nodes of the cluster that it runs in.';
  return { reason: 'NodeInAnotherCluster', message };
}

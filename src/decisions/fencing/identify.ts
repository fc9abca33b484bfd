import type { Node } from '../../api/builtin.js';
import { FencingAnnotation } from '../../api/fencing-vocabulary.js';
import { bootIdOf } from '../../api/node.js';
import type { Remediation } from '../../api/remediation.js';
import { machineOwner } from '../../api/remediation-state.js';
import { isObjectName, keyOf, type OwnerReference } from '../../utils/kube-object.js';
import type { Timing } from './facts.js';
import { type Failure, isDecided, type State } from './state.js';
import { readOutcome } from './status.js';
import { isLeftByFar, takeOver } from './takeover.js';
import { type Machine, machineMismatch, nodeMismatch, nodeNotFound } from './target.js';
import { failed } from './transitions.js';

/** Where a remediation's Node is to be looked up. */
type Lookup = { readonly name: string } | { readonly owner: OwnerReference };

/** What the lookup has read. */
export interface Found {
  readonly machine?: Machine;
  readonly node?: Node;
}

export function lookupOf(remediation: Remediation): Lookup {
  const { annotations, name, deletionTimestamp } = remediation.metadata;
  const annotated = annotations?.[FencingAnnotation.nodeName];
  const owner = machineOwner(remediation);
  // fence-agents-remediation finds the Node that it taints by name, so that is where its taints are.
  const isPast = deletionTimestamp !== undefined || readOutcome(remediation.status).released === true;
  return annotated === undefined && owner && !(isPast && isLeftByFar(remediation))
    ? { owner }
    : { name: annotated ?? name };
}

interface Target {
  readonly name?: string;
  readonly node?: Node;
  readonly failure?: Failure;
}

function targetByName(remediation: Remediation, name: string, node: Node | undefined): Target {
  return { name: isObjectName(name) ? name : undefined, node, failure: nodeMismatch(remediation, name, node) };
}

function targetOf(remediation: Remediation, { machine, node }: Found): Target {
  const lookup = lookupOf(remediation);
  if ('name' in lookup) return targetByName(remediation, lookup.name, node);
  const key = keyOf({ namespace: remediation.metadata.namespace, name: lookup.owner.name });
  if (machine?.metadata.uid !== lookup.owner.uid) return { failure: nodeNotFound(`Machine ${key} no longer exists.`) };
  const name = machine.status?.nodeRef?.name;
  if (!name) return { failure: nodeNotFound(`Machine ${key} has no Node.`) };
  const failure = machineMismatch(lookup.owner, machine, node);
  // The name is left out, so that nothing takes this for a remediation of the local Node.
  return failure ? { failure } : targetByName(remediation, name, node);
}

/** The state of a remediation that we see for the first time. It pins the Node. */
export function firstState(remediation: Remediation, found: Found, timing: Timing): State {
  const { name, failure, node: named } = targetOf(remediation, found);
  const node = failure && !readOutcome(remediation.status).released ? undefined : named;
  const fresh: State = { phase: 'Pending', nodeName: name, nodeUid: node?.metadata.uid };
  const state = isLeftByFar(remediation) ? takeOver(remediation, fresh, node, timing.now) : fresh;
  // The boot that was fenced before our time is unknown, and the present one may already be the next.
  const pinned = { ...state, bootId: node && !state.fencedAt ? bootIdOf(node) : undefined };
  return failure && !isDecided(state) ? failed(pinned, failure, timing) : pinned;
}

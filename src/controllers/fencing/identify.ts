import { type Node, nodes } from '../../api/builtin.js';
import { FAR_LEASE_NAME, FencingAnnotation } from '../../api/fencing-vocabulary.js';
import { bootIdOf } from '../../api/node.js';
import type { Remediation } from '../../api/remediation.js';
import { machineOwner } from '../../api/remediation-state.js';
import { type Failure, isDecided, readOutcome, type State, timeOf, type Wait } from '../../decisions/fencing/state.js';
import { isLeftByFar, takeOver } from '../../decisions/fencing/takeover.js';
import { type Machine, machineMismatch, nodeMismatch, nodeNotFound } from '../../decisions/fencing/target.js';
import { failed } from '../../decisions/fencing/transitions.js';
import type { KubeApi } from '../../kube/api.js';
import { ApiError } from '../../kube/api-error.js';
import { leases } from '../../kube/lease.js';
import { list } from '../../kube/list.js';
import { SECOND } from '../../utils/duration.js';
import { isObjectName, keyOf, type OwnerReference, type Resource } from '../../utils/kube-object.js';
import type { Pass } from './pass.js';
import type { Services } from './services.js';

interface Found {
  readonly name?: string;
  readonly node?: Node;
  readonly failure?: Failure;
}

/** Two operators would each power-cycle the machine. */
export async function farWait({ api, clock }: Services): Promise<Wait | undefined> {
  const found = await list(api, leases, { fieldSelector: `metadata.name=${FAR_LEASE_NAME}` });
  const live = found.find(({ spec = {} }) => {
    return spec.holderIdentity && timeOf(spec.renewTime) + (spec.leaseDurationSeconds ?? 0) * SECOND > clock.now();
  });
  if (!live) return undefined;
  const message = `fence-agents-remediation is running: it holds the Lease ${keyOf(live.metadata)}. Stop it to let rekindle fence.`;
  return { reason: 'OtherOperatorActive', message };
}

async function findByName(api: KubeApi, remediation: Remediation, name: string): Promise<Found> {
  if (!isObjectName(name)) return { failure: nodeMismatch(remediation, name, undefined) };
  const node = await api.get(nodes, { name });
  return { name, node, failure: nodeMismatch(remediation, name, node) };
}

async function findByMachine(api: KubeApi, remediation: Remediation, owner: OwnerReference): Promise<Found | Wait> {
  const machines: Resource<Machine> = {
    apiVersion: owner.apiVersion,
    kind: 'Machine',
    plural: 'machines',
    namespaced: true,
  };
  const ref = { namespace: remediation.metadata.namespace, name: owner.name };
  let machine: Machine | undefined;
  try {
    machine = await api.get(machines, ref);
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    return { reason: 'MachineUnavailable', message: `Cannot read Machine ${keyOf(ref)}: ${error.message}` };
  }
  if (machine?.metadata.uid !== owner.uid) return { failure: nodeNotFound(`Machine ${keyOf(ref)} no longer exists.`) };
  const name = machine.status?.nodeRef?.name;
  if (!name) return { failure: nodeNotFound(`Machine ${keyOf(ref)} has no Node.`) };
  const found = await findByName(api, remediation, name);
  const failure = machineMismatch(owner, machine, found.node);
  // The name is left out, so that nothing takes this for a remediation of the local Node.
  return failure ? { failure } : found;
}

function findTarget(api: KubeApi, remediation: Remediation): Promise<Found | Wait> {
  const { annotations, name, deletionTimestamp } = remediation.metadata;
  const annotated = annotations?.[FencingAnnotation.nodeName];
  const owner = machineOwner(remediation);
  // What fence-agents-remediation has tainted, it found by name.
  const isPast = deletionTimestamp !== undefined || readOutcome(remediation.status).released === true;
  if (annotated === undefined && owner && !(isPast && isLeftByFar(remediation))) {
    return findByMachine(api, remediation, owner);
  }
  return findByName(api, remediation, annotated ?? name);
}

/** Pins the Node of a remediation that we see for the first time. Returns why that has to wait, if it does. */
export async function identify(pass: Pass): Promise<Wait | undefined> {
  const { services, remediation } = pass;
  const [far, found] = await Promise.all([farWait(services), findTarget(services.api, remediation)]);
  if (far) return far;
  if ('reason' in found) return found;
  pass.hasRuledOutFar = true;
  const isOver = readOutcome(remediation.status).released === true;
  const node = found.failure && !isOver ? undefined : found.node;
  const fresh: State = { phase: 'Pending', nodeName: found.name, nodeUid: node?.metadata.uid };
  const state = isLeftByFar(remediation) ? takeOver(remediation, fresh, node, pass.moment) : fresh;
  // The boot that was fenced before our time is unknown, and the present one may already be the next.
  const pinned = { ...state, bootId: node && !state.fencedAt ? bootIdOf(node) : undefined };
  pass.state = found.failure && !isDecided(state) ? failed(pinned, found.failure, pass.moment) : pinned;
  pass.setFreshNode(node);
  return undefined;
}

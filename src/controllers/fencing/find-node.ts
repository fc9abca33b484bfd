import type { Node } from '../../api/builtin.js';
import { farWait } from '../../decisions/fencing/far-lease.js';
import { type Found, lookupOf } from '../../decisions/fencing/identify.js';
import type { Wait } from '../../decisions/fencing/state.js';
import type { Machine } from '../../decisions/fencing/target.js';
import { ApiError } from '../../kube/api-error.js';
import { isObjectName, keyOf, type Resource } from '../../utils/kube-object.js';
import { type Run, settingsOf } from './observe.js';

async function lookUp({ services: { api }, objects }: Run): Promise<Found | Wait> {
  const { remediation } = objects;
  const readNode = async (name = ''): Promise<Node | undefined> =>
    isObjectName(name) ? objects.readNode(name) : undefined;
  const lookup = lookupOf(remediation);
  if ('name' in lookup) return { node: await readNode(lookup.name) };
  const { apiVersion, name } = lookup.owner;
  const machines: Resource<Machine> = { apiVersion, kind: 'Machine', plural: 'machines', namespaced: true };
  const ref = { namespace: remediation.metadata.namespace, name };
  let machine: Machine | undefined;
  try {
    machine = await api.get(machines, ref);
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    return { reason: 'MachineUnavailable', message: `Cannot read Machine ${keyOf(ref)}: ${error.message}` };
  }
  return { machine, node: await readNode(machine?.status?.nodeRef?.name) };
}

/** Finds the Node of a remediation that we see for the first time, or says why that has to wait. */
export async function findNode(run: Run): Promise<Found | Wait> {
  const { services, objects } = run;
  try {
    const [farLeases, found] = await Promise.all([services.farLeases.read(), lookUp(run)]);
    return farWait(farLeases, objects.remediation, settingsOf(services).farNamespaces) ?? found;
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    return { reason: 'RequestFailed', message: error.message };
  }
}

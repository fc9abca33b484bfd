import { nodes, secrets } from '../../../src/api/builtin.js';
import { findCondition } from '../../../src/api/conditions.js';
import { FENCING_TAINTS, remediations, remediationTemplates } from '../../../src/api/fencing-vocabulary.js';
import { DEFAULT_NAMESPACE as namespace } from '../../../src/api/install.js';
import type { Remediation, RemediationSpec } from '../../../src/api/remediation.js';
import { events } from '../../../src/kube/events.js';
import { leases } from '../../../src/kube/lease.js';
import { list } from '../../../src/kube/list.js';
import type { Lab } from '../../../src/lab/lab.js';
import { IPMI_OPTIONS } from '../../../src/lab/machine/bmc.js';
import type { NodeOptions, ReadyStatus } from '../../../src/lab/objects.js';
import { toMicroTimestamp } from '../../../src/utils/timestamp.js';
import { Outlet, scriptedAgent } from '../../support/scripted-fence-agent.js';

export const [NO_SCHEDULE, NO_EXECUTE, OUT_OF_SERVICE] = FENCING_TAINTS.map(({ key }) => key) as [
  string,
  string,
  string,
];
export const ALL_TAINTS = [NO_SCHEDULE, NO_EXECUTE, OUT_OF_SERVICE];
export const TIMED_OUT = { 'remediation.medik8s.io/nhc-timed-out': '2026-01-01T00:00:00Z' };
export const ONE_CYCLE = ['off', 'on'];
export const forNode = (node: string) => ({ annotations: { 'remediation.medik8s.io/node-name': node } });

/** The spec for machines with a BMC, whose password is in the Secret `ipmi`. */
export function ipmi(...machines: { name: string; bmc: { port: number } }[]) {
  const ports = Object.fromEntries(machines.map(({ name, bmc }) => [name, String(bmc.port)]));
  return {
    agent: 'fence_ipmilan',
    sharedparameters: IPMI_OPTIONS,
    nodeparameters: { '--ipport': ports },
    sharedSecretName: 'ipmi',
  };
}

type Spec = Partial<RemediationSpec>;

/** Helpers for one lab. A remediation is named after its node unless a test says otherwise. */
export function fencing(lab: Lab) {
  const get = (name: string) => lab.api.get(remediations, { namespace, name });
  const until = (name: string, what: string, holds: (remediation: Remediation) => unknown) =>
    lab.waitFor(`${name} ${what}`, () => get(name), { until: holds });
  const outlet = (name: string, powerCommand?: string) =>
    new Outlet(lab.workspace.path(`outlets/${name}`), powerCommand);
  const device = (node: string, { plug }: Outlet, agent = 'fence_script') => ({
    agent,
    nodeparameters: { '--plug': { [node]: plug } },
  });
  const create = (name: string, spec?: Spec, metadata = {}) =>
    lab.api.create(remediations, { metadata: { namespace, name, ...metadata }, spec: spec as RemediationSpec });

  const taints = async (node: string) =>
    ((await lab.node(node)).spec?.taints ?? []).map(({ key }) => key).filter((key) => ALL_TAINTS.includes(key));
  const pods = async (node: string) => (await lab.podsOn(node)).map(({ metadata }) => metadata.name);

  return {
    ...{ get, until, outlet, device, create, taints, pods },
    /** What has become of a node's machine, pods and taints. */
    outcome: async (node: string, { switches }: Outlet) => ({
      switches,
      pods: await pods(node),
      taints: await taints(node),
    }),
    addAgents() {
      lab.addProgram('fence_script', scriptedAgent());
      lab.addProgram('fence_fabric', scriptedAgent(['on!', 'off', 'status']));
      lab.addProgram('fence_blind', scriptedAgent(['reboot']));
    },
    /** A Node with the pod `<name>-db` and an outlet. */
    async addTarget(name: string, options: NodeOptions & { ready?: ReadyStatus } = {}) {
      const node = await lab.addNode(name, { ready: 'Unknown', ...options });
      await lab.addPod(`${name}-db`, { node: name });
      const own = outlet(name);
      const spec = {
        ...device(name, own),
        retrycount: 2,
        retryinterval: '100ms',
        remediationStrategy: 'OutOfServiceTaint' as const,
      };
      const fence = (more: Spec = {}, metadata = {}) => create(name, { ...spec, ...more }, metadata);
      return { uid: node.metadata.uid, outlet: own, spec, fence };
    },
    /** Waits for `Status/Reason` of a condition. */
    condition: (name: string, type: string, expected: string) =>
      until(name, `to have ${type}=${expected}`, ({ status }) => {
        const condition = findCondition(status?.conditions, type);
        return `${condition?.status}/${condition?.reason}`.startsWith(expected);
      }).then(({ status }) => findCondition(status?.conditions, type)!),
    /** Waits until `Succeeded` is decided, and gives its `Status/Reason`. */
    outcomeOf: (name: string) =>
      until(name, 'to be decided', ({ status }) => status?.fencing?.finishedAt).then(({ status }) => {
        const { status: value, reason } = findCondition(status?.conditions, 'Succeeded')!;
        return `${value}/${reason}`;
      }),
    finished: (name: string) => until(name, 'to finish', ({ status }) => status?.fencing?.phase === 'Finished'),
    remove: (name: string) => lab.api.delete(remediations, { namespace, name }),
    gone: (name: string) => lab.waitFor(`${name} to go`, async () => (await get(name)) === undefined),
    patch: (name: string, patch: Record<string, unknown>) => lab.api.patch(remediations, { namespace, name }, patch),
    patchStatus: (name: string, status: object) =>
      lab.api.patch(remediations, { namespace, name }, { status }, { subresource: 'status' }),
    annotate: (name: string, annotations: object) =>
      lab.api.patch(remediations, { namespace, name }, { metadata: { annotations } }),
    setBootId: (name: string, bootID: string) =>
      lab.api.patch(nodes, { name }, { status: { nodeInfo: { bootID } } }, { subresource: 'status' }),
    setTaints: (name: string, taints: readonly object[]) => lab.api.patch(nodes, { name }, { spec: { taints } }),
    events: async (name: string) => list(lab.api, events, { fieldSelector: `involvedObject.name=${name}` }),
    async setSecret(name: string, values: Record<string, string>) {
      const data = Object.fromEntries(Object.entries(values).map(([key, value]) => [key, btoa(value)]));
      if (await lab.api.get(secrets, { namespace, name })) await lab.api.patch(secrets, { namespace, name }, { data });
      else await lab.api.create(secrets, { metadata: { namespace, name }, data });
    },
    /** One heartbeat of a kubelet that is expected every `everySeconds`. */
    async renewLease(name: string, everySeconds = 10, byItsClock = Date.now()) {
      const metadata = { namespace: 'kube-node-lease', name };
      const spec = {
        holderIdentity: name,
        leaseDurationSeconds: 4 * everySeconds,
        renewTime: toMicroTimestamp(byItsClock),
      };
      if (await lab.api.get(leases, metadata)) await lab.api.patch(leases, metadata, { spec });
      else await lab.api.create(leases, { metadata, spec });
    },
    createTemplate: (name: string, spec: Spec, more = {}) =>
      lab.api.create(remediationTemplates, {
        metadata: { namespace, name },
        spec: { template: { spec: spec as RemediationSpec }, ...more },
      }),
    template: async (name: string) => (await lab.api.get(remediationTemplates, { namespace, name }))!,
  };
}

import type { Node } from '../api/builtin.js';
import type { NodeReboot } from '../api/node-reboot.js';
import type { RebootPolicy } from '../api/reboot-policy.js';
import { NODE_LEASE } from '../api/reboot-vocabulary.js';
import { targetNodeName } from '../api/remediation-state.js';
import type { Remediation } from '../api/remediation.js';
import type { NodeFacts } from '../decisions/reboot/facts.js';
import { foreignLease, type LeaseTerms } from '../decisions/reboot/neighbours.js';
import { byPrecedence, compilePolicy, type Policy, policyFor } from '../decisions/reboot/policy.js';
import { withLinks } from '../decisions/reboot/stages/links.js';
import { groupBy } from '../utils/group-by.js';
import type { KubeObject } from '../utils/kube-object.js';
import { stoppagesOf } from './work-state.js';

export interface ClusterObjects {
  readonly policies: readonly RebootPolicy[];
  readonly records: readonly NodeReboot[];
  readonly nodes: readonly Node[];
  readonly remediations?: readonly Remediation[];
  /** The medik8s node Leases. */
  readonly leases?: readonly (KubeObject & { readonly spec?: LeaseTerms })[];
}

export function rankedPolicies(objects: readonly RebootPolicy[]): Policy[] {
  const policies = objects.map((object) => {
    const stoppages = stoppagesOf(object);
    return { ...compilePolicy(object), paused: stoppages.includes('Paused'), halted: stoppages.includes('Halted') };
  });
  return withLinks(policies).sort(byPrecedence);
}

/** The cluster in the form that the controller's decisions take. */
export function clusterFacts(objects: ClusterObjects): { policies: Policy[]; nodes: NodeFacts[] } {
  const policies = rankedPolicies(objects.policies);
  const records = new Map(objects.records.map((record) => [record.metadata.name, record]));
  const leases = new Map(objects.leases?.map(({ metadata, spec }) => [metadata.name, spec]));
  const fences = groupBy(objects.remediations ?? [], targetNodeName);
  const nodes = objects.nodes.map((node): NodeFacts => {
    const { name, uid } = node.metadata;
    const { spec = {}, status = {}, metadata } = records.get(name) ?? {};
    return {
      ...{ node, spec, status, deleted: metadata?.deletionTimestamp !== undefined },
      policy: policyFor(node, policies),
      workPolicy: policies.find((policy) => policy.name === status.work?.policy),
      remediations: (fences.get(name) ?? []).filter((fence) => (fence.status?.fencing?.nodeUid ?? uid) === uid),
      foreignLease: foreignLease(leases.get(NODE_LEASE.prefix + name)),
    };
  });
  return { policies, nodes };
}

import type { AgentReport } from '../api/agent-report.js';
import type { Node } from '../api/builtin.js';
import type { HealthPolicy } from '../api/health-policy.js';
import type { NodeReboot } from '../api/node-reboot.js';
import { bootIdOf, isReady, kernelOf } from '../api/node.js';
import type { RebootPolicy } from '../api/reboot-policy.js';
import { targetNodeName } from '../api/remediation-state.js';
import type { Remediation } from '../api/remediation.js';
import { reportOf } from '../decisions/reboot/due-work.js';
import { compilePolicy } from '../decisions/reboot/policy.js';
import { shadowedOn } from '../decisions/reboot/shadowing.js';
import { nodeSummary, type NodeSummary, withHolderNames } from './overview.js';

/** The objects that bear on one node. */
interface ExplainInput {
  readonly node: Node;
  readonly record: NodeReboot;
  readonly policies: readonly RebootPolicy[];
  readonly healthPolicies?: readonly HealthPolicy[];
  /** Those of other nodes are passed over. */
  readonly remediations: readonly Remediation[];
  /** Of the nodes in the policy's `status.slotHolders`. */
  readonly holders: readonly NodeReboot[];
}

export interface Situation extends Pick<ExplainInput, 'node' | 'record' | 'policies' | 'healthPolicies'> {
  readonly name: string;
  readonly policy?: RebootPolicy;
  /** Of other policies that select the node. */
  readonly warnings: readonly string[];
  readonly summary: NodeSummary;
  readonly holders: readonly NodeSummary[];
}

export function situationOf(input: ExplainInput): Situation {
  const { node, record, policies, healthPolicies, remediations, holders } = input;
  const { name, labels } = node.metadata;
  const policy = policies.find(({ metadata }) => metadata.name === record.status?.policy);
  const warnings = policy ? shadowedOn(labels, compilePolicy(policy), policies.map(compilePolicy)) : [];
  const fences = remediations.filter((remediation) => targetNodeName(remediation) === name);
  const summary = withHolderNames(nodeSummary(record, fences, node), policy?.status);
  return {
    name,
    node,
    record,
    policy,
    policies,
    healthPolicies,
    warnings,
    summary,
    holders: holders.map((holder) => nodeSummary(holder)),
  };
}

export function nodeState(node: Node): string {
  const taints = (node.spec?.taints ?? []).filter(({ key }) => key !== 'node.kubernetes.io/unschedulable');
  return [
    isReady(node) ? 'Ready' : 'not Ready',
    ...(node.spec?.unschedulable ? ['cordoned'] : []),
    ...(taints.length > 0 ? [`tainted ${[...new Set(taints.map(({ key }) => key))].join(', ')}`] : []),
  ].join(', ');
}

type HostState = Pick<AgentReport, 'bootedAt' | 'kernel' | 'notes'>;

/** What the agent says about the present boot. Without its word, the kubelet names the kernel. */
export function hostState({ node, record: { status = {} } }: Situation): HostState {
  const { bootedAt, kernel, notes } = reportOf({ node, status }) ?? {};
  const running = kernelOf(node);
  return { bootedAt, kernel: kernel ?? (running === undefined ? undefined : { running }), notes };
}

export function agentState({ record, node, summary }: Situation): string | undefined {
  const agent = record.status?.agent;
  if (summary.missingAgent) return summary.missingAgent.message;
  if (!agent) return 'has never reported';
  if (agent.bootId !== bootIdOf(node)) return 'has not reported in this boot';
  return summary.checkError && `its check fails: ${summary.checkError}`;
}

import type { Node } from '../api/builtin.js';
import { findCondition } from '../api/conditions.js';
import type { HealthPolicy } from '../api/health-policy.js';
import type { MaintenanceRequest } from '../api/maintenance-request.js';
import { isReady } from '../api/node.js';
import type { NodeReboot, NodeRebootStatus } from '../api/node-reboot.js';
import type { RebootPolicy, RebootPolicyStatus } from '../api/reboot-policy.js';
import { type Phase, PolicyCondition, RebootCondition } from '../api/reboot-vocabulary.js';
import { mayBeOff, targetNodeName } from '../api/remediation-state.js';
import type { Remediation, RemediationTemplate } from '../api/remediation.js';
import { missingAgent } from '../decisions/agent-presence.js';
import { isLeftOff } from '../decisions/fencing/left-off.js';
import { knownWrongMachine } from '../decisions/reboot/drill-refusal.js';
import { hasLostNetwork } from '../decisions/reboot/in-service.js';
import { groupBy } from '../utils/group-by.js';
import { compareText, shortList } from '../utils/text.js';
import { isDownAgain } from './earlier-outage.js';
import { type FenceSummary, fenceSummary, isLeftUnfenced } from './fence-summary.js';
import {
  type HealthPolicySummary,
  healthPolicySummary,
  healthPolicyWarnings,
  type HealthSummary,
  healthSummary,
} from './health.js';
import { leftTainted } from './left-tainted.js';
import { type MaintenanceSummary, maintenanceSummary, requestWarnings } from './maintenance.js';
import { needBesideMaintenance, needOf } from './need.js';
import { LEFT_OFF, type NodeState, stateOf } from './node-state.js';
import { stageSummaries, type StageSummary, stageWarnings } from './stages.js';
import { actionName, compareNames, counted } from './wording.js';
import { type Stoppage, stoppagesOf } from './work-state.js';

// The summaries are what `-o json` prints, so their fields are public.

export interface Cause {
  readonly reason: string;
  readonly message: string;
}

export interface NodeSummary {
  readonly name: string;
  readonly phase: Phase;
  /** The phase, or a word for a trouble that the phase does not show. */
  readonly state: NodeState;
  /** When the phase began, or for work in hand, its step. */
  readonly since?: string;
  readonly policy?: string;
  readonly held: boolean;
  readonly holdReason?: string;
  readonly holdUntil?: string;
  readonly downSince?: string;
  /** It is Ready, and counts as down for this alone. */
  readonly networkUnavailable?: true;
  readonly dueSince?: string;
  /** Set while it is due, if its policy has a `deadline`. */
  readonly deadline?: string;
  readonly overdue?: boolean;
  /** Set while only the soak of its canaries keeps it from its stage. */
  readonly soakEndsAt?: string;
  /** Why the node is due. */
  readonly need?: string;
  /** Why it is due besides a maintenance. */
  readonly alsoDue?: string;
  readonly plan?: readonly string[];
  readonly waitingFor: readonly Cause[];
  readonly failure?: Cause;
  readonly checkError?: string;
  readonly missingAgent?: Cause & { readonly since: string };
  /** Set if a remediation that is now deleted has left the machine off. */
  readonly power?: string;
  readonly fences?: readonly FenceSummary[];
  readonly health?: HealthSummary;
  readonly maintenance?: MaintenanceSummary;
  readonly lastRebootAt?: string;
}

export interface PolicySummary extends Pick<
  RebootPolicyStatus,
  'nodes' | 'due' | 'inProgress' | 'failed' | 'overdue' | 'slots' | 'unavailable' | 'slotHolders' | 'nextWindow'
> {
  readonly name: string;
  readonly state: Stoppage | 'Active';
}

export interface Overview {
  readonly warnings: readonly string[];
  readonly policies: readonly PolicySummary[];
  /** Unset if no policy has `after`. */
  readonly stages?: readonly StageSummary[];
  readonly healthPolicies: readonly HealthPolicySummary[];
  /** The most urgent first. */
  readonly nodes: readonly NodeSummary[];
}

interface ClusterState {
  readonly policies: readonly RebootPolicy[];
  readonly healthPolicies?: readonly HealthPolicy[];
  readonly requests?: readonly MaintenanceRequest[];
  readonly records: readonly NodeReboot[];
  readonly remediations: readonly Remediation[];
  readonly templates?: readonly RemediationTemplate[];
  /** The records are those of some nodes only. */
  readonly isSelection?: boolean;
  /** At least those that are down, and those whose remediation awaits its deletion. */
  readonly nodes?: readonly Node[];
}

function phaseSince(
  { phase = 'Idle', ...status }: NodeRebootStatus,
  fence: FenceSummary | undefined,
): string | undefined {
  const byPhase: Partial<Record<Phase, string>> = {
    Idle: status.downSince,
    Pending: status.dueSince,
    Fencing: fence?.since,
    Failed: status.failure?.at,
    Quarantined: status.health?.quarantine?.since,
  };
  return byPhase[phase] ?? status.work?.stepSince;
}

function troubles(
  status: NodeRebootStatus,
  remediations: readonly Remediation[],
  node: Node | undefined,
): Pick<NodeSummary, 'state' | 'missingAgent' | 'power' | 'networkUnavailable'> {
  const missing = missingAgent(status);
  const current = remediations.filter((remediation) => !isDownAgain(remediation, status));
  const facts = {
    phase: status.phase ?? 'Idle',
    // With no controller at work, only the Node says so.
    isDown: status.downSince !== undefined || (status.seenReady === true && node !== undefined && !isReady(node)),
    hasAgent: !missing,
    health: healthSummary(status.health)?.state,
  };
  return {
    state: stateOf({ ...facts, remediations: current, node }),
    missingAgent: missing && { reason: missing.reason, message: missing.message, since: missing.lastTransitionTime },
    networkUnavailable: (node && hasLostNetwork({ node, status })) || undefined,
    power: node && isLeftOff(node) ? LEFT_OFF : undefined,
  };
}

function holdOf({ spec }: NodeReboot): Pick<NodeSummary, 'held' | 'holdReason' | 'holdUntil'> {
  return spec?.hold ? { held: true, holdReason: spec.holdReason, holdUntil: spec.holdUntil } : { held: false };
}

function soakEndOf({ stage }: NodeRebootStatus): Pick<NodeSummary, 'soakEndsAt'> {
  return { soakEndsAt: stage?.soakEndsAt };
}

/** `remediations` are the node's own. */
export function nodeSummary(record: NodeReboot, remediations: readonly Remediation[] = [], node?: Node): NodeSummary {
  const { status = {} } = record;
  const fences = remediations.length > 0 ? remediations.map((each) => fenceSummary(each, status)) : undefined;
  const { phase = 'Idle', policy, downSince, dueSince, deadline, work, failure } = status;
  return {
    name: record.metadata.name,
    phase,
    ...troubles(status, remediations, node),
    since: phaseSince(status, fences?.[0]),
    policy,
    ...holdOf(record),
    downSince,
    dueSince,
    ...(deadline && { deadline: deadline.at, overdue: deadline.overdue }),
    ...soakEndOf(status),
    need: needOf(record),
    alsoDue: needBesideMaintenance(record),
    plan: (work?.actions ?? status.plannedActions)?.map(actionName),
    waitingFor: status.waitingFor ?? [],
    failure: failure && { reason: failure.reason, message: failure.message },
    checkError: status.agent?.error,
    fences,
    health: healthSummary(status.health),
    maintenance: maintenanceSummary(status),
    lastRebootAt: status.history?.findLast(({ type, backAt }) => type === 'Reboot' && backAt)?.backAt,
  };
}

/** The controller names the holders only to the first few nodes in the queue, to spare writes. The policy knows them. */
export function withHolderNames(node: NodeSummary, policy: RebootPolicyStatus | undefined): NodeSummary {
  const holders = policy?.slotHolders ?? [];
  if (holders.length === 0) return node;
  const inWords = (reason: string): string => reason.replace(/\B(?=[A-Z])/g, ' ').toLowerCase();
  const named = holders.slice(0, 3).map(({ node: name, reason }) => `${name} (${inWords(reason)})`);
  const others = Math.max(holders.length, policy?.unavailable ?? 0) - named.length;
  const message = `No free slot; held by ${named.join(', ')}${others > 0 ? ` and ${others} more` : ''}`;
  return {
    ...node,
    waitingFor: node.waitingFor.map((cause) => (cause.reason === 'Budget' ? { ...cause, message } : cause)),
  };
}

/** Of a NodeReboot, what its summary needs. Histories and field managers are most of the rest. */
export function trimRecord({ metadata, spec, status }: NodeReboot): NodeReboot {
  const { name, uid, resourceVersion, creationTimestamp } = metadata;
  const history = status?.history?.filter(({ type, backAt }) => type === 'Reboot' && backAt).slice(-1);
  const conditions = status?.conditions?.filter(({ type }) => type === RebootCondition.AgentRunning);
  return {
    metadata: { name, uid, resourceVersion, creationTimestamp },
    spec,
    status: { ...status, history, conditions },
  };
}

/** 0 needs a person most. */
function urgency({ phase, state, fences, downSince, checkError, held, health }: NodeSummary): number {
  if (
    phase === 'Failed' ||
    phase === 'Quarantined' ||
    fences?.some(({ state }) => state === 'Failed') ||
    isLeftUnfenced(fences)
  )
    return 0;
  if (phase !== 'Idle' && phase !== 'Pending') return 1;
  if ((downSince ?? fences ?? health) !== undefined) return 2;
  if (state === 'NoAgent' || phase === 'Pending') return 3;
  return checkError !== undefined || held ? 4 : 5;
}

export function isUneventful(node: NodeSummary): boolean {
  return urgency(node) === 5 && node.waitingFor.length === 0;
}

export function byUrgency(a: NodeSummary, b: NodeSummary): number {
  return urgency(a) - urgency(b) || compareText(a.since ?? '', b.since ?? '') || compareNames(a.name, b.name);
}

function policySummary(policy: RebootPolicy): PolicySummary {
  const { nodes, due, inProgress, failed, overdue, slots, unavailable, slotHolders, nextWindow } = policy.status ?? {};
  const [state = 'Active'] = stoppagesOf(policy);
  return {
    name: policy.metadata.name,
    state,
    nodes,
    due,
    inProgress,
    failed,
    overdue,
    slots,
    unavailable,
    slotHolders,
    nextWindow,
  };
}

export function invalidPolicyWarning({ metadata, status }: RebootPolicy): string | undefined {
  const valid = findCondition(status?.conditions, PolicyCondition.Valid);
  if (valid?.status !== 'False') return undefined;
  return `Policy ${metadata.name} is not valid, and starts nothing: ${valid.message}`;
}

function policyWarnings(policy: RebootPolicy): string[] {
  const { metadata, status } = policy;
  const failed = shortList(new Set(status?.failures?.map(({ node }) => node)));
  const wording = {
    Invalid: invalidPolicyWarning(policy),
    Halted: `Policy ${metadata.name} has halted after failures on ${failed}. Find the cause, then resume it.`,
    Paused: undefined,
  };
  const selection = findCondition(status?.conditions, PolicyCondition.SelectsNodes);
  return [
    ...stoppagesOf(policy).flatMap((stoppage) => wording[stoppage] ?? []),
    ...(selection?.status === 'False' ? [selection.message] : []),
  ];
}

function powerWarnings({ remediations, nodes = [] }: ClusterState): string[] {
  const abandoned = remediations
    .filter(({ status }) => status?.fencing?.switched?.some(({ restore }) => restore === 'Abandoned'))
    .map((remediation) => targetNodeName(remediation) ?? remediation.metadata.name);
  const off = new Set([...abandoned, ...nodes.filter(isLeftOff).map(({ metadata }) => metadata.name)]);
  return off.size > 0 ? [`Fencing could not switch ${shortList(off)} on again. Do that by hand.`] : [];
}

function taintWarning({ remediations, nodes = [] }: ClusterState): string | undefined {
  const names = leftTainted(remediations, nodes);
  if (names.size === 0) return undefined;
  const advice = 'Delete their remediations: "rekindle explain NODE" gives the command.';
  return `Nodes that are Ready again still have the taints of a fence, and take no pods: ${shortList(names)}. ${advice}`;
}

function wrongMachineWarning({ templates = [], records }: ClusterState): string | undefined {
  const names = records
    .map(({ metadata }) => metadata.name)
    .filter((name) => templates.some((template) => knownWrongMachine(template, name) !== undefined));
  if (names.length === 0) return undefined;
  return `The last device check found the wrong machine for ${shortList(names)}. Mend what "rekindle fence check" shows.`;
}

function deadlineWarning({ records }: ClusterState): string | undefined {
  const late = records.flatMap(({ metadata, status }) => (status?.deadline?.overdue ? metadata.name : []));
  return late.length > 0 ? `${counted(late.length, 'node is', 'nodes are')} overdue: ${shortList(late)}.` : undefined;
}

/** A node whose Node is deleted has no row that could show this. */
function orphanWarnings({ remediations, records, isSelection }: ClusterState): string[] {
  if (isSelection) return [];
  const known = new Set(records.map(({ metadata }) => metadata.name));
  return remediations.filter(mayBeOff).flatMap((remediation) => {
    const name = targetNodeName(remediation);
    const advice = `See: kubectl describe far -n ${remediation.metadata.namespace ?? ''} ${remediation.metadata.name}`;
    return name === undefined || known.has(name)
      ? []
      : `The Node ${name} is gone, and a fence may have left its machine off. ${advice}`;
  });
}

export function overview(cluster: ClusterState, warnings: readonly (string | undefined)[]): Overview {
  const { policies, healthPolicies = [], records, remediations } = cluster;
  const nodes = new Map(cluster.nodes?.map((node) => [node.metadata.name, node]));
  const fences = groupBy(remediations, targetNodeName);
  const stages = stageSummaries(policies, records);
  const absent =
    policies.length + healthPolicies.length === 0 ? 'There is no RebootPolicy, so nothing is rebooted.' : undefined;
  return {
    warnings: [
      ...warnings,
      absent,
      ...policies.flatMap(policyWarnings),
      ...stageWarnings(stages),
      ...healthPolicies.flatMap(healthPolicyWarnings),
      ...requestWarnings(cluster.requests ?? []),
      deadlineWarning(cluster),
      ...powerWarnings(cluster),
      ...orphanWarnings(cluster),
      taintWarning(cluster),
      wrongMachineWarning(cluster),
    ].filter((text) => text !== undefined),
    policies: policies.map(policySummary).sort((a, b) => compareNames(a.name, b.name)),
    stages: stages.length > 0 ? stages : undefined,
    healthPolicies: healthPolicies.map(healthPolicySummary),
    nodes: records
      .map((record) => nodeSummary(record, fences.get(record.metadata.name), nodes.get(record.metadata.name)))
      .sort(byUrgency),
  };
}

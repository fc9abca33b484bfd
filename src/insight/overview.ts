import { findCondition } from '../api/conditions.js';
import { FencingCondition } from '../api/fencing-vocabulary.js';
import type { NodeReboot, NodeRebootStatus } from '../api/node-reboot.js';
import type { RebootPolicy, RebootPolicyStatus } from '../api/reboot-policy.js';
import { type Phase, PolicyCondition } from '../api/reboot-vocabulary.js';
import { mayBeOff, targetNodeName } from '../api/remediation-state.js';
import type { Remediation } from '../api/remediation.js';
import { keyOf } from '../utils/kube-object.js';
import { compareText, shortList } from '../utils/text.js';
import { isDownAgain } from './earlier-outage.js';
import { compareNames } from './wording.js';
import { openRequest, type Stoppage, stoppagesOf } from './work-state.js';

// The summaries are what `-o json` prints, so their fields are public.

export interface Cause {
  readonly reason: string;
  readonly message: string;
}

export interface NodeSummary {
  readonly name: string;
  readonly phase: Phase;
  /** When the phase began, or for work in hand, its step. */
  readonly since?: string;
  readonly policy?: string;
  readonly held: boolean;
  readonly downSince?: string;
  readonly dueSince?: string;
  /** Why the node is due. */
  readonly need?: string;
  readonly plan?: readonly string[];
  readonly waitingFor: readonly Cause[];
  readonly failure?: Cause;
  readonly checkError?: string;
  readonly fences?: readonly FenceSummary[];
  readonly lastRebootAt?: string;
}

export interface FenceSummary {
  /** `namespace/name`. */
  readonly remediation: string;
  readonly state: 'InProgress' | 'Waiting' | 'Succeeded' | 'Failed';
  readonly since: string;
  readonly reason: string;
  readonly message: string;
  readonly mayBeOff: boolean;
  /** What is known of the power, if the fence has ended and the machine is not seen on. */
  readonly power?: string;
  /** The node came back after this fence ended, and is down again. The result says nothing about the new outage. */
  readonly downAgain?: true;
}

export interface PolicySummary extends Pick<
  RebootPolicyStatus,
  'nodes' | 'due' | 'inProgress' | 'failed' | 'slots' | 'unavailable' | 'slotHolders' | 'nextWindow'
> {
  readonly name: string;
  readonly state: Stoppage | 'Active';
}

export interface Overview {
  readonly warnings: readonly string[];
  readonly policies: readonly PolicySummary[];
  /** The most urgent first. */
  readonly nodes: readonly NodeSummary[];
}

export interface ClusterState {
  readonly policies: readonly RebootPolicy[];
  readonly records: readonly NodeReboot[];
  readonly remediations: readonly Remediation[];
}

function powerOf({ status }: Remediation, { downSince }: NodeRebootStatus): string | undefined {
  const poweredOn = findCondition(status?.conditions, FencingCondition.poweredOn);
  const isBack = status?.fencing?.phase === 'Finished' && downSince === undefined;
  return poweredOn?.status === 'True' || isBack ? undefined : poweredOn?.message;
}

function fenceSummary(remediation: Remediation, status: NodeRebootStatus): FenceSummary {
  const { conditions, fencing } = remediation.status ?? {};
  const succeeded = findCondition(conditions, FencingCondition.succeeded);
  const waiting = findCondition(conditions, FencingCondition.waiting);
  const common = {
    remediation: keyOf(remediation.metadata),
    since: remediation.metadata.creationTimestamp,
    mayBeOff: mayBeOff(remediation),
    downAgain: isDownAgain(remediation, status) || undefined,
  };
  if (succeeded && succeeded.status !== 'Unknown') {
    const state = succeeded.status === 'True' ? 'Succeeded' : 'Failed';
    const power = common.downAgain ? undefined : powerOf(remediation, status);
    return { ...common, state, reason: succeeded.reason, message: succeeded.message, power };
  }
  if (waiting?.status === 'True')
    return { ...common, state: 'Waiting', reason: waiting.reason, message: waiting.message };
  const reason = fencing?.phase ?? 'Pending';
  return {
    ...common,
    state: 'InProgress',
    reason,
    message: fencing?.lastError ? `${reason}, after: ${fencing.lastError}` : reason,
  };
}

function needOf(record: NodeReboot): string | undefined {
  const request = openRequest(record);
  if (request) return request.reason ? `requested: ${request.reason}` : 'requested';
  const { work, agent } = record.status ?? {};
  return work?.reason ?? (agent?.due ? agent.reason : undefined);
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
  };
  return byPhase[phase] ?? status.work?.stepSince;
}

/** `remediations` are the node's own. */
export function nodeSummary(record: NodeReboot, remediations: readonly Remediation[] = []): NodeSummary {
  const { status = {} } = record;
  const fences = remediations.length > 0 ? remediations.map((each) => fenceSummary(each, status)) : undefined;
  const { phase = 'Idle', policy, downSince, dueSince, work, failure } = status;
  return {
    name: record.metadata.name,
    phase,
    since: phaseSince(status, fences?.[0]),
    policy,
    held: record.spec?.hold === true,
    downSince,
    dueSince,
    need: needOf(record),
    plan: (work?.actions ?? status.plannedActions)?.map(({ type, unit }) => (unit ? `${type} ${unit}` : type)),
    waitingFor: status.waitingFor ?? [],
    failure: failure && { reason: failure.reason, message: failure.message },
    checkError: status.agent?.error,
    fences,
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
  return {
    metadata: { name, uid, resourceVersion, creationTimestamp },
    spec,
    status: { ...status, history, conditions: undefined },
  };
}

/** The node is down again, and no remediation is about the new outage. */
export function isLeftUnfenced(fences: readonly FenceSummary[] | undefined): boolean {
  return fences?.every(({ downAgain }) => downAgain) ?? false;
}

/** 0 needs a person most. */
function urgency({ phase, fences, downSince, checkError, held }: NodeSummary): number {
  if (phase === 'Failed' || fences?.some(({ state }) => state === 'Failed') || isLeftUnfenced(fences)) return 0;
  if (phase !== 'Idle' && phase !== 'Pending') return 1;
  if (downSince !== undefined || fences) return 2;
  if (phase === 'Pending') return 3;
  return checkError !== undefined || held ? 4 : 5;
}

export function isUneventful(node: NodeSummary): boolean {
  return urgency(node) === 5 && node.waitingFor.length === 0;
}

export function byUrgency(a: NodeSummary, b: NodeSummary): number {
  return urgency(a) - urgency(b) || compareText(a.since ?? '', b.since ?? '') || compareNames(a.name, b.name);
}

function policySummary(policy: RebootPolicy): PolicySummary {
  const { nodes, due, inProgress, failed, slots, unavailable, slotHolders, nextWindow } = policy.status ?? {};
  const [state = 'Active'] = stoppagesOf(policy);
  return {
    name: policy.metadata.name,
    state,
    nodes,
    due,
    inProgress,
    failed,
    slots,
    unavailable,
    slotHolders,
    nextWindow,
  };
}

function policyWarnings(policy: RebootPolicy): string[] {
  const { metadata, status } = policy;
  const fault = findCondition(status?.conditions, PolicyCondition.Valid)?.message ?? '';
  const failed = shortList(new Set(status?.failures?.map(({ node }) => node)));
  const wording = {
    Invalid: `Policy ${metadata.name} is not valid, and starts nothing: ${fault}`,
    Halted: `Policy ${metadata.name} has halted after failures on ${failed}. Find the cause, then resume it.`,
    Paused: undefined,
  };
  return stoppagesOf(policy).flatMap((stoppage) => wording[stoppage] ?? []);
}

function powerWarnings(remediations: readonly Remediation[]): string[] {
  const off = remediations
    .filter(({ status }) => status?.fencing?.switched?.some(({ restore }) => restore === 'Abandoned'))
    .map((remediation) => targetNodeName(remediation) ?? remediation.metadata.name);
  return off.length > 0 ? [`Fencing could not switch ${shortList(off)} on again. Do that by hand.`] : [];
}

export function overview(
  { policies, records, remediations }: ClusterState,
  warnings: readonly (string | undefined)[],
): Overview {
  const fences = new Map<string | undefined, Remediation[]>();
  for (const remediation of remediations) {
    const node = targetNodeName(remediation);
    fences.set(node, [...(fences.get(node) ?? []), remediation]);
  }
  const absent = policies.length === 0 ? 'There is no RebootPolicy, so nothing is rebooted.' : undefined;
  return {
    warnings: [...warnings, absent, ...policies.flatMap(policyWarnings), ...powerWarnings(remediations)].filter(
      (text) => text !== undefined,
    ),
    policies: policies.map(policySummary).sort((a, b) => compareNames(a.name, b.name)),
    nodes: records.map((record) => nodeSummary(record, fences.get(record.metadata.name))).sort(byUrgency),
  };
}

import type { Node } from '../api/builtin.js';
import { findCondition } from '../api/conditions.js';
import type { HealthPolicy } from '../api/health-policy.js';
import { HealthCondition, type HealthWaitReason } from '../api/health-vocabulary.js';
import { isInMaintenance } from '../api/maintenance-state.js';
import type { NodeHealth } from '../api/node-health.js';
import type { NodeReboot } from '../api/node-reboot.js';
import { isPaused } from '../api/policy-state.js';
import { isInWork } from '../decisions/health/exemptions.js';
import { whyNotWatched } from '../decisions/health/exemptions.js';
import { compileHealthPolicy, msOf, type Policy } from '../decisions/health/policy.js';
import { byPrecedence, policyFor } from '../decisions/reboot/policy.js';
import { timeOf } from '../decisions/reboot/time.js';
import { roughly } from './wording.js';

// The summaries are what `-o json` prints, so their fields are public.

export interface HealthSummary {
  readonly state: 'Silent' | 'Ill' | 'Recovering' | 'Quarantined';
  readonly policy?: string;
  readonly since?: string;
  /** The condition that makes it ill, such as `KernelDeadlock=True`. */
  readonly condition?: string;
  /** Of what happens next, or of why nothing does. */
  readonly reason: string;
  readonly message: string;
}

export interface HealthPolicySummary {
  readonly name: string;
  readonly state: 'Invalid' | 'Paused' | 'Storm' | 'DryRun' | 'Active';
  readonly nodes?: number;
  readonly unhealthy?: number;
  readonly maxUnhealthy?: number;
  readonly quarantined?: number;
  readonly dryRuns?: NonNullable<HealthPolicy['status']>['dryRuns'];
}

const ENDED_BY_RELEASE: readonly string[] = ['FenceFailed', 'StillDown', 'BackOff'] satisfies HealthWaitReason[];

/** Its HealthPolicy has given up on the node, for good or for a while. */
export function awaitsRelease(health: NodeHealth | undefined): boolean {
  return health?.quarantine !== undefined || ENDED_BY_RELEASE.includes(health?.waitingFor?.reason ?? '');
}

export function healthSummary({ waitingFor, policy, quarantine, silence, illness }: NodeHealth = {}):
  HealthSummary | undefined {
  if (!waitingFor) return undefined;
  const common = { policy, ...waitingFor, condition: illness && `${illness.type}=${illness.status}` };
  if (quarantine) return { ...common, state: 'Quarantined', since: quarantine.since };
  if (silence) return { ...common, state: 'Silent', since: silence.since };
  return { ...common, state: illness ? 'Ill' : 'Recovering', since: illness?.since };
}

function problemOf({ status }: HealthPolicy, type: string, when: 'True' | 'False'): string | undefined {
  const condition = findCondition(status?.conditions, type);
  return condition?.status === when ? condition.message : undefined;
}

function policyState(policy: HealthPolicy): HealthPolicySummary['state'] {
  if (problemOf(policy, HealthCondition.Valid, 'False') !== undefined) return 'Invalid';
  if (isPaused(policy)) return 'Paused';
  if (problemOf(policy, HealthCondition.Storm, 'True') !== undefined) return 'Storm';
  return policy.spec?.dryRun ? 'DryRun' : 'Active';
}

/** Every storm of the policy is over, but repairs have not resumed yet. */
export function isCoolingDown({ status }: HealthPolicy): boolean {
  return findCondition(status?.conditions, HealthCondition.Storm)?.reason === 'CoolingDown';
}

export function healthPolicySummary(policy: HealthPolicy): HealthPolicySummary {
  const { nodes, unhealthy, maxUnhealthy, quarantined, dryRuns } = policy.status ?? {};
  return {
    name: policy.metadata.name,
    state: policyState(policy),
    nodes,
    unhealthy,
    maxUnhealthy,
    quarantined,
    dryRuns,
  };
}

export function healthPolicyWarnings(policy: HealthPolicy): string[] {
  const fault = problemOf(policy, HealthCondition.Valid, 'False');
  return [
    fault && `HealthPolicy ${policy.metadata.name} is not valid, and repairs nothing: ${fault}`,
    problemOf(policy, HealthCondition.Storm, 'True'),
    problemOf(policy, HealthCondition.Covered, 'False'),
  ].filter((text) => text !== undefined);
}

interface HealthInput {
  readonly node: Node;
  readonly record: NodeReboot;
  /** Unset if they could not be read. */
  readonly healthPolicies?: readonly HealthPolicy[];
}

/** For a node of which the controller has nothing to say. */
function ifItDies({ node, record }: HealthInput, policy: Policy, object: HealthPolicy, now: number): string {
  const { status = {} } = record;
  const exempt = whyNotWatched({ node, status }, now);
  if (exempt !== undefined) return `${exempt}, so it is left alone`;
  const state = policyState(object);
  if (state === 'Storm') return problemOf(object, HealthCondition.Storm, 'True') ?? '';
  if (state !== 'Active') return `It repairs nothing, because its state is ${state}`;
  if (!policy.spec.silence) return 'It has no spec.silence, so a dead node is not fenced';
  if (object.status?.uncoveredNodes?.includes(node.metadata.name))
    return 'No template covers the node, so it cannot be fenced';
  if (isInMaintenance(status.work)) return 'The node is in maintenance, so it is not fenced';
  if (record.spec?.hold) return 'The node is on hold, so it is not fenced';
  if (isInWork({ status })) return 'The node is being worked on. It is not fenced unless that fails';
  return `It fences the node after ${policy.spec.silence.after} of silence`;
}

function withTimeLeft(
  { state, reason, since, message }: HealthSummary,
  policy: Policy | undefined,
  now: number,
): string {
  const after = state === 'Silent' && reason === 'Delay' ? policy?.spec.silence?.after : undefined;
  const leftMs = after === undefined ? 0 : timeOf(since, msOf(after)) - now;
  return `${message}${leftMs > 0 ? `, which is in ${roughly(leftMs)}` : ''}`;
}

/** What a HealthPolicy will do about the node and when, or why nothing will be done. */
export function healthOutlook(input: HealthInput, now: number): string | undefined {
  const { node, record, healthPolicies } = input;
  const policy = policyFor(node, (healthPolicies ?? []).map(compileHealthPolicy).sort(byPrecedence));
  const object = healthPolicies?.find(({ metadata }) => metadata.name === policy?.name);
  const summary = healthSummary(record.status?.health);
  if (summary) return withTimeLeft(summary, policy, now);
  if (policy && object) return `HealthPolicy ${policy.name}. ${ifItDies(input, policy, object, now)}`;
  const isDown = healthPolicies !== undefined && record.status?.downSince !== undefined;
  return isDown ? 'No HealthPolicy selects this node, so rekindle does not fence it by itself' : undefined;
}

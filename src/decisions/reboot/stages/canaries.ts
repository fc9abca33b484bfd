import type { RebootPolicyStatus } from '../../../api/reboot-policy.js';
import { isUnfinished } from '../../../api/remediation-state.js';
import type { Setback, Soak } from '../../../api/stages.js';
import { compareText, shortList } from '../../../utils/text.js';
import { toTimestamp } from '../../../utils/timestamp.js';
import { missingAgent } from '../../agent-presence.js';
import { isIgnored, isJoining } from '../availability.js';
import { reportOf } from '../due-work.js';
import type { NodeFacts } from '../facts.js';
import { isInService } from '../in-service.js';
import { isLeaving } from '../neighbours.js';
import type { Policy } from '../policy.js';
import { timeOf } from '../time.js';
import type { EarlierStage, EarlierStages } from './earlier-stage.js';
import { waysFrom } from './links.js';
import { isUnderOrder, soakOf } from './soak.js';

/** What one canary means to the later stages. */
export interface Canary {
  readonly name: string;
  readonly policy: string;
  readonly soak: Soak;
  /** Set if it is down or has failed. Like `doubt`, these are the words that follow its name in a message. */
  readonly harm?: string;
  /** Set if nobody can tell whether it is due. */
  readonly doubt?: string;
  readonly isHeld?: boolean;
  /** It is out of sight for the moment, as in a planned reboot. It will soon be back, or else be harmed. */
  readonly isAway?: boolean;
}

function harmOf(facts: NodeFacts, { failed }: Soak): string | undefined {
  const { status, remediations } = facts;
  if (status.failure ?? status.phase === 'Failed') return 'has failed';
  if (status.health?.quarantine) return 'is quarantined';
  if (!isUnderOrder(status) && (!isInService(facts) || remediations.some(isUnfinished))) return 'is down';
  return failed && `has not had a clean reboot since it failed (${failed})`;
}

function doubtOf(facts: NodeFacts): string | undefined {
  if (isUnderOrder(facts.status)) return undefined;
  if (missingAgent(facts.status)) return 'has no agent that could tell whether it is due';
  return reportOf(facts)?.error === undefined ? undefined : 'cannot tell whether it is due, because its check fails';
}

function isCanary(facts: NodeFacts, now: number): boolean {
  const { node, status, policy } = facts;
  const needsNoAgent = policy?.spec.requireAgents === false && !status.agent;
  return !(isIgnored(node) || (isLeaving(node) && !status.work) || isJoining(facts, now) || needsNoAgent);
}

export function canaryOf(facts: NodeFacts, now: number): Canary | undefined {
  const { node, spec, status, policy } = facts;
  const soak = soakOf(facts, now);
  if (!soak || !policy || !isCanary(facts, now)) return undefined;
  const isAway = isUnderOrder(status) || !reportOf(facts) || status.health?.silence !== undefined;
  const state = { harm: harmOf(facts, soak), doubt: doubtOf(facts), isHeld: spec.hold, isAway };
  return { name: node.metadata.name, policy: policy.name, soak, ...state };
}

/** A policy whose nodes are canaries. */
export interface CanaryGroup {
  readonly policy: Policy;
  readonly status?: Pick<RebootPolicyStatus, 'failures' | 'setback'>;
  readonly canaries: readonly Canary[];
  /** The nodes that were deleted in their work, and whose end is not on record yet. */
  readonly vanished?: readonly string[];
}

function firstWith(trouble: 'harm' | 'doubt', canaries: readonly Canary[]): { node: string; what: string } | undefined {
  const canary = canaries.find((each) => each[trouble] !== undefined);
  return canary && { node: canary.name, what: canary[trouble] ?? '' };
}

/** The policy's own failures outlive the Nodes that failed. */
function lostCanary({ status, canaries }: CanaryGroup): { node: string; what: string } | undefined {
  const lost = status?.failures?.find(({ node }) => !canaries.some(({ name }) => name === node));
  return lost && { node: lost.node, what: `failed (${lost.reason}), and no canary has had a clean reboot since` };
}

function problemOf(group: CanaryGroup): Pick<EarlierStage, 'problem' | 'harmed'> {
  const { policy, canaries } = group;
  const harm = firstWith('harm', canaries) ?? lostCanary(group);
  const trouble = harm ?? firstWith('doubt', canaries);
  const ofPolicy = [
    policy.faults.length > 0 && 'is not valid',
    policy.halted && 'has halted',
    canaries.length === 0 && !trouble && 'has no nodes',
  ].find(Boolean);
  const problems = [
    ofPolicy && `Policy ${policy.name} ${ofPolicy}`,
    trouble && `Canary ${trouble.node} of policy ${policy.name} ${trouble.what}`,
  ].filter(Boolean);
  return { problem: problems.join('. ') || undefined, harmed: harm?.node };
}

function finishedOf(canaries: readonly Canary[]): EarlierStage['finished'] {
  const all = canaries
    .flatMap(({ soak }) => soak.finished ?? [])
    .map(({ dueSince, at }) => ({ dueSince: timeOf(dueSince), at: timeOf(at) }))
    .sort((a, b) => a.dueSince - b.dueSince);
  const rising: typeof all = [];
  for (const work of all) if (work.at > (rising.at(-1)?.at ?? -Infinity)) rising.push(work);
  return rising;
}

function startOf({ status, canaries }: CanaryGroup, now: number): EarlierStage['start'] {
  const ofPolicy = status?.setback;
  const starts = [
    { at: canaries.reduce((first, { soak }) => Math.min(first, timeOf(soak.since)), now) },
    ...(ofPolicy ? [{ at: timeOf(ofPolicy.at ?? now), setback: `${ofPolicy.node} was down or had failed` }] : []),
    ...canaries.flatMap(({ name, soak: { setback } }) =>
      setback ? { at: timeOf(setback.at), setback: `${name} ${setback.message}` } : [],
    ),
  ];
  return starts.reduce((last, start) => (start.at >= last.at ? start : last));
}

function earlierStage(unsorted: CanaryGroup, now: number): EarlierStage {
  const canaries = unsorted.canaries.toSorted((a, b) => compareText(a.name, b.name));
  const group = { ...unsorted, canaries };
  return {
    ...problemOf(group),
    paused: group.policy.paused,
    away: [...canaries.flatMap(({ name, isAway }) => (isAway ? name : [])), ...(group.vanished ?? [])],
    due: canaries
      .flatMap(({ name, soak, isHeld }) => (soak.dueSince ? { name, since: timeOf(soak.dueSince), isHeld } : []))
      .sort((a, b) => a.since - b.since),
    finished: finishedOf(canaries),
    start: startOf(group, now),
    kernels: [...new Set(canaries.flatMap(({ soak }) => soak.kernels ?? []))].sort(),
  };
}

/** A stage has the problems of all those before it, or a third stage would go on while the first one dies. */
export function earlierStages(groups: readonly CanaryGroup[], now: number): EarlierStages {
  const own = new Map(groups.map((group) => [group.policy.name, earlierStage(group, now)]));
  const byName = new Map(groups.map(({ policy }) => [policy.name, policy]));
  return new Map(
    [...own].map(([name, stage]) => {
      const chain = [...waysFrom(name, byName).keys()];
      const kernelsAhead = chain.flatMap((each) => own.get(each)?.kernels ?? []);
      const problems = chain.map((each) => (own.has(each) ? own.get(each)?.problem : missingPolicy(each)));
      return [name, { ...stage, problem: problems.find(Boolean), kernelsAhead }];
    }),
  );
}

export function missingPolicy(name: string): string {
  return `There is no policy ${name}. Create it, or take it out of "after"`;
}

/** Kept on the policy, so that the soak also starts again after a dead canary's Node is deleted. */
export function nextSetback(
  old: Setback | undefined,
  stage: EarlierStage | undefined,
  now: number,
): Setback | undefined {
  if (!stage) return undefined;
  if (stage.harmed !== undefined) return { node: stage.harmed };
  return old && { node: old.node, at: old.at ?? toTimestamp(now) };
}

export function canaryNames(names: readonly string[]): string {
  return `${names.length === 1 ? 'canary' : 'canaries'} ${shortList(names)}`;
}

import type { Storm } from '../../api/health-policy.js';
import { compareText, printable } from '../../utils/text.js';
import { toTimestamp } from '../../utils/timestamp.js';
import { localTime } from '../calendar/local-time.js';
import { renewalGap } from '../fencing/node-lease.js';
import { hasCome, timeOf } from '../reboot/time.js';
import { symptomsOf } from './conditions.js';
import { isBeingFenced, isInWork, whyNotWatched } from './exemptions.js';
import type { Facts, Member, NodeFacts, Scope, Survey, Wait } from './facts.js';
import { isOverdue, isUnknown } from './heartbeat.js';
import { msOf, type Policy, unhealthyLimit } from './policy.js';

function stateOf(facts: NodeFacts, now: number): Member['state'] {
  const { node, status, policy, heartbeat, conditions } = facts;
  // Our own count starts afresh after an outage. Kubernetes' word covers the time until it has caught up.
  const isSilent = isOverdue(node, heartbeat) || isUnknown(node);
  const isIll = symptomsOf(conditions, policy, now).some(({ isStale }) => !isStale);
  const isPlanned = isInWork(facts) && status.work?.claimed === true && !status.work.repair;
  if (isPlanned || whyNotWatched(facts, now) !== undefined) return 'Excused';
  return isSilent || isIll ? 'Unhealthy' : 'Healthy';
}

function activityOf(facts: NodeFacts): Member['activity'] {
  const { health } = facts.status;
  if (!health) return undefined;
  if (health.fence && (!health.fence.created || isBeingFenced(facts))) return 'Fencing';
  if (health.repair) return 'Repairing';
  if (health.waitingFor?.reason !== 'Storm') return undefined;
  return health.silence && facts.policy?.spec.silence ? 'WaitingToFence' : 'WaitingToRepair';
}

function domainOf({ node, policy }: NodeFacts): string | undefined {
  const key = policy?.spec.topologyKey;
  return key ? (node.metadata.labels?.[key] ?? '') : undefined;
}

export function memberOf(facts: NodeFacts, now: number): Member {
  const { node, policy, heartbeat } = facts;
  const [state, activity] = [stateOf(facts, now), activityOf(facts)];
  return { name: node.metadata.name, policy: policy?.name, domain: domainOf(facts), heartbeat, state, activity };
}

function scope(title: string, members: readonly Member[], limit: number, domain?: string): Scope {
  const unhealthy = members.filter(({ state }) => state === 'Unhealthy').map(({ name }) => name);
  return { title, members, limit, domain, unhealthy };
}

/** A policy of a few nodes must stop too when half the cluster is gone, unless its own `maxUnhealthy` allows that. */
function clusterLimit(policy: Policy, size: number): number {
  return Math.max(1, Math.ceil(size / 2) - 1, unhealthyLimit(policy, size, Math.floor));
}

/** The policy, the whole cluster, and each domain. */
export function scopesOf(policy: Policy, cluster: readonly Member[]): [Scope, ...Scope[]] {
  const members = cluster.filter((member) => member.policy === policy.name);
  const domains = new Map<string, Member[]>();
  for (const member of members) {
    if (member.domain === undefined) continue;
    if (!domains.has(member.domain)) domains.set(member.domain, []);
    domains.get(member.domain)?.push(member);
  }
  return [
    scope(`HealthPolicy ${policy.name}`, members, unhealthyLimit(policy, members.length)),
    scope('the cluster', cluster, clusterLimit(policy, cluster.length)),
    ...[...domains].map(([domain, ofDomain]) => {
      const title = `${policy.spec.topologyKey ?? ''} ${printable(domain) || '(no label)'}`;
      return scope(title, ofDomain, unhealthyLimit(policy, ofDomain.length), domain);
    }),
  ];
}

export const isOverLimit = ({ unhealthy, limit }: Scope): boolean => unhealthy.length > limit;

function coolsDownAt({ endedAt }: Storm, { spec }: Policy): number {
  return timeOf(endedAt, msOf(spec.coolDown));
}

function membersOf(storm: Storm, { scopes }: Survey): readonly Member[] {
  return scopes.find(({ domain }) => domain === storm.domain)?.members ?? [];
}

/** Whether the Leases have been watched for long enough to show every node that is silent. */
export function isSettled(watchedMs: number, members: readonly Member[]): boolean {
  return members.every(({ heartbeat }) => heartbeat !== undefined && watchedMs >= renewalGap(heartbeat.durationMs));
}

interface Timing {
  readonly now: number;
  readonly isSettled: boolean;
}

/** A storm stays on the list after its cool-down, for as long as its repairs resume one at a time. */
export function nextStorms(policy: Policy, survey: Survey, { now, isSettled: canTell }: Timing): Storm[] {
  const { scopes, storms } = survey;
  const raging = new Set(scopes.filter(isOverLimit).map(({ domain }) => domain));
  const begun = [...raging].filter((domain) => !storms.some((storm) => storm.domain === domain));
  const kept = storms.flatMap((storm): Storm[] => {
    if (raging.has(storm.domain)) return [{ ...storm, endedAt: undefined }];
    if (storm.endedAt === undefined) return [canTell ? { ...storm, endedAt: toTimestamp(now) } : storm];
    const isResuming = membersOf(storm, survey).some(({ activity }) => activity?.startsWith('Waiting'));
    return isResuming || !hasCome(coolsDownAt(storm, policy), now) ? [storm] : [];
  });
  return [...kept, ...begun.map((domain) => ({ domain, since: toTimestamp(now) }))];
}

/** Undefined once the storm has cooled down. It names no node, so that it does not change with each of them. */
export function describeStorm(storm: Storm, policy: Policy, { scopes }: Survey, now: number): string | undefined {
  const ofStorm = scopes.filter(({ domain }) => domain === storm.domain);
  const { title = 'a domain that is gone', limit = 0 } = ofStorm.find(isOverLimit) ?? ofStorm[0] ?? {};
  if (storm.endedAt === undefined) {
    return `A storm: more than ${limit} of the nodes in ${title} are silent or ill, so none is repaired. Look for a cause that they share`;
  }
  const at = coolsDownAt(storm, policy);
  return hasCome(at, now) ? undefined : `The storm in ${title} is over. Repairs resume at ${localTime(at)}`;
}

/** The scopes that this node is in. */
export function scopesAround(facts: Facts): Scope[] {
  return facts.survey.scopes.filter(({ domain }) => domain === undefined || domain === domainOf(facts));
}

/** When repairs resume, silent nodes go before ill ones, and then the names decide. */
function isAhead({ name, activity }: Member, { node, health }: Facts, wants: 'Fence' | 'Repair'): boolean {
  if (name === node.metadata.name || activity === undefined) return false;
  const isEarlier = compareText(name, node.metadata.name) < 0;
  if (wants === 'Fence') return activity === 'Fencing' || (activity === 'WaitingToFence' && isEarlier && !health.fence);
  return !health.repair && (activity !== 'WaitingToRepair' || isEarlier);
}

export function stormWait(facts: Facts, policy: Policy, wants: 'Fence' | 'Repair'): Wait | undefined {
  const { survey, now } = facts;
  const storms = survey.storms.filter(({ domain }) => domain === undefined || domain === domainOf(facts));
  const [message] = storms.flatMap((storm) => describeStorm(storm, policy, survey, now) ?? []);
  if (message !== undefined) return { reason: 'Storm', message };
  const mustWait = storms.some((storm) => membersOf(storm, survey).some((other) => isAhead(other, facts, wants)));
  return mustWait ? { reason: 'Storm', message: 'After a storm, repairs resume one at a time' } : undefined;
}

import { type Node, nodes } from '../../../src/api/builtin.js';
import { remediations } from '../../../src/api/fencing-vocabulary.js';
import type { NodeReboot } from '../../../src/api/node-reboot.js';
import type { RebootPolicy } from '../../../src/api/reboot-policy.js';
import { nodeReboots, rebootPolicies } from '../../../src/api/reboot-resources.js';
import { leases } from '../../../src/kube/lease.js';
import { keyOf } from '../../../src/utils/kube-object.js';
import type { Evidence } from './evidence.js';
import type { Author } from './history.js';
import { isInHands } from './maintenance-rule.js';
import { isOurLease, leaseEnd, nodeLease } from './node-lease.js';
import { hasCondition, isDown, isNotReady, rolesOf } from './node-state.js';

/** A NodeReboot that an earlier Node of that name has left says nothing of this one. */
function hasJoined({ store }: Evidence, name: string, since: number): boolean {
  const uid = store.get(nodes, name)?.metadata.uid;
  return store
    .statesSince(nodeReboots, name, since)
    .every((each) => each?.status?.seenReady && each.metadata.ownerReferences?.[0]?.uid === uid);
}

/** Its `lockTtl` has run out, or a person has unlocked it since it went down. */
function holdsNoSlot(reboot: NodeReboot | undefined): boolean {
  const { lockExpired, downSince = '' } = reboot?.status ?? {};
  return lockExpired === true || (reboot?.spec?.unlockedAt ?? '') > downSince.slice(0, 19);
}

function isWorkedOn(evidence: Evidence, name: string, since: number): boolean {
  if (isInHands(evidence, name, since)) return true;
  const { store } = evidence;
  const reboot = store.get(nodeReboots, name);
  const step = reboot?.status?.work?.step ?? 'Confirming';
  const owner = reboot?.metadata.ownerReferences?.[0]?.uid;
  return (
    step !== 'Confirming' &&
    step !== 'Releasing' &&
    store.statesSince(nodes, name, since).every((node) => node?.metadata.uid === owner) &&
    !store.statesSince(nodeReboots, name, since).some((each) => each?.status?.lockExpired)
  );
}

/** Claimed work holds its slot until its end is stored, even if its Node is gone. */
function hasClaimedWork({ store }: Evidence, name: string, policy: string, since: number): boolean {
  return store.statesSince(nodeReboots, name, since).every((reboot) => {
    const { work, lockExpired } = reboot?.status ?? {};
    return work?.policy === policy && work.claimed && !work.result && !lockExpired;
  });
}

function isLeasedByOthers({ store, now, maxSkewMs }: Evidence, name: string, since: number): boolean {
  return store
    .statesSince(leases, keyOf(nodeLease(name)), since)
    .every((lease) => !isOurLease(lease) && leaseEnd(lease) > now + maxSkewMs);
}

/** Somebody else has cordoned it or holds its Lease, and its policy has `countCordoned`. */
function isTakenByOthers(evidence: Evidence, name: string, since: number): boolean {
  const { store } = evidence;
  const states = store.statesSince(nodes, name, since);
  if (states.some((node) => !node)) return false;
  if (!states.every((node) => node?.spec?.unschedulable) && !isLeasedByOthers(evidence, name, since)) return false;
  const policies = policiesOf(evidence, name, since).flatMap((each) => store.statesSince(rebootPolicies, each, since));
  return policies.length > 0 && policies.every((policy) => policy?.spec?.countCordoned);
}

function isBeingFenced({ store }: Evidence, name: string, since: number): boolean {
  const [node, ...earlier] = store.statesSince(nodes, name, since);
  if (!node || earlier.some((each) => each?.metadata.uid !== node.metadata.uid)) return false;
  return store.all(remediations).some(({ metadata }) =>
    store.statesSince(remediations, keyOf(metadata), since).every((each) => {
      const { nodeUid, phase } = each?.status?.fencing ?? {};
      return nodeUid === node.metadata.uid && phase !== 'Finished';
    }),
  );
}

/** The other nodes that were unavailable all the time since then, so that no controller can have missed it. */
function unavailableNodes(evidence: Evidence, except: string, since: number): string[] {
  const counts = (name: string): boolean =>
    hasJoined(evidence, name, since) && !evidence.store.statesSince(nodeReboots, name, since).some(holdsNoSlot);
  const isOut = (name: string): boolean =>
    [isDown, isBeingFenced, isTakenByOthers].some((is) => is(evidence, name, since));
  return [...evidence.machines.keys()].filter(
    (name) =>
      name !== except &&
      (isWorkedOn(evidence, name, since) || isQuarantined(evidence, name, since) || (isOut(name) && counts(name))),
  );
}

/** Each policy that may have been this node's at some time since then. No test changes a `nodeSelector`. */
export function policiesOf({ store }: Evidence, name: string, since: number): string[] {
  const labels = store.log(nodes).findLast(({ key }) => key === name)?.metadata.labels ?? {};
  const known = new Map(store.log(rebootPolicies).flatMap(({ key, now }) => (now ? [[key, now.spec] as const] : [])));
  const ranked = [...known]
    .filter(([, spec]) => Object.entries(spec?.nodeSelector?.matchLabels ?? {}).every(([k, v]) => labels[k] === v))
    .sort(([a, first], [b, second]) => (second?.priority ?? 0) - (first?.priority ?? 0) || a.localeCompare(b));
  const possible: string[] = [];
  for (const [policy] of ranked) {
    const states = store.statesSince(rebootPolicies, policy, since);
    if (states.some(Boolean)) possible.push(policy);
    if (states.every(Boolean)) break;
  }
  return possible;
}

/** Whether the node may have followed this policy since then. The name '' stands for no policy. */
export function mayFollow(evidence: Evidence, node: string, policy: string, since: number): boolean {
  const possible = policiesOf(evidence, node, since);
  if (policy !== '') return possible.includes(policy);
  return possible.every((each) => !evidence.store.statesSince(rebootPolicies, each, since).every(Boolean));
}

/** A node that is down holds a slot already, and its repair uses that one. */
export function mayBeDown({ store }: Evidence, name: string, since: number): boolean {
  const isInService = (node: Node | undefined): boolean =>
    hasCondition(node, 'Ready') && !hasCondition(node, 'NetworkUnavailable');
  return !store.statesSince(nodes, name, since).every(isInService);
}

function isQuarantined({ store }: Evidence, name: string, since: number): boolean {
  const uids = store.statesSince(nodes, name, since).map((node) => node?.metadata.uid);
  return store.statesSince(nodeReboots, name, since).every((each) => {
    const { health, lockExpired } = each?.status ?? {};
    return health?.quarantine && !lockExpired && uids.every((uid) => uid === each?.metadata.ownerReferences?.[0]?.uid);
  });
}

const share = (limit: number | string, total: number): number =>
  typeof limit === 'number' ? limit : Math.floor((total * parseInt(limit, 10)) / 100);

function lackOfSlots(evidence: Evidence, node: string, policy: RebootPolicy, since: number): string | undefined {
  const { name } = policy.metadata;
  const others = unavailableNodes(evidence, node, since);
  const holders = [...evidence.machines.keys()].filter((other) => {
    if (!others.includes(other)) return other !== node && hasClaimedWork(evidence, other, name, since);
    const isItsWork = evidence.store.get(nodeReboots, other)?.status?.work?.policy === name;
    return policiesOf(evidence, other, since).join() === name || (isItsWork && isWorkedOn(evidence, other, since));
  });
  const members = [...evidence.machines.keys()].filter((each) => policiesOf(evidence, each, since).includes(name));
  const limit = (policy.spec?.maxUnavailable ?? 1) as number | string;
  if (holders.length < Math.max(1, share(limit, members.length))) return undefined;
  return `maxUnavailable of ${name} is ${limit}, and ${holders.join(', ')} held the slots`;
}

function tooManyDown(evidence: Evidence, { spec }: RebootPolicy, since: number): string | undefined {
  const { machines } = evidence;
  const limit = spec?.maxNotReady as number | string | undefined;
  const down = [...machines.keys()].filter((name) => isDown(evidence, name, since) && hasJoined(evidence, name, since));
  if (limit === undefined || down.length <= share(limit, machines.size)) return undefined;
  return `maxNotReady is ${limit}, and ${down.join(', ')} were down`;
}

/** Why there is no room to work on this node. */
export function lackOfRoom(evidence: Evidence, name: string, policy: RebootPolicy, since: number): string | undefined {
  const { store } = evidence;
  const { spec } = policy;
  const others = unavailableNodes(evidence, name, since);
  const shortage = lackOfSlots(evidence, name, policy, since) ?? tooManyDown(evidence, policy, since);
  if (shortage) return shortage;
  const key = spec?.topologyKey ?? '';
  const domainOf = (node: string): unknown => store.get(nodes, node)?.metadata.labels?.[key];
  const stranger = store.get(nodes, name) && others.find((other) => domainOf(other) !== domainOf(name));
  return stranger && `${stranger} was unavailable in another ${key}`;
}

/** Another node that is unavailable, and shares a role with this one. */
export function quorumRisk(evidence: Evidence, name: string, { readSince, watchedSince }: Author): string | undefined {
  const { store } = evidence;
  const roles = rolesOf(store.get(nodes, name));
  const isLost = (other: string): boolean =>
    isNotReady(evidence, other, readSince) ||
    isDown(evidence, other, watchedSince) ||
    isWorkedOn(evidence, other, watchedSince);
  return store
    .all(nodes)
    .filter((node) => rolesOf(node).some((role) => roles.includes(role)))
    .map(({ metadata }) => metadata.name)
    .find((other) => other !== name && isLost(other));
}

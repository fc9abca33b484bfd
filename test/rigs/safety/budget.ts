import { nodes } from '../../../src/api/builtin.js';
import { remediations } from '../../../src/api/fencing-vocabulary.js';
import type { NodeReboot } from '../../../src/api/node-reboot.js';
import { isQuorumMember, isReady } from '../../../src/api/node.js';
import type { RebootPolicy } from '../../../src/api/reboot-policy.js';
import { nodeReboots, rebootPolicies } from '../../../src/api/reboot-resources.js';
import { keyOf } from '../../../src/utils/kube-object.js';
import type { Evidence } from './evidence.js';
import type { Author } from './history.js';

/** The user has let it go, or it has yet to join. */
function holdsNoSlot(reboot: NodeReboot | undefined): boolean {
  const { seenReady, lockExpired, downSince = '' } = reboot?.status ?? {};
  return !seenReady || lockExpired === true || (reboot?.spec?.unlockedAt ?? '') > downSince.slice(0, 19);
}

function isWorkedOn({ store }: Evidence, name: string, since: number): boolean {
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

function isDown({ store }: Evidence, name: string, since: number): boolean {
  return store.statesSince(nodes, name, since).every((node) => node && !isReady(node));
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

/** The other nodes that nobody who has been watching since then could take for available. */
function unavailableNodes(evidence: Evidence, except: string, since: number): string[] {
  const counts = (name: string): boolean => !evidence.store.statesSince(nodeReboots, name, since).some(holdsNoSlot);
  const isOut = (name: string): boolean => isDown(evidence, name, since) || isBeingFenced(evidence, name, since);
  return [...evidence.machines.keys()].filter(
    (name) => name !== except && (isWorkedOn(evidence, name, since) || (isOut(name) && counts(name))),
  );
}

/** The policies that anybody who has been watching since then could take for this node's. Selectors never change. */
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

const share = (limit: number | string, total: number): number =>
  typeof limit === 'number' ? limit : Math.floor((total * parseInt(limit, 10)) / 100);

function lackOfSlots(evidence: Evidence, others: string[], policy: RebootPolicy, since: number): string | undefined {
  const { name } = policy.metadata;
  const holders = others.filter((other) => {
    const isItsWork = evidence.store.get(nodeReboots, other)?.status?.work?.policy === name;
    return policiesOf(evidence, other, since).join() === name || (isItsWork && isWorkedOn(evidence, other, since));
  });
  const members = [...evidence.machines.keys()].filter((node) => policiesOf(evidence, node, since).includes(name));
  const limit = (policy.spec?.maxUnavailable ?? 1) as number | string;
  if (holders.length < Math.max(1, share(limit, members.length))) return undefined;
  return `maxUnavailable of ${name} is ${limit}, and ${holders.join(', ')} held the slots`;
}

function tooManyDown(evidence: Evidence, { spec }: RebootPolicy, since: number): string | undefined {
  const { store, machines } = evidence;
  const limit = spec?.maxNotReady as number | string | undefined;
  const hasJoined = (name: string): boolean =>
    store.statesSince(nodeReboots, name, since).every((each) => each?.status?.seenReady);
  const down = [...machines.keys()].filter((name) => isDown(evidence, name, since) && hasJoined(name));
  if (limit === undefined || down.length <= share(limit, machines.size)) return undefined;
  return `maxNotReady is ${limit}, and ${down.join(', ')} were down`;
}

/** Why there is no room to work on this node. */
export function lackOfRoom(evidence: Evidence, name: string, policy: RebootPolicy, since: number): string | undefined {
  const { store } = evidence;
  const { spec } = policy;
  const others = unavailableNodes(evidence, name, since);
  const shortage = lackOfSlots(evidence, others, policy, since) ?? tooManyDown(evidence, policy, since);
  if (shortage) return shortage;
  const key = spec?.topologyKey ?? '';
  const domainOf = (node: string): unknown => store.get(nodes, node)?.metadata.labels?.[key];
  const stranger = store.get(nodes, name) && others.find((other) => domainOf(other) !== domainOf(name));
  return stranger && `${stranger} was unavailable in another ${key}`;
}

/** Another control-plane node that is unavailable, if this one is of the control plane. */
export function quorumRisk(evidence: Evidence, name: string, { readSince, watchedSince }: Author): string | undefined {
  const members = evidence.store
    .all(nodes)
    .filter(isQuorumMember)
    .map(({ metadata }) => metadata.name);
  const isLost = (other: string): boolean =>
    isDown(evidence, other, readSince) || isWorkedOn(evidence, other, watchedSince);
  return members.includes(name) ? members.find((other) => other !== name && isLost(other)) : undefined;
}

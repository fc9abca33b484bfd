import { nodes } from '../../../src/api/builtin.js';
import { remediations } from '../../../src/api/fencing-vocabulary.js';
import type { NodeReboot } from '../../../src/api/node-reboot.js';
import { isControlPlane, isReady } from '../../../src/api/node.js';
import type { RebootPolicy } from '../../../src/api/reboot-policy.js';
import { nodeReboots } from '../../../src/api/reboot-resources.js';
import { keyOf } from '../../../src/utils/kube-object.js';
import type { Evidence } from './evidence.js';
import type { Author } from './history.js';

function isExcused(reboot: NodeReboot | undefined): boolean {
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
  const counts = (name: string): boolean => !evidence.store.statesSince(nodeReboots, name, since).some(isExcused);
  const isOut = (name: string): boolean => isDown(evidence, name, since) || isBeingFenced(evidence, name, since);
  return [...evidence.machines.keys()].filter(
    (name) => name !== except && (isWorkedOn(evidence, name, since) || (isOut(name) && counts(name))),
  );
}

/** Why there is no room to work on this node. There is one policy, which selects every node. */
export function lackOfRoom(
  evidence: Evidence,
  name: string,
  { spec }: RebootPolicy,
  since: number,
): string | undefined {
  const { store } = evidence;
  const others = unavailableNodes(evidence, name, since);
  const limit = (spec?.maxUnavailable ?? 1) as number | string;
  const slots = typeof limit === 'number' ? limit : Math.floor((evidence.machines.size * parseInt(limit, 10)) / 100);
  if (others.length >= Math.max(1, slots)) return `maxUnavailable is ${limit}, and ${others.join(', ')} held the slots`;
  const key = spec?.topologyKey ?? '';
  const domainOf = (node: string): unknown => store.get(nodes, node)?.metadata.labels?.[key];
  const stranger = store.get(nodes, name) && others.find((other) => domainOf(other) !== domainOf(name));
  return stranger && `${stranger} was unavailable in another ${key}`;
}

/** Another control-plane node that is unavailable, if this one is of the control plane. */
export function quorumRisk(evidence: Evidence, name: string, { readSince, watchedSince }: Author): string | undefined {
  const members = evidence.store
    .all(nodes)
    .filter(isControlPlane)
    .map(({ metadata }) => metadata.name);
  const isLost = (other: string): boolean =>
    isDown(evidence, other, readSince) || isWorkedOn(evidence, other, watchedSince);
  return members.includes(name) ? members.find((other) => other !== name && isLost(other)) : undefined;
}

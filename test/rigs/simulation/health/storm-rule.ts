import { nodes } from '../../../../src/api/builtin.js';
import { nodeReboots } from '../../../../src/api/reboot-resources.js';
import { SECOND } from '../../../../src/utils/duration.js';
import type { Stage } from '../stage.js';
import type { World } from '../world/world.js';
import { clusterLimitOf, isPlainlyUnhealthy, limitOf, ms, policiesOf, scopesOf, type StoredPolicy } from './truth.js';

const LOOK_EVERY_MS = 5 * SECOND;

/** The node should be up: it has joined, and is in no planned work. */
function isExpected({ store }: World, name: string, since: number): boolean {
  const uids = new Set(store.statesSince(nodes, name, since).map((node) => node?.metadata.uid));
  const isInService = store.statesSince(nodeReboots, name, since).every((reboot) => {
    const { seenReady, work } = reboot?.status ?? {};
    return seenReady && uids.has(reboot?.metadata.ownerReferences?.[0]?.uid) && (!work || work.repair);
  });
  return uids.size === 1 && isInService;
}

/** The unhealthy nodes around this one, if they are more than the policy allows. */
export function stormAround(
  world: World,
  policy: StoredPolicy,
  name: string,
  { since, isLost }: { since: number; isLost?: (node: string) => boolean },
): string[] | undefined {
  const cluster = [...world.machines.keys()];
  const isUnhealthy = (node: string): boolean => {
    const own = policiesOf(world, node, since);
    return (
      isLost?.(node) === true || (own.length > 0 && own.every((each) => isPlainlyUnhealthy(world, each, node, since)))
    );
  };
  const unhealthy = cluster.filter((node) => isUnhealthy(node) && isExpected(world, node, since));
  if (unhealthy.length === 0) return undefined;
  if (unhealthy.length > clusterLimitOf(policy, cluster.length)) return unhealthy;
  return scopesOf(world, policy, name)
    .map((members) => ({ members, found: unhealthy.filter((node) => members.includes(node)) }))
    .find(({ members, found }) => found.length > limitOf(policy, members.length))?.found;
}

/** Notes each storm that a leader cannot have missed. Gives the time before which its cool-down cannot end. */
export function watchStorms({ world, replicas }: Stage): (policy: StoredPolicy, node: string) => number {
  const seenAt = new Map<string, number>();
  const look = (): void => {
    world.loop.after(LOOK_EVERY_MS, look);
    const since = world.now - LOOK_EVERY_MS;
    const isWatching = replicas.some((one) => one.isLeading && one.process?.wasFree(since - LOOK_EVERY_MS));
    if (!isWatching || world.termBeganAt > since - LOOK_EVERY_MS || world.refusals.size > 0) return;
    for (const name of world.machines.keys()) {
      const [policy, ...earlier] = policiesOf(world, name, since);
      const isSame = earlier.every(({ metadata }) => metadata.uid === policy?.metadata.uid);
      const isOld = Date.parse(policy?.metadata.creationTimestamp ?? '') < since - LOOK_EVERY_MS;
      if (policy && isSame && isOld && stormAround(world, policy, name, { since }))
        seenAt.set(`${policy.metadata.uid} ${name}`, since);
    }
  };
  look();
  return ({ metadata, spec }, node) => (seenAt.get(`${metadata.uid} ${node}`) ?? -Infinity) + ms(spec.coolDown);
}

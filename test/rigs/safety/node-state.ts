import { type Node, nodes } from '../../../src/api/builtin.js';
import { nodeReboots } from '../../../src/api/reboot-resources.js';
import type { Evidence } from './evidence.js';

const ROLES = { 'control-plane': ['control-plane', 'master'], etcd: ['etcd'] };

/** The roles whose members must keep a majority. */
export function rolesOf(node: Node | undefined): string[] {
  const has = (name: string): boolean => node?.metadata.labels?.[`node-role.kubernetes.io/${name}`] !== undefined;
  return Object.entries(ROLES).flatMap(([role, names]) => (names.some(has) ? role : []));
}

export function hasCondition(node: Node | undefined, type: string, status = 'True'): boolean {
  return node?.status?.conditions?.some((each) => each.type === type && each.status === status) ?? false;
}

export function isNotReady({ store }: Evidence, name: string, since: number): boolean {
  return store.statesSince(nodes, name, since).every((node) => node && !hasCondition(node, 'Ready'));
}

/** The controller found it Ready before the condition first came, and nobody has unlocked it. */
function wasSeenWithNetwork({ store }: Evidence, name: string, since: number): boolean {
  const reboot = store.get(nodeReboots, name);
  if (!reboot || reboot.spec?.unlockedAt) return false;
  const { uid, ownerReferences } = reboot.metadata;
  const nodeUid = ownerReferences?.[0]?.uid;
  if (!store.statesSince(nodes, name, since).every((node) => node?.metadata.uid === nodeUid)) return false;
  const seen = store.log(nodeReboots).find(({ metadata, now }) => metadata.uid === uid && now?.status?.seenReady);
  const lost = store
    .log(nodes)
    .find(({ metadata, now }) => metadata.uid === nodeUid && hasCondition(now, 'NetworkUnavailable'));
  return seen !== undefined && lost !== undefined && seen.at < Math.min(lost.at, since);
}

/** All the time since then it was not Ready, or without the network that it once had. */
export function isDown(evidence: Evidence, name: string, since: number): boolean {
  if (isNotReady(evidence, name, since)) return true;
  const states = evidence.store.statesSince(nodes, name, since);
  const isOut = states.every(
    (node) => node && (!hasCondition(node, 'Ready') || hasCondition(node, 'NetworkUnavailable')),
  );
  return isOut && wasSeenWithNetwork(evidence, name, since);
}

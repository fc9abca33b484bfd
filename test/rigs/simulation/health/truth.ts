import { type Node, nodes } from '../../../../src/api/builtin.js';
import type { HealthPolicy, HealthPolicySpec } from '../../../../src/api/health-policy.js';
import { HEALTH_FENCE_LABEL, healthPolicies } from '../../../../src/api/health-vocabulary.js';
import type { Remediation } from '../../../../src/api/remediation.js';
import { parseDuration, SECOND } from '../../../../src/utils/duration.js';
import { hasCondition } from '../../safety/node-state.js';
import type { World } from '../world/world.js';

/** As it is stored, with its defaults. */
export type StoredPolicy = Omit<HealthPolicy, 'spec'> & { readonly spec: HealthPolicySpec };
type ConditionRule = NonNullable<HealthPolicySpec['conditions']>[number];

export const ms = (duration: string): number => parseDuration(duration) ?? NaN;
export const isOurs = ({ metadata }: Pick<Remediation, 'metadata'>): boolean =>
  metadata.labels?.[HEALTH_FENCE_LABEL] === 'true';
const zoneOf = ({ machines }: World, name: string): string | undefined => machines.get(name)?.kubelet.labels.zone;

/** How long before the rule stops believing the condition. Negative if it has stopped, or the Node lacks it. */
export function freshForMs(node: Node | undefined, rule: ConditionRule, now: number): number {
  const found = node?.status?.conditions?.find(({ type, status }) => type === rule.type && status === rule.status);
  if (!found) return -Infinity;
  const limitMs = ms(rule.staleAfter);
  return limitMs === 0 ? Infinity : limitMs - Math.abs(now - Date.parse(found.lastHeartbeatTime ?? ''));
}

/** Every state of each HealthPolicy that may have been this node's since then, newest first. */
export function policiesOf(world: World, name: string, since: number): StoredPolicy[] {
  const possible: (HealthPolicy | undefined)[] = [];
  for (const policy of zoneOf(world, name) === 'east' ? ['east', 'all'] : ['all']) {
    const states = world.store.statesSince(healthPolicies, policy, since);
    possible.push(...states);
    if (states.every(Boolean)) break;
  }
  return possible.filter((each): each is StoredPolicy => each !== undefined);
}

/** The groups of nodes in which `maxUnhealthy` counts: the policy's, and with a `topologyKey` this node's zone. */
export function scopesOf(world: World, { metadata, spec }: StoredPolicy, name: string): string[][] {
  const members = [...world.machines.keys()].filter(
    (node) => policiesOf(world, node, world.now)[0]?.metadata.name === metadata.name,
  );
  const domain = members.filter((node) => zoneOf(world, node) === zoneOf(world, name));
  return spec.topologyKey ? [members, domain] : [members];
}

export function limitOf({ spec: { maxUnhealthy } }: StoredPolicy, count: number): number {
  return typeof maxUnhealthy === 'number' ? maxUnhealthy : Math.ceil((count * parseInt(maxUnhealthy, 10)) / 100);
}

/** How many of all nodes may be unhealthy: under half, or what the policy allows before rounding, and always one. */
export function clusterLimitOf({ spec: { maxUnhealthy } }: StoredPolicy, count: number): number {
  const allowed = typeof maxUnhealthy === 'number' ? maxUnhealthy : (count * parseInt(maxUnhealthy, 10)) / 100;
  return Math.max(1, allowed, (count - 1) / 2);
}

/** Whether its Node has shown all that time that it is unreachable, or ill by this policy. */
export function isPlainlyUnhealthy(world: World, { spec }: StoredPolicy, name: string, since: number): boolean {
  const isIll = (node: Node | undefined): boolean =>
    (spec.conditions ?? []).some((rule) =>
      [since, world.now].every((at) => freshForMs(node, rule, at) > world.maxSkewMs + SECOND),
    );
  const states = world.store.statesSince(nodes, name, since);
  return states.every((node) => hasCondition(node, 'Ready', 'Unknown')) || states.every(isIll);
}

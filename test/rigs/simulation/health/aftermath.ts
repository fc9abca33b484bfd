import { nodes } from '../../../../src/api/builtin.js';
import { remediations, remediationTemplates } from '../../../../src/api/fencing-vocabulary.js';
import { EXCLUDE_FROM_REMEDIATION_LABEL } from '../../../../src/api/health-vocabulary.js';
import type { NodeRebootStatus } from '../../../../src/api/node-reboot.js';
import { nodeReboots } from '../../../../src/api/reboot-resources.js';
import { targetNodeName } from '../../../../src/api/remediation-state.js';
import { keyOf } from '../../../../src/utils/kube-object.js';
import { edit } from '../incidents/incident.js';
import type { Stage } from '../stage.js';
import type { Machine } from '../world/machine.js';
import { isKeptByRequest } from '../world/requesters.js';
import type { World } from '../world/world.js';
import { HEALTH_TEMPLATE } from './policies.js';
import {
  clusterLimitOf,
  freshForMs,
  isOurs,
  isPlainlyUnhealthy,
  limitOf,
  policiesOf,
  scopesOf,
  type StoredPolicy,
} from './truth.js';

const statusOf = ({ store }: World, name: string): NodeRebootStatus => store.get(nodeReboots, name)?.status ?? {};

function isInStorm(world: World, policy: StoredPolicy, name: string): boolean {
  const isPresent = (node: string): boolean => world.store.get(nodes, node) !== undefined;
  const unhealthy = (members: string[]): number =>
    members.filter((node) => {
      const own = policiesOf(world, node, world.now)[0] ?? policy;
      return world.machines.get(node)?.state !== 'running' || isPlainlyUnhealthy(world, own, node, world.now);
    }).length;
  const cluster = [...world.machines.keys()].filter(isPresent);
  const scopes = scopesOf(world, policy, name).map((members) => members.filter(isPresent));
  if (unhealthy(cluster) > clusterLimitOf(policy, cluster.length)) return true;
  return scopes.some((members) => unhealthy(members) > limitOf(policy, members.length));
}

/** Other checks see to it that remediations and work end, or have a cause to wait. */
function isLeftAlone(world: World, policy: StoredPolicy, name: string): boolean {
  const { store, machines } = world;
  const [node, reboot] = [store.get(nodes, name), store.get(nodeReboots, name)];
  const { seenReady, work, health } = statusOf(world, name);
  const isBehindAnother =
    health?.waitingFor?.reason === 'Storm' &&
    store.all(remediations).some((each) => isOurs(each) && each.status?.fencing?.phase !== 'Finished');
  return [
    ...[policy.spec.paused, policy.spec.dryRun, reboot?.spec?.hold, !seenReady, work?.escalation, isBehindAnother],
    !node || node.metadata.labels?.[EXCLUDE_FROM_REMEDIATION_LABEL],
    store.all(remediations).some((each) => !isOurs(each) && targetNodeName(each) === name),
    [...machines.values()].every(({ beatingSince }) => beatingSince === undefined),
    isInStorm(world, policy, name),
    isKeptByRequest(world, name),
  ].some(Boolean);
}

function isUnfenced({ world, rules }: Stage, { name, state, kubelet }: Machine, policy: StoredPolicy): boolean {
  const template = world.store.get(remediationTemplates, keyOf(HEALTH_TEMPLATE));
  const isCovered = template?.spec?.template.spec.nodeparameters?.['--plug']?.[name] !== undefined;
  const { quarantine, fence } = statusOf(world, name).health ?? {};
  const last = kubelet.lastRenewalBefore(world.now);
  // One fence lasts until the node has been Ready again, even if it was back for a moment or somebody has deleted it.
  const hasFence = rules.records
    .ofNode(name)
    .some((record) => record.name === fence?.name || Date.parse(record.fencedAt ?? '') > last - world.maxSkewMs);
  const isDead = state === 'hung' || state === 'off';
  return isDead && isCovered && policy.spec.silence !== undefined && !hasFence && !quarantine?.fenced;
}

function isUnrepaired(world: World, name: string, policy: StoredPolicy): boolean {
  const node = world.store.get(nodes, name);
  const { health, work, waitingFor } = statusOf(world, name);
  const isHeldUp = (status: NodeRebootStatus): boolean => !!status.health?.repair && !!status.waitingFor;
  const isBehindAnother =
    health?.waitingFor?.reason === 'Storm' &&
    [...world.machines.keys()].some((other) => isHeldUp(statusOf(world, other)));
  const isIll = policy.spec.conditions?.some((rule) => freshForMs(node, rule, world.now) > 0) ?? false;
  const waitsForWindow = work !== undefined && waitingFor?.some(({ reason }) => reason === 'Window');
  const isInHand = [health?.quarantine, health?.fence?.created, isHeldUp({ health, waitingFor }), waitsForWindow];
  return isIll && !isBehindAnother && !isInHand.some(Boolean);
}

/** In calm weather a dead node gets its fence, and an ill one its repairs or its quarantine. */
export function neglectedNodes(stage: Stage): string[] {
  const { world } = stage;
  return [...world.machines.values()].flatMap((machine) => {
    const { name } = machine;
    const [policy] = policiesOf(world, name, world.now);
    const node = world.store.get(nodes, name);
    if (statusOf(world, name).health?.quarantine && node && !node.spec?.unschedulable)
      return `${name} is quarantined and not cordoned`;
    if (!policy || isLeftAlone(world, policy, name)) return [];
    if (isUnfenced(stage, machine, policy)) return `${name} is dead and not fenced`;
    return isUnrepaired(world, name, policy) ? `${name} is ill, and neither repaired nor quarantined` : [];
  });
}

/** A person mends the machines, and releases the nodes whose status asks for that. Gives what has yet to end. */
export function lookAfterHealth(world: World): string[] {
  return [...world.machines.values()].flatMap((machine) => {
    const { name, reporter } = machine;
    [machine.isBroken, reporter.isSilent] = [false, false];
    reporter.treat('a person');
    const { quarantine, waitingFor, fence, repair, silence, illness } = statusOf(world, name).health ?? {};
    if (quarantine ?? waitingFor?.reason === 'StillDown')
      edit(world, nodeReboots, { name }, { spec: { release: world.newId('release') } });
    return [quarantine, waitingFor, fence, repair, silence, illness].some(Boolean) ? `${name} is not healthy` : [];
  });
}

import { nodes } from '../../../../src/api/builtin.js';
import type { MaintenanceRequest } from '../../../../src/api/maintenance-request.js';
import { maintenanceRequests } from '../../../../src/api/maintenance-vocabulary.js';
import { nodeReboots } from '../../../../src/api/reboot-resources.js';
import { SECOND } from '../../../../src/utils/duration.js';
import { isInHands, podsLeft, saysReady } from '../../safety/maintenance-rule.js';
import type { Machine } from './machine.js';
import type { World } from './world.js';

/** Some hand the node back while it is still off, some at once after switching it off, and some forget to. */
function workOn(world: World, machine: Machine, { metadata }: MaintenanceRequest): void {
  const { random, store } = world;
  const deed = random.pick(['looks at it', 'reboots it', 'switches it off', 'switches it off', 'breaks it']);
  world.note(machine.name, `is in the hands of ${metadata.name}, who ${deed}`);
  world.count(`maintenance: ${deed}`);
  if (deed === 'reboots it' && machine.state !== 'off') machine.boot();
  if (deed === 'breaks it') machine.hang();
  if (deed === 'switches it off') {
    machine.switchOff('mains');
    world.within(SECOND, 150 * SECOND, () => machine.switchOn('mains'));
  }
  if (random.chance(0.9))
    world.within(0, random.pick([1, 30, 150]) * SECOND, () => store.delete(maintenanceRequests, metadata));
}

/** Plays whoever made the requests. */
export function runTools(world: World): void {
  const { store } = world;
  store.listen(maintenanceRequests, ({ key, now, before }) => {
    if (now?.status?.phase !== before?.status?.phase) world.count(`requests in phase ${now?.status?.phase ?? 'gone'}`);
    if (!now || !saysReady(now) || before?.status?.readyAt) return;
    world.within(10, 2 * SECOND, () => {
      const machine = world.machines.get(now.spec.nodeName);
      const request = store.get(maintenanceRequests, key);
      const isOpen = saysReady(request) && !request?.metadata.deletionTimestamp;
      if (machine && isOpen && !world.isRepaired) workOn(world, machine, now);
    });
  });
}

/**
 * Whether a request rightly keeps the node out of service. Either the node is handed over, or it is dead with a pod that
 * it cannot stop, and its status says what to do.
 */
export function isKeptByRequest(world: World, name: string): boolean {
  const { store, now } = world;
  if (isInHands(world, name, now)) return true;
  const isAsked = store
    .all(maintenanceRequests)
    .some(({ metadata, spec }) => spec.nodeName === name && !metadata.deletionTimestamp);
  const isStranded = world.machines.get(name)?.state !== 'running' && podsLeft(world, name, now).length > 0;
  const { phase, waitingFor = [] } = store.get(nodeReboots, name)?.status ?? {};
  const showsWayOut = waitingFor.some(({ message }) => message.includes('rekindle fence now'));
  return isAsked && isStranded && phase === 'Maintenance' && showsWayOut;
}

/** In calm weather a go-ahead is true, and a request that can never be served says so. */
export function untrueRequests(world: World): string[] {
  const { store, now } = world;
  return store.all(maintenanceRequests).flatMap((request) => {
    const { metadata, spec, status } = request;
    const node = store.get(nodes, spec.nodeName);
    if (!node || node.metadata.uid !== status?.nodeUID)
      return status?.phase === 'Failed' && !metadata.finalizers
        ? []
        : `${metadata.name} has no Node, and has not failed`;
    const isDrained = node.spec?.unschedulable && podsLeft(world, spec.nodeName, now).length === 0;
    return saysReady(request) && !isDrained ? `${metadata.name} says Ready, and its node is not drained` : [];
  });
}

/** A person ends what has been served, or cannot be. Every other request must still get its turn. Gives those left. */
export function lookAfterRequests({ store }: World): string[] {
  for (const { metadata, spec, status } of store.all(maintenanceRequests)) {
    const isStuck = store.get(nodeReboots, spec.nodeName)?.status?.backOff?.reason === 'DrainTimedOut';
    if (isStuck || status?.phase === 'Ready' || status?.phase === 'Failed') store.delete(maintenanceRequests, metadata);
  }
  return store.all(maintenanceRequests).map(({ metadata }) => `request ${metadata.name} is still there`);
}

import type { MaintenanceRequest } from '../../../../src/api/maintenance-request.js';
import { maintenanceRequests } from '../../../../src/api/maintenance-vocabulary.js';
import { SECOND } from '../../../../src/utils/duration.js';
import type { World } from '../world/world.js';
import { forceDelete, type Incident, type Incidents } from './incident.js';

function ask(world: World, nodeName: string): void {
  const { random, store } = world;
  const spec = { nodeName, ignoreSchedule: random.chance(0.3), expectedDuration: random.maybe(0.3, '20s') };
  store.create(maintenanceRequests, { metadata: { name: world.newId('maintenance') }, spec });
}

function toSomeRequest(strike: (world: World, request: MaintenanceRequest) => void): Incident {
  return ({ world }, { name }) => {
    const requests = world.store.all(maintenanceRequests).filter(({ spec }) => spec.nodeName === name);
    if (requests.length > 0) strike(world, world.random.pick(requests));
  };
}

export const REQUESTS: Incidents = {
  'is wanted for maintenance': ({ world }, { name }) => ask(world, name),
  'is wanted for maintenance, as all are': ({ world }) => world.machines.forEach(({ name }) => ask(world, name)),
  'is wanted for maintenance again and again': ({ world }, { name }) => {
    for (const mostMs of [0, 40 * SECOND, 120 * SECOND])
      world.within(0, mostMs, () => !world.isRepaired && ask(world, name));
  },
};

export const MAINTENANCE_INCIDENTS: Incidents = {
  ...REQUESTS,
  'is wanted under a wrong name': ({ world }, { name }) => ask(world, `${name}-typo`),
  'has a request deleted': toSomeRequest(({ store }, { metadata }) => store.delete(maintenanceRequests, metadata)),
  'has a request deleted by force': toSomeRequest((world, { metadata }) =>
    forceDelete(world, maintenanceRequests, metadata),
  ),
  'has a request replaced': toSomeRequest((world, { metadata, spec }) => {
    world.store.delete(maintenanceRequests, metadata);
    world.within(0, world.random.pick([20, 3 * SECOND]), () => ask(world, spec.nodeName));
  }),
};

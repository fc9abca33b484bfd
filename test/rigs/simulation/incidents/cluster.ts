import { nodes } from '../../../../src/api/builtin.js';
import { SECOND } from '../../../../src/utils/duration.js';
import type { Stage } from '../stage.js';
import type { Replica } from '../world/replica.js';
import type { Incidents } from './incident.js';

export function toLeader(strike: (replica: Replica) => void): (stage: Pick<Stage, 'replicas'>) => void {
  return ({ replicas }) => replicas.filter(({ isLeading }) => isLeading).forEach(strike);
}

/** Kubelets that were at work need up to `lateMs` longer to find it again. */
export function stopApiServer(
  stage: Pick<Stage, 'world' | 'replicas'>,
  durationMs: number,
  { keepsWatches = false, lateMs = 0 } = {},
): void {
  const { world, replicas } = stage;
  world.apiOutages.add(world.now, world.now + durationMs);
  for (const { process } of replicas) process?.cutOff(durationMs, { keepsWatches });
  for (const machine of world.machines.values()) {
    const isLate = lateMs > 0 && machine.beatingSince !== undefined;
    machine.loseApi(durationMs + (isLate ? world.random.between(0, lateMs) : 0));
  }
}

const REFUSABLE = [
  'list pods',
  'watch pods',
  'delete pods',
  'evict pods',
  'patch nodes',
  'get leases',
  'get leases in kube-node-lease',
  'get secrets',
  'watch nodes',
  'create disruptionrecords',
];

export const CLUSTER_INCIDENTS: Incidents = {
  dies: (_, machine) => machine.hang(),
  'reboots by itself': (_, machine) => machine.state !== 'off' && machine.boot(),
  'is cut off': ({ world }, machine) => machine.partition(world.random.between(2, 90) * SECOND),
  'turns unhealthy for a while': ({ world }, { kubelet }) => {
    kubelet.setHealthy(false);
    world.within(SECOND, 60 * SECOND, () => kubelet.setHealthy(true));
  },
  'has its Node deleted, and perhaps registers again': ({ world }, machine) => {
    world.store.delete(nodes, { name: machine.name });
    if (world.random.chance(0.8))
      world.within(1, 10 * SECOND, () => machine.state === 'running' && machine.kubelet.start(true));
  },
  'has its agent killed': (_, machine) => machine.agent?.crash(),
  'sees the leader killed': toLeader(({ process }) => process?.crash()),
  'sees the leader frozen': toLeader(({ process }) => process?.freeze()),
  'sees the leader stopped': toLeader((replica) => replica.terminate()),
  'sees the leader cut off': toLeader(({ process }) => process?.cutOff(process.world.random.between(1, 45) * SECOND)),
  'sees the API server go down': (stage) => stopApiServer(stage, stage.world.random.between(1, 35) * SECOND),
  // The backup lacks only writes that meant nothing to us: no program survives the loss of what it has stored.
  'sees etcd restored from a backup': (stage) => {
    const { store, random } = stage.world;
    for (const tell of store.watches) tell(store.version + 1_000_000);
    stopApiServer(stage, random.between(1, random.pick([5, 35])) * SECOND);
  },
  'sees the controller lose a right': ({ world }) => {
    const refusal = { request: world.random.pick(REFUSABLE), status: 403 };
    world.refusals.add(refusal);
    world.note('RBAC', `refuses ${refusal.request}`);
    world.within(SECOND, 50 * SECOND, () => world.refusals.delete(refusal));
  },
};

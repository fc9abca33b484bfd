import { nodes, secrets } from '../../../../src/api/builtin.js';
import { EXCLUDE_FROM_REMEDIATION_LABEL, healthPolicies } from '../../../../src/api/health-vocabulary.js';
import { nodeReboots } from '../../../../src/api/reboot-resources.js';
import { SECOND } from '../../../../src/utils/duration.js';
import type { MergePatch } from '../../../../src/utils/merge-patch.js';
import { SECRET } from '../manifests.js';
import type { Machine } from '../world/machine.js';
import type { World } from '../world/world.js';
import { stopApiServer } from './cluster.js';
import { edit, type Incident, type Incidents } from './incident.js';

const someMachines = ({ machines, random }: World): Machine[] =>
  [...machines.values()].filter(() => random.chance(0.4));

function halfOf({ machines, random }: World): Machine[] {
  const first = random.between(0, machines.size - 1);
  return [...machines.values()].filter((_, index) => (first + index) % machines.size < machines.size / 2);
}

function editPolicy(spec: MergePatch, undo: MergePatch): Incident {
  return ({ world }) => {
    edit(world, healthPolicies, { name: 'all' }, { spec });
    world.within(SECOND, 50 * SECOND, () => edit(world, healthPolicies, { name: 'all' }, { spec: undo }));
  };
}

/** Faults of the node's own. */
export const FAULTS: Incidents = {
  dies: (_, machine) => machine.hang(),
  'dies for good': (_, machine) => {
    machine.isBroken = true;
    machine.hang();
  },
  'dies after each boot': ({ world }, machine) => {
    const die = (): void => {
      if (machine.beatingSince !== undefined) machine.hang();
      world.within(5 * SECOND, 25 * SECOND, () => world.isStormy && die());
    };
    die();
  },
  'loses its power': (_, machine) => machine.switchOff('bmc'),
  'is cut off for long': ({ world }, machine) => machine.partition(world.random.between(15, 150) * SECOND),
  'falls ill': (_, { reporter }) => reporter.fallIll(),
  'falls ill, and is reported': (_, { reporter }) => {
    reporter.isSilent = false;
    reporter.fallIll();
  },
};

/** What must lead to no repair. */
export const FALSE_ALARMS: Incidents = {
  'has its Lease stall': (_, machine) => machine.stall(),
  'has its Lease stall, as others do': ({ world }, machine) =>
    [machine, ...someMachines(world)].forEach((each) => each.stall()),
  "has its Lease stall while the controller cannot reach the nodes' ports": ({ world }, machine) => {
    world.portsCutOffUntil = world.now + world.random.between(10, 90) * SECOND;
    machine.stall();
  },
  'sees the API server go down for long': (stage) => {
    const { random } = stage.world;
    const durationMs = random.between(1, random.pick([20, 90, 300])) * SECOND;
    stopApiServer(stage, durationMs, { lateMs: random.pick([7, 44]) * SECOND });
  },
  // The watches stay open, and only bring nothing.
  'sees etcd go down': (stage) => {
    const { random } = stage.world;
    const durationMs = random.between(1, random.pick([20, 90, 300])) * SECOND;
    stopApiServer(stage, durationMs, { keepsWatches: true, lateMs: (durationMs > 15 * SECOND ? 44 : 7) * SECOND });
  },
  'sees half the nodes die at once': ({ world }) => {
    for (const machine of halfOf(world)) {
      machine.hang();
      world.within(40 * SECOND, 200 * SECOND, () => machine.state === 'hung' && machine.boot());
    }
  },
  'sees half the nodes cut off at once': ({ world }) => {
    for (const machine of halfOf(world)) machine.partition(world.random.between(20, 120) * SECOND);
  },
  'sees half the nodes fall ill at once': ({ world }) => {
    for (const { reporter } of halfOf(world)) {
      reporter.fallIll();
      world.within(20 * SECOND, 120 * SECOND, () => reporter.treat('a person'));
    }
  },
};

export const HEALTH_INCIDENTS: Incidents = {
  ...FAULTS,
  'gets well by itself': (_, { reporter }) => reporter.treat('a person'),
  'has its reporter fall silent': (_, { reporter }) => (reporter.isSilent = true),
  'is excluded from repairs for a while': ({ world }, { name }) => {
    const label = (value: string | null): void =>
      edit(world, nodes, { name }, { metadata: { labels: { [EXCLUDE_FROM_REMEDIATION_LABEL]: value } } });
    label('true');
    world.within(SECOND, 90 * SECOND, () => label(null));
  },
  'is released by a person': ({ world }, { name }) =>
    edit(world, nodeReboots, { name }, { spec: { release: world.newId('release') } }),
  'sees the HealthPolicy paused': editPolicy({ paused: true }, { paused: false }),
  'sees the HealthPolicy in a dry run': editPolicy({ dryRun: true }, { dryRun: false }),
  'sees the HealthPolicy deleted for a while': ({ world }) => {
    const metadata = { name: 'all' };
    const { spec } = world.store.get(healthPolicies, metadata.name) ?? {};
    if (world.store.delete(healthPolicies, metadata))
      world.within(10, 20 * SECOND, () => world.store.create(healthPolicies, { metadata, spec }));
  },
  'sees the Secret change': ({ world }) =>
    edit(world, secrets, SECRET, { metadata: { annotations: { version: world.newId('v') } } }),
};

import { nodes, pods } from '../../../../src/api/builtin.js';
import { nodeReboots, rebootPolicies } from '../../../../src/api/reboot-resources.js';
import { leases } from '../../../../src/kube/lease.js';
import { SECOND } from '../../../../src/utils/duration.js';
import { keyOf } from '../../../../src/utils/kube-object.js';
import type { MergePatch } from '../../../../src/utils/merge-patch.js';
import { toMicroTimestamp, toSecondTimestamp, toTimestamp } from '../../../../src/utils/timestamp.js';
import { nodeLease } from '../../safety/node-lease.js';
import { BROKEN_SELECTOR } from '../../safety/planned-rules.js';
import { DUE_TAINT } from '../manifests.js';
import { loseNetwork } from '../world/network-plugin.js';
import { addPod } from '../world/workloads.js';
import type { World } from '../world/world.js';
import { edit, forceDelete, type Incident, type Incidents } from './incident.js';

/** Some things pass by themselves, and others last until the cluster is repaired. */
function perhapsLater(world: World, undo: () => void): void {
  if (world.random.chance(0.7)) world.within(SECOND, 50 * SECOND, () => world.isStormy && undo());
}

function somePolicy({ store, random }: World): { name: string } {
  return { name: random.pick(store.log(rebootPolicies).filter(({ previous }) => !previous)).key };
}

function editPolicy(spec: MergePatch, undo?: MergePatch): Incident {
  return ({ world }) => {
    const policy = somePolicy(world);
    edit(world, rebootPolicies, policy, { spec });
    if (undo) perhapsLater(world, () => edit(world, rebootPolicies, policy, { spec: undo }));
  };
}

function setPrometheus(state: World['prometheus']['state']): Incident {
  return ({ world }) => {
    if (world.prometheus.state !== state) world.prometheus = { state, since: world.now };
    perhapsLater(world, () => (world.prometheus = { state: 'quiet', since: world.now }));
  };
}

/** Does nothing if the Node has this mark, or has it on record as ours: nobody could then tell whose it is. */
function markAsPerson(key: string, patch: (taints: readonly object[]) => MergePatch): Incident {
  return ({ world }, { name }) => {
    const node = world.store.get(nodes, name);
    const isTaken = JSON.stringify([node?.metadata.annotations, node?.spec]).includes(key);
    if (node && !isTaken) world.store.patch(nodes, { name }, patch(node.spec?.taints ?? []));
  };
}

const AUTOSCALER = 'karpenter.sh/do-not-disrupt';
const OUT_OF_SERVICE = 'node.kubernetes.io/out-of-service';

export const NEEDS: Incidents = {
  'gets a new kernel': (_, machine) => machine.patch('kernel'),
  'gets a new containerd': (_, machine) => machine.patch('containerd'),
  'gets a new kernel, as all do': ({ world }) => world.machines.forEach((machine) => machine.patch('kernel')),
  'is asked to reboot': ({ world }, { name }) => {
    const { random } = world;
    const request = {
      id: world.newId('request'),
      force: random.chance(0.2) || null,
      ignoreSchedule: random.chance(0.3) || null,
    };
    edit(world, nodeReboots, { name }, { spec: { request } });
  },
};

export const PLANNED_INCIDENTS: Incidents = {
  ...NEEDS,
  'has its request cancelled': ({ world }, { name }) => edit(world, nodeReboots, { name }, { spec: { request: null } }),
  'is no longer due': (_, machine) => (machine.patches = []),
  'stays due after a reboot': (_, machine) => (machine.keepsPatches = true),
  'can no longer run its check': ({ world }, machine) => {
    machine.checkBrokenSince ??= world.now;
    perhapsLater(world, () => (machine.checkBrokenSince = undefined));
  },
  'is put on hold': ({ world }, { name }) => {
    edit(world, nodeReboots, { name }, { spec: { hold: true } });
    perhapsLater(world, () => edit(world, nodeReboots, { name }, { spec: { hold: null } }));
  },
  'is unlocked': ({ world }, { name }) =>
    edit(world, nodeReboots, { name }, { spec: { unlockedAt: toTimestamp(world.now) } }),
  'has its NodeReboot deleted': ({ world }, { name }) => world.store.delete(nodeReboots, { name }),
  'has its NodeReboot deleted by force': ({ world }, { name }) => forceDelete(world, nodeReboots, { name }),
  'loses its network for a while': ({ world }, { name }) => loseNetwork(world, name),
  'sees the policy paused': editPolicy({ paused: true }, { paused: false }),
  'sees the budget cut': editPolicy({ maxUnavailable: 1 }),
  'sees a selector of the policy spoilt': editPolicy(
    { blockers: { podSelectors: [BROKEN_SELECTOR] } },
    { blockers: { podSelectors: null } },
  ),
  'sees the policy deleted for a while': ({ world }) => {
    const metadata = somePolicy(world);
    const { spec } = world.store.get(rebootPolicies, metadata.name) ?? {};
    if (!world.store.delete(rebootPolicies, metadata)) return;
    world.within(10, 20 * SECOND, () => world.store.create(rebootPolicies, { metadata, spec }));
  },
  'sees Prometheus go down': setPrometheus('down'),
  'sees an alert': setPrometheus('alerting'),
  'gets a pod': ({ world }, { name }) => {
    const { metadata } = addPod(world, world.random.pick(['batch', 'batch', 'job', 'stray']), name);
    perhapsLater(world, () => world.store.delete(pods, metadata));
  },
  'is cordoned by a person': markAsPerson('cordon', () => ({ spec: { unschedulable: true } })),
  'is uncordoned by a person': ({ world }, { name }) => edit(world, nodes, { name }, { spec: { unschedulable: null } }),
  'is annotated by a person': markAsPerson(AUTOSCALER, () => ({ metadata: { annotations: { [AUTOSCALER]: 'true' } } })),
  'is tainted by a person': markAsPerson(DUE_TAINT, (taints) => ({
    spec: { taints: [...taints, { key: DUE_TAINT, effect: 'PreferNoSchedule' }] },
  })),
  'is put out of service by a person': (stage, machine) => {
    const taint = { key: OUT_OF_SERVICE, effect: 'NoExecute', timeAdded: toSecondTimestamp(stage.world.now) };
    markAsPerson(OUT_OF_SERVICE, (taints) => ({ spec: { taints: [...taints, taint] } }))(stage, machine);
  },
  'has its medik8s Lease taken by another operator': ({ world }, { name }) => {
    const metadata = nodeLease(name);
    const spec = { holderIdentity: 'maintenance', renewTime: toMicroTimestamp(world.now), leaseDurationSeconds: 40 };
    if (!world.store.get(leases, keyOf(metadata))) world.store.create(leases, { metadata, spec });
  },
};

import { secrets } from '../../../src/api/builtin.js';
import { remediationTemplates } from '../../../src/api/fencing-vocabulary.js';
import { rebootPolicies } from '../../../src/api/reboot-resources.js';
import { disruptionBudgets } from '../../../src/api/workloads.js';
import { HOUR, SECOND } from '../../../src/utils/duration.js';
import { RECORD_LOG_MESSAGE } from '../safety/records-rule.js';
import { type Rules, watchRules } from '../safety/rules.js';
import { guardStages } from '../safety/stage-rule.js';
import { collectGarbage } from './api/garbage-collector.js';
import { CHEAP_TIMING, createNamespaces, STOCK_TIMING } from './basics.js';
import { createHealthPolicies } from './health/policies.js';
import { runRival } from './health/rival.js';
import { fenceSpec, randomPolicy, rightPlugs, SECRET, TEMPLATE } from './manifests.js';
import { runControllerManager } from './world/controller-manager.js';
import { Devices, machineOfPlug, PASSWORD } from './world/devices.js';
import { keepGates } from './world/gate-keepers.js';
import { Machine } from './world/machine.js';
import { runNetworkPlugin } from './world/network-plugin.js';
import { Replica } from './world/replica.js';
import { runTools } from './world/requesters.js';
import { runTolerantWorkload } from './world/tolerant-workload.js';
import { runWorkloads } from './world/workloads.js';
import type { World } from './world/world.js';

/** A cluster that is ready for a story. */
export interface Stage {
  readonly world: World;
  readonly rules: Rules;
  readonly devices: Devices;
  readonly replicas: readonly Replica[];
}

const ZONES = ['east', 'west'];
const CONTROL_PLANE = { 'node-role.kubernetes.io/control-plane': '' };
const ETCD = { 'node-role.kubernetes.io/etcd': 'true' };
/** As kubeadm labels its nodes, and as k3s can. */
const ROLES = [
  [CONTROL_PLANE, CONTROL_PLANE, CONTROL_PLANE],
  [{ ...CONTROL_PLANE, ...ETCD }, ETCD, { ...CONTROL_PLANE, ...ETCD }],
  [ETCD, ETCD, CONTROL_PLANE, CONTROL_PLANE],
];

export function createSecret({ store }: World): void {
  store.create(secrets, { metadata: SECRET, data: { '--password': Buffer.from(PASSWORD).toString('base64') } });
}

function addMachines(world: World, rules: Rules): void {
  const { random } = world;
  const roles = random.maybe(0.3, random.pick(ROLES)) ?? [];
  const count = random.pick(world.hasHealth ? [2, 3, 4, 4, 5, 6, 7] : [2, 2, 3, 3, 3, 4]);
  for (const [index, name] of ['a', 'b', 'c', 'd', 'e', 'f', 'g'].slice(0, count).entries()) {
    const machine = new Machine(world, name, {
      zone: (world.hasStages ? ZONES[index] : undefined) ?? random.pick(ZONES),
      ...roles[index],
    });
    machine.onCommand = ({ sentAt }) => {
      rules.planned.commanding(machine, machine.journal?.claim.orderId, sentAt);
      rules.audit.commanding(machine, machine.journal?.claim.orderId);
    };
    world.machines.set(name, machine);
    if (Math.abs(machine.skewMs) > world.maxSkewMs) world.note(name, `has a clock that is ${machine.skewMs} ms ahead`);
    machine.comeUp();
  }
}

function createPolicies({ store, random, hasStages }: World): void {
  const after = hasStages ? [{ policy: 'east', soak: random.pick(['20s', '45s']) }] : undefined;
  store.create(rebootPolicies, { metadata: { name: 'all' }, spec: { ...randomPolicy(random), after } });
  if (!hasStages && !random.chance(0.3)) return;
  // With equal priorities the first name wins, so at priority 0 `east` gets no nodes.
  const priority = hasStages ? 1 : random.pick([0, 1, 1, 1]);
  const selection = { nodeSelector: { matchLabels: { zone: 'east' } }, priority };
  store.create(rebootPolicies, { metadata: { name: 'east' }, spec: { ...randomPolicy(random), ...selection } });
}

function configure(world: World): void {
  const { store, random } = world;
  createNamespaces(world);
  createSecret(world);
  createPolicies(world);
  const specs = store.all(rebootPolicies).map(({ spec }) => spec);
  const template = { spec: fenceSpec(world, 'escalation', rightPlugs(world)) };
  if (specs.some((spec) => spec?.escalation))
    store.create(remediationTemplates, { metadata: TEMPLATE, spec: { template } });
  const replicas = random.between(1, 3);
  runWorkloads(world, { replicas, plugin: specs.some((spec) => spec?.verify?.podSelectors) || random.chance(0.2) });
  if (random.chance(0.4)) runControllerManager(world);
  const spec = { minAvailable: replicas - 1, selector: { matchLabels: { app: 'web' } } };
  store.create(disruptionBudgets, { metadata: { namespace: 'default', name: 'web' }, spec });
  if (random.chance(0.25)) runTolerantWorkload(world, random.between(1, 3));
  collectGarbage(store, (sweep) => world.within(10, 3 * SECOND, sweep));
  keepGates(world);
  runNetworkPlugin(world);
}

function configureHealth(world: World): void {
  const { store, random } = world;
  createHealthPolicies(world);
  const firewalls = random.pick([0, 0, 0, 0.3, 1]);
  for (const machine of world.machines.values()) machine.isFirewalled = random.chance(firewalls);
  if (random.chance(0.3)) runRival(world);
  // So that some nodes are repaired with no RebootPolicy. The person creates it again at the end.
  if (random.chance(0.15)) store.delete(rebootPolicies, { name: 'all' });
}

export function setStage(world: World): Stage {
  const { random } = world;
  const rules = watchRules(world, {
    password: PASSWORD,
    machineOf: ({ spec }, node) => machineOfPlug(spec?.nodeparameters?.['--plug']?.[node]),
  });
  guardStages(world, () => world.count('orders after a soak'));
  world.onLog = (fields, message) => {
    rules.searchForSecret('the log', [fields, message]);
    if (message === RECORD_LOG_MESSAGE) rules.audit.logged((fields as { record: string }).record);
  };
  world.maxSkewMs = random.pick([0, 0, 300, 3 * SECOND]);
  world.leaseSeconds = random.pick([40, 40, 40, 40, 40, 40, 120, 320]);
  world.hasVirtualMachines = random.chance(0.12);
  world.hasUuids = random.chance(0.3);
  addMachines(world, rules);
  configure(world);
  if (world.hasHealth) configureHealth(world);
  if (world.hasMaintenance) runTools(world);
  const devices = new Devices(world, rules);
  const brakes = {
    maxConcurrent: random.pick([0, 0, 0, 1]),
    maxPerNode: random.pick([0, 0, 0, 2]),
    perNodePeriodMs: HOUR,
  };
  const count = random.between(1, 2);
  // Silence is counted in full only with the stock timing.
  const timings = world.hasHealth && random.chance(0.5) ? [STOCK_TIMING] : [STOCK_TIMING, CHEAP_TIMING, CHEAP_TIMING];
  const setup = { timing: random.pick(timings), inCluster: count > 1 && random.chance(0.3) };
  const replicas = Array.from({ length: count }, () => {
    return new Replica(world, { ...setup, fencing: (process) => ({ ...devices.accessOf(process), brakes }) });
  });
  for (const replica of replicas) world.within(3 * SECOND, 5 * SECOND, () => replica.start());
  return { world, rules, devices, replicas };
}

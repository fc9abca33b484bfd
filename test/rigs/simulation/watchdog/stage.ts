import { nodes } from '../../../../src/api/builtin.js';
import { remediationTemplates } from '../../../../src/api/fencing-vocabulary.js';
import { healthPolicies } from '../../../../src/api/health-vocabulary.js';
import { DEFAULT_NAMESPACE } from '../../../../src/api/install.js';
import { maintenanceRequests } from '../../../../src/api/maintenance-vocabulary.js';
import { nodeReboots, rebootPolicies } from '../../../../src/api/reboot-resources.js';
import type { RemediationSpec } from '../../../../src/api/remediation.js';
import { WATCHDOG_AGENT } from '../../../../src/api/watchdog-vocabulary.js';
import { SECOND } from '../../../../src/utils/duration.js';
import { saysReady } from '../../safety/maintenance-rule.js';
import { collectGarbage } from '../api/garbage-collector.js';
import { CHEAP_TIMING, createNamespaces, STOCK_TIMING } from '../basics.js';
import { rightPlugs } from '../manifests.js';
import { AGENT } from '../world/devices.js';
import { runWorkloads } from '../world/workloads.js';
import { GuardedMachine } from './machine.js';
import { Network } from './network.js';
import { Operator, type Part } from './operator.js';
import type { Site } from './site.js';

/** A cluster with watchdogs that is ready for a story. */
export interface Stage {
  readonly world: Site;
  readonly network: Network;
  readonly machines: ReadonlyMap<string, GuardedMachine>;
  readonly replicas: readonly Operator[];
  readonly parts: readonly Part[];
}

/** The watchdog is the main device, or the fallback behind a BMC. */
export function fenceSpec(world: Site): RemediationSpec {
  const { random } = world;
  const watchdog = { agent: WATCHDOG_AGENT };
  const bmc = { agent: AGENT, nodeparameters: { '--plug': rightPlugs(world) }, fallbacks: [{ devices: [watchdog] }] };
  return {
    ...(random.chance(0.25) ? bmc : watchdog),
    remediationStrategy: random.pick(['ResourceDeletion', 'OutOfServiceTaint'] as const),
    retrycount: random.between(1, 3),
    retryinterval: random.pick(['1s', '1s', '3s', '15s']),
    timeout: '15s',
  };
}

/** Stands in for the reboot controller, in seeds that need nothing else of it. */
function keepNodeReboots(world: Site): void {
  const { store } = world;
  const create = (name: string): void => {
    const uid = store.get(nodes, name)?.metadata.uid;
    if (uid === undefined || store.get(nodeReboots, name)) return;
    store.create(nodeReboots, { metadata: { name, ownerReferences: [{ apiVersion: 'v1', kind: 'Node', name, uid }] } });
  };
  store.listen(nodes, ({ key, before }) => before ?? world.within(5, 50, () => create(key)));
  store.listen(nodeReboots, ({ key, now }) => now ?? world.within(5, 3 * SECOND, () => create(key)));
}

/** Whoever is given a node shuts it down. */
function runTools({ world, machines }: Stage): void {
  world.store.listen(maintenanceRequests, ({ now, before }) => {
    if (!now || !saysReady(now) || before?.status?.readyAt) return;
    world.count('maintenances');
    machines.get(now.spec.nodeName)?.shutDown();
    world.within(SECOND, 20 * SECOND, () => world.store.delete(maintenanceRequests, now.metadata));
  });
}

function createHealthPolicy(world: Site): void {
  const metadata = { namespace: DEFAULT_NAMESPACE, name: 'watchdog' };
  world.store.create(remediationTemplates, { metadata, spec: { template: { spec: fenceSpec(world) } } });
  const spec = { fenceTemplates: [metadata], silence: { after: '15s' }, maxUnhealthy: '50%', coolDown: '20s' };
  world.store.create(healthPolicies, { metadata: { name: 'all' }, spec });
}

export function setStage(world: Site, parts: readonly Part[]): Stage {
  const { store, random } = world;
  world.maxSkewMs = random.pick([0, 0, 300, 3 * SECOND]);
  createNamespaces(world);
  const network = new Network(world);
  const names = ['a', 'b', 'c', 'd', 'e'].slice(0, random.pick([3, 3, 3, 4, 4, 5]));
  // A node that is only a witness is far cheaper to simulate.
  const withWatchdog = random.pick([1, 2, 2, names.length]);
  const machines = new Map(
    names.map((name, at) => [name, new GuardedMachine(world, network, name, at < withWatchdog)]),
  );
  for (const [name, machine] of machines) world.machines.set(name, machine);
  const count = random.pick([1, 1, 2]);
  const setup = {
    timing: parts.includes('health') || random.chance(0.2) ? STOCK_TIMING : CHEAP_TIMING,
    inCluster: false,
  };
  const replicas = Array.from({ length: count }, () => new Operator(world, setup, parts));
  const stage = { world, network, machines, replicas, parts };
  collectGarbage(store, (sweep) => world.within(10, 3 * SECOND, sweep));
  if (parts.includes('reboots')) {
    store.create(rebootPolicies, { metadata: { name: 'all' }, spec: { rebootTimeout: '80s', maxFailures: 5 } });
    runWorkloads(world, { replicas: 1, plugin: false });
  } else keepNodeReboots(world);
  if (parts.includes('maintenance')) runTools(stage);
  if (parts.includes('health')) createHealthPolicy(world);
  for (const machine of machines.values()) machine.comeUp();
  for (const replica of replicas) world.within(3 * SECOND, 4 * SECOND, () => replica.start());
  return stage;
}

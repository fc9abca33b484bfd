import { remediationTemplates } from '../../../../src/api/fencing-vocabulary.js';
import type { HealthPolicy } from '../../../../src/api/health-policy.js';
import { healthPolicies } from '../../../../src/api/health-vocabulary.js';
import { DEFAULT_NAMESPACE } from '../../../../src/api/install.js';
import type { Random } from '../../random.js';
import { fenceSpec } from '../manifests.js';
import { HEALTH_USER } from '../world/devices.js';
import { UNIT } from '../world/host.js';
import { SICK } from '../world/reporter.js';
import type { World } from '../world/world.js';

export const HEALTH_TEMPLATE = { namespace: DEFAULT_NAMESPACE, name: 'health' };

type Spec = NonNullable<HealthPolicy['spec']>;
type Rule = NonNullable<Spec['conditions']>[number];

const LADDERS = [
  ['Restart'],
  ['Reboot'],
  ['Fence'],
  ['Restart', 'Reboot'],
  ['Reboot', 'Fence'],
  ['Fence', 'Fence'],
  ['Restart', 'Reboot', 'Fence'],
] as const;

function randomRule(random: Random, condition: Pick<Rule, 'type' | 'status' | 'staleAfter'>, rungs: number): Rule {
  const repairs = random.pick(LADDERS.filter(({ length }) => length <= rungs)).map((type) => {
    return { type, unit: type === 'Restart' ? UNIT : undefined, timeout: random.pick(['10s', '30s']) };
  });
  return { ...condition, for: random.pick(['0s', '10s', '30s']), ignoreSchedule: random.chance(0.5), repairs };
}

function randomSpec(random: Random): Spec {
  const count = random.pick([1, 1, 2, 3]);
  const sick = { type: SICK, status: 'True', staleAfter: random.pick(['90s', '15m', '0s']) } as const;
  const notReady = { type: 'Ready', status: 'False', staleAfter: '0s' } as const;
  const conditions = [random.maybe(0.8, sick), random.maybe(0.25, notReady)].filter((each) => each !== undefined);
  return {
    paused: random.chance(0.04),
    dryRun: random.chance(0.04),
    fenceTemplates: [{ name: HEALTH_TEMPLATE.name }],
    silence: random.maybe(0.9, { after: random.pick(['15s', '15s', '15s', '20s', '30s', '60s', '90s']) }),
    conditions: conditions.map((condition) => randomRule(random, condition, count)),
    maxUnhealthy: random.pick(['20%', '20%', '34%', '50%', 1, 2]),
    topologyKey: random.maybe(0.25, 'zone'),
    coolDown: random.pick(['20s', '60s']),
    maxRepairs: { count },
  };
}

export function createHealthPolicies(world: World): void {
  const { store, random } = world;
  const names = [...world.machines.keys()];
  const uncovered = random.maybe(0.1, random.pick(names));
  const plugs = Object.fromEntries(names.filter((name) => name !== uncovered).map((name) => [name, name]));
  const template = { spec: fenceSpec(world, HEALTH_USER, plugs) };
  store.create(remediationTemplates, { metadata: HEALTH_TEMPLATE, spec: { template } });
  store.create(healthPolicies, { metadata: { name: 'all' }, spec: randomSpec(random) });
  if (!random.chance(0.25)) return;
  const selection = { nodeSelector: { matchLabels: { zone: 'east' } }, priority: 1 };
  store.create(healthPolicies, { metadata: { name: 'east' }, spec: { ...randomSpec(random), ...selection } });
}

import { remediations } from '../../../src/api/fencing-vocabulary.js';
import { nodeReboots, rebootPolicies } from '../../../src/api/reboot-resources.js';
import { targetNodeName } from '../../../src/api/remediation-state.js';
import { MINUTE, SECOND } from '../../../src/utils/duration.js';
import type { Random } from '../random.js';
import type { Author } from '../safety/history.js';
import { CLUSTER_INCIDENTS } from './incidents/cluster.js';
import { FENCES, FENCING_INCIDENTS } from './incidents/fencing.js';
import { FALSE_ALARMS, FAULTS, HEALTH_INCIDENTS } from './incidents/health.js';
import type { Incidents } from './incidents/incident.js';
import { MAINTENANCE_INCIDENTS, REQUESTS } from './incidents/maintenance.js';
import { NEEDS, PLANNED_INCIDENTS } from './incidents/planned.js';
import { ROLLOUTS, STAGE_INCIDENTS } from './incidents/stages.js';
import type { Stage } from './stage.js';
import { CALM, type Weather } from './world/surroundings.js';

const THEMES = [
  { work: [NEEDS], trouble: [PLANNED_INCIDENTS, PLANNED_INCIDENTS, CLUSTER_INCIDENTS] },
  { work: [FENCES], trouble: [FENCING_INCIDENTS, FENCING_INCIDENTS, CLUSTER_INCIDENTS] },
  { work: [NEEDS, FENCES], trouble: [PLANNED_INCIDENTS, FENCING_INCIDENTS, CLUSTER_INCIDENTS] },
];

const HEALTH_THEMES = [
  { work: [FALSE_ALARMS], trouble: [FALSE_ALARMS, HEALTH_INCIDENTS, CLUSTER_INCIDENTS] },
  { work: [FAULTS], trouble: [FALSE_ALARMS, HEALTH_INCIDENTS, CLUSTER_INCIDENTS] },
  { work: [FAULTS], trouble: [HEALTH_INCIDENTS, FENCING_INCIDENTS, CLUSTER_INCIDENTS] },
  { work: [NEEDS, FAULTS], trouble: [HEALTH_INCIDENTS, PLANNED_INCIDENTS, CLUSTER_INCIDENTS] },
];

type Theme = (typeof THEMES)[number];

function withMaintenance({ work, trouble }: Theme): Theme {
  return { work: [...work, REQUESTS], trouble: [...trouble, MAINTENANCE_INCIDENTS, PLANNED_INCIDENTS] };
}

function withStages({ work, trouble }: Theme): Theme {
  return { work: [...work, ROLLOUTS], trouble: [...trouble, STAGE_INCIDENTS, STAGE_INCIDENTS, STAGE_INCIDENTS] };
}

/** Each run has only some kinds of fault, so that the rare paths of each are reached. */
function randomWeather(random: Random): Weather {
  const some = (...rates: number[]): number => (random.chance(0.45) ? random.pick(rates) : 0);
  return {
    badRequests: some(0.005, 0.02, 0.08),
    badWatches: some(0.005, 0.02, 0.06),
    crashes: some(0.002, 0.01, 0.02),
    freezes: some(0.002, 0.01),
    badHosts: some(0.1, 0.4),
    badDevices: some(0.1, 0.3, 0.6),
  };
}

/** Gives the cluster work, and lets things go wrong, for up to three minutes. */
export async function storm(stage: Stage): Promise<void> {
  const { world } = stage;
  const { random, store } = world;
  const strike = (incidents: Incidents, name = random.pick([...world.machines.keys()])): void => {
    const [what, incident] = random.pick(Object.entries(incidents));
    const machine = world.machines.get(name);
    if (!machine || !world.isStormy) return;
    world.note(name, what.toUpperCase());
    world.count('incidents');
    incident(stage, machine);
  };
  const base = random.pick(world.hasHealth ? HEALTH_THEMES : THEMES);
  const staged = world.hasStages ? withStages(base) : base;
  const theme = world.hasMaintenance ? withMaintenance(staged) : staged;
  const durationMs = random.between(30, 180) * SECOND;
  for (const work of theme.work) {
    for (let count = random.between(1, 2); count > 0; count--) world.within(0, durationMs / 4, () => strike(work));
  }
  for (let count = random.between(0, 6); count > 0; count--) {
    world.within(0, durationMs, () => strike(random.pick(theme.trouble)));
  }
  const closing = store.all(rebootPolicies).at(-1)?.spec?.schedule?.windows?.[0]?.end;
  // So that the window closes on work in hand.
  if (closing)
    world.loop.after(Number(closing.slice(-2)) * MINUTE - random.between(7, 25) * SECOND, () => strike(NEEDS));
  // The moments between one step and the next are far too short to be hit by chance.
  const eagerness = random.pick([0, 0.05, 0.15]);
  const ambush = (name: string | undefined, { role }: Author): void => {
    if (role === 'world' || !world.isStormy || !random.chance(eagerness)) return;
    world.within(0, random.pick([10, 50, 2 * SECOND]), () => strike(random.pick(theme.trouble), name));
  };
  store.listen(
    nodeReboots,
    ({ key, now, author }) => (now?.status?.work ?? now?.status?.health) && ambush(key, author),
  );
  store.listen(remediations, ({ now, author }) => now && ambush(targetNodeName(now), author));
  world.weather = randomWeather(random);
  world.note('weather', 'turns bad', world.weather);
  await world.loop.runFor(durationMs);
  world.weather = CALM;
  world.note('weather', 'is calm');
}

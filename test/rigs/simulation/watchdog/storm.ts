import { nodeReboots } from '../../../../src/api/reboot-resources.js';
import { SECOND } from '../../../../src/utils/duration.js';
import type { Random } from '../../random.js';
import { CALM, type Weather } from '../world/surroundings.js';
import {
  AMNESIA,
  BLIND_FENCE,
  CHANGES,
  DEATHS,
  FAULTS,
  FENCES,
  givePod,
  type Incidents,
  LEADER_FAULTS,
  OUTAGES,
  PLANNED,
} from './incidents.js';
import type { Part } from './operator.js';
import { type Hazards, NO_HAZARDS } from './site.js';
import type { Stage } from './stage.js';

interface Theme {
  readonly name: string;
  /** Out of 100 seeds. */
  readonly share: number;
  readonly parts: readonly Part[];
  readonly work: Incidents;
  readonly trouble: readonly Incidents[];
  /** What the weather may strike. */
  readonly weather: 'nothing' | 'the API' | 'all';
}

const ALL_TROUBLE = [FAULTS, FAULTS, FAULTS, CHANGES, CHANGES, LEADER_FAULTS, OUTAGES];
const PLANNING: readonly Part[] = ['reboots', 'maintenance'];

const THEMES: readonly Theme[] = [
  { name: 'outages', share: 33, parts: [], work: CHANGES, trouble: [OUTAGES, OUTAGES, CHANGES], weather: 'the API' },
  { name: 'faults', share: 8, parts: [], work: FAULTS, trouble: ALL_TROUBLE, weather: 'all' },
  { name: 'upgrades alone', share: 5, parts: [], work: CHANGES, trouble: [CHANGES], weather: 'nothing' },
  { name: 'planned work alone', share: 2, parts: PLANNING, work: PLANNED, trouble: [PLANNED], weather: 'nothing' },
  {
    ...{ name: 'planned work in outages', share: 3, parts: PLANNING, work: PLANNED },
    ...{ trouble: [OUTAGES, CHANGES, LEADER_FAULTS], weather: 'the API' },
  },
  { name: 'fences', share: 22, parts: ['fencing'], work: FENCES, trouble: [...ALL_TROUBLE, FENCES], weather: 'all' },
  {
    name: 'fences that the node hears nothing of',
    share: 22,
    parts: ['fencing'],
    work: BLIND_FENCE,
    trouble: ALL_TROUBLE,
    weather: 'all',
  },
  {
    ...{ name: 'fences in planned work', share: 2, parts: ['fencing', ...PLANNING], work: FENCES },
    ...{ trouble: [...ALL_TROUBLE, PLANNED, PLANNED, PLANNED], weather: 'all' },
  },
  {
    ...{ name: 'a HealthPolicy', share: 3, parts: ['fencing', 'reboots', 'health'], work: DEATHS },
    ...{ trouble: ALL_TROUBLE, weather: 'all' },
  },
];

export function randomTheme(random: Random): Theme {
  return random.pick(THEMES.flatMap((theme) => Array<Theme>(theme.share).fill(theme)));
}

/** Each run has only some kinds of fault, so that the rare paths of each are reached. */
function randomWeather(random: Random, strikes: Theme['weather']): { weather: Weather; hazards: Hazards } {
  const some = (...rates: number[]): number => (random.chance(0.3) ? random.pick(rates) : 0);
  const ofApi = strikes === 'nothing' ? {} : { badRequests: some(0.02, 0.1, 0.3), badWatches: some(0.02, 0.1, 0.3) };
  if (strikes !== 'all') {
    return { weather: { ...CALM, ...ofApi }, hazards: { ...NO_HAZARDS, falseDatagrams: some(0.1) } };
  }
  return {
    weather: { ...CALM, ...ofApi, crashes: some(0.002, 0.01), freezes: some(0.002, 0.01) },
    hazards: {
      ...{ stalls: some(0.005, 0.05), badDisks: some(0.2, 0.7), falseDatagrams: some(0.1, 0.7) },
      ...{ lostDatagrams: some(0.05, 0.4), lateDatagrams: some(0.1, 0.8, 1) },
    },
  };
}

/** Gives the cluster work, and lets things go wrong, for up to a minute. Many faults last longer. */
export async function storm(stage: Stage, theme: Theme): Promise<void> {
  const { world, machines } = stage;
  const { random } = world;
  const strike = (incidents: Incidents, name = random.pick([...machines.keys()])): void => {
    const [what, incident] = random.pick(Object.entries(incidents));
    const machine = machines.get(name);
    if (!machine || !world.isStormy) return;
    world.note(name, what.toUpperCase());
    world.count('incidents');
    if (incidents === DEATHS) givePod(stage, machine);
    incident(stage, machine);
  };
  // With no fence or planned work to come, the storm may begin before the nodes are armed.
  await world.loop.runFor(random.between(theme.parts.length > 0 ? 8 * SECOND : 0, 10 * SECOND));
  const durationMs = random.between(10, theme.parts.includes('fencing') ? 60 : 20) * SECOND;
  world.within(0, 2 * SECOND, () => strike(theme.work, random.maybe(theme.work === CHANGES ? 0.5 : 0.9, 'a')));
  for (let count = random.between(0, 3); count > 0; count--) {
    world.within(0, durationMs, () => strike(random.pick(theme.trouble)));
  }
  const eagerness = { step: random.pick([0, 0.1, 0.3]), order: 0.25, refusal: random.pick([0, 0, 0.7]) };
  let ambushes = 3;
  world.onMoment = (node, moment) => {
    if (!world.isStormy || ambushes === 0 || !random.chance(eagerness[moment])) return;
    ambushes--;
    const incidents = moment === 'refusal' && random.chance(0.7) ? AMNESIA : random.pick(theme.trouble);
    world.within(0, random.pick([0, 10, 50, 2 * SECOND]), () => strike(incidents, node));
  };
  world.store.listen(nodeReboots, ({ key, now, before }) => {
    const [was, is] = [before, now].map((one) => one?.status?.agent?.watchdog);
    if ((is?.witness?.refused?.length ?? 0) > (was?.witness?.refused?.length ?? 0)) world.onMoment(key, 'refusal');
    if (is?.arming && was?.arming && is.arming.witnesses !== was.arming.witnesses) world.count('changes of witnesses');
  });
  Object.assign(world, randomWeather(random, theme.weather));
  world.note('weather', 'turns bad', { ...world.weather, ...world.hazards });
  await world.loop.runFor(durationMs);
  Object.assign(world, { weather: CALM, hazards: NO_HAZARDS });
  world.note('weather', 'is calm');
}

import { SECOND } from '../../../src/utils/duration.js';
import { messageOf } from '../../../src/utils/errors.js';
import type { Violation } from '../safety/evidence.js';
import type { Excuse } from '../safety/excuses.js';
import { aftermath } from './aftermath.js';
import { START } from './event-loop.js';
import { watchBounds } from './health/bounds-rule.js';
import { watchStarts } from './health/start-rule.js';
import { watchPower } from './power-rule.js';
import { setStage } from './stage.js';
import { storm } from './storm.js';
import type { Trace } from './trace.js';
import { World } from './world/world.js';

export interface Outcome {
  readonly violation: Violation | undefined;
  readonly counts: ReadonlyMap<string, number>;
  readonly excuses: ReadonlyMap<Excuse, number>;
  readonly steps: number;
  readonly simulatedMs: number;
}

/** Lets the story run. What it throws counts as a violation, and so does a request that the API server calls invalid. */
export async function outcomeOf(world: World, story: () => Promise<void>): Promise<Outcome> {
  world.onInvalidRequest = ({ message }) => world.violate('Error', `the API server refused a request: ${message}`);
  try {
    await story();
  } catch (error) {
    world.violate('Error', error instanceof Error ? (error.stack ?? error.message) : messageOf(error));
  }
  const { violation, counts, excuses, loop } = world;
  return { violation, counts, excuses, steps: loop.steps, simulatedMs: loop.now - START };
}

/** One run: a cluster, a storm and its aftermath, all of which follow from the seed. */
export function simulate(seed: number, trace?: Trace): Promise<Outcome> {
  const world = new World(seed, trace);
  return outcomeOf(world, async () => {
    const stage = setStage(world);
    watchPower(stage);
    if (world.hasHealth) for (const watch of [watchStarts, watchBounds]) watch(stage);
    await world.loop.runFor((world.hasHealth ? world.random.pick([6, 20, 20]) : 6) * SECOND);
    await storm(stage);
    await aftermath(stage);
    const leader = stage.replicas.find(({ isLeading }) => isLeading);
    stage.rules.searchForSecret('the metrics', await leader?.registry?.getMetricsAsJSON());
  });
}

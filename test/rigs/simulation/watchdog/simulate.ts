import { type Outcome, outcomeOf } from '../simulate.js';
import type { Trace } from '../trace.js';
import { aftermath } from './aftermath.js';
import { watchReleases } from './release-rule.js';
import { watchResets } from './reset-rule.js';
import { Site } from './site.js';
import { setStage } from './stage.js';
import { randomTheme, storm } from './storm.js';

/** One run of a cluster with watchdogs. These seeds are a family of their own. */
export function simulateWatchdogs(seed: number, trace?: Trace): Promise<Outcome> {
  const world = new Site(seed, trace);
  return outcomeOf(world, async () => {
    const theme = randomTheme(world.random);
    world.note('the story', `is about ${theme.name}`);
    world.count(`seeds about ${theme.name}`);
    const stage = setStage(world, theme.parts);
    watchResets(stage);
    watchReleases(stage);
    await storm(stage, theme);
    await aftermath(stage);
  });
}

import { MINUTE } from '../../../src/utils/duration.js';
import type { Rule } from '../safety/rule.js';
import type { World } from './world/world.js';

/** Gives a function that runs the world until nothing is amiss. What is still amiss after the limit breaks the rule. */
export function untilRight(lookEveryMs: number) {
  return async (world: World, rule: Rule, limitMs: number, amiss: () => string[]): Promise<void> => {
    const end = world.now + limitMs;
    while (!world.violation) {
      const found = amiss();
      if (found.length === 0) return;
      if (world.now >= end) world.violate(rule, `after ${limitMs / MINUTE} calm minutes: ${found.join('; ')}`);
      await world.loop.runFor(lookEveryMs);
    }
  };
}

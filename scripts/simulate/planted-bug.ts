import type { Rule } from '../../test/rigs/safety/rule.js';

interface Edit {
  readonly file: string;
  readonly right: string;
  readonly wrong: string;
}

/** A change to the product that breaks a rule. It is made only in the simulation's own bundle. */
export interface PlantedBug extends Edit {
  readonly rule: Rule;
  /** For a bug that a second guard would stop. */
  readonly also?: readonly Edit[];
}

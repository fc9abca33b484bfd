import type { Evidence } from '../../safety/evidence.js';
import type { Machine } from './machine.js';
import { Surroundings } from './surroundings.js';

/** The machines of one run, and all that surrounds them. */
export class World extends Surroundings implements Evidence {
  /** By the name of their Node. */
  readonly machines = new Map<string, Machine>();
}

import { FENCING_PROGRAMS } from '../../../src/lab/install/system-packages.js';
import { Image } from './images.js';
import type { Supplies } from './sandbox.js';
import { nodeSystem } from './systems.js';

export const NODE_SUPPLIES: Supplies = { programs: FENCING_PROGRAMS, images: Object.values(Image), system: nodeSystem };

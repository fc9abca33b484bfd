import { FENCING_PROGRAMS } from '../../../src/lab/install/system-packages.js';
import { Image } from './images.js';
import { publishReleases } from './releases.js';
import type { Supplies } from './sandbox.js';
import { nodeSystem } from './systems.js';

export const NODE_SUPPLIES: Supplies = {
  programs: FENCING_PROGRAMS,
  images: [Image.idle],
  publish: publishReleases,
  system: nodeSystem,
};

import type { KindDefinition } from './kind.js';

/** Every kind that we define. */
export const kinds: readonly KindDefinition[] = [];

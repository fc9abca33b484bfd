import type { Situation } from './explanation.js';

export type Words = readonly ['rekindle' | 'kubectl', ...string[]];

/** Those that only look come first, so that the output ends with the one that acts. */
export type Suggestion = readonly [kind: 'look' | 'act', purpose: string, words: Words];
export type Advice = (situation: Situation) => readonly Suggestion[];

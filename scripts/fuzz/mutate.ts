import type { Random } from '../../test/rigs/random.js';

/** More than Kubernetes stores in one field of ours, or in one Secret. */
const MAX_LENGTH = 2 ** 20;

const TOKENS = [
  ...Array.from(' \t\r\n\0\u001b\u007f\u0085\u00a0\u2028\ufeff"\'`\\/%&=,:;@#?!*+-.0(){}[]<>$µİ😀'),
  ...['\ud800', '{{', '}}', '%0a', '%zz', '%s', '..', '1e999', '9'.repeat(20), '__proto__', 'constructor', 'null'],
];

/** A few random edits of one sample. Some repeat a piece so often that a slow pattern shows. */
export function mutate(random: Random, samples: readonly string[]): string {
  let text = random.pick(samples);
  for (let edits = random.between(1, 4); edits > 0; edits--) {
    const start = random.between(0, text.length);
    const end = Math.min(text.length, start + random.between(0, 6));
    const other = random.pick(samples);
    const piece = random.pick([
      random.pick(TOKENS),
      text.slice(start, end),
      other.slice(random.between(0, other.length)),
      '',
    ]);
    const times = random.chance(0.01) ? 2 ** random.between(1, 20) : 1;
    const inserted = piece.repeat(Math.min(times, Math.ceil(MAX_LENGTH / (piece.length + 1))));
    text = (text.slice(0, start) + inserted + text.slice(random.pick([start, end]))).slice(0, MAX_LENGTH);
  }
  return text;
}

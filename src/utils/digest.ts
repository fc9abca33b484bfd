import { createHash } from 'node:crypto';

/** Twelve hexadecimal digits that stand for these texts. */
export function digest(parts: readonly string[]): string {
  return createHash('sha256').update(parts.join('\n')).digest('hex').slice(0, 12);
}

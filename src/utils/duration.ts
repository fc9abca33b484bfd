export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const UNIT_MS: Readonly<Record<string, number>> = {
  ns: 1e-6,
  us: 1e-3,
  µs: 1e-3,
  μs: 1e-3,
  ms: 1,
  s: SECOND,
  m: MINUTE,
  h: HOUR,
  d: DAY,
};
const PART = /(\d+(?:\.\d*)?|\.\d+)(ns|us|µs|μs|ms|s|m|h|d)/gy;
const MAX_LENGTH = 64;
// Go's own limit: nanoseconds in 63 bits, about 292 years.
const MAX_MS = 2 ** 63 / 1e6;

/** Milliseconds of a duration such as `90s`, `1h30m` or `14d`; undefined if it is not one, or is negative. */
export function parseDuration(text: string): number | undefined {
  if (text === '0') return 0;
  if (text === '' || text.length > MAX_LENGTH) return undefined;
  let total = 0;
  let consumed = 0;
  // `matchAll` would copy the expression each time.
  for (let part = PART.exec(text); part; part = PART.exec(text)) {
    total += Number(part[1]) * (UNIT_MS[part[2] ?? ''] ?? NaN);
    consumed = PART.lastIndex;
  }
  if (consumed !== text.length || total > MAX_MS) return undefined;
  // Whole nanoseconds, as in Go: in binary, 1.1 times 1000 is a little more than 1100.
  return Number.isInteger(total) ? total : Number(total.toFixed(6));
}

/** For what other programs read too. Go has no days. */
export function parseGoDuration(text: string): number | undefined {
  return text.includes('d') ? undefined : parseDuration(text);
}

/** The same duration in a spelling that Go reads. */
export function toGoDuration(text: string): string {
  return text.includes('d') ? formatDuration(parseDuration(text) ?? 0) : text;
}

/** The shortest Go spelling, to the millisecond: `1h30m`, `2.5s`. */
export function formatDuration(ms: number): string {
  const whole = Math.max(0, Math.round(ms));
  const parts = [
    [Math.floor(whole / HOUR), 'h'],
    [Math.floor((whole % HOUR) / MINUTE), 'm'],
    [(whole % MINUTE) / SECOND, 's'],
  ] as const;
  return parts.map(([amount, unit]) => (amount > 0 ? `${amount}${unit}` : '')).join('') || '0s';
}

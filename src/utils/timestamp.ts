/** RFC 3339 in UTC with milliseconds, for deadlines. */
export function toTimestamp(ms: number): string {
  return new Date(Math.ceil(ms)).toISOString();
}

/** RFC 3339 to the second, as Kubernetes writes most times. */
export function toSecondTimestamp(ms: number): string {
  return new Date(ms).toISOString().replace(/\.\d+Z$/, 'Z');
}

/** A Lease refuses times without exactly six fraction digits. */
export function toMicroTimestamp(ms: number): string {
  return new Date(ms).toISOString().replace('Z', '000Z');
}

export function parseTimestamp(text: string | undefined): number | undefined {
  const ms = Date.parse(text ?? '');
  return Number.isNaN(ms) ? undefined : ms;
}

/** RFC 3339 in UTC with milliseconds, for deadlines. */
export function toTimestamp(ms: number): string {
  return new Date(Math.ceil(ms)).toISOString();
}

/** RFC 3339 to the second, as Kubernetes writes most times. */
export function toSecondTimestamp(ms: number): string {
  return `${new Date(ms).toISOString().slice(0, -'.000Z'.length)}Z`;
}

/** A Lease refuses times without exactly six fraction digits. */
export function toMicroTimestamp(ms: number): string {
  return new Date(ms).toISOString().replace('Z', '000Z');
}

export function parseTimestamp(text: string | undefined): number | undefined {
  // Left to itself, Date.parse finds a date in almost anything that holds a number.
  const ms = text !== undefined && /^\d{4}-\d\d-\d\d/.test(text) ? Date.parse(text) : NaN;
  return Number.isNaN(ms) ? undefined : ms;
}

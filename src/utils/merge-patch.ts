export type MergePatch = Readonly<Record<string, unknown>>;

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Equality as the API server sees it: key order and undefined members do not count. */
export function sameJson(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((item, i) => sameJson(item, b[i]));
  if (!isRecord(a) || !isRecord(b)) return false;
  return (
    Object.keys(a).every((key) => sameJson(a[key], b[key])) &&
    Object.keys(b).every((key) => b[key] === undefined || a[key] !== undefined)
  );
}

/** The JSON merge patch (RFC 7386) that turns `before` into `after`; undefined if they are equal. */
export function mergePatch(before: object, after: object): MergePatch | undefined {
  const [from, to] = [
    new Map<string, unknown>(Object.entries(before)),
    new Map<string, unknown>(Object.entries(after)),
  ];
  const changes: [string, unknown][] = [];
  for (const key of new Set([...from.keys(), ...to.keys()])) {
    const [old, next] = [from.get(key), to.get(key)];
    if (sameJson(old, next)) continue;
    changes.push([key, isRecord(old) && isRecord(next) ? mergePatch(old, next) : (next ?? null)]);
  }
  return changes.length > 0 ? Object.fromEntries(changes) : undefined;
}

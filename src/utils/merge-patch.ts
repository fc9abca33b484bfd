export type MergePatch = Readonly<Record<string, unknown>>;

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Nothing, for what is not an object. */
export function fieldsOf(value: unknown): Readonly<Record<string, unknown>> {
  return isRecord(value) ? value : {};
}

/** A label or a node may be named `constructor`, and the server stores no null member. */
function member(record: Record<string, unknown>, key: string): unknown {
  return Object.hasOwn(record, key) ? (record[key] ?? undefined) : undefined;
}

/** Equality as the API server sees it: key order, and members that are undefined or null, do not count. */
export function sameJson(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((item, i) => sameJson(item, b[i]));
  if (!isRecord(a) || !isRecord(b)) return false;
  return (
    Object.keys(a).every((key) => sameJson(member(a, key), member(b, key))) &&
    Object.keys(b).every((key) => member(b, key) === undefined || member(a, key) !== undefined)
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
    const [old, next] = [from.get(key) ?? undefined, to.get(key) ?? undefined];
    if (sameJson(old, next)) continue;
    changes.push([key, isRecord(old) && isRecord(next) ? mergePatch(old, next) : (next ?? null)]);
  }
  return changes.length > 0 ? Object.fromEntries(changes) : undefined;
}

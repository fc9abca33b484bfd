export type MergePatch = Readonly<Record<string, unknown>>;

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Nothing, for what is not an object. */
export function fieldsOf(value: unknown): Readonly<Record<string, unknown>> {
  return isRecord(value) ? value : {};
}

/** A label or a node may be named `constructor`, and the server stores no null member. */
function member(record: object, key: string): unknown {
  return Object.hasOwn(record, key) ? ((record as MergePatch)[key] ?? undefined) : undefined;
}

/** Equality as the API server sees it: key order, and members that are undefined or null, do not count. */
export function sameJson(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((item, i) => sameJson(item, b[i]));
  if (!isRecord(a) || !isRecord(b)) return false;
  for (const key of Object.keys(a)) if (!sameJson(a[key] ?? undefined, member(b, key))) return false;
  return Object.keys(b).every((key) => Object.hasOwn(a, key) || (b[key] ?? undefined) === undefined);
}

/** The JSON merge patch (RFC 7386) that turns `before` into `after`; undefined if they are equal. */
export function mergePatch(before: object, after: object): MergePatch | undefined {
  const changes: [string, unknown][] = [];
  const compare = (key: string): void => {
    const old = member(before, key);
    const next = member(after, key);
    if (old === next) return;
    const change =
      isRecord(old) && isRecord(next) ? mergePatch(old, next) : sameJson(old, next) ? undefined : (next ?? null);
    if (change !== undefined) changes.push([key, change]);
  };
  for (const key of Object.keys(before)) compare(key);
  for (const key of Object.keys(after)) if (!Object.hasOwn(before, key)) compare(key);
  return changes.length > 0 ? Object.fromEntries(changes) : undefined;
}

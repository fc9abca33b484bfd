import { isRecord } from '../../utils/merge-patch.js';

// kured's manifests are read as found, so nothing about their shape is taken for granted.

export type Fields = Readonly<Record<string, unknown>>;

/** The value at a path such as `spec.chart.name`. */
export function at(root: unknown, path: string): unknown {
  return path
    .split('.')
    .reduce((value, key) => (isRecord(value) && Object.hasOwn(value, key) ? value[key] : undefined), root);
}

/** A scalar as text; undefined for anything else. */
export function textOf(value: unknown): string | undefined {
  return ['string', 'number', 'boolean'].includes(typeof value) ? String(value) : undefined;
}

export function textAt(root: unknown, path: string): string | undefined {
  return textOf(at(root, path));
}

export function listAt(root: unknown, path: string): readonly unknown[] {
  const value = at(root, path);
  return Array.isArray(value) ? value : [];
}

/** What Helm's `if` takes for false. */
export function isBlank(value: unknown): boolean {
  return !value || (typeof value === 'object' && Object.keys(value).length === 0);
}

/** As Helm layers values: maps are merged, and all else is replaced. */
export function layered(base: Fields, over: Fields): Fields {
  const merged = new Map(Object.entries(base));
  for (const [key, value] of Object.entries(over)) {
    const below = merged.get(key);
    merged.set(key, isRecord(below) && isRecord(value) ? layered(below, value) : value);
  }
  return Object.fromEntries(merged);
}

/** Leaves out members that are unset or empty, and gives undefined if none is left. */
export function compact<T extends object>(fields: T): Partial<T> | undefined {
  const kept = Object.entries(fields).filter(([, value]) => value === 0 || !isBlank(value));
  return kept.length > 0 ? (Object.fromEntries(kept) as Partial<T>) : undefined;
}

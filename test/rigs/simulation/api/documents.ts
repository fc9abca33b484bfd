import { z } from 'zod';
import { kinds } from '../../../../src/api/kinds.js';
import { ApiError } from '../../../../src/kube/api-error.js';
import type { Resource } from '../../../../src/utils/kube-object.js';
import { isRecord, sameJson } from '../../../../src/utils/merge-patch.js';

type Fields = Record<string, unknown>;

const schemas = new Map(
  kinds.map(({ resource, schema }) => [resource.plural, schema.shape as Record<string, z.ZodType>]),
);

/** RFC 7386. What the patch leaves alone stays the same object, and so does a target that it does not change. */
export function merged(target: unknown, patch: unknown): unknown {
  if (Array.isArray(patch)) return sameJson(target, patch) ? target : patch.map((item) => merged(undefined, item));
  return isRecord(patch) ? mergedFields(isRecord(target) ? target : undefined, patch) : patch;
}

function mergedFields(old: Fields | undefined, patch: Fields): Fields | undefined {
  const result: Fields = {};
  let changed = !old;
  for (const key in old) {
    const change = patch[key];
    const value = change === undefined ? old[key] : change === null ? undefined : merged(old[key], change);
    if (value !== undefined) result[key] = value;
    changed ||= value !== old[key];
  }
  for (const key in patch) {
    if (old?.[key] !== undefined || patch[key] === undefined || patch[key] === null) continue;
    result[key] = merged(undefined, patch[key]);
    changed = true;
  }
  return changed ? result : old;
}

function isEmpty(value: unknown): boolean {
  return value === false || (typeof value === 'object' && value !== null && Object.keys(value).length === 0);
}

/** Go's types store no empty list or map, and no `false`. */
export function withoutEmpty(fields: unknown, keys: readonly string[]): unknown {
  if (!isRecord(fields)) return fields;
  const empty = keys.filter((key) => isEmpty(fields[key]));
  return empty.length === 0 ? fields : merged(fields, Object.fromEntries(empty.map((key) => [key, null])));
}

const shapes = new Map<z.ZodType, [string, z.ZodType][] | undefined>();

/** Undefined unless it is an object whose fields can each be checked alone. */
function fieldSchemas(schema: z.ZodType): [string, z.ZodType][] | undefined {
  if (!shapes.has(schema)) {
    const inner: unknown = schema instanceof z.ZodOptional && !schema.def.checks?.length ? schema.unwrap() : schema;
    const isPlain = inner instanceof z.ZodObject && !inner.def.checks?.length && !inner.def.catchall;
    shapes.set(schema, isPlain ? Object.entries(inner.shape as Record<string, z.ZodType>) : undefined);
  }
  return shapes.get(schema);
}

/** As `schema.parse`, but what it shares with `old` has been through that already. */
function parseChanges(schema: z.ZodType, value: unknown, old: unknown): unknown {
  const fields = fieldSchemas(schema);
  if (!fields || !isRecord(value) || !isRecord(old)) return schema.parse(value);
  const result: Fields = {};
  for (const [key, field] of fields) {
    const parsed = value[key] === old[key] ? old[key] : parseChanges(field, value[key], old[key]);
    if (parsed !== undefined) result[key] = parsed;
  }
  return result;
}

/** A `spec` or `status` as it is stored: checked, pruned and with its defaults. `old` is the one that it replaces. */
export function admitted(resource: Resource, part: 'spec' | 'status', value: unknown, old?: unknown): unknown {
  const schema = schemas.get(resource.plural)?.[part];
  if (!schema)
    return resource.kind === 'Node' && part === 'spec' ? withoutEmpty(value ?? {}, ['taints', 'unschedulable']) : value;
  try {
    return parseChanges(schema, value, old);
  } catch (thrown) {
    // Only this error has the whole path.
    const { error } = schema.safeParse(value);
    if (!error) throw thrown;
    throw new ApiError(422, { reason: 'Invalid', message: `${resource.kind} is invalid: ${z.prettifyError(error)}` });
  }
}

export function isCustom({ plural }: Resource): boolean {
  return schemas.has(plural);
}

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

/** A `spec` or `status` as it is stored: checked, pruned and with its defaults. */
export function admitted(resource: Resource, part: 'spec' | 'status', value: unknown): unknown {
  const schema = schemas.get(resource.plural)?.[part];
  if (!schema)
    return resource.kind === 'Node' && part === 'spec' ? withoutEmpty(value ?? {}, ['taints', 'unschedulable']) : value;
  const { data, error } = schema.safeParse(value);
  if (error)
    throw new ApiError(422, { reason: 'Invalid', message: `${resource.kind} is invalid: ${z.prettifyError(error)}` });
  return data;
}

export function isCustom({ plural }: Resource): boolean {
  return schemas.has(plural);
}

import { type KubeObject, managesSpecField, type ObjectMeta } from '../utils/kube-object.js';
import { fieldsOf } from '../utils/merge-patch.js';
import { parseTimestamp } from '../utils/timestamp.js';

/**
 * When an object was last written, by the API server's clock and to the second. With a `field` in the notation of
 * `managedFields`, only the managers of that field count. Undefined if it is not on record, as in a cached copy.
 */
export function lastWriteAt({ managedFields = [] }: ObjectMeta, field: readonly string[] = []): number | undefined {
  const times = managedFields
    .filter(({ fieldsV1 = {} }) => field.reduce<unknown>((fields, key) => fieldsOf(fields)[key], fieldsV1))
    .flatMap(({ time }) => parseTimestamp(time) ?? []);
  return times.length > 0 ? Math.max(...times) : undefined;
}

/** A trim for a cache. Of `managedFields` it keeps only who has written these fields of the spec. */
export function keepingManagersOf<T extends KubeObject>(...fields: readonly string[]): (object: T) => T {
  return (object) => {
    const kept = fields.flatMap((field) =>
      (object.metadata.managedFields ?? [])
        .filter((entry) => managesSpecField(entry, field))
        .map(({ manager }) => ({ manager, fieldsV1: { 'f:spec': { [`f:${field}`]: {} } } })),
    );
    return { ...object, metadata: { ...object.metadata, managedFields: kept.length > 0 ? kept : undefined } };
  };
}

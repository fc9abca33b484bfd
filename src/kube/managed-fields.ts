import type { ObjectMeta } from '../utils/kube-object.js';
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

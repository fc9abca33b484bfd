import type { Asker } from '../../api/disruption-record.js';
import type { NameSource } from '../../api/record-terms.js';
import { managesSpecField, type ObjectMeta } from '../../utils/kube-object.js';
import { printable, truncate } from '../../utils/text.js';

const MAX_ASKERS = 10;
const MAX_NAME_LENGTH = 253;

/** The controller has read this policy from the API server, and acted on it. */
export function policyAsker(source: 'RebootPolicy' | 'HealthPolicy', name: string | undefined): Asker[] {
  return name ? [{ name, source, verified: true }] : [];
}

export function claimed(source: NameSource, name: string | undefined): Asker[] {
  return name ? [{ name: truncate(printable(name), MAX_NAME_LENGTH), source, verified: false }] : [];
}

/** The programs that have written this field of the spec, by the names that they gave. */
export function managersOf({ managedFields = [] }: Pick<ObjectMeta, 'managedFields'>, field: string): Asker[] {
  return managedFields
    .filter((entry) => managesSpecField(entry, field))
    .flatMap(({ manager }) => claimed('FieldManager', manager));
}

export function distinct(askers: readonly Asker[]): Asker[] {
  const byKey = new Map(askers.map((asker) => [[asker.source, asker.confirmed, asker.name].join('/'), asker]));
  return [...byKey.values()].slice(0, MAX_ASKERS);
}

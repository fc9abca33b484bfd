import { type MovedPods, type RecordSpec, recordSpec } from '../../api/disruption-record.js';
import type { NodeRebootStatus } from '../../api/node-reboot.js';
import { nodeLabelValue } from '../../api/record-vocabulary.js';
import { MAX_RECORDED_PODS } from '../../api/record-terms.js';
import { digest } from '../../utils/digest.js';
import { MINUTE } from '../../utils/duration.js';
import { printable, truncate } from '../../utils/text.js';

/** A record waits this long for its node to be Ready, so that it can say when that was. */
export const RETURN_WAIT_MS = 30 * MINUTE;
/** Each is about a KiB, in an object that is cached for every node. */
export const MAX_UNWRITTEN_PER_NODE = 5;
const MAX_TEXT_LENGTH = 512;

export interface NamedRecord {
  readonly name: string;
  readonly spec: RecordSpec;
}

export type Subject = Pick<RecordSpec, 'nodeName' | 'nodeUID'>;

/** Every leader gives a disruption the same name, so the API server refuses a second record of it. */
export function recordName({ nodeName, nodeUID }: Subject, id: string): string {
  return `${nodeLabelValue(nodeName)}-${digest([nodeUID, id])}`;
}

export function shortText(text: string): string {
  return truncate(printable(text), MAX_TEXT_LENGTH);
}

export function unlessEmpty<T>(items: readonly T[]): T[] | undefined {
  return items.length > 0 ? [...items] : undefined;
}

export function cappedPods(names: readonly string[], total = names.length): MovedPods | undefined {
  return total > 0 ? { total, names: [...new Set(names)].sort().slice(0, MAX_RECORDED_PODS) } : undefined;
}

function parseSpec(json: string): RecordSpec | undefined {
  try {
    return recordSpec.parse(JSON.parse(json));
  } catch {
    return undefined;
  }
}

/** Only an edit by hand can spoil one. It is left out, and so removed like one that is written. */
export function unwrittenRecords({ records }: NodeRebootStatus = {}): NamedRecord[] {
  return (records?.unwritten ?? []).flatMap(({ name, spec: json }) => {
    const spec = parseSpec(json);
    return spec ? { name, spec } : [];
  });
}

/** Past the limit the oldest gives way. From then on only the leader's memory has it. */
export function withUnwritten(status: NodeRebootStatus, made: readonly NamedRecord[]): NodeRebootStatus {
  const old = status.records?.unwritten ?? [];
  const fresh = made.filter(({ name }) => !old.some((each) => each.name === name));
  if (fresh.length === 0) return status;
  const unwritten = [...old, ...fresh.map(({ name, spec }) => ({ name, spec: JSON.stringify(spec) }))];
  return { ...status, records: { ...status.records, unwritten: unwritten.slice(-MAX_UNWRITTEN_PER_NODE) } };
}

export function withOnlyUnwritten(status: NodeRebootStatus, names: readonly string[]): NodeRebootStatus {
  const unwritten = unlessEmpty(status.records?.unwritten?.filter(({ name }) => names.includes(name)) ?? []);
  return { ...status, records: { ...status.records, unwritten } };
}

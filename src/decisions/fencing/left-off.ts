import type { Node } from '../../api/builtin.js';
import { FencingAnnotation } from '../../api/fencing-vocabulary.js';
import { bootIdOf, isReady, readyCondition } from '../../api/node.js';
import { MINUTE } from '../../utils/duration.js';
import { fieldsOf } from '../../utils/merge-patch.js';
import { toTimestamp } from '../../utils/timestamp.js';
import { type State, timeOf } from './state.js';

// A deleted remediation takes its alert along. If its machine may still be off, an annotation on the Node keeps that up.

/** A node stays Ready for most of a minute after it was switched off. One that stays so for this long is on. */
const STALE_READY_MS = 4 * MINUTE;

/** Changes when the node boots or turns Ready. */
function snapshotOf(node: Node, at: string): string {
  const readyChangedAt = readyCondition(node)?.lastTransitionTime;
  return JSON.stringify({ version: 1, bootId: bootIdOf(node), readyChangedAt, at });
}

/** Undefined if the value is damaged, or from a newer release. */
function writtenAt(value: string): string | undefined {
  try {
    const { version, at } = fieldsOf(JSON.parse(value));
    return version === 1 && typeof at === 'string' ? at : undefined;
  } catch {
    return undefined;
  }
}

export function hasUnreadableLeftOff({ metadata }: Node): boolean {
  const value = metadata.annotations?.[FencingAnnotation.leftOff];
  return value !== undefined && writtenAt(value) === undefined;
}

/** The annotation's value, if the Node needs one. */
export function leftOffAnnotation({ switched = [] }: State, node: Node | undefined, now: number): string | undefined {
  if (!node) return undefined;
  const abandoned = switched.filter(({ restore, wrongMachine }) => restore === 'Abandoned' && !wrongMachine);
  const mayBeOff = abandoned.some(({ power }) => power === 'Off' || !isReady(node));
  return mayBeOff ? snapshotOf(node, toTimestamp(now)) : undefined;
}

/** Until when the annotation is to stay, if the Node does not change. */
export function leftOffUntil(node: Node): number {
  const value = node.metadata.annotations?.[FencingAnnotation.leftOff];
  if (value === undefined) return -Infinity;
  if (!isReady(node)) return Infinity;
  const at = writtenAt(value);
  return at !== undefined && value === snapshotOf(node, at) ? timeOf(at) + STALE_READY_MS : -Infinity;
}

export function isLeftOff(node: Node): boolean {
  return leftOffUntil(node) > -Infinity;
}

/** Sets the annotation, or with no value removes it. One that cannot be read stays. */
export function withLeftOff(node: Node, value: string | undefined): Node {
  const { [FencingAnnotation.leftOff]: old, ...others } = node.metadata.annotations ?? {};
  if (old === value || hasUnreadableLeftOff(node)) return node;
  const annotations = value === undefined ? others : { ...others, [FencingAnnotation.leftOff]: value };
  return { ...node, metadata: { ...node.metadata, annotations } };
}

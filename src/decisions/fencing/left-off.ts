import type { Node } from '../../api/builtin.js';
import { FencingAnnotation } from '../../api/fencing-vocabulary.js';
import { bootIdOf, isReady, readyCondition } from '../../api/node.js';
import type { State } from './state.js';

// A deleted remediation takes its alert along. If its machine may still be off, an annotation on the Node keeps that up.

/** Changes when the node boots or turns Ready. A node stays Ready for most of a minute after it was switched off. */
function snapshotOf(node: Node): string {
  return JSON.stringify({
    version: 1,
    bootId: bootIdOf(node),
    readyChangedAt: readyCondition(node)?.lastTransitionTime,
  });
}

/** The annotation's value, if the Node needs one. */
export function leftOffAnnotation({ switched = [] }: State, node: Node | undefined): string | undefined {
  if (!node) return undefined;
  const abandoned = switched.filter(({ restore, wrongMachine }) => restore === 'Abandoned' && !wrongMachine);
  return abandoned.some(({ power }) => power === 'Off' || !isReady(node)) ? snapshotOf(node) : undefined;
}

export function isLeftOff(node: Node): boolean {
  const value = node.metadata.annotations?.[FencingAnnotation.leftOff];
  return value !== undefined && (!isReady(node) || value === snapshotOf(node));
}

/** Sets the annotation, or with no value removes it. */
export function withLeftOff(node: Node, value: string | undefined): Node {
  const { [FencingAnnotation.leftOff]: old, ...others } = node.metadata.annotations ?? {};
  if (old === value) return node;
  const annotations = value === undefined ? others : { ...others, [FencingAnnotation.leftOff]: value };
  return { ...node, metadata: { ...node.metadata, annotations } };
}

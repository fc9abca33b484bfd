import type { Node } from '../api/builtin.js';
import { FencingAnnotation } from '../api/fencing-vocabulary.js';
import { MARKS_ANNOTATION } from '../api/reboot-vocabulary.js';
import { hasUnreadableLeftOff } from './fencing/left-off.js';
import { hasUnreadableTaints } from './fencing/taints.js';
import { hasUnreadableMarks } from './reboot/marks.js';

// Our annotations on a Node can be damaged, or come from a newer release. We leave those as they are, and say so.

function problem({ metadata }: Node, key: string, task: string): string {
  return `The annotation ${key} is damaged, or from a newer release. ${task}, then run: kubectl annotate node ${metadata.name} ${key}-`;
}

export function marksRecordProblem(node: Node): string | undefined {
  return hasUnreadableMarks(node) ? problem(node, MARKS_ANNOTATION, 'Undo the marks that it lists') : undefined;
}

export function fencingRecordProblems(node: Node): string[] {
  const { ownedTaints, leftOff } = FencingAnnotation;
  return [
    ...(hasUnreadableTaints(node)
      ? [problem(node, ownedTaints, 'Once no fence needs the taints that it lists, remove them')]
      : []),
    ...(hasUnreadableLeftOff(node) ? [problem(node, leftOff, 'See that the machine is on')] : []),
  ];
}

export function recordProblems(node: Node): string[] {
  return [marksRecordProblem(node) ?? [], fencingRecordProblems(node)].flat();
}

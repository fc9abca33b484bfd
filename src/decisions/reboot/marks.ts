import { z } from 'zod';
import type { Node, Taint } from '../../api/builtin.js';
import { EXCLUDE_FROM_LOAD_BALANCERS_LABEL, MARKS_ANNOTATION } from '../../api/reboot-vocabulary.js';

type Values = Readonly<Record<string, string>>;

export interface Mark {
  readonly value: string;
  /** Leave a value that somebody else has set. */
  readonly ifAbsent?: boolean;
  /** For a value that others are meant to change: it is set once for each round, and removed whatever it has become. */
  readonly round?: string;
}

/** What we want on a Node. Whatever we added earlier and is not named here is undone. */
export interface Marks {
  readonly cordon?: boolean;
  /** The key of a PreferNoSchedule taint. */
  readonly taint?: string;
  readonly labels?: Readonly<Record<string, Mark>>;
  readonly annotations?: Readonly<Record<string, Mark>>;
  /** These are set and never undone. */
  readonly lastingLabels?: Values;
  readonly lastingAnnotations?: Values;
}

export const NO_MARKS: Marks = {};

const entry = z.object({ value: z.string(), previous: z.string().optional(), round: z.string().optional() });
const entries = z.record(z.string(), entry).optional();
/** Which marks are ours. It is on the Node itself, so one write changes the marks and the record of them. */
const ownedSchema = z.object({
  version: z.literal(1),
  cordon: z.boolean().optional(),
  taint: z.string().optional(),
  labels: entries,
  annotations: entries,
});
type Entry = z.output<typeof entry>;
type OwnedMarks = Omit<z.output<typeof ownedSchema>, 'version'>;

/** Undefined if the record is damaged, or from a newer release. */
function ownedMarks(node: Node): OwnedMarks | undefined {
  const text = node.metadata.annotations?.[MARKS_ANNOTATION];
  if (text === undefined) return {};
  try {
    return ownedSchema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

export function hasUnreadableMarks(node: Node): boolean {
  return ownedMarks(node) === undefined;
}

/**
 * A kubelet may edit its Node's annotations, our record of marks too, but not the labels that Kubernetes reserves. The
 * record is therefore never obeyed for those.
 */
export function canUndoLabel(key: string): boolean {
  return key === EXCLUDE_FROM_LOAD_BALANCERS_LABEL || !/(^|\.)(kubernetes|k8s)\.io\//.test(key);
}

function undo(values: Map<string, string>, key: string, { value, previous, round }: Entry): void {
  if (round === undefined && values.get(key) !== value) return;
  if (previous === undefined) values.delete(key);
  else values.set(key, previous);
}

function add(values: Map<string, string>, key: string, { value, ifAbsent, round }: Mark): Entry | undefined {
  const previous = round === undefined ? values.get(key) : undefined;
  if (previous !== undefined && (ifAbsent || previous === value)) return undefined;
  values.set(key, value);
  return { value, previous, round };
}

function isStillWanted(ours: Entry, wanted: Mark | undefined): boolean {
  return (
    wanted !== undefined && ours.round === wanted.round && (wanted.ifAbsent === true || ours.value === wanted.value)
  );
}

function converge(
  current: Values = {},
  owned: Iterable<[string, Entry]>,
  marks: Readonly<Record<string, Mark>> = {},
  lasting: Values = {},
): { values?: Values; ours?: Record<string, Entry> } {
  const values = new Map(Object.entries(current));
  const wanted = new Map(Object.entries(marks));
  const ours = new Map<string, Entry>();
  for (const [key, old] of owned) {
    if (values.has(key) && isStillWanted(old, wanted.get(key))) ours.set(key, old);
    else undo(values, key, old);
  }
  for (const [key, mark] of wanted) {
    const added = ours.get(key) ?? add(values, key, mark);
    if (added) ours.set(key, added);
  }
  for (const [key, value] of Object.entries(lasting)) values.set(key, value);
  return {
    values: values.size > 0 ? Object.fromEntries(values) : undefined,
    ours: ours.size > 0 ? Object.fromEntries(ours) : undefined,
  };
}

function convergeTaint(node: Node, ours?: string, wanted?: string): { taints?: readonly Taint[]; ours?: string } {
  const isOf = (key: string | undefined) => (taint: Taint) => taint.key === key && taint.effect === 'PreferNoSchedule';
  const current = node.spec?.taints;
  const kept = ours === wanted || !current?.some(isOf(ours)) ? current : current.filter((each) => !isOf(ours)(each));
  if (wanted === undefined) return { taints: kept?.length === 0 ? undefined : kept };
  if (kept?.some(isOf(wanted))) return { taints: kept, ours: ours === wanted ? ours : undefined };
  return { taints: [...(kept ?? []), { key: wanted, effect: 'PreferNoSchedule' }], ours: wanted };
}

function convergeCordon(node: Node, ours = false, wanted = false): { unschedulable?: boolean; ours?: true } {
  const current = node.spec?.unschedulable;
  if (!wanted) return { unschedulable: ours ? undefined : current };
  return { unschedulable: true, ours: ours || !current || undefined };
}

/** The Node with exactly these marks of ours. Marks of others are never removed, even if they equal ours. */
export function withMarks(node: Node, marks: Marks): Node {
  const owned = ownedMarks(node);
  const { [MARKS_ANNOTATION]: stored, ...others } = node.metadata.annotations ?? {};
  // A record that we cannot read is the only trace of what must be undone, so nothing may overwrite it.
  if (!owned || (marks === NO_MARKS && stored === undefined)) return node;
  const ourLabels = Object.entries(owned.labels ?? {}).filter(([key]) => canUndoLabel(key));
  const labels = converge(node.metadata.labels, ourLabels, marks.labels, marks.lastingLabels);
  const notes = converge(others, Object.entries(owned.annotations ?? {}), marks.annotations, marks.lastingAnnotations);
  const taint = convergeTaint(node, owned.taint, marks.taint);
  const cordon = convergeCordon(node, owned.cordon, marks.cordon);
  const next: OwnedMarks = { cordon: cordon.ours, taint: taint.ours, labels: labels.ours, annotations: notes.ours };
  const annotations = Object.values<unknown>(next).some((part) => part !== undefined)
    ? { ...notes.values, [MARKS_ANNOTATION]: JSON.stringify({ version: 1, ...next }) }
    : notes.values;
  return {
    ...node,
    metadata: { ...node.metadata, labels: labels.values, annotations },
    spec: { ...node.spec, taints: taint.taints, unschedulable: cordon.unschedulable },
  };
}

export function roundOfAnnotation(node: Node, key: string): string | undefined {
  return ownedMarks(node)?.annotations?.[key]?.round;
}

export function hasOurAnnotation(node: Node, key: string): boolean {
  return ownedMarks(node)?.annotations?.[key] !== undefined;
}

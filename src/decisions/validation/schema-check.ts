import { z } from 'zod';
import type { Fault } from '../../api/fault.js';
import { isRecord } from '../../utils/merge-patch.js';
import { nearest } from '../../utils/nearest.js';

type JsonSchema = z.core.JSONSchema.JSONSchema;
type Path = readonly PropertyKey[];

interface SchemaCheck {
  readonly faults: readonly Fault[];
  /** The object without the parts at fault, and with its defaults, so that further checks can still run. */
  readonly rest?: unknown;
  /** Puts faults that were found in `rest` in terms of the whole object, less those that only a removal caused. */
  readonly restate: (faults: readonly Fault[]) => Fault[];
}

/** Each round can make a parent faulty in its turn, and no schema is this deep. */
const MAX_ROUNDS = 12;
/** Guessing what was meant is slow, and nobody reads more faults than this. */
const MAX_GUESSES = 200;
const TYPE_NAMES: Readonly<Record<string, string>> = {
  string: 'text',
  int: 'a whole number',
  number: 'a number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a map',
  record: 'a map',
};

function pathText(path: Path): string {
  return path
    .map((part) => (typeof part === 'number' ? `[${part}]` : `.${String(part)}`))
    .join('')
    .slice(1);
}

function typeProblem(expected: string, input: unknown): string {
  if (input === undefined) return 'is required';
  const needsQuotes = expected === 'string' && ['number', 'boolean'].includes(typeof input);
  return `must be ${TYPE_NAMES[expected] ?? expected}${needsQuotes ? `, and YAML reads this as a ${typeof input}: put it in quotes` : ''}`;
}

function boundProblem(side: 'least' | 'most', origin: string, bound: number | bigint): string {
  const unit = { string: 'characters', array: 'items' }[origin];
  if (unit && side === 'least' && bound === 1) return 'must not be empty';
  return unit ? `must have at ${side} ${bound} ${unit}` : `must be at ${side} ${bound}`;
}

// No message repeats the value, which may be a password.
export const plainWords: z.core.$ZodErrorMap = (issue) => {
  switch (issue.code) {
    case 'invalid_type':
      return typeProblem(issue.expected, issue.input);
    case 'invalid_value':
      return `must be one of ${issue.values.join(', ')}`;
    case 'too_small':
      return boundProblem('least', issue.origin, issue.minimum);
    case 'too_big':
      return boundProblem('most', issue.origin, issue.maximum);
    case 'invalid_union':
      return 'must be a whole number, or a percentage such as "10%"';
    case 'invalid_format':
      return issue.pattern?.includes('%')
        ? `must be a number without quotes, or a percentage from ${issue.pattern.includes('([1-9][0-9]?|') ? 1 : 0}% to 100%`
        : undefined;
    default:
      return undefined;
  }
};

function memberSchema({ properties, additionalProperties }: JsonSchema, key: string): JsonSchema | undefined {
  if (!properties) return isRecord(additionalProperties) ? additionalProperties : {};
  return Object.hasOwn(properties, key) ? (properties[key] as JsonSchema) : undefined;
}

/** A copy as the API server would store it, without nulls and unknown fields. zod passes over what this reports. */
function pruned(value: unknown, schema: JsonSchema, path: Path, faults: Fault[]): unknown {
  if (
    schema.format === 'date-time' &&
    typeof value === 'string' &&
    !z.iso.datetime({ offset: true }).safeParse(value).success
  ) {
    faults.push({ path: pathText(path), message: 'must be a time such as 2026-03-01T09:00:00Z' });
  }
  if (Array.isArray(value))
    return value.map((item, i) => pruned(item, (schema.items ?? {}) as JsonSchema, [...path, i], faults));
  if (!isRecord(value)) return value;
  const members = Object.entries(value).flatMap(([key, member]): [string, unknown][] => {
    const inner = memberSchema(schema, key);
    if (inner) return member === null ? [] : [[key, pruned(member, inner, [...path, key], faults)]];
    const meant = faults.length < MAX_GUESSES ? nearest(key, Object.keys(schema.properties ?? {})) : undefined;
    faults.push({
      path: pathText([...path, key]),
      message: `is not a known field${meant ? `. Did you mean ${meant}?` : ''}`,
    });
    return [];
  });
  return Object.fromEntries(members);
}

/** For each list that is left, by its present path, where its items first stood. */
type Origins = Map<string, readonly number[]>;

function original(path: string, origins: Origins): string {
  return path.replace(
    /\[(\d+)\]/g,
    (_, index: string, offset: number) => `[${origins.get(path.slice(0, offset))?.[Number(index)] ?? index}]`,
  );
}

function without(root: unknown, removed: ReadonlySet<string>): { value: unknown; origins: Origins } {
  const origins: Origins = new Map();
  const copy = (value: unknown, was: Path, is: Path): unknown => {
    const stays = (part: PropertyKey): boolean => !removed.has(pathText([...was, part]));
    if (Array.isArray(value)) {
      const kept = [...value.keys()].filter(stays);
      origins.set(pathText(is), kept);
      return kept.map((from, to) => copy(value[from], [...was, from], [...is, to]));
    }
    if (!isRecord(value)) return value;
    return Object.fromEntries(
      Object.keys(value)
        .filter(stays)
        .map((key) => [key, copy(value[key], [...was, key], [...is, key])]),
    );
  };
  return { value: copy(root, [], []), origins };
}

function withParents(path: string): string[] {
  return [...path.matchAll(/[.[]|$/g)].map(({ index }) => path.slice(0, index));
}

const jsonSchemas = new WeakMap<z.ZodType, JsonSchema>();

/** Every fault that the CRD's schema would find, unknown fields included. */
export function checkSchema(schema: z.ZodType, object: unknown): SchemaCheck {
  const jsonSchema = jsonSchemas.get(schema) ?? z.toJSONSchema(schema, { io: 'input' });
  jsonSchemas.set(schema, jsonSchema);
  const faults: Fault[] = [];
  const whole = pruned(object, jsonSchema, [], faults);
  const removed = new Set<string>();
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const { value, origins } = without(whole, removed);
    const { data, error } = schema.safeParse(value, { error: plainWords, reportInput: true });
    if (!error) {
      const touched = new Set([...removed].flatMap(withParents));
      const isOwn = ({ path }: Fault): boolean =>
        !touched.has(path) && !withParents(path).some((part) => removed.has(part));
      const restate = (found: readonly Fault[]): Fault[] =>
        found.map(({ path, message }) => ({ path: original(path, origins), message })).filter(isOwn);
      return { faults, rest: data, restate };
    }
    for (const { path, message, input } of error.issues) {
      if (round === 0) faults.push({ path: pathText(path), message });
      removed.add(original(pathText(input === undefined ? path.slice(0, -1) : path), origins));
    }
  }
  return { faults, restate: () => [] };
}

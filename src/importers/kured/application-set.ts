import { fieldsOf, isRecord } from '../../utils/merge-patch.js';
import { at, isBlank, listAt, textAt, textOf } from './fields.js';
import type { ImportContext } from './installation.js';
import { kuredSourceOf } from './releases.js';
import { askFor, substituted, unfilledIn } from './variables.js';

type Parameters = ReadonlyMap<string, string>;

const MAX_COMBINATIONS = 1000;
/** What a generator gives that reads a cluster or a repository. */
const UNKNOWN: readonly Parameters[] = [new Map()];

/** A template writes `{{a.b}}`, or with `goTemplate` `{{.a.b}}`. */
function bothSpellings(entries: Iterable<readonly [string, string]>): Parameters {
  return new Map(
    [...entries].flatMap(([name, value]) => {
      const bare = name.replace(/^\./, '');
      return [[bare, value] as const, [`.${bare}`, value] as const];
    }),
  );
}

function flattened(value: unknown, path: string): (readonly [string, string])[] {
  if (isRecord(value)) return Object.entries(value).flatMap(([key, member]) => flattened(member, `${path}.${key}`));
  const text = textOf(value);
  return text === undefined ? [] : [[path, text]];
}

/** What is known of the parameters of each Application that the generator makes. */
function generated(generator: unknown): readonly Parameters[] {
  const elements = listAt(generator, 'list.elements');
  if (elements.length > 0) return elements.map((element) => bothSpellings(flattened(element, '')));
  const [first = UNKNOWN, second = UNKNOWN] = listAt(generator, 'matrix.generators').map(generated);
  if (first.length * second.length > MAX_COMBINATIONS) return UNKNOWN;
  return first.flatMap((one) => second.map((other) => new Map([...other, ...one])));
}

/** Adds `application`: the template with the given parameters, and with those on which all its kureds agree. */
export function withApplication(set: unknown, variables: Parameters): unknown {
  const given = bothSpellings(variables);
  const template = substituted(at(set, 'spec.template'), given);
  const [first = [], ...others] = listAt(set, 'spec.generators')
    .flatMap(generated)
    .filter((parameters) => [...given].every(([name, value]) => (parameters.get(name) ?? value) === value))
    .filter((parameters) => kuredSourceOf(substituted(template, parameters)) !== undefined);
  const agreed = [...first].filter(([name, value]) => others.every((other) => other.get(name) === value));
  const { metadata, spec } = fieldsOf(substituted(template, new Map(agreed)));
  return { ...fieldsOf(set), application: { metadata, spec } };
}

/** Reports what could make the real Applications differ from the one that is read. */
export function checkApplicationSet(set: unknown, context: ImportContext): void {
  const advice = 'If that changes kured, import from the cluster';
  if (!isBlank(at(set, 'spec.templatePatch'))) context.findings.warn('spec.templatePatch', `is not applied. ${advice}`);
  const bodies = listAt(set, 'spec.generators').flatMap((generator) => Object.values(fieldsOf(generator)));
  if (bodies.some((body) => !isBlank(at(body, 'template.spec')))) {
    context.findings.warn('spec.generators', `a generator's own template is not applied. ${advice}`);
  }
  // Argo CD fills this text in before it is read as YAML, so a parameter can stand for any number of settings.
  const values = textAt(kuredSourceOf(at(set, 'application')), 'helm.values') ?? '';
  askFor(unfilledIn(values.replaceAll('${', ''), context), 'helm.values', context);
}

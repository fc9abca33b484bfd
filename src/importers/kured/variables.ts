import { quote } from 'shlex';
import { isRecord } from '../../utils/merge-patch.js';
import { truncate } from '../../utils/text.js';
import type { ImportContext } from './installation.js';

// `${NAME}` and `${NAME:=default}` are Flux's and envsubst's, `{{ name }}` is a template's. `$${NAME}` is an escape.
const PLACEHOLDER = /(?<!\$)\$\{([a-z_][\w.]{0,99})[^}]{0,200}\}|\{\{-? ?([^{}]{1,100}?) ?-?\}\}/gi;

/** As `--set` and a substitution in YAML text would read it. */
export function typed(text: string): unknown {
  if (text === 'true' || text === 'false') return text === 'true';
  return /^(0|-?[1-9]\d{0,14})$/.test(text) ? Number(text) : text;
}

/** Fills in, at any depth, the placeholders whose values were given. */
export function substituted(value: unknown, variables: ReadonlyMap<string, string>): unknown {
  if (Array.isArray(value)) return value.map((item) => substituted(item, variables));
  if (isRecord(value)) {
    return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, substituted(member, variables)]));
  }
  if (typeof value !== 'string') return value;
  const filled = value.replace(
    PLACEHOLDER,
    (all, name?: string, inBraces?: string) => variables.get(name ?? inBraces ?? '') ?? all,
  );
  // Only booleans change type: a switch of the chart is on for any text, even "false".
  return filled !== value && typeof typed(filled) === 'boolean' ? typed(filled) : filled;
}

/** A default such as `${TZ:=UTC}` does not help: only the cluster knows whether `TZ` is set. */
export function unfilledIn(text: string, { variables, isLive }: ImportContext): string[] {
  if (isLive) return [];
  const names = [...text.matchAll(PLACEHOLDER)].map(([, name, inBraces]) => name ?? inBraces ?? '');
  return names.filter((name) => !variables.has(name));
}

export function askFor(names: readonly string[], origin: string, { findings }: ImportContext): void {
  for (const name of names.map((text) => truncate(text, 100))) {
    findings.fail(
      origin,
      `the value of the variable ${name} is not known. Give it with --var ${quote(`${name}=VALUE`)}`,
    );
  }
}

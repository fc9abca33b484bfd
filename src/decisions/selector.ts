import type { LabelSelector } from '../api/label-selector.js';
import { quoted } from '../utils/text.js';

export interface Requirement {
  readonly key: string;
  readonly operator: 'In' | 'NotIn' | 'Exists' | 'DoesNotExist' | 'Gt' | 'Lt';
  readonly values: readonly string[];
}

/** Requirements that must all hold. With none, everything matches. */
export type Selector = readonly Requirement[];

interface SelectorResult {
  readonly selector?: Selector;
  readonly problem?: string;
}

const MAX_SELECTOR_LENGTH = 65_536;
const NAME = /^[a-z\d]([\w.-]{0,61}[a-z\d])?$/i;
const DNS_LABEL = /^[a-z\d]([a-z\d-]*[a-z\d])?$/;
const NAME_RULE = 'at most 63 letters, digits, "-", "_" or ".", with a letter or digit at each end';

const TOKEN = /==|!=|[=!(),<>]|[^=!(),<> \t\r\n]+/g;
const SYMBOL = /^[=!(),<>]/;
const OPERATORS = new Map<string | undefined, Requirement['operator']>([
  ['=', 'In'],
  ['==', 'In'],
  ['in', 'In'],
  ['!=', 'NotIn'],
  ['notin', 'NotIn'],
  ['>', 'Gt'],
  ['<', 'Lt'],
]);

export function labelKeyProblem(key: string): string | undefined {
  const slash = key.indexOf('/');
  const prefix = key.slice(0, slash);
  if (slash >= 0 && (prefix.length > 253 || !prefix.split('.').every((part) => DNS_LABEL.test(part)))) {
    return `${quoted(key)} is not a label key: the part before "/" must be a DNS name in lower case`;
  }
  return NAME.test(key.slice(slash + 1)) ? undefined : `${quoted(key)} is not a label key: use ${NAME_RULE}`;
}

export function labelValueProblem(value: string): string | undefined {
  return value === '' || NAME.test(value) ? undefined : `${quoted(value)} is not a label value: use ${NAME_RULE}`;
}

function int64(text: string | undefined): bigint | undefined {
  if (text === undefined || !/^\d{1,63}$/.test(text)) return undefined;
  return BigInt(text) < 2n ** 63n ? BigInt(text) : undefined;
}

function requirementProblem({ key, operator, values }: Requirement): string | undefined {
  const problem = labelKeyProblem(key) ?? values.map(labelValueProblem).find(Boolean);
  if (problem) return problem;
  switch (operator) {
    case 'In':
    case 'NotIn':
      return values.length > 0 ? undefined : `${operator} on ${quoted(key)} needs at least one value`;
    case 'Exists':
    case 'DoesNotExist':
      return values.length === 0 ? undefined : `${operator} on ${quoted(key)} takes no values`;
    case 'Gt':
    case 'Lt':
      return int64(values[0]) === undefined ? `${quoted(key)} can be compared only with a whole number` : undefined;
  }
}

function checked(selector: Selector): SelectorResult {
  const problem = selector.map(requirementProblem).find(Boolean);
  return problem ? { problem } : { selector };
}

class SyntaxProblem extends Error {}

class SelectorParser {
  readonly #tokens: readonly string[];
  #position = 0;

  constructor(text: string) {
    this.#tokens = text.match(TOKEN) ?? [];
  }

  requirements(): Selector {
    if (this.#next === undefined) return [];
    const requirements = [this.#requirement()];
    while (this.#skip(',')) requirements.push(this.#requirement());
    if (this.#position < this.#tokens.length) this.#expected('"," or the end');
    return requirements;
  }

  get #next(): string | undefined {
    return this.#tokens[this.#position];
  }

  #requirement(): Requirement {
    const negated = this.#skip('!');
    const key = this.#word() ?? this.#expected('a label key');
    if (negated) return { key, operator: 'DoesNotExist', values: [] };
    const spelling = this.#next;
    if (spelling === undefined || spelling === ',') return { key, operator: 'Exists', values: [] };
    const operator = OPERATORS.get(spelling) ?? this.#expected(`=, !=, in or notin after ${quoted(key)}`);
    this.#position++;
    return { key, operator, values: SYMBOL.test(spelling) ? [this.#word() ?? ''] : this.#valueList() };
  }

  #valueList(): string[] {
    if (!this.#skip('(')) this.#expected('"("');
    const values = [this.#word() ?? ''];
    while (this.#skip(',')) values.push(this.#word() ?? '');
    if (!this.#skip(')')) this.#expected('"," or ")"');
    return values;
  }

  #word(): string | undefined {
    const token = this.#next;
    if (token === undefined || SYMBOL.test(token)) return undefined;
    this.#position++;
    return token;
  }

  #skip(symbol: string): boolean {
    const found = this.#next === symbol;
    if (found) this.#position++;
    return found;
  }

  #expected(what: string): never {
    throw new SyntaxProblem(`expected ${what}, found ${this.#next === undefined ? 'the end' : quoted(this.#next)}`);
  }
}

/** Reads the syntax of `kubectl -l`. An empty text selects everything. */
export function parseSelector(text: string): SelectorResult {
  if (text.length > MAX_SELECTOR_LENGTH) return { problem: `is longer than ${MAX_SELECTOR_LENGTH} characters` };
  try {
    return checked(new SelectorParser(text).requirements());
  } catch (error) {
    if (error instanceof SyntaxProblem) return { problem: `${quoted(text)} is not a label selector: ${error.message}` };
    throw error;
  }
}

/** An unset or empty selector selects everything. */
export function fromLabelSelector(spec: LabelSelector | undefined): SelectorResult {
  return checked([
    ...Object.entries(spec?.matchLabels ?? {}).map(([key, value]) => ({
      key,
      operator: 'In' as const,
      values: [value],
    })),
    ...(spec?.matchExpressions ?? []).map(({ key, operator, values = [] }) => ({ key, operator, values })),
  ]);
}

function holds({ operator, values }: Requirement, value: string | undefined): boolean {
  switch (operator) {
    case 'In':
      return value !== undefined && values.includes(value);
    case 'NotIn':
      return value === undefined || !values.includes(value);
    case 'Exists':
      return value !== undefined;
    case 'DoesNotExist':
      return value === undefined;
    case 'Gt':
    case 'Lt': {
      const [actual, limit] = [int64(value), int64(values[0])];
      if (actual === undefined || limit === undefined) return false;
      return operator === 'Gt' ? actual > limit : actual < limit;
    }
  }
}

export function matches(selector: Selector, labels: Readonly<Record<string, string>> | undefined): boolean {
  // `constructor` is a valid label key, and every object inherits one.
  return selector.every((requirement) =>
    holds(requirement, labels && Object.hasOwn(labels, requirement.key) ? labels[requirement.key] : undefined),
  );
}

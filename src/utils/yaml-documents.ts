import YAML, { type CST, type Document, type LineCounter, type ScalarTag } from 'yaml';
import { messageOf } from './errors.js';
import { quoted } from './text.js';

const MAX_DEPTH = 100;
const MAX_ALIASES = 1000;
/** Keys, values and punctuation. The parser keeps several objects for each. */
const MAX_TOKENS = 1_000_000;
const NON_BREAKING_SPACE = 'this line has a non-breaking space; replace it with an ordinary one';

export class YamlProblem extends Error {
  readonly offset: number;

  constructor(offset: number, message: string) {
    super(message);
    this.offset = offset;
  }
}

// kubectl and Helm read YAML 1.1, but without its dates and base-60 numbers: `no` is false and `22:00` is text.
const KUBERNETES_SCALARS: ScalarTag[] = [
  {
    tag: 'tag:yaml.org,2002:bool',
    default: true,
    test: /^(y|Y|yes|Yes|YES|on|On|ON|true|True|TRUE)$/,
    resolve: () => true,
  },
  {
    tag: 'tag:yaml.org,2002:bool',
    default: true,
    test: /^(n|N|no|No|NO|off|Off|OFF|false|False|FALSE)$/,
    resolve: () => false,
  },
  { tag: 'tag:yaml.org,2002:int', default: true, test: /^[-+]?0[0-7]+$/, resolve: (text) => parseInt(text, 8) },
];

/** The limits are checked while reading, because the next stage recurses and would run out of stack or memory. */
function* boundedTokens(text: string, lines: LineCounter): Generator<CST.Token> {
  const parser = new YAML.Parser(lines.addNewLine);
  lines.addNewLine(0);
  let count = 0;
  for (const lexeme of new YAML.Lexer().lex(text)) {
    yield* parser.next(lexeme);
    if (parser.stack.length > MAX_DEPTH + 2)
      throw new YamlProblem(parser.offset, `it is nested more than ${MAX_DEPTH} deep`);
    if (++count > MAX_TOKENS)
      throw new YamlProblem(parser.offset, `it has more than ${MAX_TOKENS} tokens; split the file`);
  }
  yield* parser.end();
}

function checkNodes(document: Document): void {
  let aliases = 0;
  YAML.visit(document, {
    Alias(_, { range }) {
      if (++aliases > MAX_ALIASES) throw new YamlProblem(range?.[0] ?? 0, `it has more than ${MAX_ALIASES} aliases`);
    },
    // Indentation that is made of non-breaking spaces is valid YAML, but puts the key in an outer map.
    Scalar(place, { type, source, range }) {
      if (place === 'key' && type === 'PLAIN' && source?.startsWith('\u00a0'))
        throw new YamlProblem(range?.[0] ?? 0, NON_BREAKING_SPACE);
    },
    // The library's own check of keys takes quadratic time.
    Map(_, { items, range }) {
      const seen = new Set<string>();
      for (const { key } of items) {
        if (YAML.isCollection(key)) {
          throw new YamlProblem(
            key.range?.[0] ?? range?.[0] ?? 0,
            'a key is a list or a map; if this is a template, render it first',
          );
        }
        if (!YAML.isScalar(key) || key.source === '<<') continue;
        const name = String(key.value);
        if (seen.has(name)) throw new YamlProblem(key.range?.[0] ?? 0, `the key ${quoted(name)} appears twice`);
        seen.add(name);
      }
    },
  });
}

/** Aliases can make a value circular, or far deeper and larger than its text. */
function checkExpansion(root: unknown, budget: { values: number }): void {
  const visit = (value: unknown, depth: number): void => {
    if (depth > MAX_DEPTH) throw new Error(`it is nested more than ${MAX_DEPTH} deep`);
    if (--budget.values < 0) throw new Error('its aliases expand to too much');
    if (typeof value === 'object' && value !== null)
      for (const member of Object.values(value)) visit(member, depth + 1);
  };
  visit(root, 0);
}

/** What pasting from a web page or a chat leaves in a line. The parser's own words for these name no cause. */
function pasteProblem(text: string, offset: number): string | undefined {
  const [line = ''] = text.slice(text.lastIndexOf('\n', offset - 1) + 1).split('\n', 1);
  if (line.trimStart().startsWith('```')) return 'this line is a Markdown code fence; remove it';
  // Only as indentation, or after a colon or a dash. In a value it is text like any other.
  const hasSpace = /^[ -]*\u00a0|:\u00a0/.test(line);
  return hasSpace ? NON_BREAKING_SPACE : undefined;
}

function valueOf(document: Document.Parsed, text: string, budget: { values: number }): unknown {
  const [error] = document.errors;
  if (error) {
    const [offset] = error.pos;
    throw new YamlProblem(offset, `it is not valid YAML: ${pasteProblem(text, offset) ?? error.message}`);
  }
  checkNodes(document);
  try {
    const value: unknown = document.toJS({ maxAliasCount: 10 * MAX_ALIASES });
    checkExpansion(value, budget);
    return value;
  } catch (cause) {
    throw new YamlProblem(document.contents?.range[0] ?? 0, messageOf(cause));
  }
}

/** Every document of a YAML or JSON text, read as kubectl would. Throws only `YamlProblem`. */
export function parseDocuments(text: string, lines: LineCounter): { document: Document; value: unknown }[] {
  const composer = new YAML.Composer({
    schema: 'core',
    customTags: (tags) => [...KUBERNETES_SCALARS, ...tags],
    resolveKnownTags: false,
    merge: true,
    uniqueKeys: false,
    logLevel: 'silent',
  });
  const budget = { values: MAX_TOKENS };
  return Array.from(composer.compose(boundedTokens(text, lines), true, text.length), (document) => ({
    document,
    value: valueOf(document, text, budget),
  }));
}

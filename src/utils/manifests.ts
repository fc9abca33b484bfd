import YAML from 'yaml';
import { messageOf, UserError } from './errors.js';
import { isRecord } from './merge-patch.js';
import { parseDocuments, YamlProblem } from './yaml-documents.js';

/** One document of a file, or one item of a List. */
export interface Manifest {
  /** As it is named in messages. */
  readonly file: string;
  /** Never null: empty documents are left out. */
  readonly value: unknown;
  /** The line of a field such as `spec.rules[0].files`, or of its nearest parent that is there. */
  lineOf(path?: string): number;
}

/** A file that cannot be read or parsed. */
export class ManifestError extends UserError {
  readonly file: string;
  readonly line: number | undefined;
  readonly problem: string;

  constructor(file: string, line: number | undefined, problem: string) {
    super(`${file}${line === undefined ? '' : `:${line}`}: ${problem}`);
    this.file = file;
    this.line = line;
    this.problem = problem;
  }
}

interface Child {
  readonly spellings: readonly string[];
  /** The key of a map's member, or the item of a list. */
  readonly start: unknown;
  readonly node: unknown;
}

function childrenOf(node: unknown): Child[] {
  if (YAML.isSeq(node)) return node.items.map((item, i) => ({ spellings: [`[${i}]`], start: item, node: item }));
  if (!YAML.isMap(node)) return [];
  return node.items.map(({ key, value }) => {
    const name = YAML.isScalar(key) ? String(key.value) : '';
    return { spellings: [`.${name}`, `[${name}]`, `[${JSON.stringify(name)}]`], start: key, node: value };
  });
}

interface Index {
  readonly children: ReadonlyMap<string, Child>;
  /** Of the spellings, longest first. */
  readonly lengths: readonly number[];
}

/** Without it, each look-up in a large map would go through all its keys. */
const indexes = new WeakMap<object, Index>();

function indexOf(node: object): Index {
  let index = indexes.get(node);
  if (!index) {
    const children = new Map(
      childrenOf(node).flatMap((child) => child.spellings.map((text) => [text, child] as const)),
    );
    const lengths = [...new Set([...children.keys()].map(({ length }) => length))].sort((a, b) => b - a);
    indexes.set(node, (index = { children, lengths }));
  }
  return index;
}

/** The path is matched against the keys that are there, because keys such as labels have dots of their own. */
function locate(node: unknown, path: string): unknown {
  if (!YAML.isCollection(node)) return undefined;
  const { children, lengths } = indexOf(node);
  for (const length of lengths) {
    const endsKey = length === path.length || path[length] === '.' || path[length] === '[';
    const child = endsKey ? children.get(path.slice(0, length)) : undefined;
    if (child) return locate(child.node, path.slice(length)) ?? child.start;
  }
  return undefined;
}

function withoutLists(manifest: Manifest): Manifest[] {
  const { file, value } = manifest;
  if (value === null || value === undefined) return [];
  const isList = isRecord(value) && typeof value.kind === 'string' && value.kind.endsWith('List');
  if (!isList || !Array.isArray(value.items)) return [manifest];
  return value.items.flatMap((item: unknown, i) =>
    withoutLists({ file, value: item, lineOf: (path) => manifest.lineOf(`items[${i}]${path ? `.${path}` : ''}`) }),
  );
}

/** Throws only `ManifestError`. */
export function parseManifests(text: string, file: string): Manifest[] {
  // Files joined with `cat` keep their byte order marks.
  const clean = text.replace(/\r\n?/g, '\n').replace(/^\ufeff/gm, '');
  const lines = new YAML.LineCounter();
  const lineAt = (node: unknown): number => lines.linePos(YAML.isNode(node) ? (node.range?.[0] ?? 0) : 0).line;
  try {
    return parseDocuments(clean, lines).flatMap(({ document: { contents }, value }) =>
      withoutLists({ file, value, lineOf: (path = '') => lineAt(locate(contents, `.${path}`) ?? contents) }),
    );
  } catch (error) {
    throw new ManifestError(
      file,
      error instanceof YamlProblem ? lines.linePos(error.offset).line : undefined,
      messageOf(error),
    );
  }
}

/** The `kind` of a manifest, if it has one. */
export function kindOf({ value }: Manifest): string | undefined {
  return isRecord(value) && typeof value.kind === 'string' ? value.kind : undefined;
}

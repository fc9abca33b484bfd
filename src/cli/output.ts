import type { Option } from 'commander';
import { printable } from '../utils/text.js';
import { flag } from './flags.js';

export type DataFormat = 'json' | 'yaml';
export type OutputFormat = DataFormat | 'wide';

/** `-o`. Its value is `output`, and is undefined for the plain form. */
export function outputFlag(formats: readonly string[] = ['json', 'yaml', 'wide']): Option {
  return flag('-o, --output <format>', 'output format').choices(formats);
}

export function isDataFormat(format: OutputFormat | undefined): format is DataFormat {
  return format === 'json' || format === 'yaml';
}

// Both serialisers escape the ASCII control characters, but let these through.
const UNESCAPED_CONTROLS = /[\u007f-\u009f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;

function escapeControls(text: string): string {
  return text.replace(UNESCAPED_CONTROLS, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Ends in a line break. */
export async function formatData(value: unknown, format: DataFormat): Promise<string> {
  if (format === 'json') return `${escapeControls(JSON.stringify(value, undefined, 2))}\n`;
  // Imported late, because every command loads this file for its flags.
  const { default: YAML } = await import('yaml');
  // kubectl takes a bare `on` for a boolean, as in YAML 1.1, and a bare `0o7` for a number, as in 1.2.
  const document = new YAML.Document(value, { version: '1.1', compat: 'core', aliasDuplicateObjects: false });
  YAML.visit(document, {
    Scalar(_, node) {
      if (typeof node.value === 'string' && escapeControls(node.value) !== node.value) node.type = 'QUOTE_DOUBLE';
    },
  });
  return escapeControls(document.toString({ lineWidth: 0 }));
}

export async function printData(value: unknown, format: DataFormat): Promise<void> {
  process.stdout.write(await formatData(value, format));
}

const STYLES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 } as const;
export type Style = keyof typeof STYLES;
/** Strips control characters from the text, then styles it if colour is on. */
export type Paint = (style: Style | undefined, text: string) => string;

export function painter(stream: { readonly isTTY?: boolean } = process.stdout, env = process.env): Paint {
  const coloured = stream.isTTY === true && !env.NO_COLOR && env.TERM !== 'dumb';
  return (style, text) => {
    const clean = printable(text);
    return coloured && style && clean ? `\u001b[${STYLES[style]}m${clean}\u001b[0m` : clean;
  };
}

/** Writes text that is already safe for a terminal, and a line break. */
export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

export function warn(message: string): void {
  process.stderr.write(`${painter(process.stderr)('yellow', 'warning:')} ${printable(message)}\n`);
}

/** For `addHelpText('after', ...)`. Each example is a comment and a command line. */
export function examples(...items: readonly (readonly [comment: string, command: string])[]): string {
  return `\nExamples:\n${items.map(([comment, command]) => `  # ${comment}\n  ${command}`).join('\n\n')}`;
}

/** Manifests, as `kubectl apply` takes them. */
export async function printObjects(items: readonly object[], format: DataFormat = 'yaml'): Promise<void> {
  if (format === 'json') await printData({ apiVersion: 'v1', kind: 'List', items }, 'json');
  else process.stdout.write((await Promise.all(items.map((item) => formatData(item, 'yaml')))).join('---\n'));
}

/** For a command that has found several faults, and fails. */
export function printErrors(errors: Iterable<string>): void {
  for (const error of errors) process.stderr.write(`error: ${printable(error)}\n`);
  process.exitCode = 1;
}

import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Option } from 'commander';
import YAML from 'yaml';
import { outputOf } from '../../../src/lab/programs.js';
import { projectPath } from '../../../src/lab/project.js';

interface Schema {
  type?: string;
  default?: unknown;
  enum?: unknown[];
  required?: string[];
  properties?: Record<string, Schema>;
  items?: Schema;
  additionalProperties?: Schema | boolean;
}

interface CommandFacts {
  path: string;
  aliases: string[];
  args: { required: boolean; variadic: boolean; argChoices?: string[] }[];
  options: Option[];
}

const readYaml = (...path: string[]) => YAML.parse(readFileSync(join(...path), 'utf8'));
const withDefault = (value: unknown) => (value === undefined ? '' : `, default ${JSON.stringify(value)}`);
const choices = (what: string, values: readonly unknown[] = []) => values.map((value) => `${what}: can be ${value}`);

async function readCommands(checkout: string, variables: Record<string, string> = {}): Promise<CommandFacts[]> {
  const folder = mkdtempSync(join(tmpdir(), 'rekindle-commands-'));
  const env = { ...variables, COMMANDS_FILE: join(folder, 'commands.json') };
  const preload = projectPath('test/release/surface/print-commands.js');
  try {
    await outputOf(process.execPath, ['--import', preload, join(checkout, 'dist/rekindle.js'), '--version'], { env });
    return JSON.parse(readFileSync(env.COMMANDS_FILE, 'utf8'));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

function flagLines(path: string, option: Option): string[] {
  const { long, short, envVar, required, optional, mandatory, defaultValue, argChoices } = option;
  const what = `flag ${path} ${long}`;
  const value = required ? 'takes a value' : optional ? 'may take a value' : 'takes no value';
  return [
    `${what}: ${value}${mandatory ? ', required' : ''}${withDefault(defaultValue)}`,
    ...[short, envVar].filter(Boolean).map((other) => `${what}: also ${other}`),
    ...choices(what, argChoices),
  ];
}

async function commandLines(checkout: string): Promise<string[]> {
  // A flag that takes no value shows its environment variable only while that is set, so all of them are set.
  const flags = (await readCommands(checkout)).flatMap(({ options }) => options.map(({ long = '' }) => long.slice(2)));
  const variables = flags.map((name) => [`REKINDLE_${name.toUpperCase().replaceAll('-', '_')}`, 'true']);
  return (await readCommands(checkout, Object.fromEntries(variables))).flatMap(({ path, aliases, args, options }) => [
    `command ${path}: needs ${args.filter(({ required }) => required).length} arguments`,
    ...aliases.map((alias) => `command ${path}: also ${alias}`),
    ...args.flatMap(({ variadic, argChoices }, index) => {
      const what = `argument ${path} ${index + 1}`;
      return [`${what}: ${variadic ? 'any number of words' : 'one word'}`, ...choices(what, argChoices)];
    }),
    ...options.flatMap((option) => flagLines(path, option)),
  ]);
}

function schemaLines(what: string, schema: Schema): string[] {
  const { type = 'any', required = [], properties = {}, items, additionalProperties: values } = schema;
  const needs = required.length > 0 ? `, needs ${required.toSorted().join(' ')}` : '';
  return [
    `${what}: ${type}${needs}${withDefault(schema.default)}`,
    ...choices(what, schema.enum),
    ...Object.entries(properties).flatMap(([name, child]) => schemaLines(`${what}.${name}`, child)),
    ...(items ? schemaLines(`${what}[]`, items) : []),
    ...(typeof values === 'object' ? schemaLines(`${what}.*`, values) : []),
  ];
}

function kindLines(checkout: string): string[] {
  const folder = join(checkout, 'config/crd');
  const files = readdirSync(folder).filter((name) => name.endsWith('.yaml'));
  return files.sort().flatMap((file) => {
    const { group, scope, names, versions } = readYaml(folder, file).spec;
    return versions.flatMap(({ name, served, subresources = {}, additionalPrinterColumns = [], schema }) => [
      `kind ${names.kind}: ${names.plural}.${group}/${name}, ${scope}${served ? '' : ', not served'}`,
      ...[...(names.shortNames ?? []), ...(names.categories ?? [])].map((other) => `kind ${names.kind}: also ${other}`),
      ...Object.keys(subresources).map((one) => `kind ${names.kind}: subresource ${one}`),
      ...additionalPrinterColumns.map(
        (column) =>
          `column ${names.kind} ${column.name}: ${column.type} ${column.jsonPath}${column.priority ? ', wide' : ''}`,
      ),
      ...schemaLines(`field ${names.kind}`, schema.openAPIV3Schema),
    ]);
  });
}

function defaultLines(what: string, value: unknown): string[] {
  const entries = typeof value === 'object' && value !== null && !Array.isArray(value) ? Object.entries(value) : [];
  if (entries.length === 0) return [`${what}: default ${JSON.stringify(value)}`];
  return entries.flatMap(([key, child]) => defaultLines(`${what}.${key}`, child));
}

function chartLines(checkout: string): string[] {
  const chart = join(checkout, 'charts/rekindle');
  const rules = readYaml(chart, 'files/alerts.yaml').groups.flatMap((group) => group.rules);
  return [
    ...schemaLines('chart Values', readYaml(chart, 'values.schema.json')),
    ...defaultLines('chart Values', readYaml(chart, 'values.yaml')),
    ...rules.flatMap(({ alert, labels }) => (alert ? `alert ${alert}: severity ${labels.severity}` : [])),
  ];
}

/** What a built checkout promises, one line for each promise, so that an addition changes no line that is there. */
export async function declaredSurface(checkout: string): Promise<string[]> {
  return [...(await commandLines(checkout)), ...kindLines(checkout), ...chartLines(checkout)];
}

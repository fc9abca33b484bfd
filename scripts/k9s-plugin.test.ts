import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { afterAll, describe, expect, it } from '@jest/globals';
import { parse } from 'yaml';
import { z } from 'zod';
import { kinds } from '../src/api/kinds.js';
import { outputOf } from '../src/lab/programs.js';
import { projectPath } from '../src/lab/project.js';
import { refusalOf } from './docs/commands.js';

/** The fields of k9s 0.51 that we use. k9s passes over a misspelt one, such as `confirm`, without a word. */
const pluginSchema = z.strictObject({
  // k9s has its own use for the other capitals in these views.
  shortCut: z.string().regex(/^Shift-[BEHUW]$/),
  description: z.string(),
  scopes: z.array(z.enum(['nodes', ...kinds.map(({ resource }) => resource.plural)])).min(1),
  confirm: z.boolean().default(false),
  dangerous: z.boolean().default(false),
  command: z.string(),
  args: z.array(z.string()),
});
const plugins = Object.values(
  z
    .strictObject({ plugins: z.record(z.string(), pluginSchema) })
    .parse(parse(readFileSync(projectPath('config/k9s/rekindle.yaml'), 'utf8'))).plugins,
);

const READ_ONLY = ['explain', 'status'];
const awkward = (word: string): string => `${word} '"; echo $(echo run) * #`;
const SELECTION = new Map(['NAME', 'CONTEXT', 'KUBECONFIG'].map((name) => [`$${name}`, awkward(name)]));

const folder = mkdtempSync(join(tmpdir(), 'rekindle-k9s-'));
writeFileSync(join(folder, 'rekindle'), '#!/bin/sh\nprintf "%s\\0" "$KUBECONFIG" "$@"\n', { mode: 0o755 });
afterAll(() => rmSync(folder, { recursive: true }));

/** Runs the plugin as k9s does, and gives what reaches a stand-in for rekindle. */
async function press({ command, args }: z.infer<typeof pluginSchema>) {
  const filled = args.map((arg) => arg.replace(/\$[A-Z]+/g, (name) => SELECTION.get(name) ?? name));
  const env = { PATH: [folder, process.env.PATH].join(delimiter) };
  const [kubeconfig, ...words] = (await outputOf(command, filled, { env, input: '\n' })).split('\0').slice(0, -1);
  return { kubeconfig, words };
}

it('gives each key one use', () => {
  expect(new Set(plugins.map(({ shortCut }) => shortCut)).size).toBe(plugins.length);
});

describe.each(plugins)('$description', (plugin) => {
  it('runs a command that rekindle has', async () => {
    const { words } = await press(plugin);
    expect(words).not.toEqual([]);
    expect(refusalOf(words)?.message).toBeUndefined();
  });

  it('passes on the cluster and the name that k9s shows, as text', async () => {
    const { kubeconfig, words } = await press(plugin);
    const names = words[0] === 'status' ? [] : [awkward('NAME')];
    expect([kubeconfig, ...words.slice(1)]).toEqual([
      awkward('KUBECONFIG'),
      ...names,
      `--context=${awkward('CONTEXT')}`,
    ]);
  });

  it('asks first, and is hidden in a read-only k9s, if it changes something', async () => {
    const changes = !READ_ONLY.includes((await press(plugin)).words[0] ?? '');
    expect(plugin).toMatchObject({ confirm: changes, dangerous: changes });
  });
});

import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build, type Plugin } from 'esbuild';
import { projectPath } from '../src/lab/project.js';
import { UserError } from '../src/utils/errors.js';
import type { PlantedBug } from './simulate/planted-bug.js';

/** The text of each file that the bug is in, by its path. */
export function withBug(bug: PlantedBug): Map<string, string> {
  const texts = new Map<string, string>();
  for (const { file, right, wrong } of [bug, ...(bug.also ?? [])]) {
    const path = projectPath(file);
    const pieces = (texts.get(path) ?? readFileSync(path, 'utf8')).split(right);
    if (pieces.length !== 2) throw new UserError(`${file} must hold this once: ${right}. Update the planted bug.`);
    texts.set(path, pieces.join(wrong));
  }
  return texts;
}

function plant(bug: PlantedBug): Plugin {
  const texts = withBug(bug);
  return {
    name: 'planted bug',
    setup: (builder) =>
      builder.onLoad({ filter: /\.ts$/ }, ({ path }) =>
        texts.has(path) ? { contents: texts.get(path), loader: 'ts' } : undefined,
      ),
  };
}

async function bundle(entry: string, outfile: string, bug?: PlantedBug): Promise<void> {
  await build({
    entryPoints: [projectPath(entry)],
    outfile,
    bundle: true,
    platform: 'node',
    format: 'esm',
    target: 'node20',
    logLevel: 'error',
    // Some libraries are CommonJS.
    banner: {
      js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
    },
    plugins: bug ? [plant(bug)] : [],
  });
}

/** Puts a worker and the product's code in one temporary file, which later edits of the sources cannot disturb. */
export async function withBundle(
  entry: string,
  bug: PlantedBug | undefined,
  use: (file: string) => Promise<void>,
): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), 'rekindle-worker-'));
  const file = join(folder, 'worker.mjs');
  try {
    await bundle(entry, file, bug);
    await use(file);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

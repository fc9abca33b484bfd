import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build, type Plugin } from 'esbuild';
import { projectPath } from '../src/lab/project.js';
import { UserError } from '../src/utils/errors.js';
import type { PlantedBug } from './simulate/planted-bugs.js';

/** The text of the file with the bug in it. */
export function withBug({ file, right, wrong }: PlantedBug): string {
  const pieces = readFileSync(projectPath(file), 'utf8').split(right);
  if (pieces.length !== 2) throw new UserError(`${file} must hold this once: ${right}. Update the planted bug.`);
  return pieces.join(wrong);
}

function plant(bug: PlantedBug): Plugin {
  const contents = withBug(bug);
  return {
    name: 'planted bug',
    setup: (builder) =>
      builder.onLoad({ filter: /\.ts$/ }, ({ path }) =>
        path === projectPath(bug.file) ? { contents, loader: 'ts' } : undefined,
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

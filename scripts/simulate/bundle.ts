import { readFileSync } from 'node:fs';
import { build, type Plugin } from 'esbuild';
import { projectPath } from '../../src/lab/project.js';
import { UserError } from '../../src/utils/errors.js';
import type { PlantedBug } from './planted-bugs.js';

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

/** The worker with all the product's code in one file, which later edits of the sources cannot disturb. */
export async function bundleWorker(outfile: string, bug?: PlantedBug): Promise<void> {
  await build({
    entryPoints: [projectPath('scripts/simulate/worker.ts')],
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

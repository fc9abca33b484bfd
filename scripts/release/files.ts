import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { copyFile, mkdir, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Installer } from '../../src/lab/install/progress.js';
import { outputOf } from '../../src/lab/programs.js';
import { referenceOf, type Release } from './names.js';
import { stampedFiles } from './stamp.js';

export const chartFile = ({ version }: Release): string => `rekindle-chart-${version}.tgz`;

function requireImages(what: string, manifests: string, { controller, agent }: Release): void {
  const named = new Set([...manifests.matchAll(/^ +(?:- )?image: "?([^\s"]+)/gm)].map(([, image]) => image));
  if (!isDeepStrictEqual(named, new Set([controller, agent].map(referenceOf)))) {
    throw new Error(`${what} does not name the release's two images, but: ${[...named].join(', ')}`);
  }
}

/** Stamps the exported `source`, and makes the chart, install.yaml, the npm package and the SBOM in `out`. */
export async function writeFiles(release: Release, source: string, out: string, context: Installer): Promise<void> {
  const inSource = (command: string, ...args: string[]): Promise<string> =>
    outputOf(command, args, { ...context, cwd: source });
  await rm(out, { recursive: true, force: true });
  await mkdir(out);
  for (const [path, text] of stampedFiles(release, (file) => readFileSync(join(source, file), 'utf8'))) {
    await writeFile(join(source, path), text);
  }

  const chart = join(out, chartFile(release));
  await inSource('helm', 'package', 'charts/rekindle', `--destination=${out}`);
  // npm gives its package the same name.
  await rename(join(out, `rekindle-${release.version}.tgz`), chart);
  requireImages('the chart', await inSource('helm', 'template', chart), release);

  const manifests = await inSource('kubectl', 'kustomize', 'config/default');
  requireImages('install.yaml', manifests, release);
  await writeFile(
    join(out, 'install.yaml'),
    `# rekindle ${release.version}, for Kubernetes 1.30 and later.\n${manifests}`,
  );

  // The flags undo what the maintainer's settings of npm might say.
  await inSource('npm', 'pack', '--ignore-scripts=false', '--dry-run=false', `--pack-destination=${out}`);
  await copyFile(join(source, 'dist/sbom.cdx.json'), join(out, 'sbom.cdx.json'));
}

/** In the form that `sha256sum --check` reads. */
export async function writeChecksums(folder: string): Promise<void> {
  const lines = (await readdir(folder)).sort().map(async (name) => {
    const contents = await readFile(join(folder, name));
    return `${createHash('sha256').update(contents).digest('hex')}  ${name}\n`;
  });
  await writeFile(join(folder, 'SHA256SUMS'), (await Promise.all(lines)).join(''));
}

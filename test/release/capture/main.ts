import { deepEqual } from 'node:assert/strict';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Command } from 'commander';
import { projectPath } from '../../../src/lab/project.js';
import { declaredSurface } from '../surface/declared.js';
import { NO_SERIES, startServing } from '../surface/served.js';
import { captureStates } from './states.js';

const command = new Command('hold-release')
  .description('Records what a release stores and offers, in test/release/VERSION.')
  .argument('<checkout>', 'a checkout of the release, after `npm ci`')
  .parse();
const checkout = resolve(command.args[0]!);
if (!existsSync(join(checkout, 'dist/rekindle.js'))) command.error(`${checkout} is not built. Run \`npm ci\` there.`);

const { version } = JSON.parse(readFileSync(join(checkout, 'package.json'), 'utf8'));
const folder = projectPath('test/release', version);
rmSync(folder, { recursive: true, force: true });
mkdirSync(folder);

// The release's own lab installs its CRDs and roles, and runs its controller and its agents.
const { Lab }: typeof import('../../../src/lab/lab.js') = await import(join(checkout, 'src/lab/lab.ts'));
async function inLab<T>(use: (lab: InstanceType<typeof Lab>) => Promise<T>): Promise<T> {
  const lab = await Lab.start({ workloads: false });
  return use(lab).finally(() => lab.stop());
}

await inLab((lab) => captureStates(lab, folder));
const served = await inLab(async (lab) => {
  const read = await startServing(lab, version);
  // A metric shows its labels only once it has a series.
  await lab.eventually(async () =>
    deepEqual(
      (await read()).filter((line) => line.endsWith(NO_SERIES)),
      [],
    ),
  );
  return read();
});
writeFileSync(join(folder, 'surface.txt'), `${[...(await declaredSurface(checkout)), ...served].join('\n')}\n`);

import { existsSync } from 'node:fs';
import { cp, readdir, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { exportCommit } from '../../../scripts/release/source.js';
import { cachedFolder, cacheFolder } from '../../../src/lab/install/cache.js';
import { DEFAULT_KUBERNETES_VERSION, kubernetesPrograms } from '../../../src/lab/install/kubernetes.js';
import { type Installer, step } from '../../../src/lab/install/progress.js';
import { outputOf, run } from '../../../src/lab/programs.js';
import { projectPath } from '../../../src/lab/project.js';
import type { Workspace } from '../../../src/lab/workspace.js';
import { helmProgram } from '../install/helm.js';
import { runContained } from './contained.js';
import { Image, type ImageStore } from './images.js';
import { withRegistry } from './registry.js';

/** The release from which the tests upgrade. */
export const PREVIOUS = { version: '0.1.0', commit: '22c20a07362bbfc498ae939c45357dcd1e12bb59' } as const;

/** The NAME of `--registry HOST/NAME`. */
export const ACCOUNT = 'lab';

/** What `publishReleases` leaves in the sandbox's folder. */
export const Published = {
  /** The registry's storage. */
  storage: 'registry',
  /** The git repository in which the release command ran. */
  checkout: 'checkout',
  /** The programs that it used. */
  programs: 'bin',
  summary: 'release-summary.txt',
  /** Absent in a shallow clone. */
  previousChart: 'previous-chart',
} as const;

const NOT_SOURCES = ['.git', '.cache', 'node_modules', 'dist', 'release'];

/** Commits all changes, whatever the user's own settings of git. */
export async function commitAll(checkout: string): Promise<void> {
  const env = { PATH: process.env.PATH };
  const identity = ['-c', 'user.name=lab', '-c', 'user.email=lab@example.com'];
  for (const args of [['init'], ['add', '--all'], [...identity, 'commit', '--message=Test']]) {
    await outputOf('git', args, { cwd: checkout, env });
  }
}

/** The command releases only commits. So the files are copied as they are now, and committed in the copy. */
async function commitWorkTree(checkout: string): Promise<void> {
  for (const name of await readdir(projectPath())) {
    if (!NOT_SOURCES.includes(name)) await cp(projectPath(name), join(checkout, name), { recursive: true });
  }
  await symlink(projectPath('node_modules'), join(checkout, 'node_modules'));
  await commitAll(checkout);
}

/** `npm run release`, as a maintainer would run it. `folder` is the sandbox's. */
export function releaseCommand(folder: string, address: string): string[] {
  return [
    ...['env', `--chdir=${join(folder, Published.checkout)}`],
    `PATH=${join(folder, Published.programs)}:${process.env.PATH ?? ''}`,
    ...['npm', 'run', '-s', 'release', '--', `--registry=${address}/${ACCOUNT}`, '--plain-http'],
    ...['--builder=buildah', `--base=${Image.idle}`, '--reuse-layers'],
  ];
}

async function publishPresent(store: ImageStore, workspace: Workspace, context: Installer): Promise<void> {
  const kubectl = join(await kubernetesPrograms(DEFAULT_KUBERNETES_VERSION, context), 'kubectl');
  const programs = { buildah: store.program, helm: await helmProgram(context), kubectl };
  for (const [name, path] of Object.entries(programs)) {
    await symlink(path, workspace.path(`${Published.programs}/${name}`));
  }
  await commitWorkTree(workspace.path(Published.checkout));
  await withRegistry(workspace, workspace.path(Published.storage), context, (address) =>
    step(context, 'Running the release command', async () => {
      workspace.write(Published.summary, await runContained(releaseCommand(workspace.dir, address), context));
      // The tag keeps the layers for the next run.
      await store.build(projectPath(), 'full', 'localhost/rekindle:lab');
    }),
  );
}

/** A folder with its chart, and with a registry's storage that holds its images. */
async function previousRelease(
  store: ImageStore,
  workspace: Workspace,
  context: Installer,
): Promise<string | undefined> {
  const { version, commit } = PREVIOUS;
  const name = `release-${version}-${commit.slice(0, 7)}`;
  const inHistory = await run('git', ['-C', projectPath(), 'cat-file', '-e', commit]);
  if (inHistory.code !== 0 && !existsSync(cacheFolder(name, context.env))) {
    context.say(
      `warning: the upgrade from ${version} is NOT tested, because this clone lacks commit ${commit.slice(0, 7)}. ` +
        'Run "git fetch --unshallow" to get it.',
    );
    return undefined;
  }
  const fill = async (staged: string, scratch: string): Promise<void> => {
    const source = join(scratch, 'source');
    await exportCommit(projectPath(), commit, source, context);
    await cp(join(source, 'charts/rekindle'), join(staged, Published.previousChart), { recursive: true });
    await withRegistry(workspace, join(staged, Published.storage), context, (address) =>
      step(context, `Building and pushing the images of ${version}`, async () => {
        for (const [target, image] of Object.entries({ full: 'rekindle', agent: 'rekindle-agent' })) {
          const local = `localhost/previous:${target}`;
          await store.build(source, target, local);
          await store.buildah('push', '--tls-verify=false', local, `${address}/${ACCOUNT}/${image}:${version}`);
        }
      }),
    );
  };
  return cachedFolder({ name, isComplete: existsSync, fill }, context);
}

/** Pushes the present release and the previous one. The builds need the network, so this runs before the sandbox. */
export async function publishReleases(store: ImageStore, workspace: Workspace, context: Installer): Promise<void> {
  const both = [previousRelease(store, workspace, context), publishPresent(store, workspace, context)] as const;
  await Promise.allSettled(both);
  const [previous] = await Promise.all(both);
  // Not sooner: a build that runs beside this would stumble over a layer that vanishes.
  await run(store.program, ['rmi', 'localhost/previous:full', 'localhost/previous:agent']);
  if (previous) await cp(previous, workspace.dir, { recursive: true });
}

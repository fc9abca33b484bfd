import { mkdir, readFile, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import type { Installer } from '../../src/lab/install/progress.js';
import { outputOf } from '../../src/lab/programs.js';
import { messageOf, UserError } from '../../src/utils/errors.js';

const MOST_CHANGES_SHOWN = 10;

interface Lockfile {
  readonly packages: Readonly<Record<string, { readonly version?: string; readonly optional?: boolean } | undefined>>;
}

/** The commit that is checked out. Throws if the files differ from it. */
export async function cleanCommit(checkout: string, context: Installer): Promise<string> {
  const git = (...args: string[]): Promise<string> => outputOf('git', args, { ...context, cwd: checkout });
  const commit = await git('rev-parse', 'HEAD').catch((cause: unknown) => {
    throw new UserError(`a release is made from a git checkout, and ${messageOf(cause)}`, { cause });
  });
  const changes = (await git('status', '--porcelain', '--untracked-files=normal')).split('\n').filter(Boolean);
  if (changes.length > 0) {
    const shown = changes.slice(0, MOST_CHANGES_SHOWN).join('\n');
    throw new UserError(`the checkout has changes that the release would leave out. Commit or remove them:\n${shown}`);
  }
  return commit.trim();
}

/** Writes the files of a commit to a new folder. */
export async function exportCommit(checkout: string, commit: string, to: string, context: Installer): Promise<void> {
  const archive = `${to}.tar`;
  await mkdir(to, { recursive: true });
  // With the maintainer's own umask, the image's user might be unable to read the files.
  await outputOf('git', ['-C', checkout, '-c', 'tar.umask=022', 'archive', `--output=${archive}`, commit], context);
  await outputOf('tar', ['-x', '-p', '-f', archive, '-C', to], context);
}

/** Lets `source` use the checkout's libraries, which must be those of its lockfile. */
export async function linkLibraries(checkout: string, source: string): Promise<void> {
  const read = async (path: string): Promise<Lockfile> => JSON.parse(await readFile(path, 'utf8')) as Lockfile;
  const modules = join(checkout, 'node_modules');
  const wanted = await read(join(source, 'package-lock.json'));
  const installed = await read(join(modules, '.package-lock.json')).catch(() => undefined);
  const [stale] =
    Object.entries(wanted.packages).find(
      ([path, entry]) => path !== '' && !entry?.optional && installed?.packages[path]?.version !== entry?.version,
    ) ?? [];
  if (stale) throw new UserError(`${stale} is not the version in package-lock.json. Run: npm ci`);
  await symlink(modules, join(source, 'node_modules'));
}

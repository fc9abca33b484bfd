import { mkdir, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Installer } from '../../../src/lab/install/progress.js';
import { outputOf } from '../../../src/lab/programs.js';

async function download(name: string, scratch: string, { env, signal }: Installer): Promise<void> {
  const apt = (...args: string[]): Promise<string> => outputOf('apt-get', args, { env, signal, cwd: scratch });
  try {
    await apt('download', name);
  } catch {
    // The system's lists of packages are missing or stale. Private ones need no root.
    await mkdir(join(scratch, 'lists', 'partial'), { recursive: true });
    const privately = ['-o', `Dir::State::Lists=${join(scratch, 'lists')}`, '-o', `Dir::Cache=${scratch}`];
    await apt(...privately, 'update').catch(() => undefined);
    await apt(...privately, 'download', name);
  }
}

/** Puts the files of a package into `scratch`. To install a server would start it, on every address. */
export async function unpackPackage(name: string, scratch: string, context: Installer): Promise<void> {
  await download(name, scratch, context);
  const archive = (await readdir(scratch)).find((file) => file.startsWith(`${name}_`)) ?? name;
  await outputOf('dpkg-deb', ['--extract', join(scratch, archive), scratch], context);
}

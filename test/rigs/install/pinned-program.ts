import { copyFile } from 'node:fs/promises';
import { join } from 'node:path';
import { cachedFolder } from '../../../src/lab/install/cache.js';
import { fromConda } from '../../../src/lab/install/conda.js';
import { type Installer, installer, type InstallOptions } from '../../../src/lab/install/progress.js';
import { isExecutable } from '../../../src/lab/programs.js';
import { messageOf, UserError } from '../../../src/utils/errors.js';

/** One version of a program that is a single file. */
export interface PinnedProgram {
  readonly name: string;
  readonly version: string;
  readonly condaPackage: string;
  /** Names a copy to use instead. */
  readonly variable: string;
  /** From the makers' own release. Gives the folder that holds the program. */
  readonly download: (version: string, folder: string, context: Installer) => Promise<string>;
}

async function fetchProgram(program: PinnedProgram, scratch: string, context: Installer): Promise<string> {
  const { name, version, condaPackage, variable } = program;
  const prefix = await fromConda(`${name} ${version}`, [`${condaPackage}=${version}`], scratch, context);
  if (prefix) return join(prefix, 'bin');
  return program.download(version, scratch, context).catch((cause: unknown) => {
    context.signal?.throwIfAborted();
    const advice = `Install micromamba, or set ${variable} to the program.`;
    throw new UserError(`cannot install ${name} ${version}: ${messageOf(cause)}. ${advice}`, { cause });
  });
}

/** The program's path. It is installed on first use, from conda-forge if there is a conda. */
export async function pinnedProgram(program: PinnedProgram, options: InstallOptions): Promise<string> {
  const { name, version, variable } = program;
  const context = installer(options);
  const given = context.env[variable];
  if (given) return given;
  const folder = await cachedFolder(
    {
      name: `${name}-${version}`,
      isComplete: (cached) => isExecutable(join(cached, name)),
      fill: async (staged, scratch) =>
        copyFile(join(await fetchProgram(program, scratch, context), name), join(staged, name)),
    },
    context,
  );
  return join(folder, name);
}

import { copyFile } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf, UserError } from '../../../src/utils/errors.js';
import { isExecutable } from '../../../src/lab/programs.js';
import { cachedFolder } from '../../../src/lab/install/cache.js';
import { fromConda } from '../../../src/lab/install/conda.js';
import { downloadHelm } from '../../../src/lab/install/downloads.js';
import { type Installer, installer, type InstallOptions } from '../../../src/lab/install/progress.js';

export const HELM_VERSION = '4.2.0';
/** The last one that, with no cluster, assumes a Kubernetes before 1.30. */
export const OLD_HELM_VERSION = '3.14.4';

function variableFor(version: string): string {
  return version === HELM_VERSION ? 'REKINDLE_LAB_HELM' : 'REKINDLE_LAB_OLD_HELM';
}

async function fetchHelm(version: string, scratch: string, context: Installer): Promise<string> {
  const prefix = await fromConda(`Helm ${version}`, [`kubernetes-helm=${version}`], scratch, context);
  if (prefix) return join(prefix, 'bin');
  return downloadHelm(version, scratch, context).catch((cause: unknown) => {
    context.signal?.throwIfAborted();
    const advice = `Install micromamba, or set ${variableFor(version)} to the program.`;
    throw new UserError(`cannot install Helm ${version}: ${messageOf(cause)}. ${advice}`, { cause });
  });
}

/** The path of Helm, which is installed on first use. */
export async function helmProgram(options: InstallOptions = {}, version = HELM_VERSION): Promise<string> {
  const context = installer(options);
  const given = context.env[variableFor(version)];
  if (given) return given;
  const folder = await cachedFolder(
    {
      name: `helm-${version}`,
      isComplete: (cached) => isExecutable(join(cached, 'helm')),
      fill: async (staged, scratch) =>
        copyFile(join(await fetchHelm(version, scratch, context), 'helm'), join(staged, 'helm')),
    },
    context,
  );
  return join(folder, 'helm');
}

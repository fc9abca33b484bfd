import { copyFile } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf, UserError } from '../../../src/utils/errors.js';
import { isExecutable } from '../../../src/lab/programs.js';
import { cachedFolder } from '../../../src/lab/install/cache.js';
import { fromConda } from '../../../src/lab/install/conda.js';
import { downloadHelm } from '../../../src/lab/install/downloads.js';
import { type Installer, installer, type InstallOptions } from '../../../src/lab/install/progress.js';

export const HELM_VERSION = '4.2.0';

async function fetchHelm(scratch: string, context: Installer): Promise<string> {
  const prefix = await fromConda(`Helm ${HELM_VERSION}`, [`kubernetes-helm=${HELM_VERSION}`], scratch, context);
  if (prefix) return join(prefix, 'bin');
  return downloadHelm(HELM_VERSION, scratch, context).catch((cause: unknown) => {
    context.signal?.throwIfAborted();
    const advice = 'Install micromamba, or set REKINDLE_LAB_HELM to the program.';
    throw new UserError(`cannot install Helm: ${messageOf(cause)}. ${advice}`, { cause });
  });
}

/** The path of Helm, which is installed on first use. */
export async function helmProgram(options: InstallOptions = {}): Promise<string> {
  const context = installer(options);
  if (context.env.REKINDLE_LAB_HELM) return context.env.REKINDLE_LAB_HELM;
  const folder = await cachedFolder(
    {
      name: `helm-${HELM_VERSION}`,
      isComplete: (cached) => isExecutable(join(cached, 'helm')),
      fill: async (staged, scratch) => copyFile(join(await fetchHelm(scratch, context), 'helm'), join(staged, 'helm')),
    },
    context,
  );
  return join(folder, 'helm');
}

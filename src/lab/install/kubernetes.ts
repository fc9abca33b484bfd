import { constants } from 'node:fs';
import { copyFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { messageOf, UserError } from '../../utils/errors.js';
import { type Environment, isExecutable } from '../programs.js';
import { cachedFolder } from './cache.js';
import { fromConda } from './conda.js';
import { downloadOfficial, KUBERNETES_PROGRAMS } from './downloads.js';
import { type Installer, installer, type InstallOptions } from './progress.js';

export const DEFAULT_KUBERNETES_VERSION = '1.34.3';
/** The last one without the out-of-service taint. */
export const OLD_KUBERNETES_VERSION = '1.25.3';

const CONDA_ETCD = 'etcd=3.4.16';
const PROGRAMS = ['etcd', ...KUBERNETES_PROGRAMS];

function missingIn(folder: string): string[] {
  return PROGRAMS.filter((name) => !isExecutable(join(folder, name)));
}

function givenFolder(version: string, env: Environment): string | undefined {
  if (!env.REKINDLE_LAB_BIN_DIR) return undefined;
  const folder = resolve(env.REKINDLE_LAB_BIN_DIR);
  if (missingIn(join(folder, version)).length === 0) return join(folder, version);
  if (version !== DEFAULT_KUBERNETES_VERSION) return undefined;
  const missing = missingIn(folder);
  if (missing.length === 0) return folder;
  throw new UserError(`REKINDLE_LAB_BIN_DIR (${folder}) lacks ${missing.join(', ')}. Put them there, or unset it.`);
}

async function fetchPrograms(version: string, scratch: string, context: Installer): Promise<string> {
  const packages = [`kubernetes-server=${version}`, `kubernetes-client=${version}`, CONDA_ETCD];
  const prefix = await fromConda(`Kubernetes ${version} and etcd`, packages, scratch, context);
  if (prefix) return join(prefix, 'bin');
  try {
    return await downloadOfficial(version, scratch, context);
  } catch (cause) {
    context.signal?.throwIfAborted();
    throw new UserError(
      `cannot install Kubernetes ${version}: ${messageOf(cause)}. ` +
        `Install micromamba, or set REKINDLE_LAB_BIN_DIR to a folder with ${PROGRAMS.join(', ')}.`,
      { cause },
    );
  }
}

/** The folder that holds etcd, the control plane and kubectl. They are installed on first use. */
export async function kubernetesPrograms(version: string, options: InstallOptions = {}): Promise<string> {
  const context = installer(options);
  const fill = async (staged: string, scratch: string): Promise<void> => {
    const source = await fetchPrograms(version, scratch, context);
    for (const name of PROGRAMS) await copyFile(join(source, name), join(staged, name), constants.COPYFILE_FICLONE);
  };
  const isComplete = (folder: string): boolean => missingIn(folder).length === 0;
  return (
    givenFolder(version, context.env) ?? cachedFolder({ name: `kubernetes-${version}`, isComplete, fill }, context)
  );
}

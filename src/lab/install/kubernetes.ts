import { constants } from 'node:fs';
import { copyFile, mkdir, rename, rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, isAbsolute, join, resolve } from 'node:path';
import { messageOf, UserError } from '../../utils/errors.js';
import { withLock } from '../locks.js';
import { type Environment, findProgram, isExecutable, lastLines, outputOf } from '../programs.js';
import { downloadOfficial, KUBERNETES_PROGRAMS } from './downloads.js';
import { type Installer, installer, type InstallOptions, step } from './progress.js';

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

async function fromConda(conda: string, version: string, folder: string, context: Installer): Promise<string> {
  const prefix = join(folder, 'conda');
  const packages = [`kubernetes-server=${version}`, `kubernetes-client=${version}`, CONDA_ETCD];
  const args = ['create', '--yes', '--quiet', '--prefix', prefix, '--override-channels', '-c', 'conda-forge'];
  await step(context, `Installing Kubernetes ${version} and etcd from conda-forge with ${basename(conda)}`, () =>
    outputOf(conda, [...args, ...packages], { env: context.env, signal: context.signal }),
  );
  return join(prefix, 'bin');
}

async function fetchPrograms(version: string, scratch: string, context: Installer): Promise<string> {
  const conda = ['micromamba', 'mamba', 'conda'].map((name) => findProgram(name, context.env)).find(Boolean);
  try {
    if (conda) return await fromConda(conda, version, scratch, context);
  } catch (error) {
    context.signal?.throwIfAborted();
    context.say(`  ${lastLines(messageOf(error), 3)}`);
  }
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

/** The folder appears whole or not at all, so an interrupted install is never taken for a finished one. */
async function install(version: string, folder: string, context: Installer): Promise<void> {
  const scratch = `${folder}.partial`;
  const staged = join(scratch, 'staged');
  await rm(scratch, { recursive: true, force: true });
  await mkdir(staged, { recursive: true });
  try {
    const source = await fetchPrograms(version, scratch, context);
    for (const name of PROGRAMS) await copyFile(join(source, name), join(staged, name), constants.COPYFILE_FICLONE);
    await rm(folder, { recursive: true, force: true });
    await rename(staged, folder);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

/** Where the lab keeps programs that it has fetched. */
export function cacheFolder(name: string, env: Environment): string {
  const cache = env.XDG_CACHE_HOME && isAbsolute(env.XDG_CACHE_HOME) ? env.XDG_CACHE_HOME : join(homedir(), '.cache');
  return join(cache, 'rekindle', `${name}-${process.arch}`);
}

/** The folder that holds etcd, the control plane and kubectl. They are installed on first use. */
export async function kubernetesPrograms(version: string, options: InstallOptions = {}): Promise<string> {
  const context = installer(options);
  const { env, signal } = context;
  const given = givenFolder(version, env);
  if (given) return given;
  const folder = cacheFolder(`kubernetes-${version}`, env);
  const installIfMissing = async (): Promise<void> => {
    if (missingIn(folder).length > 0) await install(version, folder, context);
  };
  if (missingIn(folder).length > 0) await withLock(folder, installIfMissing, signal);
  return folder;
}

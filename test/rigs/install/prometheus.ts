import { copyFile } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf, UserError } from '../../../src/utils/errors.js';
import { findProgram, isExecutable, lastLines } from '../../../src/lab/programs.js';
import { cachedFolder, cacheFolder } from '../../../src/lab/install/cache.js';
import { type Installer, installer, type InstallOptions, step } from '../../../src/lab/install/progress.js';
import { unpackPackage } from './debian-package.js';

interface PrometheusPrograms {
  readonly prometheus: string;
  readonly promtool: string;
}

const CACHE_NAME = 'prometheus';
/** Each is also the name of a package. Before Debian 13, the first brings both programs. */
const PROGRAMS = ['prometheus', 'promtool'] as const;

async function unpack(staged: string, scratch: string, context: Installer): Promise<void> {
  for (const name of PROGRAMS) {
    const program = join(scratch, 'usr', 'bin', name);
    if (!isExecutable(program)) await unpackPackage(name, scratch, context);
    await copyFile(program, join(staged, name));
  }
}

/** From `PATH`, or else from Debian's or Ubuntu's package, which is fetched on first use. */
export async function prometheusPrograms(options: InstallOptions = {}): Promise<PrometheusPrograms> {
  const context = installer(options);
  const folder = cacheFolder(CACHE_NAME, context.env);
  const find = (): PrometheusPrograms | undefined => {
    const [prometheus, promtool] = PROGRAMS.map((name) => findProgram(name, context.env, [folder]));
    return prometheus && promtool ? { prometheus, promtool } : undefined;
  };
  const fill = (staged: string, scratch: string): Promise<void> =>
    step(context, 'Fetching the package prometheus with apt-get', () => unpack(staged, scratch, context));
  try {
    await cachedFolder({ name: CACHE_NAME, isComplete: () => find() !== undefined, fill }, context);
    const programs = find();
    if (!programs) throw new Error('the package did not bring them');
    return programs;
  } catch (cause) {
    context.signal?.throwIfAborted();
    const why = lastLines(messageOf(cause), 1);
    throw new UserError(`the lab needs prometheus and promtool, and cannot fetch them (${why}). Put them on PATH.`, {
      cause,
    });
  }
}

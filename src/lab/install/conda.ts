import { basename, join } from 'node:path';
import { messageOf } from '../../utils/errors.js';
import { type Environment, findProgram, lastLines, outputOf } from '../programs.js';
import { type Installer, step } from './progress.js';

export function findConda(env: Environment): string | undefined {
  return ['micromamba', 'mamba', 'conda'].map((name) => findProgram(name, env)).find(Boolean);
}

/** Gives the prefix, made in `folder`. Undefined if there is no conda, or if it failed, which is then said. */
export async function fromConda(
  what: string,
  packages: readonly string[],
  folder: string,
  context: Installer,
): Promise<string | undefined> {
  const { env, signal, say } = context;
  const conda = findConda(env);
  if (!conda) return undefined;
  const prefix = join(folder, 'conda');
  const args = ['create', '--yes', '--quiet', '--prefix', prefix, '--override-channels', '-c', 'conda-forge'];
  try {
    await step(context, `Installing ${what} from conda-forge with ${basename(conda)}`, () =>
      outputOf(conda, [...args, ...packages], { env, signal }),
    );
    return prefix;
  } catch (error) {
    signal?.throwIfAborted();
    say(`  ${lastLines(messageOf(error), 3)}`);
    return undefined;
  }
}

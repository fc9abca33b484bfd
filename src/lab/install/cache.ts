import { mkdir, rename, rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { withLock } from '../locks.js';
import type { Environment } from '../programs.js';
import type { Installer } from './progress.js';

interface CacheEntry {
  readonly name: string;
  readonly isComplete: (folder: string) => boolean;
  /** Fills `staged`. Whatever it leaves in `scratch` is removed. */
  readonly fill: (staged: string, scratch: string) => Promise<unknown>;
}

export function cacheFolder(name: string, env: Environment): string {
  const cache = env.XDG_CACHE_HOME && isAbsolute(env.XDG_CACHE_HOME) ? env.XDG_CACHE_HOME : join(homedir(), '.cache');
  return join(cache, 'rekindle', `${name}-${process.arch}`);
}

/** The folder appears whole or not at all, so an interrupted install is never taken for a finished one. */
export async function cachedFolder({ name, isComplete, fill }: CacheEntry, context: Installer): Promise<string> {
  const folder = cacheFolder(name, context.env);
  const scratch = `${folder}.partial`;
  const staged = join(scratch, 'staged');
  const installIfMissing = async (): Promise<void> => {
    if (isComplete(folder)) return;
    await rm(scratch, { recursive: true, force: true });
    await mkdir(staged, { recursive: true });
    try {
      await fill(staged, scratch);
      await rm(folder, { recursive: true, force: true });
      await rename(staged, folder);
    } finally {
      await rm(scratch, { recursive: true, force: true });
    }
  };
  if (!isComplete(folder)) await withLock(folder, installIfMissing, context.signal);
  return folder;
}

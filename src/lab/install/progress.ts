import type { Environment } from '../programs.js';

export interface InstallOptions {
  readonly env?: Environment;
  /** Gets one line for each step. By default they go to standard error. */
  readonly say?: (line: string) => void;
  readonly signal?: AbortSignal;
}

export type Installer = Required<Omit<InstallOptions, 'signal'>> & Pick<InstallOptions, 'signal'>;

export function installer(options: InstallOptions): Installer {
  const { env = process.env, say = (line) => process.stderr.write(`${line}\n`), signal } = options;
  return { env, say, signal };
}

/** Announces a long step, and shows that it is still going on. */
export async function step<T>({ say }: Installer, title: string, work: () => Promise<T>): Promise<T> {
  const start = performance.now();
  const elapsed = (): string => `${Math.round((performance.now() - start) / 1000)} s`;
  say(`${title} ...`);
  const timer = setInterval(() => say(`  still working (${elapsed()})`), 10_000);
  try {
    const result = await work();
    say(`  done (${elapsed()})`);
    return result;
  } finally {
    clearInterval(timer);
  }
}

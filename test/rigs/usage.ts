import { readdirSync, readFileSync } from 'node:fs';

export interface Usage {
  /** Without that of its children. */
  readonly cpuMs: number;
  readonly bytesRead: number;
  readonly rssMib: number;
  readonly peakRssMib: number;
}

const TICK_MS = 10;

/** What a process has used so far. */
export function usageOf({ pid }: { readonly pid: number | undefined }): Usage {
  const read = (name: string): string => readFileSync(`/proc/${String(pid)}/${name}`, 'utf8');
  const field = (file: string, name: string): number => Number(new RegExp(`${name}:\\s+(\\d+)`).exec(read(file))?.[1]);
  const [user, system] = read('stat')
    .replace(/^.*\) /, '')
    .split(' ')
    .slice(11);
  return {
    cpuMs: (Number(user) + Number(system)) * TICK_MS,
    bytesRead: field('io', 'rchar'),
    rssMib: field('status', 'VmRSS') / 1024,
    peakRssMib: field('status', 'VmHWM') / 1024,
  };
}

export interface TreeUsage {
  readonly processes: number;
  /** A page that several processes share counts for each of them. */
  readonly rssMib: number;
  /** A shared page is divided among its processes. */
  readonly pssMib: number;
}

/** The present memory of a process with all its descendants. */
export function treeUsageOf(pid: number): TreeUsage {
  let rollup: string;
  let children: string[];
  try {
    rollup = readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8');
    children = readdirSync(`/proc/${pid}/task`).flatMap(
      (task) => readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8').match(/\d+/g) ?? [],
    );
  } catch (error) {
    const hasEnded = ['ENOENT', 'ESRCH'].includes((error as NodeJS.ErrnoException).code ?? '');
    if (hasEnded) return { processes: 0, rssMib: 0, pssMib: 0 };
    throw error;
  }
  const mib = (name: string): number => Number(new RegExp(`^${name}:\\s+(\\d+)`, 'm').exec(rollup)?.[1] ?? 0) / 1024;
  return children
    .map(Number)
    .map(treeUsageOf)
    .reduce(
      (sum, child) => ({
        processes: sum.processes + child.processes,
        rssMib: sum.rssMib + child.rssMib,
        pssMib: sum.pssMib + child.pssMib,
      }),
      { processes: 1, rssMib: mib('Rss'), pssMib: mib('Pss') },
    );
}

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? NaN;
}

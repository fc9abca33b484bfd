import { readFileSync } from 'node:fs';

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

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? NaN;
}

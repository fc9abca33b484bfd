export interface Settings {
  readonly runs: number;
  /** The size of the large cluster. The small one has a tenth of it. */
  readonly nodes: number;
  /** The cases of `fences`, `many-fences` and `recovery` to run. */
  readonly cases: readonly string[];
  /** False leaves the floor out of the fences. */
  readonly floor: boolean;
  /** How many remediations `many-fences` makes. */
  readonly fences: number;
  /** In seconds, for each case of `many-fences`. */
  readonly timeLimit: number;
  /** How many DisruptionRecords `records` stores. */
  readonly records: number;
  readonly chart: string;
  readonly signal: AbortSignal;
}

export interface Table {
  readonly header: readonly string[];
  readonly rows: readonly (readonly string[])[];
  /** What went wrong. Any of them makes the benchmark exit with 1. */
  readonly faults?: readonly string[];
}

export type Part = (settings: Settings) => Promise<Table>;

export const seconds = (ms: number | undefined): string => (ms === undefined ? '' : `${(ms / 1000).toFixed(2)} s`);
export const mib = (size: number): string => `${size.toFixed(0)} MiB`;

export function progress(text: string): void {
  console.error(`${text} ...`);
}

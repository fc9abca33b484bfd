export interface Settings {
  readonly runs: number;
  /** The size of the large cluster. The small one has a tenth of it. */
  readonly nodes: number;
  readonly chart: string;
  readonly signal: AbortSignal;
}

export interface Table {
  readonly header: readonly string[];
  readonly rows: readonly (readonly string[])[];
}

export type Part = (settings: Settings) => Promise<Table>;

export const seconds = (ms: number | undefined): string => (ms === undefined ? '' : `${(ms / 1000).toFixed(2)} s`);
export const mib = (size: number): string => `${size.toFixed(0)} MiB`;

export function progress(text: string): void {
  console.error(`${text} ...`);
}

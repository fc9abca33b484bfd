import type { Command } from 'commander';
import { durationFlag, limitFlag } from '../flags.js';

export interface RecordFlags {
  readonly recordRetention: number;
  readonly maxRecords: number;
}

export function addRecordFlags(command: Command): void {
  command
    .addOption(durationFlag('--record-retention', 'how long a DisruptionRecord is kept (0s: no limit)', '90d'))
    .addOption(limitFlag('--max-records', 'most DisruptionRecords that are kept').default(20_000));
}

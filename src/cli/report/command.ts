import type { Command } from 'commander';
import { addClusterCommand, type ClusterFlags, switchFlag } from '../cluster/flags.js';
import { flag } from '../flags.js';

const FORMATS = ['csv', 'json', 'html', 'wide'] as const;

export interface ReportFlags extends Omit<ClusterFlags, 'output'> {
  readonly output?: (typeof FORMATS)[number];
  readonly since?: string;
  readonly nodes?: boolean;
}

export function reportCommand(program: Command): void {
  addClusterCommand(program, {
    syntax: 'report',
    summary: 'list past disruptions, or which nodes are within their deadline',
    formats: FORMATS,
    options: [
      flag('--since <time>', 'only what finished since then; a time, or an age such as 30d'),
      switchFlag('--nodes', "list each node's kernel, uptime and deadline instead").conflicts('since'),
    ],
    examples: [
      ['report --since 12h', 'What happened last night?'],
      ['report --nodes', 'Which nodes are late, and what do they run?'],
      ['report --since 2026-01-01 -o html > report.html', 'One page for an auditor'],
    ],
  }).action(async (flags: ReportFlags) => (await import('./run.js')).showReport(flags));
}

import type { Command } from 'commander';
import {
  addClusterCommand,
  type ClusterFlags,
  selectorFlag,
  switchFlag,
  type TargetFlags,
  yesFlag,
} from '../cluster/flags.js';
import { durationFlag, flag } from '../flags.js';

export interface RebootFlags extends ClusterFlags, TargetFlags {
  readonly bootedBefore?: string;
  readonly now?: boolean;
  readonly force?: boolean;
  readonly reason?: string;
  readonly wait?: boolean;
  readonly timeout: number;
  readonly cancel?: boolean;
  readonly dryRun?: boolean;
  readonly yes?: boolean;
}

export function rebootCommand(program: Command): void {
  addClusterCommand(program, {
    syntax: 'reboot [node...]',
    summary: 'ask for a reboot, within the budget',
    options: [
      selectorFlag(),
      switchFlag('--all', 'every node'),
      flag(
        '--booted-before <time>',
        'skip nodes that are known to have booted since then; a time, or an age such as 72h',
      ),
      switchFlag('--now', 'do not wait for a window or the end of a freeze'),
      switchFlag('--force', 'ignore blockers, and reboot when the drain times out'),
      flag('--reason <text>', 'why, as the history will show it'),
      switchFlag('--wait', 'show progress until the nodes are back'),
      durationFlag('--timeout', 'end --wait after this long; the requests stay (0s: never)', '0s'),
      switchFlag('--cancel', 'withdraw requests that no agent has taken yet').conflicts([
        'now',
        'force',
        'reason',
        'wait',
      ]),
      switchFlag('--dry-run', 'only show what would be done').conflicts('wait'),
      yesFlag(),
    ],
    examples: [
      ['reboot node-1', 'In the next window'],
      ['reboot node-1 --now --wait', 'As soon as a slot is free, and watch it'],
      [
        'reboot --all --booted-before 2026-03-01T09:00:00Z --now',
        'Every node not rebooted since a fix came out; safe to repeat',
      ],
      ['reboot -l pool=workers --cancel', 'Withdraw those requests'],
    ],
  }).action(async (words: string[], flags: RebootFlags) => (await import('./run.js')).reboot(words, flags));
}

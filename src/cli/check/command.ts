import type { Command } from 'commander';
import { addClusterCommand, type ClusterFlags, switchFlag } from '../cluster/flags.js';

export interface CheckFlags extends ClusterFlags {
  readonly all?: boolean;
}

export function checkCommand(program: Command): void {
  addClusterCommand(program, {
    syntax: 'check',
    summary: 'find what would keep a node from being rebooted or fenced',
    options: [switchFlag('--all', 'show every finding and every name, even if they do not fit on one screen')],
    examples: [
      ['check', 'Is this cluster covered? It changes nothing'],
      ['check -o json', 'In CI. It exits with 1 on a fault, or if it could not check'],
    ],
  }).action(async (flags: CheckFlags) => (await import('./run.js')).check(flags));
}

import type { Command } from 'commander';
import { addClusterCommand, type ClusterFlags, selectorFlag, switchFlag, type TargetFlags } from '../cluster/flags.js';

export interface StatusFlags extends ClusterFlags, TargetFlags {
  readonly watch?: boolean;
}

export function statusCommand(program: Command): void {
  addClusterCommand(program, {
    syntax: 'status',
    summary: 'show who is due, who is in progress and why each one waits',
    options: [
      switchFlag('-w, --watch', 'keep it up to date until Ctrl-C'),
      selectorFlag(),
      switchFlag('--all', 'a row for every node, however many there are'),
    ],
    examples: [
      ['status', 'The policies, and the nodes that matter most'],
      ['status --watch -l pool=workers', 'Follow a rollout'],
      ['status -o wide | grep Budget', 'One line for each node'],
    ],
  }).action(async (flags: StatusFlags) => (await import('./run.js')).status(flags));
}

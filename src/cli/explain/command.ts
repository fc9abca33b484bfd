import type { Command } from 'commander';
import { addClusterCommand, type ClusterFlags } from '../cluster/flags.js';

export function explainCommand(program: Command): void {
  addClusterCommand(program, {
    syntax: 'explain <node>',
    summary: 'show why a node waits, and the command that would free it',
    examples: [['explain node-1', 'Why has this node not rebooted?']],
  }).action(async (node: string, flags: ClusterFlags) => (await import('./run.js')).explain(node, flags));
}

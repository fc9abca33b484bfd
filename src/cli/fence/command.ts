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

interface FenceFlags extends ClusterFlags, TargetFlags {
  readonly namespace?: string;
  readonly timeout: number;
}

export interface CheckFlags extends FenceFlags {
  readonly cached?: boolean;
}

export interface ConfirmFlags extends FenceFlags {
  readonly yes?: boolean;
}

export function fenceCommand(program: Command): void {
  const fence = program.command('fence').description('check fence devices, or confirm that a machine is off');
  addClusterCommand(fence, {
    syntax: 'check [template]',
    summary: "have the controller ask each node's fence device for its status",
    options: [
      flag('-n, --namespace <name>', 'where to look for templates (default: everywhere)'),
      switchFlag('--cached', 'show the last result, and ask for no new check'),
      switchFlag('--all', 'a row for every node, however many there are'),
      durationFlag('--timeout', 'limit on waiting for the controller', '5m'),
    ],
    examples: [
      ['fence check', 'Would fencing work? Nothing is switched'],
      ['fence check ipmi --cached -o json', 'The last result of one template'],
    ],
  }).action(async (name: string | undefined, flags: CheckFlags) => (await import('./check.js')).check(name, flags));
  addClusterCommand(fence, {
    syntax: 'confirm [node...]',
    summary: 'declare that machines are off, so that their pods are released',
    options: [
      selectorFlag(),
      flag('-n, --namespace <name>', "for the remediation of a node that has none (default: the controller's)"),
      durationFlag('--timeout', 'limit on waiting for the controller', '2m'),
      yesFlag(),
    ],
    examples: [
      ['fence confirm node-1', 'You pulled its plug, and its BMC does not answer'],
      ['fence confirm -l rack=r7', 'A whole rack is without power'],
    ],
  }).action(async (words: string[], flags: ConfirmFlags) => (await import('./confirm.js')).confirm(words, flags));
}

import type { Command, Option } from 'commander';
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

interface SwitchFlags extends ClusterFlags {
  readonly template?: string;
  readonly timeout: number;
  readonly yes?: boolean;
}

export interface NowFlags extends SwitchFlags {
  readonly leaveOff?: boolean;
  readonly wait?: boolean;
}

export interface PowerOnFlags extends SwitchFlags {
  readonly notSuspended?: boolean;
}

export interface DrillFlags extends SwitchFlags, TargetFlags {
  readonly now?: boolean;
  readonly cancel?: boolean;
}

const templateFlag = (): Option => flag('--template <name>', 'the template to use, if several cover the node');

function switchingCommands(fence: Command): void {
  addClusterCommand(fence, {
    syntax: 'now <node>',
    summary: 'switch a machine off, release its pods, and switch it on again',
    options: [
      templateFlag(),
      switchFlag('--leave-off', 'do not switch it on again'),
      switchFlag('--wait', 'show progress until the node is back, or is left off'),
      durationFlag('--timeout', 'end --wait after this long; the fence goes on (0s: never)', '0s'),
      yesFlag(),
    ],
    examples: [
      ['fence now node-1 --wait', 'It hangs, and its pods must move'],
      ['fence now node-1 --leave-off', 'It must stay off until somebody has looked at it'],
    ],
  }).action(async (name: string, flags: NowFlags) => (await import('./now.js')).now(name, flags));
  addClusterCommand(fence, {
    syntax: 'power-on <node>',
    summary: 'switch on a machine that was left off',
    options: [
      templateFlag(),
      switchFlag('--not-suspended', 'confirm that the virtual machine is really off, and not suspended'),
      durationFlag('--timeout', 'stop waiting after this long; the controller goes on (0s: never)', '0s'),
      yesFlag(),
    ],
    examples: [['fence power-on node-1', 'The machine is repaired, and may run again']],
  }).action(async (name: string, flags: PowerOnFlags) => (await import('./power-on.js')).powerOn(name, flags));
  addClusterCommand(fence, {
    syntax: 'drill [node...]',
    summary: 'drain a node and really fence it, to prove that its device works',
    options: [
      selectorFlag(),
      templateFlag(),
      switchFlag('--now', 'do not wait for a window or the end of a freeze'),
      durationFlag('--timeout', 'stop waiting for a node after this long; its drill goes on (0s: never)', '0s'),
      switchFlag('--cancel', 'withdraw drills whose fence has not begun').conflicts(['now', 'template']),
      yesFlag(),
    ],
    examples: [
      ['fence drill node-1 --now', 'Does its device switch this very machine?'],
      ['fence drill -l rack=r7', 'One after the other, until one fails'],
    ],
  }).action(async (words: string[], flags: DrillFlags) => (await import('./drill.js')).drill(words, flags));
}

export function fenceCommand(program: Command): void {
  const fence = program.command('fence').description('check and drill fence devices, or fence a node by hand');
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
  switchingCommands(fence);
  addClusterCommand(fence, {
    syntax: 'confirm [node...]',
    summary: 'declare that machines are off, so that their pods are released',
    options: [
      selectorFlag(),
      flag('-n, --namespace <name>', "where to create a remediation, if the node has none (default: the controller's)"),
      durationFlag('--timeout', 'limit on waiting for the controller', '2m'),
      yesFlag(),
    ],
    examples: [
      ['fence confirm node-1', 'You pulled its plug, and its BMC does not answer'],
      ['fence confirm -l rack=r7', 'A whole rack is without power'],
    ],
  }).action(async (words: string[], flags: ConfirmFlags) => (await import('./confirm.js')).confirm(words, flags));
}

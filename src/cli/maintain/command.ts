import type { Command } from 'commander';
import { addClusterCommand, type ClusterFlags, selectorFlag, switchFlag, yesFlag } from '../cluster/flags.js';
import { durationFlag, flag } from '../flags.js';

export interface MaintainFlags extends ClusterFlags {
  readonly selector?: string;
  readonly reason?: string;
  readonly for?: number;
  readonly now?: boolean;
  readonly done?: boolean;
  readonly requester?: string;
  readonly timeout: number;
  readonly takeOver?: boolean;
  readonly startOver?: boolean;
  readonly skipFinished?: boolean;
  readonly yes?: boolean;
}

export function maintainCommand(program: Command): void {
  addClusterCommand(program, {
    syntax: 'maintain [node...]',
    summary: 'drain nodes within the budget, for work by hand or for a command',
    options: [
      selectorFlag(),
      flag('--reason <text>', 'why, as the status and the history will show it'),
      durationFlag('--for', 'how long the work should take; after that an alert fires, but the node stays cordoned'),
      switchFlag('--now', 'do not wait for a window or the end of a freeze'),
      switchFlag('--done', 'end your maintenance, and wait until the nodes are back'),
      flag('--requester <name>', 'who asks (default: your user name on this machine)'),
      durationFlag(
        '--timeout',
        'stop waiting after this long; the requests stay; not with a command (0s: never)',
        '0s',
      ),
      switchFlag('--take-over', 'take nodes from another run; first make sure that its commands have ended'),
      switchFlag('--start-over', 'run the command on every node, even those that a stopped run finished'),
      switchFlag('--skip-finished', 'skip the nodes that a stopped run finished, however long ago').conflicts(
        'startOver',
      ),
      yesFlag(),
    ],
    examples: [
      ['maintain node-1 --now --reason "disk swap" --for 2h', 'Returns when the node is drained'],
      ['maintain node-1 --done', 'Put it back in service'],
      [
        `maintain -l pool=web -- sh -c 'ssh "$REKINDLE_NODE" sudo ./upgrade'`,
        'Run a command here for each drained node. If it stops, run it again',
      ],
    ],
  })
    .usage('[options] [node...] [-- command...]')
    .action(async (words: string[], flags: MaintainFlags) => {
      // Commander drops the `--`, and hands over what follows it as more names.
      const dashes = process.argv.indexOf('--');
      const command = dashes < 0 ? undefined : process.argv.slice(dashes + 1);
      await (await import('./run.js')).maintain(words.slice(0, words.length - (command?.length ?? 0)), command, flags);
    });
}

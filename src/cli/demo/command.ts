import type { Command } from 'commander';
import { booleanFlag } from '../flags.js';
import { examples } from '../output.js';

export interface DemoFlags {
  readonly keep: boolean;
  readonly skipScenes: boolean;
}

export function demoCommand(program: Command): void {
  program
    .command('demo')
    .description('reboot and fence simulated machines on a real local control plane')
    .addOption(booleanFlag('--keep', 'leave the cluster up afterwards, until Ctrl-C'))
    .addOption(booleanFlag('--skip-scenes', 'with --keep: only start the cluster'))
    .addHelpText(
      'after',
      examples(
        ['Watch four scenes', 'rekindle demo'],
        ['A cluster to practise on', 'rekindle demo --keep --skip-scenes'],
      ),
    )
    .action(async (flags: DemoFlags) => (await import('./run.js')).demo(flags));
}

import type { Command } from 'commander';
import { UserError } from '../../utils/errors.js';
import { booleanFlag } from '../flags.js';
import { examples } from '../output.js';

declare const BUILD_HAS_DEMO: boolean;

const NO_DEMO = 'this image holds no demo. Run "npm start" in a checkout of rekindle, on a Linux machine.';

export interface DemoFlags {
  readonly keep: boolean;
  readonly skipScenes: boolean;
  readonly empty: boolean;
  readonly watchdogs: boolean;
}

export function demoCommand(program: Command): void {
  program
    .command('demo')
    .description('reboot and fence simulated machines on a real local control plane')
    .addOption(booleanFlag('--keep', 'leave the cluster up afterwards, until Ctrl-C'))
    .addOption(booleanFlag('--skip-scenes', 'with --keep: only start the cluster'))
    .addOption(booleanFlag('--empty', 'with --keep: no scenes and no policies, as after an install'))
    .addOption(booleanFlag('--watchdogs', 'with --empty: machines with a watchdog and no BMC'))
    .addHelpText(
      'after',
      examples(
        ['Watch five scenes', 'rekindle demo'],
        ['A cluster to practise on', 'rekindle demo --keep --skip-scenes'],
        ['A cluster to follow a guide on', 'rekindle demo --keep --empty'],
      ),
    )
    .action(async (flags: DemoFlags) => {
      // The bundler drops the branch that cannot run, and the lab with it.
      if (BUILD_HAS_DEMO) await (await import('./run.js')).demo(flags);
      else throw new UserError(NO_DEMO);
    });
}

import { type Command, Option } from 'commander';
import { flag } from '../flags.js';
import { type DataFormat, examples, outputFlag } from '../output.js';

export interface DiffFlags {
  readonly policy: string;
  readonly policyName?: string;
  readonly exitCode?: boolean;
  readonly output?: DataFormat;
}

export function diffCommand(program: Command): void {
  program
    .command('diff')
    .description('show what a change of configuration will cost a node, and why')
    .argument('<old>', 'a folder that stands for /, or a MachineConfig file')
    .argument('<new>', 'the same after the change')
    .addOption(flag('--policy <file>', 'the RebootPolicy whose rules decide').makeOptionMandatory())
    .addOption(flag('--policy-name <name>', 'which policy, if the file has several'))
    .addOption(new Option('--exit-code', 'exit with 0 for no action, 2 for actions short of a reboot, 3 for a reboot'))
    .addOption(outputFlag(['json', 'yaml']))
    .addHelpText(
      'after',
      examples(
        ['Compare two images of a node', 'rekindle diff ./before ./after --policy policy.yaml'],
        [
          'Stop a pipeline unless nothing needs doing',
          'rekindle diff old.yaml new.yaml --policy policy.yaml --exit-code',
        ],
      ),
    )
    .action(async (before: string, after: string, flags: DiffFlags) => {
      await (await import('./run.js')).runDiff(before, after, flags);
    });
}

import type { Command } from 'commander';
import { switchFlag } from '../cluster/flags.js';
import { listFlag } from '../flags.js';
import { type DataFormat, examples, outputFlag } from '../output.js';

export interface ValidateFlags {
  readonly checkAgents?: boolean;
  readonly allowFenceOption: readonly string[];
  readonly output?: DataFormat;
}

export function validateCommand(program: Command): void {
  program
    .command('validate')
    .description('check manifests without a cluster')
    .argument('<file...>', 'YAML or JSON, a folder of such files, or - for standard input')
    .addOption(switchFlag('--check-agents', 'also check options against the fence agents on this machine'))
    .addOption(
      listFlag('--allow-fence-option <name>', 'a fence option that the controller is set to permit; repeatable'),
    )
    .addOption(outputFlag(['json', 'yaml']))
    .addHelpText(
      'after',
      examples(
        ['Every fault, with its file, line and field', 'rekindle validate policy.yaml fencing/'],
        ["In CI. Objects that are not rekindle's are skipped", 'kubectl kustomize clusters/prod | rekindle validate -'],
      ),
    )
    .action(async (files: string[], flags: ValidateFlags) => (await import('./run.js')).runValidate(files, flags));
}

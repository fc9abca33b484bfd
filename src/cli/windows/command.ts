import { type Command, InvalidArgumentError } from 'commander';
import { flag } from '../flags.js';
import { examples, outputFlag, type OutputFormat } from '../output.js';

export interface WindowsFlags {
  readonly from?: string;
  readonly count: number;
  readonly policyName?: string;
  readonly output?: OutputFormat;
}

const MAX_COUNT = 10_000;

function parseCount(text: string): number {
  const count = /^\d+$/.test(text) ? Number(text) : 0;
  if (count < 1 || count > MAX_COUNT) throw new InvalidArgumentError(`Use a number from 1 to ${MAX_COUNT}.`);
  return count;
}

export function windowsCommand(program: Command): void {
  program
    .command('windows')
    .description('show when a policy in a file allows reboots')
    .argument('<file>', 'holds a RebootPolicy; - for standard input')
    .addOption(
      flag(
        '--from <time>',
        "where to start, such as 2026-03-01T09:00:00Z; with no offset, in the policy's zone (default: now)",
      ),
    )
    .addOption(flag('--count <number>', 'how many open periods to show').argParser(parseCount).default(5))
    .addOption(flag('--policy-name <name>', 'which policy, if the file has several'))
    .addOption(outputFlag())
    .addHelpText(
      'after',
      examples(
        [
          'Across a clock change, with UTC beside it',
          'rekindle windows policy.yaml --from 2026-03-28 --count 3 -o wide',
        ],
        ['A policy in the cluster', 'kubectl get rebootpolicy workers -o yaml | rekindle windows -'],
      ),
    )
    .action(async (file: string, flags: WindowsFlags) => (await import('./run.js')).runWindows(file, flags));
}

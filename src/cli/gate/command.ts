import { type Command, InvalidArgumentError } from 'commander';
import type { LogLevel } from '../../utils/logger.js';
import { contextFlag, selectorFlag } from '../cluster/flags.js';
import { durationFlag, flag, logLevelFlag } from '../flags.js';
import { examples } from '../output.js';

export interface GateFlags {
  readonly selector?: string;
  readonly timeout: number;
  readonly parallel: number;
  readonly kubeconfig?: string;
  readonly context?: string;
  readonly logLevel: LogLevel;
}

function parseCount(text: string): number {
  if (!/^[1-9]\d{0,3}$/.test(text)) throw new InvalidArgumentError('Use a whole number from 1 to 9999.');
  return Number(text);
}

export function gateCommand(program: Command): void {
  const options = [
    selectorFlag(),
    durationFlag('--timeout', 'stop the command after this long, and fail the gate (0s: never)', '15m'),
    flag('--parallel <count>', 'how many nodes the command may run for at once').argParser(parseCount).default(20),
    flag('--kubeconfig <file>', "default: KUBECONFIG, then the pod's service account, then ~/.kube/config"),
    contextFlag(),
    logLevelFlag(),
  ];
  const command = program
    .command('gate <name> <command...>')
    .usage('[options] <name> -- <command...>')
    .description('run a command for each node that waits at a gate, and answer with its result');
  for (const option of options) command.addOption(option);
  command.addHelpText(
    'after',
    examples(
      ['It gets REKINDLE_NODE, and REKINDLE_WHEN (beforeDrain or afterBoot)', 'rekindle gate backup -- ./backup.sh'],
      ['Only a shell expands the variables', `rekindle gate smoke --timeout 2m -- sh -c 'ping -c 1 "$REKINDLE_NODE"'`],
    ),
  );
  command.action(async (name: string, words: string[], flags: GateFlags) => {
    await (await import('./run.js')).runGate(name, words, flags);
  });
}

import { type Command, InvalidArgumentError, Option } from 'commander';
import type { LogLevel } from '../../utils/logger.js';
import { booleanFlag, durationFlag, flag, limitFlag, listFlag } from '../flags.js';

export interface FencingFlags {
  readonly allowFenceOption: readonly string[];
  readonly farNamespace: readonly string[];
  readonly maxConcurrentFences: number;
  readonly maxFenceProcesses: number;
  readonly maxFencesPerNode: number;
  readonly maxFencesPerNodePeriod: number;
  readonly fenceCheckInterval: number;
  readonly witnessTopologyKey: string;
}

/** A number is a level of verbosity, which zap counts as debug. */
function parseZapLevel(text: string): LogLevel {
  const level = text.toLowerCase();
  if (level === 'debug' || /^[1-9]\d*$/.test(level)) return 'debug';
  if (level === 'info') return 'info';
  if (level === 'error' || level === 'panic') return 'error';
  throw new InvalidArgumentError('Use debug, info, error or a number above 0.');
}

/** The flags of fence-agents-remediation's manager, so that its arguments can stay. Only the log level has an effect. */
function addFarFlags(command: Command): void {
  const ignored = ['encoder', 'stacktrace-level', 'time-encoding'].map((name) => new Option(`--zap-${name} <value>`));
  const switches = ['--enable-http2', '--zap-devel'].map((name) => booleanFlag(name, 'has no effect'));
  const level = new Option('--zap-log-level <level>').argParser(parseZapLevel);
  for (const option of [...ignored, ...switches, level]) command.addOption(option.hideHelp());
  command.hook('preAction', () => {
    const zapLevel: unknown = command.getOptionValue('zapLogLevel');
    if (zapLevel && command.getOptionValueSource('logLevel') === 'default')
      command.setOptionValue('logLevel', zapLevel);
  });
}

export function addFencingFlags(command: Command): void {
  command
    .addOption(listFlag('--allow-fence-option <name>', 'permit an option that runs programs or writes files'))
    .addOption(listFlag('--far-namespace <name>', 'also wait while fence-agents-remediation leads in this namespace'))
    .addOption(limitFlag('--max-concurrent-fences', 'most nodes that are fenced at once'))
    .addOption(
      limitFlag('--max-fence-processes', 'most fence agents that run at once', 'what the cores and memory allow'),
    )
    .addOption(limitFlag('--max-fences-per-node', 'most fences of one node in a period'))
    .addOption(durationFlag('--max-fences-per-node-period', 'the period of --max-fences-per-node', '1h'))
    .addOption(durationFlag('--fence-check-interval', 'how often fence devices are checked (0s: on request)', '1h'))
    .addOption(
      flag(
        '--witness-topology-key <label>',
        "the label that names a node's failure domain, for its watchdog's witnesses",
      ).default('topology.kubernetes.io/zone'),
    );
  addFarFlags(command);
}

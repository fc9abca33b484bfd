import type { Command, Option } from 'commander';
import { UserError } from '../../utils/errors.js';
import { flag } from '../flags.js';
import { examples, outputFlag, type OutputFormat } from '../output.js';

export interface ClusterFlags {
  readonly kubeconfig?: string;
  readonly context?: string;
  readonly output?: OutputFormat;
}

export interface TargetFlags {
  readonly selector?: string;
  readonly all?: boolean;
}

export interface ClusterCommandSpec {
  /** The name and the arguments. */
  readonly syntax: string;
  readonly summary: string;
  /** The choices of `-o`, where they are not the usual ones. */
  readonly formats?: readonly string[];
  readonly options?: readonly Option[];
  /** Pairs of the words after `rekindle` and what they do. */
  readonly examples: readonly (readonly [string, string])[];
}

const MAX_REASON_LENGTH = 1024;

/** A flag with no value, which may stand before an argument. Its variable turns it on with `true` or `1`. */
export function switchFlag(syntax: string, description: string): Option {
  const option = flag(syntax, description);
  // Commander would take any value for true, `REKINDLE_FORCE=false` included.
  if (!/^(1|t|true)$/i.test(process.env[option.envVar ?? ''] ?? '')) option.envVar = undefined;
  return option;
}

export function kubeconfigFlag(): Option {
  return flag('--kubeconfig <file>', 'default: KUBECONFIG, then ~/.kube/config');
}

export function contextFlag(): Option {
  return flag('--context <name>', "default: the kubeconfig's current context");
}

export function selectorFlag(): Option {
  return flag('-l, --selector <labels>', 'the nodes with these labels');
}

export function yesFlag(): Option {
  return switchFlag('-y, --yes', 'do not ask first');
}

export function checkReason(reason = ''): void {
  if (reason.length > MAX_REASON_LENGTH)
    throw new UserError(`--reason is longer than ${MAX_REASON_LENGTH} characters.`);
}

/** Adds a command that talks to a cluster, with kubectl's flags. */
export function addClusterCommand(parent: Command, spec: ClusterCommandSpec): Command {
  const command = parent.command(spec.syntax).description(spec.summary);
  const shared = [outputFlag(spec.formats), kubeconfigFlag(), contextFlag()];
  for (const option of [...(spec.options ?? []), ...shared]) command.addOption(option);
  const shown = spec.examples.map(([words, purpose]) => [purpose, `rekindle ${words}`] as const);
  return command.addHelpText('after', examples(...shown));
}

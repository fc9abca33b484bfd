import { type Command, InvalidArgumentError } from 'commander';
import { DEFAULT_NAMESPACE } from '../../api/install.js';
import type { ImportOptions } from '../../importers/kured/import-kured.js';
import { contextFlag, kubeconfigFlag, switchFlag } from '../cluster/flags.js';
import { flag } from '../flags.js';
import { type DataFormat, examples, outputFlag } from '../output.js';

export interface ImportFlags extends Omit<ImportOptions, 'isLive'> {
  readonly valuesOut?: string;
  readonly kubeconfig?: string;
  readonly context?: string;
  readonly output?: DataFormat;
}

function collectVariable(text: string, earlier: ReadonlyMap<string, string> | undefined): Map<string, string> {
  const equals = text.indexOf('=');
  if (equals < 1) throw new InvalidArgumentError('Use NAME=VALUE.');
  return new Map(earlier).set(text.slice(0, equals), text.slice(equals + 1));
}

export interface BmcFlags {
  readonly name: string;
  readonly namespace: string;
  readonly agent: string;
  readonly caCertificate?: string;
  readonly sslInsecure?: boolean;
  readonly option?: ReadonlyMap<string, string>;
  readonly showPasswords?: boolean;
  readonly output?: DataFormat;
}

function bmcsCommand(parent: Command): void {
  parent
    .command('bmcs')
    .description('print fence templates and their Secrets for an inventory of BMCs')
    .argument(
      '<file>',
      'CSV with the columns node and address, and any of username, password, agent and port; - for standard input',
    )
    .addOption(flag('--name <name>', 'the name of the template and its Secrets').default('bmcs'))
    .addOption(flag('-n, --namespace <namespace>', "the controller's namespace").default(DEFAULT_NAMESPACE))
    .addOption(
      flag('--agent <agent>', 'the agent for rows that name none: redfish, ipmi or a fence agent').default('redfish'),
    )
    .addOption(flag('--ca-certificate <file>', "the authority that signed the Redfish BMCs' certificates, in PEM"))
    .addOption(switchFlag('--ssl-insecure', "do not verify the Redfish BMCs' certificates"))
    .addOption(
      flag('--option <name=value>', 'an option for every agent, or for one as in ipmi:cipher=17; repeatable').argParser(
        collectVariable,
      ),
    )
    .addOption(switchFlag('--show-passwords', 'print the Secrets even to a terminal'))
    .addOption(outputFlag(['yaml', 'json']))
    .addHelpText(
      'after',
      examples(
        ['Set up Redfish', 'rekindle import bmcs bmcs.csv --ca-certificate ca.pem | kubectl apply --server-side -f -'],
        ['Look at a template for IPMI', 'rekindle import bmcs bmcs.csv --agent ipmi --option cipher=17'],
      ),
    )
    .action(async (file: string, flags: BmcFlags) => (await import('./bmcs.js')).runImportBmcs(file, flags));
}

export interface NhcFlags extends Pick<ImportFlags, 'kubeconfig' | 'context' | 'output'> {
  readonly template?: string;
}

function nhcCommand(parent: Command): void {
  parent
    .command('nhc')
    .description('print a HealthPolicy for each NodeHealthCheck')
    .argument('[file...]', 'their manifests; - for standard input (default: the cluster)')
    .addOption(flag('--template <name>', 'a FenceAgentsRemediationTemplate to add, as NAME or NAMESPACE/NAME'))
    .addOption(kubeconfigFlag())
    .addOption(contextFlag())
    .addOption(outputFlag(['yaml', 'json']))
    .addHelpText(
      'after',
      examples(
        ['From the cluster', 'rekindle import nhc > health.yaml'],
        ['From one that used another remediator', 'rekindle import nhc nhc.yaml --template redfish'],
      ),
    )
    .action(async (files: string[], flags: NhcFlags) => (await import('./nhc.js')).runImportNhc(files, flags));
}

export function importCommand(program: Command): void {
  const parent = program.command('import').description("turn another tool's configuration into rekindle's");
  bmcsCommand(parent);
  nhcCommand(parent);
  parent
    .command('kured')
    .description('print a RebootPolicy that behaves as your kured does')
    .argument(
      '[file...]',
      'Helm values, a HelmRelease, an Argo CD Application or ApplicationSet, or a DaemonSet, and what it refers to; - for standard input (default: the cluster)',
    )
    .addOption(flag('--values-out <file>', "write values for rekindle's chart, with the agent's settings"))
    .addOption(flag('--var <name=value>', 'the value of a variable; repeatable').argParser(collectVariable))
    .addOption(flag('--name <name>', "the name of the policy (default: that of kured's DaemonSet)"))
    .addOption(flag('--daemonset <namespace/name>', "kured's DaemonSet, if there are several or the file does not say"))
    .addOption(flag('--chart-version <version>', "the version of kured's chart, if the file does not say"))
    .addOption(switchFlag('--skip-missing', 'go on without ConfigMaps, Secrets and values files that are not given'))
    .addOption(kubeconfigFlag())
    .addOption(contextFlag())
    .addOption(outputFlag(['yaml', 'json']))
    .addHelpText(
      'after',
      examples(
        ['From the kured that is running', 'rekindle import kured --values-out values.yaml > policy.yaml'],
        ['From a HelmRelease that uses ${TZ}', 'rekindle import kured release.yaml --var TZ=Europe/Oslo'],
        ['See when it would reboot', 'rekindle import kured kured-values.yaml | rekindle windows -'],
      ),
    )
    .action(async (files: string[], flags: ImportFlags) => (await import('./run.js')).runImport(files, flags));
}

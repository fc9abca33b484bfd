import { type Command, InvalidArgumentError } from 'commander';
import { DEFAULT_NAMESPACE } from '../../api/install.js';
import { WEBHOOK_CONTAINER_PORT } from '../../api/webhook.js';
import type { BindAddress } from '../../utils/http-server.js';
import type { LogLevel } from '../../utils/logger.js';
import { addressFlag, booleanFlag, durationFlag, flag, logLevelFlag } from '../flags.js';
import { addFencingFlags, type FencingFlags } from './fencing.js';
import { addRecordFlags, type RecordFlags } from './records.js';

export interface ControllerFlags extends FencingFlags, RecordFlags {
  readonly kubeconfig?: string;
  readonly namespace?: string;
  readonly nodeName?: string;
  readonly podName?: string;
  readonly leaderElect: boolean;
  readonly leaderElectLeaseDuration: number;
  readonly leaderElectRenewDeadline: number;
  readonly leaderElectRetryPeriod: number;
  readonly metricsBindAddress: BindAddress | false;
  readonly healthProbeBindAddress: BindAddress | false;
  readonly kuredDaemonset: string;
  readonly webhookBindAddress: BindAddress | false;
  readonly webhookCertDir?: string;
  readonly fleetlockBindAddress: BindAddress | false;
  readonly fleetlockWait: number;
  readonly fleetlockRebootTimeout: number;
  readonly fleetlockAcceptPodCidrs: boolean;
  readonly drain: boolean;
  readonly dryRun: boolean;
  readonly logLevel: LogLevel;
}

function parseDaemonSet(text: string): string {
  if (!/^([-a-z0-9]+\/[-.a-z0-9]+)?$/.test(text)) throw new InvalidArgumentError('Use NAMESPACE/NAME.');
  return text;
}

export function controllerCommand(program: Command): void {
  const command = program
    .command('controller')
    .description('in the cluster: run reboots, maintenance, repairs and fences')
    .addOption(flag('--kubeconfig <file>', "the cluster to use (default: KUBECONFIG, then the pod's service account)"))
    .addOption(
      flag(
        '--namespace <name>',
        `where the leader Lease and the Secrets are (default: the pod's, then ${DEFAULT_NAMESPACE})`,
      ),
    )
    .addOption(flag('--node-name <name>', 'the node that this process runs on (default: NODE_NAME)'))
    .addOption(flag('--pod-name <name>', 'the pod that this process runs in (default: POD_NAME)'))
    .addOption(booleanFlag('--leader-elect', 'work only while holding the leader Lease', true))
    .addOption(durationFlag('--leader-elect-lease-duration', 'how long a standby waits for a silent leader', '15s'))
    .addOption(durationFlag('--leader-elect-renew-deadline', 'how long a leader works without a renewal', '10s'))
    .addOption(durationFlag('--leader-elect-retry-period', 'the pause between renewals', '2s'))
    .addOption(addressFlag('--metrics-bind-address', 'serves /metrics', ':8080'))
    .addOption(addressFlag('--health-probe-bind-address', 'serves /healthz and /readyz', ':8081'))
    .addOption(
      flag('--kured-daemonset <namespace/name>', "wait while kured's lock on this DaemonSet is held (empty: never)")
        .argParser(parseDaemonSet)
        .default('kube-system/kured'),
    )
    .addOption(addressFlag('--webhook-bind-address', 'serves the validating webhook', `:${WEBHOOK_CONTAINER_PORT}`))
    .addOption(flag('--webhook-cert-dir <folder>', 'holds tls.crt and tls.key (default: a self-managed certificate)'))
    .addOption(addressFlag('--fleetlock-bind-address', 'serves FleetLock, for Fedora CoreOS', '0'))
    .addOption(
      durationFlag(
        '--fleetlock-wait',
        'how long a FleetLock call waits for the drain before it is told to try again',
        '20m',
      ),
    )
    .addOption(durationFlag('--fleetlock-reboot-timeout', 'report a FleetLock node that is not back after this', '30m'))
    .addOption(
      booleanFlag(
        '--fleetlock-accept-pod-cidrs',
        "also accept a FleetLock call from an address in its Node's podCIDRs",
      ),
    )
    .addOption(
      booleanFlag('--drain', 'with false, start no work that needs a drain, and so need no right to evict', true),
    )
    .addOption(booleanFlag('--dry-run', 'write status only: touch no Node, pod or machine'))
    .addOption(logLevelFlag());
  addRecordFlags(command);
  addFencingFlags(command);
  command.action(async (flags: ControllerFlags) => {
    await (await import('./run.js')).runController(flags);
  });
}

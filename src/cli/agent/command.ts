import type { Command } from 'commander';
import type { BindAddress } from '../../utils/http-server.js';
import type { LogLevel } from '../../utils/logger.js';
import { addressFlag, booleanFlag, durationFlag, flag, listFlag, logLevelFlag } from '../flags.js';
import { type WatchdogFlags, watchdogOptions } from './watchdog-flags.js';

export interface AgentFlags extends WatchdogFlags {
  readonly kubeconfig?: string;
  readonly nodeId?: string;
  readonly period?: number;
  readonly checkTimeout: number;
  readonly rebootSentinel?: string;
  readonly rebootSentinelCommand?: string;
  readonly rebootMethod: 'command' | 'signal';
  readonly rebootCommand: string;
  readonly rebootCommandTimeout: number;
  readonly rebootSignal: string;
  readonly bootIdFile: string;
  readonly stateDir: string;
  readonly watchPath: readonly string[];
  readonly needrestart: boolean;
  readonly allowUnit: readonly string[];
  readonly unitStableFor: number;
  readonly ignoreInhibitors: boolean;
  readonly hostExec: 'direct' | 'nsenter';
  readonly hostRoot?: string;
  readonly metricsBindAddress: BindAddress | false;
  readonly logLevel: LogLevel;
}

export function agentCommand(program: Command): void {
  const options = [
    flag('--kubeconfig <file>', "the cluster to use (default: KUBECONFIG, then the pod's service account)"),
    flag('--node-id <name>', 'the Node that this machine is (default: NODE_NAME)'),
    durationFlag('--period', 'the pause between checks (default: 10s, or 5m if a check runs a command)'),
    durationFlag('--check-timeout', 'limit on one check', '2m'),
    flag('--reboot-sentinel <file>', "a file that asks for a reboot (default: the operating system's own sign)"),
    flag(
      '--reboot-sentinel-command <command>',
      'run this instead of looking for the file; exit 0 asks for a reboot, exit 1 does not',
    ),
    flag('--reboot-method <method>', 'how to reboot').choices(['command', 'signal']).default('command'),
    flag('--reboot-command <command>', 'what the method "command" runs').default('systemctl reboot'),
    durationFlag('--reboot-command-timeout', 'limit on the reboot command', '30m'),
    flag('--reboot-signal <number>', 'what the method "signal" sends to PID 1').default('39', '39, SIGRTMIN+5'),
    flag('--boot-id-file <file>', 'the file with the ID of this boot').default('/proc/sys/kernel/random/boot_id'),
    flag('--state-dir <folder>', 'where the agent keeps what it must remember across restarts').default(
      '/var/lib/rekindle',
    ),
    listFlag(
      '--watch-path <path>',
      "a file or folder to watch; the policy's rules say what a change needs; repeatable",
    ),
    booleanFlag('--needrestart', 'also ask needrestart for stale services, an old kernel and old microcode'),
    listFlag('--allow-unit <unit>', 'a systemd unit that rules may reload or restart; repeatable'),
    durationFlag('--unit-stable-for', 'how long a unit must stay up after an action; at most 1m', '30s'),
    booleanFlag('--ignore-inhibitors', 'act even while a package manager runs or an inhibitor blocks shutdown'),
    flag('--host-exec <way>', 'how commands reach the host').choices(['direct', 'nsenter']).default('direct'),
    flag('--host-root <folder>', "where the host's / is mounted, for the sentinel, the watched paths and locks"),
    ...watchdogOptions(),
    addressFlag('--metrics-bind-address', 'serves /metrics and /healthz', ':8080'),
    logLevelFlag(),
  ];
  const command = program.command('agent').description('on each node: notice what is due, and carry out orders');
  for (const option of options) command.addOption(option);
  command.action(async (flags: AgentFlags) => {
    await (await import('./run.js')).runAgent(flags);
  });
}

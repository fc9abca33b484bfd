import type { Command } from 'commander';
import { DEFAULT_NAMESPACE } from '../../api/install.js';
import { addClusterCommand, type ClusterFlags, switchFlag } from '../cluster/flags.js';
import { flag } from '../flags.js';

export interface CleanupFlags extends ClusterFlags {
  readonly namespace?: string;
  readonly stopController?: boolean;
  readonly force?: boolean;
}

export function cleanupCommand(program: Command): void {
  addClusterCommand(program, {
    syntax: 'cleanup',
    summary: "before an uninstall: remove rekindle's marks and finalizers",
    options: [
      flag(
        '-n, --namespace <name>',
        `the controller's namespace (default: that of its Lease, then ${DEFAULT_NAMESPACE})`,
      ),
      switchFlag('--stop-controller', 'scale the controller to 0 first; scale it back if the cleanup fails'),
      switchFlag(
        '--force',
        'go on even if a machine may be off, rebooting or in maintenance; you must then see to it yourself',
      ),
    ],
    examples: [
      ['cleanup --stop-controller', 'What helm uninstall runs first'],
      ['cleanup', 'When the controller is already gone'],
    ],
  }).action(async (flags: CleanupFlags) => (await import('./run.js')).cleanup(flags));
}

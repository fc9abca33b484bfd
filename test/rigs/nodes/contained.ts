import type { Installer } from '../../../src/lab/install/progress.js';
import { outputOf } from '../../../src/lab/programs.js';

/** Flags of `unshare`. With them a command is PID 1, and all that it started and mounted goes when it does. */
export const OWN_PROCESSES_AND_MOUNTS = ['--pid', '--mount', '--fork', '--kill-child', '--mount-proc'];

/** For programs that install packages: their scripts cannot reach this machine's init, or leave anything mounted. */
export function runContained(command: readonly string[], context: Installer): Promise<string> {
  // With --pdeathsig, the command ends with this process, even if this one is killed.
  return outputOf('setpriv', ['--pdeathsig=KILL', 'unshare', ...OWN_PROCESSES_AND_MOUNTS, ...command], context);
}

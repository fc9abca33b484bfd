import { basename } from 'node:path';
import { shortList } from '../../utils/text.js';
import { describeOutcome, type Outcome, type Run, type RunOptions } from './run-command.js';

/** Gives the reason if a reboot is due. Throws if it cannot tell. */
export type CommandCheck = (signal: AbortSignal) => Promise<string | undefined>;

// `sh -c '! missing-program'` exits with 0.
const SHELL_FOUND_NOTHING = /^\S*sh: .*(not found|No such file or directory|Permission denied)\s*$/m;

// In the words of dnf 4 and of dnf 5.
const NO_SUCH_SUBCOMMAND = /No such command|Unknown argument "needs-restarting"/;

/** It exits with 1 for "reboot", which is also dnf's code for any error, so its words must agree. */
function readNeedsRestarting(outcome: Outcome): string | undefined {
  if (outcome.kind === 'exited' && outcome.code === 0) return undefined;
  if (outcome.kind === 'exited' && outcome.code === 1) {
    const lines = outcome.stdout.split('\n');
    const packages = lines.flatMap((line) => /^ +(?:\* (\S+)|(\S+) -> )/.exec(line)?.slice(1).find(Boolean) ?? []);
    if (packages.length > 0) return `needs-restarting asks for a reboot: ${shortList(packages, 10)}`;
    if (/^Reboot is (probably )?required/m.test(outcome.stdout)) return 'needs-restarting asks for a reboot';
  }
  throw new Error(`needs-restarting ${describeOutcome(outcome)}`);
}

function inEnglish(timeoutMs: number, signal: AbortSignal): RunOptions {
  return { timeoutMs, signal, env: { LC_ALL: 'C' } };
}

export function needsRestartingCheck(run: Run, timeoutMs: number): CommandCheck {
  return async (signal) => {
    const outcome = await run(['needs-restarting', '-r'], inEnglish(timeoutMs, signal));
    if (outcome.kind !== 'unstarted') return readNeedsRestarting(outcome);
    // The program is in a package of its own, but dnf may have the plugin.
    const plugin = await run(['dnf', 'needs-restarting', '-r'], inEnglish(timeoutMs, signal));
    const lacksPlugin = plugin.kind === 'exited' && NO_SUCH_SUBCOMMAND.test(plugin.stderr);
    if (plugin.kind !== 'unstarted' && !lacksPlugin) return readNeedsRestarting(plugin);
    throw new Error(
      `needs-restarting ${outcome.cause}. Install dnf-utils on the host, and use --host-exec=nsenter in a pod. ` +
        'On an image-based system, pass --reboot-sentinel=/run/reboot-required.',
    );
  };
}

function isNeedsRestarting([program = '', ...args]: readonly string[]): boolean {
  const name = basename(program);
  const named = name === 'needs-restarting' || (/^(dnf\d?|yum)$/.test(name) && args.includes('needs-restarting'));
  return named && (args.includes('-r') || args.includes('--reboothint'));
}

/** Exit 0 is "due" and 1 is "not due". `needs-restarting -r` is known to mean the opposite. */
export function sentinelCommandCheck(command: readonly string[], run: Run, timeoutMs: number): CommandCheck {
  if (isNeedsRestarting(command))
    return async (signal) => readNeedsRestarting(await run(command, inEnglish(timeoutMs, signal)));
  return async (signal) => {
    const outcome = await run(command, { timeoutMs, signal });
    if (outcome.kind !== 'exited' || outcome.code > 1 || SHELL_FOUND_NOTHING.test(outcome.stderr.slice(0, 4096))) {
      throw new Error(`the sentinel command ${describeOutcome(outcome)}`);
    }
    return outcome.code === 0 ? 'the sentinel command asks for a reboot' : undefined;
  };
}

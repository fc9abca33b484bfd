import { childController, untilAborted } from '../../utils/abort.js';
import { type Clock, sleep } from '../../utils/clock.js';
import { SECOND } from '../../utils/duration.js';
import { messageOf } from '../../utils/errors.js';
import type { Logger } from '../../utils/logger.js';
import { type Host, HostBusyError } from '../ports.js';
import { describeOutcome, type Run } from './run-command.js';

/** A shutdown can break the command that asked for it. Then the agent is soon stopped too. */
const SHUTDOWN_GRACE_MS = 3 * SECOND;

/** With a root in /run/nextroot, `systemctl reboot` would restart user space alone, and keep the boot ID. */
const FULL_REBOOT = { SYSTEMCTL_SKIP_AUTO_SOFT_REBOOT: '1' };

/** How logind refuses from systemd 257 on, and how `systemctl --check-inhibitors=yes` does. */
const INHIBITED = /due to active block inhibitor|^Operation inhibited by /m;

interface RebootCommand {
  readonly command: readonly string[];
  readonly timeoutMs: number;
  /** Then a refusal is a failure like any other, since the agent would not wait for its end. */
  readonly ignoreInhibitors: boolean;
}

interface RebootPorts {
  readonly run: Run;
  readonly clock: Clock;
  readonly log: Logger;
}

/** A shell reports a child that a signal ended as 128 plus the signal's number. */
function endedBySignal(code: number): boolean {
  return code > 128 && code <= 128 + 64;
}

async function isShuttingDown({ run, clock }: RebootPorts, signal: AbortSignal): Promise<boolean> {
  await sleep(clock, SHUTDOWN_GRACE_MS, signal);
  const state = await run(['systemctl', 'is-system-running'], { timeoutMs: 5 * SECOND, signal });
  return (
    signal.aborted || state.kind === 'cut short' || (state.kind === 'exited' && state.stdout.trim() === 'stopping')
  );
}

export function rebootByCommand(how: RebootCommand, ports: RebootPorts): Host['reboot'] {
  const { command, timeoutMs, ignoreInhibitors } = how;
  return async (signal) => {
    const waiting = childController(signal);
    // The agent's own stop only ends the wait: the command may be a script that is halfway through patching.
    const outcome = await Promise.race([
      ports.run(command, { timeoutMs, env: FULL_REBOOT }),
      untilAborted(waiting.signal),
    ]);
    waiting.abort();
    if (!outcome || (outcome.kind === 'exited' && outcome.code === 0)) return undefined;
    const cause = `the reboot command ${describeOutcome(outcome)}`;
    if (outcome.kind === 'unstarted') return cause;
    if (outcome.kind === 'exited' && !endedBySignal(outcome.code) && !(await isShuttingDown(ports, signal))) {
      if (!ignoreInhibitors && INHIBITED.test(`${outcome.stderr}\n${outcome.stdout}`)) throw new HostBusyError(cause);
      return cause;
    }
    ports.log.warn({ cause }, 'the node may be rebooting all the same');
    return undefined;
  };
}

export function rebootBySignal(signalNumber: number, kill: (pid: number, signal: number) => void): Host['reboot'] {
  return () => {
    try {
      kill(1, signalNumber);
      return Promise.resolve(undefined);
    } catch (error) {
      return Promise.resolve(
        `cannot send signal ${signalNumber} to PID 1: ${messageOf(error)}. The agent needs hostPID and the KILL capability.`,
      );
    }
  };
}

import { fstatSync } from 'node:fs';
import { isatty } from 'node:tty';
import { childController } from '../../utils/abort.js';
import type { Clock } from '../../utils/clock.js';
import { SECOND } from '../../utils/duration.js';

/** A wrapper such as `npx` passes on the Ctrl-C that the terminal has already sent us. */
const ECHO_MS = SECOND / 2;

export interface Interrupts {
  /** Start nothing more. */
  readonly stop: AbortSignal;
  /** End the commands too. */
  readonly cut: AbortSignal;
}

/** At an ordinary exit Node.js resets the terminal, and dumps core if that is gone. */
function endByHangUp(): void {
  process.removeAllListeners('SIGHUP').kill(process.pid, 'SIGHUP');
}

/** The first Ctrl-C stops, the second cuts, and the third ends this process. A lost terminal only stops. */
export function interrupts(clock: Clock): Interrupts {
  const [stop, cut] = [childController(), childController()];
  let lastAt = -Infinity;
  const escalate = (): void => {
    if (clock.monotonic() - lastAt < ECHO_MS) return;
    lastAt = clock.monotonic();
    if (cut.signal.aborted) process.exit(1);
    (stop.signal.aborted ? cut : stop).abort();
  };
  process.on('SIGINT', escalate).on('SIGTERM', escalate);
  const hadTerminal = [0, 1, 2].some((fd) => isatty(fd));
  process.on('SIGHUP', () => {
    // As under nohup, which by itself has no effect on Node.js.
    if (!fstatSync(process.stderr.fd).isFile()) stop.abort();
    if (hadTerminal) process.once('exit', endByHangUp);
  });
  // With no terminal left to write to, the commands must still be seen to their end.
  process.stderr.on('error', () => undefined);
  return { stop: stop.signal, cut: cut.signal };
}

import { type Clock, sleep } from '../../utils/clock.js';
import { formatDuration, MINUTE, parseDuration, SECOND } from '../../utils/duration.js';
import type { Host } from '../ports.js';
import { describeOutcome, type Run } from './run-command.js';

const DEFAULT_LIMIT_MS = 2 * MINUTE;
/** systemd calls a simple service active as soon as it has forked, even if it then exits over its new configuration. */
const SETTLE_MS = SECOND;
export const QUERY_LIMIT_MS = 10 * SECOND;
export const ON_ITS_WAY = /^(activating|reloading|refreshing)$/;

export function systemctlActions(run: Run, clock: Clock): Host['apply'] {
  async function untilActive(unit: string, limitMs: number, deadline: number, signal: AbortSignal): Promise<void> {
    for (;;) {
      await sleep(clock, SETTLE_MS, signal);
      const state = await run(['systemctl', 'is-active', unit], { timeoutMs: QUERY_LIMIT_MS, signal });
      if (state.kind === 'exited' && state.code === 0) return;
      if (state.kind !== 'exited' || !ON_ITS_WAY.test(state.stdout.trim())) {
        throw new Error(`${unit} is not active: systemctl is-active ${describeOutcome(state)}`);
      }
      if (clock.monotonic() >= deadline) throw new Error(`${unit} was not active within ${formatDuration(limitMs)}`);
    }
  }

  return async ({ type, unit, timeout }, signal) => {
    const limitMs = parseDuration(timeout ?? '') ?? DEFAULT_LIMIT_MS;
    const deadline = limitMs > 0 ? clock.monotonic() + limitMs : Infinity;
    const args = type === 'DaemonReload' ? ['daemon-reload'] : [type === 'Reload' ? 'reload' : 'restart', unit ?? ''];
    const outcome = await run(['systemctl', ...args], { timeoutMs: limitMs, signal });
    if (outcome.kind !== 'exited' || outcome.code !== 0) {
      throw new Error(`systemctl ${args.join(' ')} ${describeOutcome(outcome)}`);
    }
    if (type !== 'DaemonReload') await untilActive(unit ?? '', limitMs, deadline, signal);
  };
}

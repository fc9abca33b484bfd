import { childController } from '../../utils/abort.js';
import { type Clock, sleep } from '../../utils/clock.js';
import { formatDuration, MINUTE, SECOND } from '../../utils/duration.js';
import type { Host } from '../ports.js';
import { describeOutcome, type Run } from './run-command.js';
import { ON_ITS_WAY, QUERY_LIMIT_MS } from './units.js';

const START_LIMIT_MS = 2 * MINUTE;
const POLL_MS = 2 * SECOND;

type Look =
  /** `start` differs after each restart, also one that systemd made so fast that no look saw the unit down. */
  { readonly state: 'active'; readonly start: string } | { readonly state: 'starting' | 'stopped' };

async function lookAt(unit: string, run: Run, signal: AbortSignal): Promise<Look> {
  const options = { timeoutMs: QUERY_LIMIT_MS, signal };
  const properties = '--property=LoadState,InvocationID,ActiveEnterTimestampMonotonic';
  const shown = await run(['systemctl', 'show', properties, unit], options);
  if (shown.kind !== 'exited' || shown.code !== 0) throw new Error(`systemctl show ${unit} ${describeOutcome(shown)}`);
  if (/^LoadState=(error|bad-setting)$/m.test(shown.stdout)) throw new Error(`systemd cannot load ${unit}`);
  const active = await run(['systemctl', 'is-active', unit], options);
  if (active.kind === 'exited') {
    const word = active.stdout.trim();
    if (active.code === 0) return { state: 'active', start: shown.stdout };
    if (ON_ITS_WAY.test(word)) return { state: 'starting' };
    if (word === 'inactive') return { state: 'stopped' };
  }
  throw new Error(`${unit} is not active: systemctl is-active ${describeOutcome(active)}`);
}

export function unitWatch(stableForMs: number, run: Run, clock: Clock): Host['watchUnits'] {
  /** Two looks must agree: a unit that became active in the middle of one shows its earlier start. */
  async function settled(unit: string, signal: AbortSignal): Promise<Look> {
    const deadline = clock.monotonic() + START_LIMIT_MS;
    for (;;) {
      const { state } = await lookAt(unit, run, signal);
      const look = state === 'starting' ? { state } : await lookAt(unit, run, signal);
      if (look.state === state && state !== 'starting') return look;
      if (clock.monotonic() >= deadline)
        throw new Error(`${unit} was not active within ${formatDuration(START_LIMIT_MS)}`);
      await sleep(clock, POLL_MS, signal);
    }
  }

  async function watch(unit: string, mayBeStopped: boolean, signal: AbortSignal): Promise<void> {
    const first = await settled(unit, signal);
    if (first.state === 'stopped' && !mayBeStopped) throw new Error(`${unit} has stopped`);
    const end = clock.monotonic() + stableForMs;
    while (clock.monotonic() < end) {
      await sleep(clock, Math.min(POLL_MS, end - clock.monotonic()), signal);
      const look = await lookAt(unit, run, signal);
      if (first.state === 'stopped' && look.state !== 'stopped') return watch(unit, false, signal);
      if (first.state === 'active' && (look.state !== 'active' || look.start !== first.start))
        throw new Error(`${unit} did not stay up for ${formatDuration(stableForMs)}`);
    }
  }

  return async (units, after, signal) => {
    const all = childController(signal);
    try {
      // A boot does not start every unit: some wait for their socket or their timer.
      await Promise.all(units.map((unit) => watch(unit, after === 'boot', all.signal)));
    } finally {
      all.abort();
    }
  };
}

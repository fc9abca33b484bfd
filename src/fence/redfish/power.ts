import { formatDuration, SECOND } from '../../utils/duration.js';
import { type Call, RedfishError } from './call.js';
import { NotNowError, post, RETRY_AFTER_MS } from './requests.js';
import { readSystem, type System } from './system.js';

const FIRST_POLL_MS = SECOND / 10;
const LONGEST_POLL_MS = SECOND;
const REPEAT_ON_AFTER_MS = 10 * SECOND;
const STUCK = '. The BMC was still in PoweringOff, which does not count as off. If that lasts, reset the BMC';

interface Change {
  readonly resetType: 'ForceOff' | 'On';
  readonly isDone: (state: string | undefined) => boolean;
  readonly canSend: (state: string | undefined) => boolean;
  /** How long after the BMC has taken the command it is sent again. */
  readonly repeatAfterMs: number;
}

/** One that was taken is never repeated: the state would show the first, and the second could land after the `on`. */
export const OFF: Change = {
  resetType: 'ForceOff',
  isDone: (state) => state === 'Off',
  canSend: () => true,
  repeatAfterMs: Infinity,
};

export const ON: Change = {
  resetType: 'On',
  isDone: (state) => state === 'On' || state === 'Paused',
  canSend: (state) => state !== 'PoweringOn' && state !== 'PoweringOff',
  repeatAfterMs: REPEAT_ON_AFTER_MS,
};

function describe({ powerState }: System): string {
  return powerState === undefined ? 'it reports no PowerState' : `its PowerState is ${powerState}`;
}

const noteOn = ({ powerState }: System): string => (powerState === 'PoweringOff' ? STUCK : '');

/** A machine that is `PoweringOff` is not off yet, and will not stay on either. */
export function powerOf(system: System): 'On' | 'Off' {
  if (system.powerState === 'Off') return 'Off';
  if (ON.isDone(system.powerState) || system.powerState === 'PoweringOn') return 'On';
  throw new RedfishError(`${system.path} is neither on nor off: ${describe(system)}`);
}

/** The result is why the BMC may not have taken the command. */
async function reset(call: Call, { path, resetPath }: System, change: Change): Promise<RedfishError | undefined> {
  if (resetPath === undefined) throw new RedfishError(`${path} has no action ComputerSystem.Reset`);
  try {
    await post(call, resetPath, { ResetType: change.resetType });
    return undefined;
  } catch (error) {
    if (!(error instanceof RedfishError)) throw error;
    return error;
  }
}

/** Returns once the BMC reports the new state. An error in reply to the command counts only if it does not. */
export async function changePower(call: Call, found: System, change: Change): Promise<void> {
  const { clock, settings } = call;
  const giveUpAt = clock.monotonic() + settings.powerWaitMs + settings.powerTimeoutMs;
  let [system, sendAt, pollMs] = [found, -Infinity, FIRST_POLL_MS];
  let error: RedfishError | undefined;
  while (!change.isDone(system.powerState)) {
    call.note = noteOn(system);
    if (error && !(error instanceof NotNowError)) throw error;
    const awaited = `${change.resetType} to take effect: ${error?.message ?? describe(system)}`;
    if (clock.monotonic() >= giveUpAt) {
      const limit = `--power-timeout (${formatDuration(settings.powerTimeoutMs)})`;
      throw new RedfishError(`after ${limit} it was still waiting for ${awaited}`, 'TimedOut');
    }
    if (clock.monotonic() >= sendAt && change.canSend(system.powerState)) {
      error = await reset(call, system, change);
      if (error?.failure === 'LoginRefused' || error?.failure === 'TimedOut') throw error;
      sendAt = clock.monotonic() + (error ? RETRY_AFTER_MS : change.repeatAfterMs);
      if (!error) await call.pause(settings.powerWaitMs, '--power-wait to pass');
    } else {
      await call.pause(pollMs, awaited);
      pollMs = Math.min(2 * pollMs, LONGEST_POLL_MS);
    }
    system = await readSystem(call, system.path);
  }
}

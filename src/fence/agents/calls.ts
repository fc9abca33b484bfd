import type { CallFailure, PowerStatus, SwitchResult } from '../../api/fence-results.js';
import { formatDuration } from '../../utils/duration.js';
import type { Device } from '../device.js';
import type { DeviceSession } from '../driver.js';
import { showOutput } from './redaction.js';
import type { AgentCall, AgentRun } from './runner.js';

export type Calls = Omit<DeviceSession, 'close'>;
/** Runs the device's agent once, with these options. */
type Run = (device: Device, action: AgentCall['action'], options: Device['options']) => Promise<AgentRun>;

const STATUS_OFF = 2;
// The common library exits with 1 whatever went wrong, so its words are all there is to go by.
const LOGIN_REFUSED =
  /\b(HTTP|status|error|code)\W{1,3}40[13]\b|unauthori[sz]ed|authentication fail|login (denied|failed|incorrect)|correct privileges|invalid (user ?name|password|credentials)/i;
const UNREACHABLE =
  /timed out|connection (refused|lost|reset)|no route to host|unreachable|not known|name resolution|could not resolve|failed to connect/i;

function causeOf({ end }: AgentRun, output: string): CallFailure['cause'] {
  if (end === 'aborted') return 'Interrupted';
  if (end === 'timedOut') return 'TimedOut';
  if (LOGIN_REFUSED.test(output)) return 'LoginRefused';
  return UNREACHABLE.test(output) ? 'Unreachable' : 'Failed';
}

function failureOf(device: Device, action: string, run: AgentRun, timeoutMs: number): CallFailure {
  const ending = {
    exited: `exited with ${run.code ?? 0}`,
    timedOut: `did not finish within ${formatDuration(timeoutMs)}`,
    flooded: 'was ended because it wrote more than 1 MiB',
    aborted: 'was interrupted',
    broken: 'could not be run to its end',
  }[run.end];
  const output = showOutput(run.output, device.secrets);
  return { cause: causeOf(run, output), message: `${device.agent} ${action} ${ending}${output && `: ${output}`}` };
}

/** Whether the device did what was asked, or said what its state is. */
export function succeeded(action: AgentCall['action'], { end, code }: AgentRun): boolean {
  return end === 'exited' && (code === 0 || (action === 'status' && code === STATUS_OFF));
}

/** Given a list, agents say "on" if any plug is, and then skip an `on`. So each plug gets a run of its own. */
function optionsByPlug({ options, plugs, hasSeveralPlugs }: Device): Device['options'][] {
  return hasSeveralPlugs ? plugs.map((plug) => ({ ...options, plug })) : [options];
}

/** Turns the driver's calls into runs of an agent, and their ends into results. */
export function callsOf(run: Run, timeoutMs: number): Calls {
  const send = async (device: Device, action: AgentCall['action'], options = device.options): Promise<SwitchResult> => {
    const result = await run(device, action, options);
    return succeeded(action, result)
      ? { ok: true }
      : { ok: false, failure: failureOf(device, action, result, timeoutMs) };
  };
  const powerOn = async (device: Device): Promise<SwitchResult> => {
    const results: SwitchResult[] = [];
    // One plug that fails must not keep the others off.
    for (const options of optionsByPlug(device)) results.push(await send(device, 'on', options));
    return results.find(({ ok }) => !ok) ?? { ok: true };
  };
  const status = async (device: Device): Promise<PowerStatus> => {
    const areOff: boolean[] = [];
    for (const options of optionsByPlug(device)) {
      const result = await run(device, 'status', options);
      if (!succeeded('status', result))
        return { power: 'Unknown', failure: failureOf(device, 'status', result, timeoutMs) };
      areOff.push(result.code === STATUS_OFF);
    }
    if (areOff.every(Boolean)) return { power: 'Off' };
    return { power: areOff.some(Boolean) ? 'PartlyOn' : 'On' };
  };
  return { fence: (device) => send(device, device.command), powerOn, status };
}

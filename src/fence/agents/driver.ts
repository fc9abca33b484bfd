import type { CallFailure, PowerStatus, SwitchResult } from '../../api/fence-results.js';
import type { Clock } from '../../utils/clock.js';
import { formatDuration } from '../../utils/duration.js';
import type { Device } from '../device.js';
import type { DeviceSession, FenceDriver, SessionRequest } from '../driver.js';
import { showOutput } from '../redaction.js';
import type { AgentCall, AgentRun, FenceAgents } from './runner.js';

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

function sessionOf(agents: FenceAgents, { signal, timeoutMs, assertLeading }: SessionRequest): DeviceSession {
  const call = ({ agent, options }: Device, action: AgentCall['action']): Promise<AgentRun> => {
    assertLeading();
    return agents.run({ agent, action, options, timeoutMs, signal });
  };
  const send = async (device: Device, action: AgentCall['action']): Promise<SwitchResult> => {
    const run = await call(device, action);
    if (run.end === 'exited' && run.code === 0) return { ok: true };
    return { ok: false, failure: failureOf(device, action, run, timeoutMs) };
  };
  const status = async (device: Device): Promise<PowerStatus> => {
    const run = await call(device, 'status');
    if (run.end === 'exited' && run.code === 0) return { power: 'On' };
    if (run.end === 'exited' && run.code === STATUS_OFF) return { power: 'Off' };
    return { power: 'Unknown', failure: failureOf(device, 'status', run, timeoutMs) };
  };
  return {
    fence: (device) => send(device, device.command),
    powerOn: (device) => send(device, 'on'),
    status,
    close: () => undefined,
  };
}

export interface AgentDriverOptions {
  readonly clock: Clock;
  /** How many agents may run at once. */
  readonly maxProcesses: number;
}

/** Fences by running fence agents. */
export function agentDriver(agents: FenceAgents, options: AgentDriverOptions): FenceDriver {
  void options;
  return {
    metadata: agents.metadata,
    open: (_devices, request) => Promise.resolve(request.signal.aborted ? undefined : sessionOf(agents, request)),
  };
}

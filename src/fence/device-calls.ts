import type { DeviceReport } from '../api/remediation-status.js';
import { formatDuration } from '../utils/duration.js';
import type { AgentCall, AgentRun, FenceAgents } from './agents/runner.js';
import type { Device } from './device.js';
import { showOutput } from './redaction.js';

export interface CallPorts {
  readonly agents: Pick<FenceAgents, 'run'>;
  /** 0: no limit. */
  readonly timeoutMs: number;
  readonly signal: AbortSignal;
}

export interface CallFailure {
  /** Redacted. */
  readonly message: string;
  readonly timedOut: boolean;
  /** The agent itself said that it had failed. */
  readonly exited: boolean;
}

export type PowerReading =
  { readonly power: 'On' | 'Off' } | { readonly power: 'Unknown'; readonly failure: CallFailure };

const STATUS_OFF = 2;
// The common library exits with 1 whatever went wrong, so its words are all there is to go by.
const LOGIN_REFUSED =
  /\b(HTTP|status|error|code)\W{1,3}40[13]\b|unauthori[sz]ed|authentication fail|login (denied|failed|incorrect)|correct privileges|invalid (user ?name|password|credentials)/i;
const UNREACHABLE =
  /timed out|connection (refused|lost|reset)|no route to host|unreachable|not known|name resolution|could not resolve|failed to connect/i;

function failureOf(device: Device, action: string, run: AgentRun, timeoutMs: number): CallFailure {
  const ending = {
    exited: `exited with ${run.code ?? 0}`,
    timedOut: `did not finish within ${formatDuration(timeoutMs)}`,
    flooded: 'was ended because it wrote more than 1 MiB',
    aborted: 'was interrupted',
    broken: 'could not be run to its end',
  }[run.end];
  const output = showOutput(run.output, device.secrets);
  return {
    message: `${device.agent} ${action} ${ending}${output && `: ${output}`}`,
    timedOut: run.end === 'timedOut',
    // From 128 on, the code is that of a signal.
    exited: run.end === 'exited' && (run.code ?? 0) < 128,
  };
}

function call(device: Device, action: AgentCall['action'], { agents, ...limits }: CallPorts): Promise<AgentRun> {
  return agents.run({ agent: device.agent, action, options: device.options, ...limits });
}

/** Undefined if the agent reported success. */
export async function switchDevice(
  device: Device,
  action: 'off' | 'on' | 'reboot',
  ports: CallPorts,
): Promise<CallFailure | undefined> {
  const run = await call(device, action, ports);
  return run.end === 'exited' && run.code === 0 ? undefined : failureOf(device, action, run, ports.timeoutMs);
}

export async function readPower(device: Device, ports: CallPorts): Promise<PowerReading> {
  const run = await call(device, 'status', ports);
  if (run.end === 'exited' && run.code === 0) return { power: 'On' };
  if (run.end === 'exited' && run.code === STATUS_OFF) return { power: 'Off' };
  return { power: 'Unknown', failure: failureOf(device, 'status', run, ports.timeoutMs) };
}

/** Asks a device for its status, and tells the kinds of failure apart as far as the agent does. */
export async function checkDevice(device: Device, ports: CallPorts): Promise<DeviceReport> {
  if (device.method === 'Unconfirmed' && !device.canSwitchOn) {
    return { result: 'Unsupported', message: `${device.agent} cannot report the state of the machine` };
  }
  const reading = await readPower(device, ports);
  if (reading.power !== 'Unknown') return { result: reading.power };
  const { message, timedOut } = reading.failure;
  if (LOGIN_REFUSED.test(message)) return { result: 'LoginRefused', message };
  return { result: timedOut || UNREACHABLE.test(message) ? 'Unreachable' : 'Failed', message };
}

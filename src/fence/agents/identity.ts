import { readFile } from 'node:fs/promises';
import type { IdentityAnswer } from '../../api/fence-results.js';
import type { Clock } from '../../utils/clock.js';
import { runProcess } from '../../utils/process.js';
import type { Device } from '../device.js';
import type { SessionLimits } from '../driver.js';
import type { AgentMetadata, MetadataLookup } from '../metadata.js';
import { findOption } from '../options.js';
import { withCall } from '../redfish/call.js';
import { findSystem, SeveralSystemsError } from '../redfish/system.js';
import { speaksIpmi } from './catalog.js';
import { showOutput } from './redaction.js';

/** No agent has an action that says which machine it switches, so its BMC is asked directly. */
export type Identify = (device: Device, limits: SessionLimits) => Promise<IdentityAnswer>;

const UNSUPPORTED = { kind: 'Unsupported' } as const;
const GET_SYSTEM_GUID = ['raw', '0x06', '0x37'];
const IPMITOOL_FLAGS = {
  ipport: '-p',
  target: '-t',
  username: '-U',
  auth: '-A',
  cipher: '-C',
  privlvl: '-L',
  ipmitool_timeout: '-N',
};
/** With these the login is not at hand, or would have to stand on the command line. */
const OTHER_LOGINS = ['password_script', 'use_sudo', 'hexadecimal_kg'];
const SYSTEM_CA_FILE = '/etc/ssl/certs/ca-certificates.crt';

function ipmitoolCommand({ options }: Device, metadata: AgentMetadata): string[] {
  const valueOf = (name: string): string | undefined => options[name] ?? findOption(name, metadata)?.default;
  const host = ('port_as_ip' in options ? options.plug : undefined) ?? options.ip ?? '';
  const flags = Object.entries(IPMITOOL_FLAGS).flatMap(([name, flag]) => {
    const value = valueOf(name);
    return value ? [flag, value] : [];
  });
  const program = valueOf('ipmitool_path') ?? 'ipmitool';
  return [
    program,
    '-I',
    valueOf('lanplus') === '1' ? 'lanplus' : 'lan',
    '-H',
    host,
    ...flags,
    '-E',
    ...GET_SYSTEM_GUID,
  ];
}

async function askIpmi(
  clock: Clock,
  device: Device,
  metadata: AgentMetadata,
  limits: SessionLimits,
): Promise<IdentityAnswer> {
  limits.assertLeading();
  const result = await runProcess(clock, {
    ...{ command: ipmitoolCommand(device, metadata), env: { IPMI_PASSWORD: device.options.password ?? '' } },
    ...{ signal: limits.signal, timeoutMs: limits.timeoutMs, maxOutputBytes: 2 ** 16, isSupervised: true },
  });
  if (result.end === 'exited' && result.code === 0) return { kind: 'Machine', uuid: result.stdout };
  // The command is optional, and C1 is the code for one that the BMC does not know.
  if (result.stderr.includes('rsp=0xc1')) return { kind: 'Machine' };
  const output = result.isWhole ? showOutput(result.stderr, device.secrets) : '';
  return {
    kind: 'NoAnswer',
    message: `ipmitool ${result.end === 'timedOut' ? 'timed out' : 'failed'}${output && `: ${output}`}`,
  };
}

async function askRedfish(
  clock: Clock,
  device: Device,
  ca: string | undefined,
  limits: SessionLimits,
): Promise<IdentityAnswer> {
  const options = ca === undefined ? device.options : { ...device.options, ca_certificate: ca };
  const result = await withCall({ ...device, options }, 'identity', { ...limits, clock }, (call) =>
    findSystem(call, undefined).then(
      ({ uuid }): IdentityAnswer => ({ kind: 'Machine', uuid }),
      (error: unknown): IdentityAnswer => {
        if (error instanceof SeveralSystemsError) return { kind: 'SeveralSystems' };
        throw error;
      },
    ),
  );
  return 'failure' in result ? { kind: 'NoAnswer', message: result.failure.message } : result.value;
}

/** For `fence_redfish` and the agents that run ipmitool. */
export function identifier(clock: Clock, lookup: MetadataLookup, env: NodeJS.ProcessEnv = process.env): Identify {
  return async (device, limits) => {
    const { agent, options } = device;
    if (OTHER_LOGINS.some((name) => name in options)) return UNSUPPORTED;
    if (agent === 'fence_redfish') {
      // The certificates that the agent's own library trusts.
      const file = env.REQUESTS_CA_BUNDLE ?? env.CURL_CA_BUNDLE ?? SYSTEM_CA_FILE;
      const ca = 'ssl_insecure' in options ? undefined : await readFile(file, 'utf8').catch(() => undefined);
      return askRedfish(clock, device, ca, limits);
    }
    const metadata = speaksIpmi(agent) ? await lookup(agent) : undefined;
    return metadata ? askIpmi(clock, device, metadata, limits) : UNSUPPORTED;
  };
}

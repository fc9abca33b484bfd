import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { Daemon, type DaemonSpec } from '../daemon.js';
import { findSystemProgram } from '../install/system-packages.js';
import { LOOPBACK } from '../ports.js';
import type { Workspace } from '../workspace.js';

const USERNAME = 'admin';
export const BMC_PASSWORD = 'lab-bmc-s3cr3t';

/** The options of `fence_ipmilan` that all machines share, but for `--password`. Each has its own `--ipport`. */
export const IPMI_OPTIONS = {
  '--ip': LOOPBACK,
  '--username': USERNAME,
  '--lanplus': '1',
  // Left to choose, ipmitool waits 10 s for a list of ciphers that the simulator never sends.
  '--cipher': '3',
  '--power-wait': '0',
} as const;

const EMULATION = `mc_setbmc 0x20
mc_add 0x20 0 no-device-sdrs 0x23 9 8 0x9f 0x1291 0xf02
mc_enable 0x20
`;

function lanConfig(address: string, port: number, powerCommand: string, systemUuid: string): string {
  // IPMI sends the least significant byte first.
  const guid = Buffer.from(systemUuid.replaceAll('-', ''), 'hex').reverse().toString('hex');
  return `name "bmc"
set_working_mc 0x20
startlan 1
  addr ${address} ${port}
  priv_limit admin
  allowed_auths_admin md5
  guid ${guid}
endlan
chassis_control "'${powerCommand}'"
user 2 true "${USERNAME}" "${BMC_PASSWORD}" admin 10 md5
`;
}

/** OpenIPMI's simulator, wired to a machine's power switch. `kill` it for a BMC that does not answer. */
export class Bmc extends Daemon {
  readonly port: number;
  readonly systemUuid: string;

  static async create(workspace: Workspace, machine: string, powerCommand: string, address = LOOPBACK): Promise<Bmc> {
    const port = await workspace.ports.reserve();
    const systemUuid = randomUUID();
    const folder = `machines/${machine}/bmc`;
    const args = [
      ...['-c', workspace.write(`${folder}/lan.conf`, lanConfig(address, port, powerCommand, systemUuid))],
      ...['-f', workspace.write(`${folder}/bmc.emu`, EMULATION)],
      ...['-s', dirname(workspace.path(`${folder}/state`)), '-n'],
    ];
    const command = findSystemProgram('ipmi_sim') ?? 'ipmi_sim';
    return new Bmc(workspace, { name: `bmc-${machine}`, command, args }, port, systemUuid);
  }

  private constructor(workspace: Workspace, spec: DaemonSpec, port: number, systemUuid: string) {
    super(workspace, spec);
    this.port = port;
    this.systemUuid = systemUuid;
  }

  async start(): Promise<void> {
    this.launch();
    const bound = `:${this.port.toString(16).toUpperCase().padStart(4, '0')} 00000000:0000`;
    await this.untilReady(() => readFileSync('/proc/net/udp', 'utf8').includes(bound));
  }
}

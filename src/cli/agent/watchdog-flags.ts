import type { Option } from 'commander';
import type { BindAddress } from '../../utils/http-server.js';
import { addressFlag, booleanFlag, durationFlag, flag } from '../flags.js';

export interface WatchdogFlags {
  readonly watchdogDevice?: string;
  readonly watchdogTimeout?: number;
  readonly watchdogInVm: boolean;
  readonly sysfsRoot: string;
  readonly witnessBindAddress: BindAddress | false;
  readonly witnessAdvertiseAddress?: string;
}

export function watchdogOptions(): Option[] {
  return [
    flag('--watchdog-device <file>', 'arm this watchdog, so that the node can be fenced with no BMC'),
    durationFlag('--watchdog-timeout', "set the watchdog's time-out (default: leave it as it is)"),
    booleanFlag('--watchdog-in-vm', 'arm the watchdog in a virtual machine too; never pause such a machine'),
    flag('--sysfs-root <folder>', 'where the kernel describes the watchdog').default('/sys'),
    addressFlag('--witness-bind-address', "be a witness for other nodes' watchdogs, on this UDP port", '0'),
    flag(
      '--witness-advertise-address <ip>',
      'where other agents reach this witness (default: the bind address, then POD_IP)',
    ),
  ];
}

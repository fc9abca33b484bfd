import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf } from '../../utils/errors.js';

/** `/dev/watchdog` is a second name for watchdog0. If an old driver has taken it, the kernel makes no watchdog0. */
const MISC_WATCHDOG = '10:130';

/** Bit 31 of CPUID leaf 1, as the kernel numbers it. */
const HYPERVISOR_FEATURE = /^cpu:type:x86,.*,009F\b/;
const VIRTUAL_PRODUCTS =
  /qemu|kvm|vmware|virtual|xen|bochs|bhyve|parallels|openstack|kubevirt|amazon ec2|compute engine|cloud|vserver/i;

/** Undefined if this kernel has no such attribute. */
export function attribute(...path: readonly string[]): string | undefined {
  try {
    return readFileSync(join(...path), 'utf8').trim();
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}

/** A watchdog as sysfs shows it. Looking there neither starts nor feeds it. */
export interface SysfsEntry {
  readonly folder: string;
  /** Differs once the driver has been loaded again, perhaps with other parameters. */
  readonly inode: number;
}

function deviceNumbers(path: string): string {
  const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
  if (!stats) throw new Error(`${path} does not exist. Load the driver of this machine's watchdog, or name another`);
  if (stats.isBlockDevice()) return 'none';
  const { rdev } = stats;
  return `${(rdev >> 8n) & 0xfffn}:${(rdev & 0xffn) | ((rdev >> 12n) & 0xfff00n)}`;
}

function watchdogFolders(sysfsRoot: string): string[] {
  const folder = join(sysfsRoot, 'class/watchdog');
  const names = statSync(folder, { throwIfNoEntry: false }) ? readdirSync(folder) : [];
  return names.map((name) => join(folder, name));
}

/** Goes by the device's numbers, since any file can have any name. */
export function findEntry(path: string, sysfsRoot: string): SysfsEntry {
  const numbers = deviceNumbers(path);
  const folder = watchdogFolders(sysfsRoot).find((each) =>
    numbers === MISC_WATCHDOG ? each.endsWith('/watchdog0') : attribute(each, 'dev') === numbers,
  );
  if (folder) return { folder, inode: statSync(folder).ino };
  throw new Error(
    `${path} is not among the watchdogs in ${join(sysfsRoot, 'class/watchdog')}, so nothing shows that it would reset ` +
      'the machine. Name one of those, such as /dev/watchdog0',
  );
}

/** What shows that this machine is a virtual one, if anything does. */
export function signOfVm(sysfsRoot: string): string | undefined {
  const read = (path: string): string => attribute(sysfsRoot, path) ?? '';
  if (HYPERVISOR_FEATURE.test(read('devices/system/cpu/modalias'))) return 'its CPU reports a hypervisor';
  if (read('hypervisor/type') || read('firmware/devicetree/base/hypervisor/compatible')) return 'it has a hypervisor';
  if (read('firmware/devicetree/base/compatible').includes('dummy-virt')) return 'its board is a virtual one';
  const product = VIRTUAL_PRODUCTS.exec(`${read('class/dmi/id/sys_vendor')} ${read('class/dmi/id/product_name')}`);
  return product ? `its firmware says "${product[0]}"` : undefined;
}

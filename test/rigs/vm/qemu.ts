import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Installer } from '../../../src/lab/install/progress.js';
import { messageOf } from '../../../src/utils/errors.js';
import { runContained } from '../nodes/contained.js';

export const QEMU = 'qemu-system-x86_64';

export type Accelerator = 'kvm' | 'tcg';

const TRIAL_SECONDS = '20';

// The second line is only for speed under emulation.
const KERNEL_OPTIONS = [
  'root=/dev/vda rw console=ttyS0 loglevel=6 systemd.show_status=error net.ifnames=0',
  'norandmaps nokaslr mitigations=off cryptomgr.notests no_timer_check tsc=reliable init_on_alloc=0 audit=0',
];

/** A machine with no disk and no network that boots the kernel of `system`. Its console is standard output. */
export function machineArgs(system: string, accelerator: Accelerator, kernelOption: string): string[] {
  return [
    ...['-nodefaults', '-display', 'none', '-serial', 'stdio', '-smp', '2', '-m', '2048'],
    ...(accelerator === 'kvm' ? ['-accel', 'kvm', '-cpu', 'host'] : ['-accel', 'tcg,thread=multi', '-cpu', 'qemu64']),
    ...['-kernel', join(system, 'vmlinuz'), '-initrd', join(system, 'initrd.img')],
    ...['-append', [...KERNEL_OPTIONS, kernelOption].join(' '), '-device', 'virtio-rng-pci'],
  ];
}

/** Undefined if the kernel gets as far as its first program. */
async function whyNoBoot(system: string, accelerator: Accelerator, context: Installer): Promise<string | undefined> {
  // That program finds no root file system, and ends. The kernel then panics, which ends QEMU.
  const args = [...machineArgs(system, accelerator, 'root=none panic=-1'), '-no-reboot'];
  try {
    const output = await runContained(['timeout', TRIAL_SECONDS, QEMU, ...args], context);
    return output.includes('Attempted to kill init') ? undefined : 'the kernel did not start';
  } catch (error) {
    context.signal?.throwIfAborted();
    return `a trial boot failed (${messageOf(error)})`;
  }
}

async function whyNoKvm(system: string, context: Installer): Promise<string | undefined> {
  if (context.env.REKINDLE_LAB_EMULATE) return 'REKINDLE_LAB_EMULATE is set';
  // Some machines have /dev/kvm without these CPU flags, and an ordinary kernel hangs under it.
  if (!/\b(vmx|svm)\b/.test(readFileSync('/proc/cpuinfo', 'utf8'))) return 'the CPU has neither vmx nor svm';
  return whyNoBoot(system, 'kvm', context);
}

/** KVM where it works, and else emulation. Says which. */
export async function chooseAccelerator(system: string, context: Installer): Promise<Accelerator> {
  const obstacle = await whyNoKvm(system, context);
  context.say(obstacle ? `The guests are emulated, because ${obstacle}.` : 'The guests run under KVM.');
  return obstacle ? 'tcg' : 'kvm';
}

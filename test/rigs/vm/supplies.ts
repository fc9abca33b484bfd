import { existsSync } from 'node:fs';
import { Image } from '../nodes/images.js';
import { type Supplies, whyNoSandbox } from '../nodes/sandbox.js';
import { systemWithKubelet } from '../nodes/systems.js';
import { QEMU } from './qemu.js';

// The generic kernel, because the cloud kernel has no driver for QEMU's watchdog.
const PACKAGES = ['linux-image-amd64', 'tiny-initramfs', 'systemd-sysv', 'dbus', 'procps', 'unattended-upgrades'];

/** No other service of the guest uses this library. Its package waits in /root, to be installed again. */
const PATCHING = { packages: ['needrestart', 'memcached'], library: 'libevent-2.1-7' };

/** Left to itself, tiny-initramfs takes the modules that the building machine needs. */
const INITRAMFS = 'AUTO_MODULES=no MICROCODE=no INCLUDE_MODULES=virtio_pci,virtio_blk,crc32c_generic,ext4';

/** Half of the kernel's package. */
const ABSENT_HARDWARE = ['gpu', 'iio', 'infiniband', 'media', 'net/ethernet', 'net/wireless', 'scsi', 'usb'];

const FLAGS = [
  '--setup-hook=mkdir "$1/etc/tiny-initramfs"',
  `--setup-hook=echo ${INITRAMFS} >"$1/etc/tiny-initramfs/tiny-initramfs.conf"`,
  ...ABSENT_HARDWARE.map((name) => `--dpkgopt=path-exclude=/lib/modules/*/kernel/drivers/${name}/*`),
  // The agent runs needrestart. apt need not do so too.
  '--dpkgopt=path-exclude=/etc/apt/apt.conf.d/99needrestart',
  '--customize-hook=rm "$1/etc/systemd/system/multi-user.target.wants/memcached.service"',
  `--customize-hook=cd "$1/root" && APT_CONFIG=$MMDEBSTRAP_APT_CONFIG apt-get download ${PATCHING.library}`,
];

export const GUEST_SUPPLIES: Supplies = {
  programs: [
    { program: QEMU, apt: ['qemu-system-x86'] },
    { program: 'mke2fs', apt: ['e2fsprogs'] },
  ],
  images: [Image.agent, Image.idle],
  system: (context) =>
    systemWithKubelet('guest', { packages: [...PACKAGES, ...PATCHING.packages], flags: FLAGS }, context),
};

/** Undefined if guests can run on this machine. */
export async function whyNoGuests(): Promise<string | undefined> {
  const obstacle = await whyNoSandbox();
  if (obstacle) return obstacle;
  if (process.arch !== 'x64') return 'they need an x86-64 machine';
  return existsSync('/dev/net/tun') ? undefined : 'they need /dev/net/tun';
}

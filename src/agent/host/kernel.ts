import { readFileSync, statSync } from 'node:fs';
import { release } from 'node:os';
import { join } from 'node:path';
import { SECOND } from '../../utils/duration.js';
import { toSecondTimestamp } from '../../utils/timestamp.js';
import type { Boot } from '../ports.js';
import { grubDefault } from './grub.js';
import { type HostView, tryLocate } from './host-files.js';
import type { Findings } from './needrestart-output.js';

function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** These files are the same in a container as on its host, so our own serve where the host's are not mounted. */
function readKernelFile({ root = '/' }: HostView, path: string): string | undefined {
  const readUnder = (folder: string): string | undefined => attempt(() => readFileSync(join(folder, path), 'utf8'));
  return readUnder(root) ?? readUnder('/');
}

/** Unlike the time less the uptime, `btime` moves only when the clock is set, so an idle agent has nothing to write. */
function bootTime(view: HostView): number | undefined {
  const seconds = /^btime (\d{1,10})$/m.exec(readKernelFile(view, 'proc/stat') ?? '')?.[1];
  return seconds === undefined ? undefined : Number(seconds) * SECOND;
}

/** Undefined if /boot has no image of it. The mtime would be that of the package's build. */
function installedAt(view: HostView, kernel: string): number | undefined {
  return ['vmlinuz', 'vmlinux']
    .map((name) => attempt(() => statSync(tryLocate(view, `/boot/${name}-${kernel}`) ?? '').ctimeMs))
    .find((time) => time !== undefined);
}

/** Whether this kernel was installed before the present boot, which therefore had the chance to run it. */
function predatesBoot(view: HostView, kernel: string): boolean {
  return (installedAt(view, kernel) ?? Infinity) < (bootTime(view) ?? 0);
}

interface KernelSources {
  readonly view: HostView;
  /** False for a reboot command that may choose a kernel itself. */
  readonly followsBootLoader: boolean;
  /** What needrestart has found, if it is used. */
  readonly found?: Findings['kernel'];
}

export interface KernelState extends Omit<Boot, 'notes'> {
  /** Why the kernel calls for a reboot, if it does. */
  readonly need?: string;
  readonly notes: readonly string[];
}

function bootLoaderChoice({ view, followsBootLoader }: KernelSources, running: string): string | undefined {
  // With a kernel loaded for kexec, `systemctl reboot` may skip the boot loader.
  if (!followsBootLoader || readKernelFile(view, 'sys/kernel/kexec_loaded')?.trim() === '1') return undefined;
  const chosen = grubDefault(view, running, readKernelFile(view, 'proc/cmdline') ?? '');
  // A menu that names a removed kernel is out of date, as when the one in use is on the EFI partition.
  return chosen !== undefined && installedAt(view, chosen) !== undefined ? chosen : undefined;
}

function newestKernel({ found }: KernelSources, running: string): string | undefined {
  if (found?.state === 'old') return found.newest;
  return found && found.state !== 'unknown' ? running : undefined;
}

function outlook(sources: KernelSources, running: string): Pick<KernelState, 'need' | 'notes'> & { next?: string } {
  const { view, found } = sources;
  const newest = newestKernel(sources, running);
  const next = bootLoaderChoice(sources, running) ?? newest;
  if (next === undefined) return { notes: [] };
  const notes =
    newest !== undefined && newest !== next ? [`Kernel ${newest} is installed, but GRUB is set to ${next}`] : [];
  const isOther = next !== running;
  if (!isOther && found?.state !== 'rebuilt') return { next, notes };
  const what = isOther ? `kernel ${next}` : `a new build of kernel ${next}`;
  if (!predatesBoot(view, next)) return { next, notes, need: `${what} is installed` };
  // A pin that we cannot see, or a fall-back, chose the running kernel. Another reboot would end the same way.
  return {
    next: isOther ? undefined : next,
    notes: [...notes, `The last boot did not load ${what}, though it was installed`],
  };
}

export function readKernel(sources: KernelSources): KernelState {
  const running = readKernelFile(sources.view, 'proc/sys/kernel/osrelease')?.trim() ?? release();
  const bootedAt = bootTime(sources.view);
  const { next, ...rest } = outlook(sources, running);
  return {
    bootedAt: bootedAt === undefined ? undefined : toSecondTimestamp(bootedAt),
    kernel: { running, next },
    ...rest,
  };
}

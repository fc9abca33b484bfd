import { readFileSync, statSync } from 'node:fs';
import { release } from 'node:os';
import { join } from 'node:path';
import { SECOND } from '../../utils/duration.js';
import { toSecondTimestamp } from '../../utils/timestamp.js';
import type { Boot } from '../ports.js';
import { grubDefault } from './grub.js';
import { type HostView, tryLocate } from './host-files.js';

function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** These files are the same in a container as on its host, so our own serve where the host's are not mounted. */
function readProc({ root = '/' }: HostView, name: string): string | undefined {
  const readUnder = (folder: string): string | undefined =>
    attempt(() => readFileSync(join(folder, 'proc', name), 'utf8'));
  return readUnder(root) ?? readUnder('/');
}

/** Unlike the time less the uptime, `btime` moves only when the clock is set, so an idle agent has nothing to write. */
function bootTime(view: HostView): number | undefined {
  const seconds = /^btime (\d{1,10})$/m.exec(readProc(view, 'stat') ?? '')?.[1];
  return seconds === undefined ? undefined : Number(seconds) * SECOND;
}

/** Whether this kernel was installed before the present boot, which therefore had the chance to run it. */
function predatesBoot(view: HostView, kernel: string): boolean {
  const installedAt = ['vmlinuz', 'vmlinux']
    // A package gives its files the mtime of their build.
    .map((name) => attempt(() => statSync(tryLocate(view, `/boot/${name}-${kernel}`) ?? '').ctimeMs))
    .find((time) => time !== undefined);
  return (installedAt ?? Infinity) < (bootTime(view) ?? 0);
}

export function readBoot(view: HostView): Boot {
  const running = readProc(view, 'sys/kernel/osrelease')?.trim() ?? release();
  const bootedAt = bootTime(view);
  const chosen = grubDefault(view, running, readProc(view, 'cmdline') ?? '');
  const isPassedOver = chosen !== undefined && chosen !== running && predatesBoot(view, chosen);
  return {
    bootedAt: bootedAt === undefined ? undefined : toSecondTimestamp(bootedAt),
    kernel: { running, next: isPassedOver ? undefined : chosen },
  };
}

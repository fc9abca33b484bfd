import { type BigIntStats, statfsSync, statSync } from 'node:fs';
import { SECOND } from '../../utils/duration.js';
import { type HostView, readSmallFile, tryLocate } from './host-files.js';
import type { Processes, WriteLock } from './processes.js';

/** How a file shows its holder: by a lock in the kernel, by a process ID in it, or by being open. */
type Kind = 'locked' | 'pid' | 'open';

// Those that are held for longest come first, so that the holder that we name changes seldom.
const LOCK_FILES: readonly (readonly [path: string, kind: Kind])[] = [
  ['/run/unattended-upgrades.lock', 'locked'],
  // apt keeps this one between its runs of dpkg.
  ['/var/lib/dpkg/lock-frontend', 'locked'],
  ['/var/lib/dpkg/lock', 'locked'],
  ['/run/transactional-update.pid', 'pid'],
  ['/run/zypp.pid', 'pid'],
  ['/run/yum.pid', 'pid'],
  ['/var/lib/dnf/rpmdb_lock.pid', 'pid'],
  ['/run/dnf/rpmtransaction.lock', 'locked'],
  ['/usr/lib/sysimage/rpm/.rpm.lock', 'locked'],
  ['/var/lib/rpm/.rpm.lock', 'locked'],
  // rpm-ostree and bootc
  ['/ostree/lock', 'locked'],
  ['/lib/apk/db/lock', 'locked'],
  ['/var/lib/pacman/db.lck', 'open'],
];

// For an agent that cannot see those files. The first end with their work; the others may idle, and then hold no lock.
const COMMANDS = /^(dpkg|apt|apt-get|rpm|dnf|dnf-3|dnf5|dnf-automatic|yum|zypper|transactional-u|pacman|apk|bootc)$/;
const DAEMONS = /^(unattended-upgr|aptitude|aptd|packagekitd|rpm-ostree|dnf5daemon-serv)$/;

/** btrfs and overlayfs give `stat` another device number than they give the list of locks. */
const OTHER_DEVICE_NUMBER = [0x9123683e, 0x794c7630];
const CLOCK_SLACK_MS = 5 * SECOND;

interface LockFile {
  readonly local: string;
  readonly stats: BigIntStats;
}

function isSameDevice({ major, minor }: WriteLock, { dev }: BigIntStats): boolean {
  return major === Number((dev >> 8n) & 0xfffn) && minor === Number((dev & 0xffn) | ((dev >> 12n) & 0xfff00n));
}

function lockHolder({ local, stats }: LockFile, processes: Processes): number | undefined {
  return processes.writeLocks().find((lock) => {
    if (lock.inode !== stats.ino) return false;
    if (isSameDevice(lock, stats)) return true;
    if (!OTHER_DEVICE_NUMBER.includes(statfsSync(local).type)) return false;
    return lock.pid < 1 || processes.hasOpen(lock.pid, stats) !== false;
  })?.pid;
}

function pidHolder({ local, stats }: LockFile, processes: Processes, now: number): number | undefined {
  const pid = parseInt(readSmallFile(local, 4096)?.toString() ?? '', 10);
  const ageMs = pid > 0 ? processes.ageMs(pid) : undefined;
  // A process that is younger than the file has only inherited the number of one that crashed.
  return ageMs !== undefined && now - ageMs <= Number(stats.mtimeMs) + CLOCK_SLACK_MS ? pid : undefined;
}

function holderOf(file: LockFile, kind: Kind, processes: Processes, now: number): number | undefined {
  if (kind === 'locked') return lockHolder(file, processes);
  if (kind === 'pid') return pidHolder(file, processes, now);
  return processes.ids().find((pid) => processes.hasOpen(pid, file.stats) ?? processes.nameOf(pid) === 'pacman');
}

function describe(pid: number, processes: Processes): string {
  return pid > 0 ? `${processes.nameOf(pid) ?? 'a process'} (PID ${pid})` : 'a process';
}

function runningByName(processes: Processes): string | undefined {
  const lockers = new Set(processes.writeLocks().map(({ pid }) => pid));
  const found = processes.ids().find((pid) => {
    const name = processes.nameOf(pid) ?? '';
    const isAtWork = COMMANDS.test(name) || (DAEMONS.test(name) && lockers.has(pid));
    return isAtWork && !processes.isInContainer(pid) && processes.ageMs(pid) !== undefined;
  });
  return found === undefined ? undefined : `${describe(found, processes)} is running`;
}

/** Names a package manager that is at work on the host. A lock file that nobody holds means nothing. */
export function packageManagerAtWork(view: HostView, processes: Processes, now: number): string | undefined {
  let seesAll = true;
  for (const [path, kind] of LOCK_FILES) {
    const local = tryLocate(view, path);
    seesAll &&= local !== undefined;
    const stats = local === undefined ? undefined : statSync(local, { bigint: true, throwIfNoEntry: false });
    const pid = local === undefined || !stats ? undefined : holderOf({ local, stats }, kind, processes, now);
    if (pid !== undefined) return `${describe(pid, processes)} holds ${path}`;
  }
  return seesAll ? undefined : runningByName(processes);
}

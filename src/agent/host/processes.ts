import { type BigIntStats, readdirSync, readFileSync, statSync } from 'node:fs';
import { SECOND } from '../../utils/duration.js';
import { codeOf } from '../../utils/errors.js';

/** The unit of the times in /proc, on every architecture that Node.js runs on. */
const TICK_MS = 10;

function hasEnded(error: unknown): boolean {
  return codeOf(error) === 'ENOENT' || codeOf(error) === 'ESRCH';
}

/** A lock for writing that the kernel has granted. */
export interface WriteLock {
  /** -1 if the lock belongs to an open file and not to a process. */
  readonly pid: number;
  readonly major: number;
  readonly minor: number;
  readonly inode: bigint;
}

/** What a proc file system shows. Any process may end while it is being looked at. */
export class Processes {
  readonly #folder: string;

  constructor(folder = '/proc') {
    this.#folder = folder;
  }

  ids(): number[] {
    return readdirSync(this.#folder).map(Number).filter(Number.isInteger);
  }

  /** At most 15 characters. */
  nameOf(pid: number): string | undefined {
    return this.#read(`${pid}/comm`)?.trim();
  }

  /** Undefined if it does not run. */
  ageMs(pid: number): number | undefined {
    const stat = this.#read(`${pid}/stat`);
    const fields = stat?.slice(stat.lastIndexOf(')') + 2).split(' ');
    if (!fields || fields[0] === 'Z') return undefined;
    return parseFloat(readFileSync(`${this.#folder}/uptime`, 'utf8')) * SECOND - Number(fields[19]) * TICK_MS;
  }

  /** It has a second process ID, in a namespace of its own. */
  isInContainer(pid: number): boolean {
    return /^NSpid:\t\d+\t/m.test(this.#read(`${pid}/status`) ?? '');
  }

  /** Undefined if we may not look. */
  hasOpen(pid: number, { dev, ino }: BigIntStats): boolean | undefined {
    const folder = `${this.#folder}/${pid}/fd`;
    try {
      return readdirSync(folder).some((name) => {
        const open = statSync(`${folder}/${name}`, { bigint: true, throwIfNoEntry: false });
        return open?.dev === dev && open.ino === ino;
      });
    } catch (error) {
      return hasEnded(error) ? false : undefined;
    }
  }

  /** Reading this list takes no lock, so it never makes a package manager fail. */
  writeLocks(): WriteLock[] {
    // A line with `->` after its number is a process that waits for the lock.
    const held = /^\d+: (?:POSIX|FLOCK|OFDLCK) +\S+ +WRITE +(-?\d+) ([\da-f]+):([\da-f]+):(\d+) /gm;
    return [...readFileSync(`${this.#folder}/locks`, 'utf8').matchAll(held)].map(
      ([, pid, major = '', minor = '', inode = '']) => ({
        pid: Number(pid),
        major: parseInt(major, 16),
        minor: parseInt(minor, 16),
        inode: BigInt(inode),
      }),
    );
  }

  #read(path: string): string | undefined {
    try {
      return readFileSync(`${this.#folder}/${path}`, 'utf8');
    } catch (error) {
      if (hasEnded(error)) return undefined;
      throw error;
    }
  }
}

interface Ancestry {
  readonly pid: number;
  readonly parentPid: number;
  readonly nameOfPid1: string | undefined;
  readonly inPod: boolean;
}

/** Without `hostPID`, PID 1 is the agent, the image's init or the pod's pause container. */
export function sharesHostPids({ pid, parentPid, nameOfPid1, inPod }: Ancestry): boolean {
  if (pid === 1 || nameOfPid1 === 'pause') return false;
  // On a host, systemd is the parent of a service. In a pod with hostPID, the container runtime is.
  return parentPid !== 1 || !(inPod || nameOfPid1 === 'tini');
}

import { closeSync, constants, fstatSync, lstatSync, openSync, readFileSync, readlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';

const MAX_LINKS = 40;
export const ROOT_OF_PID_1 = '/proc/1/root';

export interface HostView {
  /** Where the host's `/` is mounted, if the user said so. */
  readonly root?: string;
  /** Whether the host can be reached through its PID 1. */
  readonly throughPid1: boolean;
  /** In a pod, the mount points of its container. Any other path belongs to the image. */
  readonly mounts?: readonly string[];
}

/** From the text of /proc/self/mountinfo. */
export function mountPoints(mountinfo: string): string[] {
  const unescape = (text: string): string =>
    text.replace(/\\([0-7]{3})/g, (_, octal: string) => String.fromCharCode(parseInt(octal, 8)));
  return mountinfo.split('\n').flatMap((line) => {
    const point = line.split(' ')[4];
    return point && point !== '/' ? [unescape(point)] : [];
  });
}

/** Follows links as the host would: `/var/run -> /run` must lead to the host's `/run`, not to ours. */
function resolveWithin(root: string, path: string): string {
  const pending = path.split('/');
  let done = '/';
  let links = 0;
  for (let part = pending.shift(); part !== undefined; part = pending.shift()) {
    const next = join(done, part);
    const here = join(root, next);
    if (next === '/' || !lstatSync(here, { throwIfNoEntry: false })?.isSymbolicLink()) {
      done = next;
      continue;
    }
    if (++links > MAX_LINKS) throw new Error(`${path} leads through a loop of links`);
    const target = readlinkSync(here);
    if (target.startsWith('/')) done = '/';
    pending.unshift(...target.split('/'));
  }
  return join(root, done);
}

/** Where this process finds a path of the host. Undefined if it would only find the image's. */
export function tryLocate({ root, throughPid1, mounts }: HostView, path: string): string | undefined {
  const local = resolveWithin(root ?? '/', path);
  if (!mounts || root === ROOT_OF_PID_1) return local;
  if (mounts.some((point) => local === point || local.startsWith(`${point}/`))) return local;
  return throughPid1 && root === undefined ? resolveWithin(ROOT_OF_PID_1, path) : undefined;
}

export function locate(view: HostView, path: string): string {
  const local = tryLocate(view, path);
  if (local !== undefined) return local;
  const folder = dirname(resolveWithin(view.root ?? '/', path));
  throw new Error(`${folder} is not mounted from the host. Add a hostPath volume, or use --host-exec=nsenter.`);
}

/** Undefined if it is larger than the limit. A pipe or a device is refused, never waited for. */
export function readSmallFile(path: string, maxBytes: number): Buffer | undefined {
  const descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    const stats = fstatSync(descriptor);
    if (!stats.isFile()) throw new Error(`${path} is not a regular file`);
    return stats.size > maxBytes ? undefined : readFileSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

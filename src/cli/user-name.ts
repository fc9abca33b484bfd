import { userInfo } from 'node:os';

/** The account on this machine. It tells colleagues who asked, and proves nothing. */
export function userName(): string {
  try {
    return userInfo().username;
  } catch {
    // A container's user may have no name.
    return `uid ${process.getuid?.() ?? 0}`;
  }
}

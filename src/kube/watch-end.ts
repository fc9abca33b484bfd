import { MINUTE, SECOND } from '../utils/duration.js';

/** How a watch that had opened came to its end. */
export interface WatchEnd {
  /** False if the server ended the stream, or the client gave it up. */
  readonly broke: boolean;
  readonly lastedMs: number;
  /** Since the last event or bookmark. */
  readonly idleMs: number;
}

/** Once a watch has sent anything, it sends a bookmark each minute. The client gives up after 75 s. */
const BOOKMARK_OVERDUE_MS = 70 * SECOND;
const GIVEN_UP_BY_MS = 77 * SECOND;
/** The API server ends each watch after 30 to 60 minutes, two seconds after a last bookmark. */
const SERVER_TIMEOUT = { afterMs: 29 * MINUTE, idleMs: 5 * SECOND };
const SHORTEST_PROXY_TIMEOUT_MS = 10 * SECOND;

/**
 * Whether the next watch may go on from the same version, with no list before it.
 *
 * After etcd is restored, versions are given out a second time. The API server accepts a watch from any of them and
 * leaves out all that came before, so neither an error nor a comparison of versions shows the loss. But a restore stops
 * the API server, and that ends every watch. So only the ends that occur while it keeps running are trusted.
 */
export function isRoutineEnd({ broke, lastedMs, idleMs }: WatchEnd, previous: WatchEnd | undefined): boolean {
  // There are no bookmarks until the resource's version moves, which can take etcd ten minutes.
  if (idleMs >= BOOKMARK_OVERDUE_MS) return !broke && idleMs === lastedMs && idleMs <= GIVEN_UP_BY_MS;
  if (!broke && lastedMs >= SERVER_TIMEOUT.afterMs && idleMs <= SERVER_TIMEOUT.idleMs) return true;
  // A load balancer cuts idle connections, each after the same time.
  return idleMs >= SHORTEST_PROXY_TIMEOUT_MS && Math.abs(idleMs - (previous?.idleMs ?? 0)) < SECOND;
}

import type { Clock } from '../../utils/clock.js';
import { SECOND } from '../../utils/duration.js';
import type { Host } from '../ports.js';
import { type HostView, ROOT_OF_PID_1 } from './host-files.js';
import { blockingInhibitor } from './inhibitors.js';
import { packageManagerAtWork } from './package-locks.js';
import type { Processes } from './processes.js';

/** A script that runs a package manager several times holds no lock in between. */
const QUIET_MS = 5 * SECOND;

interface BusyPorts {
  readonly view: HostView;
  /** Undefined if the host's are out of sight. */
  readonly processes: Processes | undefined;
  readonly clock: Clock;
}

export function busyCheck({ view: given, processes, clock }: BusyPorts): Host['busy'] {
  const view = { ...given, root: given.root ?? (given.throughPid1 ? ROOT_OF_PID_1 : undefined) };
  let last: { readonly holder: string; freeSince?: number } | undefined;

  function look(): string | undefined {
    if (!processes) throw new Error("the agent cannot see the host's processes. Set hostPID: true");
    const holder = packageManagerAtWork(view, processes, clock.now()) ?? blockingInhibitor(view);
    if (holder !== undefined) last = { holder };
    else if (last && clock.monotonic() - (last.freeSince ??= clock.monotonic()) >= QUIET_MS) last = undefined;
    return last?.holder;
  }

  return () => Promise.resolve().then(look);
}

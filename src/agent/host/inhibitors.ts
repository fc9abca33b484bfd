import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf } from '../../utils/errors.js';
import { type HostView, locate, readSmallFile, tryLocate } from './host-files.js';

// logind keeps a file here for each inhibitor, so that they outlive its own restarts and upgrades. Asking it over D-Bus
// would need a privileged pod, and could not tell a host with no logind from one whose logind does not answer.
const FOLDER = '/run/systemd/inhibit';

function unlessAbsent<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}

function blockerIn(text: string, path: string): string | undefined {
  const field = (name: string): string | undefined =>
    new RegExp(`^${name}=(.*)$`, 'm').exec(text)?.[1]?.replace(/^"(.*)"$/, '$1');
  const [what, mode, why] = [field('WHAT'), field('MODE'), field('WHY')];
  if (what === undefined || mode === undefined) throw new Error(`${path} does not say what it inhibits, or how`);
  if (!what.split(':').includes('shutdown') || mode === 'delay') return undefined;
  return `${field('WHO') ?? 'a process'} (PID ${field('PID') ?? 'unknown'}) inhibits shutdown${why ? `: ${why}` : ''}`;
}

/** Names the holder of an inhibitor that blocks a shutdown. A host with no logind has none. */
export function blockingInhibitor(view: HostView): string | undefined {
  const folder = tryLocate(view, FOLDER) ?? tryLocate(view, `/var${FOLDER}`) ?? locate(view, FOLDER);
  const names = unlessAbsent(() => readdirSync(folder)) ?? [];
  for (const name of names.filter((each) => /^\d+$/.test(each))) {
    const text = unlessAbsent(() => readSmallFile(join(folder, name), 2 ** 20)?.toString() ?? '');
    const blocker = text === undefined ? undefined : blockerIn(text, `${FOLDER}/${name}`);
    if (blocker !== undefined) return blocker;
  }
  return undefined;
}

import { spawn } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const ROOT = '/sys/fs/cgroup';

const isVersion2 = (): boolean => existsSync(join(ROOT, 'cgroup.controllers'));

/** Where a new group goes in each hierarchy: below this process's own, so that its limits still hold. */
function parents(): string[] {
  // Version 2 gives no controllers to the children of a group that has processes.
  if (isVersion2()) return [ROOT];
  return readFileSync('/proc/self/cgroup', 'utf8')
    .trim()
    .split('\n')
    .map((line) => line.split(':'))
    .map(([, controllers, path = '']) => join(ROOT, controllers?.replace('name=', '') || 'unified', path))
    .filter((folder) => existsSync(folder));
}

function create(folder: string): void {
  const parent = dirname(folder);
  if (isVersion2()) {
    const controllers = readFileSync(join(parent, 'cgroup.controllers'), 'utf8');
    writeFileSync(join(parent, 'cgroup.subtree_control'), controllers.replaceAll(/\w+/g, '+$&'));
  }
  mkdirSync(folder);
  if (isVersion2()) return;
  for (const name of ['cpuset.cpus', 'cpuset.mems'].filter((file) => existsSync(join(parent, file)))) {
    writeFileSync(join(folder, name), readFileSync(join(parent, name)));
  }
}

/** Makes the group `name` below each of `folders`, and gives the new folders. */
export function createCgroups(name: string, folders: readonly string[]): string[] {
  const created = folders.map((folder) => join(folder, name));
  created.forEach(create);
  return created;
}

// A group cannot be removed until its processes have ended.
const REMOVER = `
trap '' INT TERM HUP
cat
for group; do
  for attempt in {1..300}; do
    [[ -d $group ]] && ! find "$group" -depth -type d -delete && sleep 0.1 || break
  done
done
`;

/** A new group in every hierarchy. It goes, with all below it, on `remove` or with the death of this process. */
export function temporaryCgroups(name: string): { folders: string[]; remove: () => Promise<void> } {
  const args = ['--norc', '-c', REMOVER, 'rekindle-lab-cgroups', ...parents().map((folder) => join(folder, name))];
  const remover = spawn('bash', args, { detached: true, cwd: '/', stdio: ['pipe', 'ignore', 'ignore'] });
  const exited = new Promise<void>((resolve) => remover.on('exit', () => resolve()));
  const remove = (): Promise<void> => {
    remover.stdin.end();
    return exited;
  };
  try {
    return { folders: createCgroups(name, parents()), remove };
  } catch (error) {
    void remove();
    throw error;
  }
}

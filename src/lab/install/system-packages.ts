import { messageOf, UserError } from '../../utils/errors.js';
import { withLock } from '../locks.js';
import { type Environment, findProgram, lastLines, outputOf } from '../programs.js';
import { type Installer, installer, type InstallOptions, step } from './progress.js';

/** A program, and the packages that bring it on each family of Linux. */
export interface SystemProgram {
  readonly program: string;
  readonly apt: readonly string[];
  readonly dnf?: readonly string[];
  readonly zypper?: readonly string[];
}

export const FENCING_PROGRAMS: readonly SystemProgram[] = [
  { program: 'fence_ipmilan', apt: ['fence-agents'], dnf: ['fence-agents-all'], zypper: ['fence-agents'] },
  { program: 'ipmi_sim', apt: ['openipmi'], dnf: ['OpenIPMI-lanserv'], zypper: ['OpenIPMI'] },
  { program: 'ipmitool', apt: ['ipmitool'], dnf: ['ipmitool'], zypper: ['ipmitool'] },
];

const MANAGERS = [
  {
    family: 'apt',
    command: 'apt-get',
    refresh: ['update'],
    // Without --no-install-recommends, fence-agents brings the SDK of every cloud.
    install: ['install', '--yes', '--no-install-recommends', '-o', 'DPkg::Lock::Timeout=300'],
  },
  { family: 'dnf', command: 'dnf', refresh: undefined, install: ['install', '--assumeyes'] },
  { family: 'zypper', command: 'zypper', refresh: undefined, install: ['--non-interactive', 'install'] },
] as const;

/** Fence agents live in folders that are not on an ordinary user's `PATH`. */
export function findSystemProgram(name: string, env: Environment = process.env): string | undefined {
  return findProgram(name, env, ['/usr/sbin', '/sbin']);
}

function cannotInstall(missing: readonly SystemProgram[], packages: readonly string[], why: string): UserError {
  const programs = missing.map(({ program }) => program).join(', ');
  return new UserError(`the lab needs ${programs}, and ${why}. Install ${packages.join(', ')} and try again.`);
}

async function install(missing: readonly SystemProgram[], context: Installer, isRoot: boolean): Promise<void> {
  const { env, signal, say } = context;
  const manager = MANAGERS.find(
    ({ family, command }) => findProgram(command, env) && missing.every((program) => program[family]),
  );
  const packages = missing.flatMap((program) => program[manager?.family ?? 'apt'] ?? []);
  if (!manager) throw cannotInstall(missing, packages, 'found no package manager that it knows');
  if (!isRoot && !findProgram('sudo', env)) throw cannotInstall(missing, packages, 'found no sudo');

  const asRoot = (args: readonly string[]): Promise<string> => {
    const words = ['DEBIAN_FRONTEND=noninteractive', manager.command, ...args];
    return isRoot ? outputOf('env', words, { env, signal }) : outputOf('sudo', ['env', ...words], { env, signal });
  };
  const how = isRoot ? manager.command : `sudo ${manager.command}, which may ask for your password`;
  try {
    await step(context, `Installing the system packages ${packages.join(', ')} with ${how}`, async () => {
      // One broken source fails the refresh, though the packages may well be in another.
      if (manager.refresh) await asRoot(manager.refresh).catch((error: unknown) => say(`  ${messageOf(error)}`));
      await asRoot([...manager.install, ...packages]);
    });
  } catch (error) {
    signal?.throwIfAborted();
    throw cannotInstall(missing, packages, `${manager.command} failed (${lastLines(messageOf(error), 1)})`);
  }
  const absent = missing.filter(({ program }) => !findSystemProgram(program, env));
  if (absent.length > 0) throw cannotInstall(absent, ['it by hand'], `${packages.join(', ')} did not bring it`);
}

/** Installs those of the programs that are missing with the system's package manager, through sudo unless root. */
export async function ensureSystemPrograms(
  programs: readonly SystemProgram[],
  { isRoot = process.getuid?.() === 0, ...options }: InstallOptions & { readonly isRoot?: boolean } = {},
): Promise<void> {
  const context = installer(options);
  const missing = (): SystemProgram[] => programs.filter(({ program }) => !findSystemProgram(program, context.env));
  const installMissing = async (): Promise<void> => {
    if (missing().length > 0) await install(missing(), context, isRoot);
  };
  if (missing().length > 0) await withLock('system packages', installMissing, context.signal);
}

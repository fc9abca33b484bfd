import { messageOf, UserError } from '../../utils/errors.js';
import { withLock } from '../locks.js';
import { type Environment, findProgram, lastLines, outputOf, run } from '../programs.js';
import { type Installer, installer, type InstallOptions, step } from './progress.js';

/** A program, and the packages that bring it on each family of Linux. For apt, `a|b` is the first that it has. */
export interface SystemProgram {
  readonly program: string;
  readonly apt: readonly string[];
  readonly dnf?: readonly string[];
  readonly zypper?: readonly string[];
}

export const FENCING_PROGRAMS: readonly SystemProgram[] = [
  {
    program: 'fence_ipmilan',
    // On Debian 13, fence-agents brings hundreds of packages, with daemons such as multipathd among them.
    apt: ['fence-agents-ipmilan|fence-agents-base|fence-agents'],
    dnf: ['fence-agents-ipmilan'],
    zypper: ['fence-agents'],
  },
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

/** Of `a|b`, the first that apt could install, and else the last. */
async function availablePackage(choices: string, context: Installer): Promise<string> {
  const { env, signal } = context;
  const [first = '', ...others] = choices.split('|');
  if (others.length === 0) return first;
  const { code } = await run('apt-get', ['install', '--simulate', '--no-install-recommends', first], { env, signal });
  return code === 0 ? first : availablePackage(others.join('|'), context);
}

async function install(missing: readonly SystemProgram[], context: Installer, isRoot: boolean): Promise<void> {
  const { env, signal, say } = context;
  const manager = MANAGERS.find(
    ({ family, command }) => findProgram(command, env) && missing.every((program) => program[family]),
  );
  const byHand = [missing.length > 1 ? 'them by hand' : 'it by hand'];
  if (!manager) throw cannotInstall(missing, byHand, 'found no package manager that it can ask for that');
  const choose = (): Promise<string[]> =>
    Promise.all(
      missing.flatMap((program) => program[manager.family] ?? []).map((each) => availablePackage(each, context)),
    );
  if (!isRoot && !findProgram('sudo', env)) throw cannotInstall(missing, await choose(), 'found no sudo');

  const asRoot = (args: readonly string[]): Promise<string> => {
    const words = ['DEBIAN_FRONTEND=noninteractive', manager.command, ...args];
    return isRoot ? outputOf('env', words, { env, signal }) : outputOf('sudo', ['env', ...words], { env, signal });
  };
  const how = isRoot ? manager.command : `sudo ${manager.command}, which may ask for your password`;
  const { refresh } = manager;
  if (refresh) {
    // One broken source fails the refresh, though the packages may well be in another.
    await step(context, `Refreshing the list of system packages with ${how}`, () =>
      asRoot(refresh).catch((error: unknown) => say(`  ${messageOf(error)}`)),
    );
  }
  const packages = await choose();
  try {
    await step(context, `Installing the system packages ${packages.join(', ')} with ${how}`, () =>
      asRoot([...manager.install, ...packages]),
    );
  } catch (error) {
    signal?.throwIfAborted();
    throw cannotInstall(missing, packages, `${manager.command} failed (${lastLines(messageOf(error), 1)})`);
  }
  const absent = missing.filter(({ program }) => !findSystemProgram(program, env));
  if (absent.length > 0) throw cannotInstall(absent, ['it by hand'], `${packages.join(', ')} did not bring it`);
}

export function requireLinux(platform = process.platform): void {
  if (platform !== 'linux') throw new UserError('the lab needs Linux. Use a Linux VM or container.');
}

type SystemOptions = InstallOptions & { readonly isRoot?: boolean; readonly platform?: NodeJS.Platform };

/** Installs those of the programs that are missing with the system's package manager, through sudo unless root. */
export async function ensureSystemPrograms(
  programs: readonly SystemProgram[],
  { isRoot = process.getuid?.() === 0, platform, ...options }: SystemOptions = {},
): Promise<void> {
  requireLinux(platform);
  const context = installer(options);
  const missing = (): SystemProgram[] => programs.filter(({ program }) => !findSystemProgram(program, context.env));
  const installMissing = async (): Promise<void> => {
    if (missing().length > 0) await install(missing(), context, isRoot);
  };
  if (missing().length > 0) await withLock('system packages', installMissing, context.signal);
}

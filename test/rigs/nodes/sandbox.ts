import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, readlinkSync } from 'node:fs';
import { basename } from 'node:path';
import { messageOf, UserError } from '../../../src/utils/errors.js';
import { findConda } from '../../../src/lab/install/conda.js';
import { helmProgram } from '../install/helm.js';
import { DEFAULT_KUBERNETES_VERSION, kubernetesPrograms } from '../../../src/lab/install/kubernetes.js';
import { type Installer, installer } from '../../../src/lab/install/progress.js';
import { ensureSystemPrograms, type SystemProgram } from '../../../src/lab/install/system-packages.js';
import { findProgram, outputOf } from '../../../src/lab/programs.js';
import { Workspace } from '../../../src/lab/workspace.js';
import { temporaryCgroups } from './cgroups.js';
import { OWN_PROCESSES_AND_MOUNTS } from './contained.js';
import { buildImages, type Publisher } from './images.js';

/** What a suite needs to have in its sandbox. */
export interface Supplies {
  readonly programs: readonly SystemProgram[];
  /** Its nodes have these from the start. */
  readonly images: readonly string[];
  readonly publish?: Publisher;
  /** Gives the folder with the root file system of its nodes. */
  readonly system: (context: Installer) => Promise<string>;
}

/** What a process in the sandbox is told about it. */
export interface Sandbox {
  /** It goes with the sandbox. */
  readonly folder: string;
  readonly system: string;
  readonly images: string;
  readonly cgroups: readonly string[];
  /** The namespaces of whoever made the sandbox. */
  readonly outside: Namespaces;
}

const KINDS = ['pid', 'mnt', 'net'] as const;
export type Namespaces = Readonly<Record<(typeof KINDS)[number], string>>;

const VARIABLE = 'REKINDLE_LAB_SANDBOX';
const UNSHARE = [...OWN_PROCESSES_AND_MOUNTS, '--net'];
// The shell stays as PID 1 to reap orphans. When it ends, the kernel ends every process in the sandbox.
const INIT = 'mount -t tmpfs tmpfs /dev/shm && "$@"; exit';
/** A kubelet writes these. */
const SYSCTLS = ['vm/overcommit_memory', 'vm/panic_on_oom', 'kernel/panic', 'kernel/panic_on_oops'];

const PROGRAMS: readonly SystemProgram[] = [
  { program: 'buildah', apt: ['buildah'] },
  { program: 'mmdebstrap', apt: ['mmdebstrap', 'debian-archive-keyring'] },
  { program: 'git', apt: ['git'] },
  { program: 'ip', apt: ['iproute2'] },
];

export function namespacesOf(pid: number | 'self'): Namespaces {
  return Object.fromEntries(KINDS.map((kind) => [kind, readlinkSync(`/proc/${pid}/ns/${kind}`)])) as Namespaces;
}

/** Throws unless this process is in a sandbox, apart from the real machine's processes, mounts and network. */
export function currentSandbox(): Sandbox {
  const text = process.env[VARIABLE];
  const sandbox = text ? (JSON.parse(text) as Sandbox) : undefined;
  const own = namespacesOf('self');
  if (sandbox && KINDS.every((kind) => own[kind] !== sandbox.outside[kind])) return sandbox;
  throw new UserError('real nodes start only in their sandbox. Run npm run test:nodes or test:vm.');
}

/** Undefined if real nodes can run on this machine. */
export async function whyNoSandbox(env = process.env): Promise<string | undefined> {
  if (process.platform !== 'linux') return 'they need Linux';
  if (process.getuid?.() !== 0) return 'they need root';
  if (!findProgram('apt-get', env)) return 'they need Debian or Ubuntu';
  if (!findConda(env)) return 'they need micromamba or conda';
  try {
    await outputOf('unshare', [...UNSHARE, '--uts', '--ipc', '--cgroup', 'true']);
    await temporaryCgroups(`rekindle-lab-probe-${process.pid}`).remove();
    return undefined;
  } catch (error) {
    return `they need namespaces and cgroups (${messageOf(error)})`;
  }
}

function sysctls(): string {
  return SYSCTLS.map((name) => `${name}=${readFileSync(`/proc/sys/${name}`, 'utf8').trim()}`).join(' ');
}

/** Nothing can be downloaded from inside the sandbox. */
async function prepare(supplies: Supplies, workspace: Workspace, context: Installer): Promise<string> {
  await ensureSystemPrograms([...PROGRAMS, ...supplies.programs], context);
  await kubernetesPrograms(DEFAULT_KUBERNETES_VERSION, context);
  await helmProgram(context);
  const building = [supplies.system(context), buildImages(supplies, workspace, context)] as const;
  await Promise.allSettled(building);
  return (await Promise.all(building))[0];
}

/**
 * Installs the supplies, builds the images, and runs a command in PID, mount and network namespaces of its
 * own. Gives its exit code. Whatever it started ends with it, or with the death of this process.
 */
export async function runInSandbox(
  supplies: Supplies,
  command: readonly string[],
  signal: AbortSignal,
): Promise<number> {
  const before = sysctls();
  const workspace = new Workspace(signal);
  const cgroups = temporaryCgroups(basename(workspace.dir));
  try {
    const images = workspace.path('images');
    const system = await prepare(supplies, workspace, installer({ signal }));
    const sandbox: Sandbox = {
      folder: workspace.dir,
      system,
      images,
      cgroups: cgroups.folders,
      outside: namespacesOf('self'),
    };
    const child = spawn('unshare', [...UNSHARE, 'bash', '--norc', '-c', INIT, 'sandbox', ...command], {
      env: { ...process.env, TMPDIR: workspace.dir, [VARIABLE]: JSON.stringify(sandbox) },
      stdio: ['ignore', 'inherit', 'inherit'],
      signal,
      killSignal: 'SIGKILL',
    });
    if (child.pid !== undefined) workspace.reaper.tell('watch', child.pid);
    const [code] = (await once(child, 'exit').finally(() => workspace.reaper.tell('forget', child.pid ?? 0))) as [
      number | null,
    ];
    if (sysctls() !== before) throw new Error(`this machine's sysctls changed from ${before} to ${sysctls()}`);
    return code ?? 1;
  } finally {
    await cgroups.remove();
    await workspace.close();
  }
}

import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { copyFile, cp, rm, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { UserError } from '../../../src/utils/errors.js';
import { cachedFolder } from '../../../src/lab/install/cache.js';
import { fromConda } from '../../../src/lab/install/conda.js';
import { DEFAULT_KUBERNETES_VERSION } from '../../../src/lab/install/kubernetes.js';
import { type Installer, step } from '../../../src/lab/install/progress.js';
import { runContained } from './contained.js';

const DEBIAN = 'bookworm';
const NODE_JS = '24';
const NODE_PACKAGES = [
  'containerd',
  'runc',
  'containernetworking-plugins',
  'iptables',
  'conntrack',
  'iproute2',
  'mount',
];

interface Selection {
  readonly packages: readonly string[];
  /** More flags of mmdebstrap. */
  readonly flags?: readonly string[];
}

async function bootstrapDebian(root: string, { packages, flags = [] }: Selection, context: Installer): Promise<void> {
  const args = [
    '--variant=apt',
    `--include=${['bash', ...packages].join(',')}`,
    ...['doc', 'man', 'info', 'locale'].map((name) => `--dpkgopt=path-exclude=/usr/share/${name}/*`),
    ...flags,
  ];
  await step(context, `Bootstrapping Debian ${DEBIAN}`, () =>
    runContained(['mmdebstrap', ...args, DEBIAN, root], context),
  );
}

async function condaPrefix(what: string, spec: string, scratch: string, context: Installer): Promise<string> {
  const prefix = await fromConda(what, [spec], scratch, context);
  if (!prefix) throw new UserError(`cannot install ${what} from conda-forge. Install micromamba and try again.`);
  return prefix;
}

/** A root file system with a kubelet and containerd. It is cached by `kind` and by what is selected. */
export async function systemWithKubelet(kind: string, more: Selection, context: Installer): Promise<string> {
  const version = DEFAULT_KUBERNETES_VERSION;
  const selection = { ...more, packages: [...NODE_PACKAGES, ...more.packages] };
  const fill = async (staged: string, scratch: string): Promise<void> => {
    const root = join(staged, 'root');
    const prefix = await condaPrefix(`kubelet ${version}`, `kubernetes-node=${version}`, scratch, context);
    await bootstrapDebian(root, selection, context);
    for (const name of ['kubelet', 'kube-proxy'])
      await copyFile(join(prefix, 'bin', name), join(root, 'usr/bin', name));
  };
  const digest = createHash('sha256').update(JSON.stringify(selection)).digest('hex').slice(0, 8);
  const name = `${kind}-system-${DEBIAN}-${version}-${digest}`;
  return join(await cachedFolder({ name, isComplete: existsSync, fill }, context), 'root');
}

/** The root file system of a node. It has no init system, so nothing in it can reboot anything. */
export function nodeSystem(context: Installer): Promise<string> {
  return systemWithKubelet('node', { packages: [] }, context);
}

/** The root file system of a stand-in for the Dockerfile's base image, so that no image registry is needed. */
export async function standInBase(context: Installer): Promise<string> {
  const fill = async (staged: string, scratch: string): Promise<void> => {
    const root = join(staged, 'root');
    const prefix = await condaPrefix(`Node.js ${NODE_JS}`, `nodejs=${NODE_JS}`, scratch, context);
    await bootstrapDebian(root, { packages: [] }, context);
    // Not into /usr/local, so that conda's libraries do not replace Debian's.
    for (const folder of ['bin', 'lib']) {
      await cp(join(prefix, folder), join(root, 'opt/node', folder), { recursive: true, verbatimSymlinks: true });
    }
    for (const name of ['node', 'npm']) await symlink(`/opt/node/bin/${name}`, join(root, 'usr/local/bin', name));
    await rm(join(root, 'etc/resolv.conf'), { force: true });
  };
  const name = `stand-in-base-${DEBIAN}-node-${NODE_JS}`;
  return join(await cachedFolder({ name, isComplete: existsSync, fill }, context), 'root');
}

import { createHash } from 'node:crypto';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf } from '../../utils/errors.js';
import { outputOf } from '../programs.js';
import { type Installer, step } from './progress.js';

export const KUBERNETES_PROGRAMS = ['kube-apiserver', 'kube-controller-manager', 'kube-scheduler', 'kubectl'] as const;
const ETCD_VERSION = '3.5.21';

const ARCHITECTURE = process.arch === 'x64' ? 'amd64' : process.arch;

async function get(url: string, signal?: AbortSignal): Promise<Response> {
  const response = await fetch(url, { signal }).catch((error: unknown) => {
    throw new Error(`cannot get ${url}: ${messageOf((error as { cause?: unknown }).cause ?? error)}`);
  });
  if (!response.ok) throw new Error(`cannot get ${url}: status ${response.status}`);
  return response;
}

/** `sumsUrl` holds either one checksum, or lines of checksum and file name. */
async function download(url: string, sumsUrl: string, path: string, signal?: AbortSignal): Promise<void> {
  const rows = (await (await get(sumsUrl, signal)).text()).trim().split('\n');
  const expected = rows
    .map((row) => row.trim().split(/\s+\*?/))
    .find(([, name]) => name === undefined || url.endsWith(`/${name}`))?.[0];
  const hash = createHash('sha256');
  const body = (await get(url, signal)).body as AsyncIterable<Uint8Array>;
  const file = await open(path, 'w', 0o755);
  try {
    for await (const chunk of body) {
      hash.update(chunk);
      await file.appendFile(chunk);
    }
  } finally {
    await file.close();
  }
  if (hash.digest('hex') !== expected) throw new Error(`${url} does not match its checksum in ${sumsUrl}`);
}

/** Fills `folder` from the projects' own releases, and gives the folder that holds the programs. */
export async function downloadOfficial(version: string, folder: string, context: Installer): Promise<string> {
  const { env, signal } = context;
  const kubernetes = env.REKINDLE_LAB_KUBERNETES_URL || 'https://dl.k8s.io/release';
  for (const name of KUBERNETES_PROGRAMS) {
    const url = `${kubernetes}/v${version}/bin/linux/${ARCHITECTURE}/${name}`;
    await step(context, `Downloading ${url}`, () => download(url, `${url}.sha256`, join(folder, name), signal));
  }
  const release = `${env.REKINDLE_LAB_ETCD_URL || 'https://github.com/etcd-io/etcd/releases/download'}/v${ETCD_VERSION}`;
  const name = `etcd-v${ETCD_VERSION}-linux-${ARCHITECTURE}`;
  const [url, archive] = [`${release}/${name}.tar.gz`, join(folder, 'etcd.tar.gz')];
  await step(context, `Downloading ${url}`, () => download(url, `${release}/SHA256SUMS`, archive, signal));
  await outputOf('tar', ['-xzf', archive, '-C', folder, '--no-same-owner', '--strip-components=1', `${name}/etcd`]);
  return folder;
}

/** Fills `folder` from Helm's own release, and gives the folder that holds the program. */
export async function downloadHelm(version: string, folder: string, context: Installer): Promise<string> {
  const { env, signal } = context;
  const url = `${env.REKINDLE_LAB_HELM_URL || 'https://get.helm.sh'}/helm-v${version}-linux-${ARCHITECTURE}.tar.gz`;
  const archive = join(folder, 'helm.tar.gz');
  await step(context, `Downloading ${url}`, () => download(url, `${url}.sha256sum`, archive, signal));
  await outputOf('tar', ['-xzf', archive, '-C', folder, '--no-same-owner', `linux-${ARCHITECTURE}/helm`]);
  return join(folder, `linux-${ARCHITECTURE}`);
}

/** Fills `folder` from actionlint's own release, and gives the folder that holds the program. */
export async function downloadActionlint(version: string, folder: string, context: Installer): Promise<string> {
  const { env, signal } = context;
  const releases = env.REKINDLE_LAB_ACTIONLINT_URL || 'https://github.com/rhysd/actionlint/releases/download';
  const stem = `${releases}/v${version}/actionlint_${version}`;
  const [url, archive] = [`${stem}_linux_${ARCHITECTURE}.tar.gz`, join(folder, 'actionlint.tar.gz')];
  await step(context, `Downloading ${url}`, () => download(url, `${stem}_checksums.txt`, archive, signal));
  await outputOf('tar', ['-xzf', archive, '-C', folder, '--no-same-owner', 'actionlint']);
  return folder;
}

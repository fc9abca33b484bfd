import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, it } from '@jest/globals';
import { isExecutable } from '../programs.js';
import { ACTIONLINT, actionlintProgram } from '../../../test/rigs/install/actionlint.js';
import { HELM_VERSION, helmProgram } from '../../../test/rigs/install/helm.js';
import { DEFAULT_KUBERNETES_VERSION as VERSION, kubernetesPrograms } from './kubernetes.js';

const KUBERNETES = ['kube-apiserver', 'kube-controller-manager', 'kube-scheduler', 'kubectl'];
const ALL = ['etcd', ...KUBERNETES];
const ARCH = process.arch === 'x64' ? 'amd64' : process.arch;
const ETCD = `etcd-v3.5.21-linux-${ARCH}`;
const KUBECTL_PATH = `/k8s/v${VERSION}/bin/linux/${ARCH}/kubectl`;
const ETCD_PATH = `/etcd/v3.5.21/${ETCD}.tar.gz`;

let dir: string;
let server: Server;
let files: Map<string, string | Buffer>;
let requested: string[];
let said: string[];

const sha256 = (content: string | Buffer) => createHash('sha256').update(content).digest('hex');

function writePrograms(folder: string, names: string[], text = (name: string) => `official ${name}`) {
  mkdirSync(folder, { recursive: true });
  for (const name of names) writeFileSync(join(folder, name), text(name), { mode: 0o755 });
}

function install(extra = {}, version = VERSION) {
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const env = {
    PATH: join(dir, 'path'),
    XDG_CACHE_HOME: join(dir, 'cache'),
    REKINDLE_LAB_KUBERNETES_URL: `${origin}/k8s`,
    REKINDLE_LAB_ETCD_URL: `${origin}/etcd`,
    ...extra,
  };
  return kubernetesPrograms(version, { env, say: (line) => said.push(line) });
}

beforeEach(async () => {
  dir = mkdtempSync(join(tmpdir(), 'rekindle-test-'));
  [requested, said] = [[], []];
  writePrograms(join(dir, ETCD), ['etcd']);
  const archive = execFileSync('tar', ['-czf', '-', '-C', dir, ETCD]);
  files = new Map<string, string | Buffer>([
    [ETCD_PATH, archive],
    ['/etcd/v3.5.21/SHA256SUMS', `${sha256('')}  etcd-v3.5.21-darwin-amd64.zip\n${sha256(archive)}  ${ETCD}.tar.gz\n`],
  ]);
  for (const name of KUBERNETES) {
    const path = `/k8s/v${VERSION}/bin/linux/${ARCH}/${name}`;
    files.set(path, `official ${name}`).set(`${path}.sha256`, sha256(`official ${name}`));
  }
  server = createServer(({ url = '' }, response) => {
    requested.push(url);
    response.writeHead(files.has(url) ? 200 : 404).end(files.get(url));
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
});

afterEach(() => {
  server.close().closeAllConnections();
  rmSync(dir, { recursive: true });
});

it('downloads each program once, even when several labs start together', async () => {
  const folders = await Promise.all([install(), install(), install()]);
  folders.push(await install());
  expect(new Set(folders).size).toBe(1);
  expect(requested.toSorted()).toEqual([...files.keys()].sort());
  for (const name of ALL) {
    expect(isExecutable(join(folders[0], name))).toBe(true);
    expect(readFileSync(join(folders[0], name), 'utf8')).toBe(`official ${name}`);
  }
});

it.each([KUBECTL_PATH, ETCD_PATH])('keeps nothing when %s does not match its checksum', async (path) => {
  files.set(path, 'something else');
  await expect(install()).rejects.toThrow(`${path} does not match its checksum`);
  expect(readdirSync(join(dir, 'cache/rekindle'))).toEqual([]);
});

it('says in one line what to do when a download is missing', async () => {
  files.delete(`${KUBECTL_PATH}.sha256`);
  await expect(install()).rejects.toThrow(
    /^cannot install .* status 404\. Install micromamba, or set REKINDLE_LAB_.*$/,
  );
});

it('prefers conda-forge to the downloads', async () => {
  writePrograms(join(dir, 'packages'), ALL, (name) => `conda ${name}`);
  const script = `#!/bin/sh\nPATH='${process.env.PATH}'\necho "$@" >'${dir}/args'\nmkdir "$5"\ncp -r '${dir}/packages' "$5/bin"`;
  writePrograms(join(dir, 'path'), ['mamba'], () => script);
  expect(readFileSync(join(await install(), 'etcd'), 'utf8')).toBe('conda etcd');
  expect(readFileSync(join(dir, 'args'), 'utf8')).toContain(`-c conda-forge kubernetes-server=${VERSION}`);
  expect(requested).toEqual([]);
});

it('falls back to the downloads when conda fails, and says why', async () => {
  writePrograms(join(dir, 'path'), ['conda'], () => '#!/bin/sh\necho nothing provides etcd >&2\nexit 1');
  expect(readFileSync(join(await install(), 'etcd'), 'utf8')).toBe('official etcd');
  expect(said).toContain('  conda failed: nothing provides etcd');
});

it('takes a given folder as it is, and other versions from folders within it', async () => {
  const given = join(dir, 'given');
  for (const folder of [given, join(given, '1.25.3')]) writePrograms(folder, ALL);
  expect(await install({ REKINDLE_LAB_BIN_DIR: given })).toBe(given);
  expect(await install({ REKINDLE_LAB_BIN_DIR: given }, '1.25.3')).toBe(join(given, '1.25.3'));
  expect(requested).toEqual([]);
});

it('names what a given folder lacks', async () => {
  writePrograms(join(dir, 'given'), KUBERNETES);
  await expect(install({ REKINDLE_LAB_BIN_DIR: join(dir, 'given') })).rejects.toThrow('lacks etcd. Put them there');
});

it('downloads Helm where there is no conda', async () => {
  writePrograms(join(dir, `linux-${ARCH}`), ['helm']);
  const archive = execFileSync('tar', ['-czf', '-', '-C', dir, `linux-${ARCH}`]);
  const name = `helm-v${HELM_VERSION}-linux-${ARCH}.tar.gz`;
  files.set(`/${name}`, archive).set(`/${name}.sha256sum`, `${sha256(archive)}  ${name}\n`);
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const env = { XDG_CACHE_HOME: join(dir, 'cache'), REKINDLE_LAB_HELM_URL: origin };
  expect(readFileSync(await helmProgram({ env, say: () => undefined }), 'utf8')).toBe('official helm');
});

it('downloads actionlint where there is no conda', async () => {
  writePrograms(join(dir, 'release'), ['actionlint']);
  const archive = execFileSync('tar', ['-czf', '-', '-C', join(dir, 'release'), 'actionlint']);
  const [folder, stem] = [`/v${ACTIONLINT.version}`, `actionlint_${ACTIONLINT.version}`];
  const name = `${stem}_linux_${ARCH}.tar.gz`;
  files.set(`${folder}/${name}`, archive).set(`${folder}/${stem}_checksums.txt`, `${sha256(archive)}  ${name}\n`);
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const env = { XDG_CACHE_HOME: join(dir, 'cache'), REKINDLE_LAB_ACTIONLINT_URL: origin };
  expect(readFileSync(await actionlintProgram({ env, say: () => undefined }), 'utf8')).toBe('official actionlint');
});

import { readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, it } from '@jest/globals';
import { installer } from '../../src/lab/install/progress.js';
import { LOOPBACK } from '../../src/lab/ports.js';
import { outputOf, run } from '../../src/lab/programs.js';
import { Workspace } from '../../src/lab/workspace.js';
import { startRegistry } from '../rigs/nodes/registry.js';
import { ACCOUNT, commitAll, PREVIOUS, Published, releaseCommand } from '../rigs/nodes/releases.js';
import { OUTPUT, PREVIOUS_RELEASE, published, pushedDigests, VERSION } from './published.js';

// The command has run once, before the sandbox was made. These check what it left, and what it refuses.
const CHECKOUT = published(Published.checkout);
const workspace = new Workspace();
const git = (...args: string[]) => outputOf('git', args, { cwd: CHECKOUT });
let address: string;
let releasedCommit: string;

beforeAll(async () => {
  await outputOf('ip', ['link', 'set', 'lo', 'up']);
  address = `${LOOPBACK}:${await workspace.ports.reserve()}`;
  await startRegistry(workspace, { address, storage: published(Published.storage) }, installer({}));
  releasedCommit = (await git('rev-parse', 'HEAD')).trim();
});
afterEach(() => git('reset', '--hard', releasedCommit));
afterAll(() => workspace.close());

async function refusal(registry = address) {
  const [command, ...args] = releaseCommand(published(), registry);
  const { code, stderr } = await run(command, args);
  expect(code).toBe(1);
  expect(stderr).not.toMatch(/^(Building|Pushing)/m);
  return stderr;
}

function servedDigests() {
  const accept = 'application/vnd.oci.image.index.v1+json, application/vnd.oci.image.manifest.v1+json';
  const served = ['rekindle', 'rekindle-agent', 'charts/rekindle'].map(async (name) => {
    const { headers } = await fetch(`http://${address}/v2/${ACCOUNT}/${name}/manifests/${VERSION}`, {
      headers: { accept },
    });
    return `${ACCOUNT}/${name}@${headers.get('docker-content-digest')}`;
  });
  return Promise.all(served);
}

function setVersion(version: string) {
  const path = join(CHECKOUT, 'package.json');
  writeFileSync(path, readFileSync(path, 'utf8').replace(`"version": "${VERSION}"`, `"version": "${version}"`));
}

it('changes nothing in the checkout but its own folder, and says what it built', async () => {
  expect(await git('status', '--porcelain', '--ignored')).toBe('!! node_modules\n!! release/\n');
  const summary = readFileSync(published(Published.summary), 'utf8');
  expect(summary).toContain(`Pushed rekindle ${VERSION} for linux/${process.arch.replace('x64', 'amd64')} only:`);
});

it('writes a checksum for each of its files', async () => {
  const files = [`rekindle-${VERSION}.tgz`, `rekindle-chart-${VERSION}.tgz`, 'sbom.cdx.json'];
  const checked = await outputOf('sha256sum', ['--check', '--strict', 'SHA256SUMS'], { cwd: OUTPUT });
  expect(checked).toBe(['digests.txt', 'install.yaml', ...files].map((name) => `${name}: OK\n`).join(''));
  expect(readdirSync(OUTPUT)).toHaveLength(6);
});

it('writes the digests that the registry has for the version', async () => {
  const written = Object.values(pushedDigests()).map((reference) => reference.replace(/^[^/]+\//, ''));
  expect(written).toEqual(await servedDigests());
});

it('packs a command line that runs, and has the libraries of the SBOM', async () => {
  await outputOf('tar', ['-x', '-f', join(OUTPUT, `rekindle-${VERSION}.tgz`), '-C', workspace.dir]);
  const dist = workspace.path('package/dist');
  expect(await outputOf(join(dist, 'rekindle.js'), ['--version'])).toBe(`${VERSION}\n`);
  expect(readFileSync(join(dist, 'sbom.cdx.json'), 'utf8')).toBe(readFileSync(join(OUTPUT, 'sbom.cdx.json'), 'utf8'));
});

it('refuses a version that is released', async () => {
  expect(await refusal()).toContain(`already has ${address}/${ACCOUNT}/charts/rekindle:${VERSION}.`);
});

(PREVIOUS_RELEASE ? it : it.skip)('refuses a version of which only the images are there', async () => {
  setVersion(PREVIOUS.version);
  await commitAll(CHECKOUT);
  expect(await refusal()).toContain(`already has ${address}/${ACCOUNT}/rekindle:${PREVIOUS.version}.`);
});

it('refuses a registry that does not answer', async () => {
  expect(await refusal(`${LOOPBACK}:${await workspace.ports.reserve()}`)).toContain('cannot tell whether the registry');
});

it('refuses a change that is not committed, and then one that is not generated', async () => {
  setVersion('99.0.0');
  expect(await refusal()).toContain('Commit or remove them:\n M package.json');
  await commitAll(CHECKOUT);
  expect(await refusal()).toContain('charts/rekindle/Chart.yaml is stale');
});

it('goes on with --overwrite, and pushes nothing in a dry run', async () => {
  const before = await servedDigests();
  // Empty images are quick to build.
  const stages = ['full', 'agent'].map((name) => `FROM scratch AS ${name}\nCOPY LICENSE /\n`);
  writeFileSync(join(CHECKOUT, 'Dockerfile'), `ARG BASE=none\n${stages.join('')}`);
  await commitAll(CHECKOUT);
  const [command, ...args] = releaseCommand(published(), address);
  // The nodes need the first run's files.
  renameSync(OUTPUT, workspace.path('first-run'));
  try {
    expect(await outputOf(command, [...args, '--overwrite', '--dry-run'])).toContain('Nothing was pushed.');
    expect(readdirSync(OUTPUT)).not.toContain('digests.txt');
    expect(await servedDigests()).toEqual(before);
  } finally {
    rmSync(OUTPUT, { recursive: true, force: true });
    renameSync(workspace.path('first-run'), OUTPUT);
  }
});

import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, it } from '@jest/globals';
import { installer } from '../../src/lab/install/progress.js';
import { projectPath } from '../../src/lab/project.js';
import { BUILDERS, choosePlatforms, findBuilder } from './builders.js';
import { PLATFORMS, releaseOf } from './names.js';

const OWN = `linux/${process.arch.replace('x64', 'amd64')}`;
const DIGEST = `sha256:${'a'.repeat(64)}`;

let scratch: string;
let said: string[];
beforeEach(() => {
  scratch = mkdtempSync(join(tmpdir(), 'rekindle-builders-'));
  said = [];
});
afterEach(() => rmSync(scratch, { recursive: true, force: true }));

// Only the fakes are on this PATH.
const context = () => installer({ env: { PATH: scratch }, say: (line) => said.push(line) });
const settings = () => ({ source: projectPath(), scratch, labels: {} });
const fake = (name: string, script: string) =>
  writeFileSync(join(scratch, name), `#!/bin/sh\n${script}`, { mode: 0o700 });

function choose(able: string[], asked?: string[]) {
  const tryOut = async (_folder: string, platforms: readonly string[]) => {
    if (!platforms.every((each) => able.includes(each))) throw new Error('exec format error');
  };
  return choosePlatforms({ name: 'podman', tryOut }, asked, settings(), context());
}

it('builds both platforms where the builder can, on the base of the Dockerfile', async () => {
  expect(await choose(PLATFORMS)).toEqual(PLATFORMS);
  expect(said).toEqual([]);
  expect(readFileSync(join(scratch, 'trial/Dockerfile'), 'utf8')).toMatch(/^ARG BASE=node:/);
});

it("falls back on this machine's platform, and says why", async () => {
  expect(await choose([OWN])).toEqual([OWN]);
  expect(said.join()).toMatch(/^warning: podman cannot build .*\nexec format error\nGoing on with linux/);
});

it('builds no fewer platforms than were asked for, and needs at least one', async () => {
  await expect(choose([OWN], PLATFORMS)).rejects.toThrow('cannot build for linux/amd64 and linux/arm64');
  await expect(choose([])).rejects.toThrow(`cannot build for ${OWN}:`);
});

it.each([
  'creating build container: initializing source docker://example.com/base:none: reading manifest none',
  'failed to solve: failed to resolve source metadata for example.com/base:none: not found',
])('blames the base image, and not the platform, for "%s"', async (message) => {
  const builder = { name: 'podman', tryOut: () => Promise.reject(new Error(message)) };
  await expect(choosePlatforms(builder, undefined, settings(), context())).rejects.toThrow(
    /^podman cannot get the base image/,
  );
});

it('passes over a builder that does not answer, and says what is wrong with each if none does', async () => {
  fake('docker', 'echo no engine >&2; exit 1');
  await expect(findBuilder(BUILDERS, settings(), context())).rejects.toThrow(
    'docker failed: no engine\n  podman is not installed\n  buildah is not installed',
  );
  fake('buildah', 'exit 0');
  expect((await findBuilder(BUILDERS, settings(), context())).name).toBe('buildah');
});

it('has buildx build afresh without pushing, and then push just that from its cache', async () => {
  const metadata = JSON.stringify({
    'containerimage.config.digest': DIGEST.replaceAll('aa', 'bb'),
    'containerimage.digest': DIGEST,
  });
  fake(
    'docker',
    `echo "$@" >${scratch}/call; for word; do case $word in --metadata-file=*) echo '${metadata}' >"\${word#*=}"; esac; done`,
  );
  const lastCall = () => readFileSync(join(scratch, 'call'), 'utf8');
  const { agent } = releaseOf('example.com/team', '1.2.3');
  const builder = await findBuilder(BUILDERS, settings(), context());

  await builder.build(agent, PLATFORMS);
  expect(lastCall()).toContain('--platform=linux/amd64,linux/arm64 --output=type=cacheonly --no-cache --target=agent');

  expect(await builder.push(agent, PLATFORMS)).toBe(DIGEST);
  expect(lastCall()).toContain('--output=type=registry --tag=example.com/team/rekindle-agent:1.2.3');
  expect(lastCall()).not.toContain('--no-cache');
});

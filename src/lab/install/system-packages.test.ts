import { existsSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, it } from '@jest/globals';
import { findProgram } from '../programs.js';
import { ensureSystemPrograms, FENCING_PROGRAMS } from './system-packages.js';

const WIDGET = { program: 'lab-widget', apt: ['widgets'], dnf: ['Widgets'] };

// It is the whole PATH, so that no test can reach the real package manager.
let dir: string;
let said: string[];

function addProgram(name: string, body: string) {
  writeFileSync(join(dir, name), `#!/bin/sh\necho "${name} $*" >>'${dir}/calls'\n${body}\n`, { mode: 0o755 });
}

const addManager = (name: string) => addProgram(name, `[ "$1" = update ] || ln -s env '${dir}/lab-widget'`);
const calls = () => (existsSync(join(dir, 'calls')) ? readFileSync(join(dir, 'calls'), 'utf8').trim().split('\n') : []);
const ensure = (isRoot: boolean) =>
  ensureSystemPrograms([WIDGET], { env: { PATH: dir }, say: (line) => said.push(line), isRoot });

beforeEach(() => {
  dir = mkdtempSync(join(tmpdir(), 'rekindle-test-'));
  said = [];
  for (const name of ['env', 'ln']) symlinkSync(findProgram(name, process.env)!, join(dir, name));
});

afterEach(() => rmSync(dir, { recursive: true }));

it('installs a missing program once', async () => {
  addManager('apt-get');
  await Promise.all([ensure(true), ensure(true)]);
  expect(calls()).toEqual(['apt-get update', expect.stringMatching(/^apt-get install --yes .* widgets$/)]);
});

it('goes through sudo for an ordinary user, after saying so', async () => {
  addManager('dnf');
  addProgram('sudo', 'exec "$@"');
  await ensure(false);
  expect(said[0]).toContain('Widgets with sudo dnf');
  expect(calls()).toEqual([expect.stringMatching(/^sudo .* dnf install/), 'dnf install --assumeyes Widgets']);
});

it.each([
  { manager: 'exit 0', isRoot: false, why: 'found no sudo' },
  { manager: 'echo Reading >&2; echo E: no disk >&2; exit 100', isRoot: true, why: 'apt-get failed (E: no disk)' },
])('says in one line what to install: $why', async ({ manager, isRoot, why }) => {
  if (manager) addProgram('apt-get', manager);
  await expect(ensure(isRoot)).rejects.toThrow(`the lab needs lab-widget, and ${why}. Install widgets and try again.`);
});

it('does not take a successful install on trust', async () => {
  addProgram('apt-get', 'exit 0');
  await expect(ensure(true)).rejects.toThrow('widgets did not bring it');
});

it("names no other system's packages where it knows no package manager", async () => {
  await expect(ensure(true)).rejects.toThrow(
    /^the lab needs lab-widget, and found no package manager that it can ask for that. Install it by hand and try again.$/,
  );
});

it('says that the lab needs Linux before it looks for any program', async () => {
  addManager('apt-get');
  const options = { env: { PATH: dir }, isRoot: true, platform: 'darwin' };
  await expect(ensureSystemPrograms([WIDGET], options)).rejects.toThrow('the lab needs Linux');
  expect(calls()).toEqual([]);
});

it.each([
  { system: 'Debian 13', has: 'fence-agents-ipmilan | fence-agents', want: 'fence-agents-ipmilan' },
  { system: 'Ubuntu 24.04', has: 'fence-agents-base | fence-agents', want: 'fence-agents-base' },
  { system: 'Debian 12', has: 'fence-agents', want: 'fence-agents' },
])('takes the smallest package with the IPMI agent on $system', async ({ has, want }) => {
  const install = `case "$*" in *--yes*) ln -s env '${dir}/lab-widget';; esac`;
  addProgram('apt-get', `for last; do :; done; case $last in update | ${has}) ${install};; *) exit 100;; esac`);
  const agent = { ...FENCING_PROGRAMS.find(({ program }) => program === 'fence_ipmilan'), program: 'lab-widget' };
  await ensureSystemPrograms([agent], { env: { PATH: dir }, say: () => undefined, isRoot: true });
  expect(calls().at(-1)).toMatch(new RegExp(`^apt-get install --yes .* ${want}$`));
});

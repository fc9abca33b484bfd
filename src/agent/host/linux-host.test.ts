import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterEach, beforeEach, describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { systemClock } from '../../utils/clock.js';
import { createLogger } from '../../utils/logger.js';
import { locate, mountPoints } from './host-files.js';
import { LinuxHost, readBootId } from './linux-host.js';
import { signsOf } from './os-release.js';
import { parsePackages } from './sentinel.js';
import { stateFile } from './state-file.js';

const SENTINEL = '/run/reboot-required';
const LIST = `${SENTINEL}.pkgs`;
const UNEXPLAINED = `Other Modified ${SENTINEL} asks for a reboot`;
const { signal } = new AbortController();

let root;
/** The time on the host, which also dates the files that a test writes. */
let now;
const at = (path) => join(root, path);
beforeEach(() => {
  root = fs.mkdtempSync(join(tmpdir(), 'rekindle-'));
  now = Date.now() + 3_600_000;
  fs.mkdirSync(at('/run'));
});
afterEach(() => fs.rmSync(root, { recursive: true }));

function write(path, text, flag = 'w') {
  fs.mkdirSync(dirname(at(path)), { recursive: true });
  fs.writeFileSync(at(path), text, { flag });
  now += 10;
  fs.utimesSync(at(path), now / 1000, now / 1000);
}

function upgrade(name) {
  write(SENTINEL, 'restart required');
  write(LIST, `${name}\n`, 'a');
}

function hostWith(settings = { sentinel: SENTINEL }, ports = {}) {
  const clock = { ...systemClock, now: () => now };
  const common = {
    clock,
    log: createLogger('silent'),
    newId: randomUUID,
    store: stateFile(at('/state/baseline.json')),
  };
  return new LinuxHost({ watchPaths: [], checkTimeoutMs: 0, ...settings }, { ...common, view: { root }, ...ports });
}
const check = (host, bootId = 'b1') => host.check(bootId, signal);
const due = async (host, bootId) =>
  (await check(host, bootId))?.changes.map(({ kind, change, name }) => `${kind} ${change} ${name}`) ?? [];
const apply = async (host) => (await check(host)).markApplied();

describe('the sentinel', () => {
  it('is not due while it is absent, whatever the list says', async () => {
    write(LIST, 'libc6\n');
    expect(await due(hostWith())).toEqual([]);
  });

  it.each([undefined, '', ' \n\n', Buffer.from([0xc3, 0x28]), 'a\n'.repeat(2 ** 19 + 1)])(
    'with no usable list is uncovered (%#)',
    async (list) => {
      write(SENTINEL, '');
      if (list !== undefined) write(LIST, list);
      expect(await due(hostWith())).toEqual([UNEXPLAINED]);
    },
  );

  it.each(['a\nb\na\n', '\ufeffa\r\n b \r\n', Buffer.from('\ufeffa\nb', 'utf16le')])(
    'names each package once (%#)',
    async (list) => {
      write(SENTINEL, '');
      write(LIST, list);
      expect(await due(hostWith())).toEqual(['Package Modified a', 'Package Modified b']);
    },
  );

  it('repeats nothing once applied, across restarts, until the next boot', async () => {
    upgrade('a');
    await apply(hostWith());
    now += 3_600_000;
    expect(await due(hostWith())).toEqual([]);
    expect(await due(hostWith(), 'b2')).toEqual(['Package Modified a']);
  });

  it.each([
    { name: 'another package', later: () => upgrade('b'), want: ['Package Modified b'] },
    { name: 'the same package', later: () => upgrade('a'), want: ['Package Modified a'] },
    { name: 'the same list, written anew', later: () => write(LIST, 'a\n'), want: ['Package Modified a'] },
    { name: 'a touch', later: () => write(SENTINEL, ''), want: [UNEXPLAINED] },
  ])('notices $name after it was applied', async ({ later, want }) => {
    const host = hostWith();
    upgrade('a');
    await apply(host);
    later();
    expect(await due(host)).toEqual(want);
  });

  it('keeps the id of a need across a restart, and changes it with each upgrade', async () => {
    upgrade('a');
    const ids = [(await check(hostWith())).id, (await check(hostWith())).id];
    upgrade('a');
    expect(ids[1]).toBe(ids[0]);
    expect((await check(hostWith())).id).not.toBe(ids[0]);
  });

  it('does not take an old list for the reason of a touch', async () => {
    upgrade('a');
    now += 120_000;
    write(SENTINEL, '');
    expect(await due(hostWith())).toEqual([UNEXPLAINED, 'Package Modified a']);
  });

  it.each([
    { pauseMs: 100, want: ['Package Modified a'] },
    { pauseMs: 10_000, want: [UNEXPLAINED, 'Package Modified a'] },
  ])('takes a list for the reason of a touch only if it follows at once ($pauseMs ms)', async ({ pauseMs, want }) => {
    write(SENTINEL, '');
    now += pauseMs;
    await check(hostWith());
    upgrade('a');
    expect(await due(hostWith())).toEqual(want);
    fs.rmSync(at(SENTINEL));
    expect(await due(hostWith())).toEqual([]);
  });

  it('is an error when its folder is missing, or its list is a pipe', async () => {
    await expect(check(hostWith({ sentinel: '/sentinel/x' }))).rejects.toThrow(/sentinel does not exist.*mounted/);
    write(SENTINEL, '');
    execFileSync('mkfifo', [at(LIST)]);
    await expect(check(hostWith())).rejects.toThrow('is not a regular file');
  });

  it("follows the host's links within the host", async () => {
    fs.mkdirSync(at('/var'));
    fs.symlinkSync('/run', at('/var/run'));
    upgrade('a');
    expect(await due(hostWith({ sentinel: '/var/run/reboot-required' }))).toEqual(['Package Modified a']);
  });

  it('is an error in a pod unless its folder is mounted', async () => {
    const inPod = (point) =>
      hostWith(undefined, { view: { root, mounts: mountPoints(`1 0 0:1 / / rw\n2 1 0:2 / ${point} rw\n`) } });
    await expect(check(inPod(at('/run/secrets')))).rejects.toThrow('/run is not mounted from the host');
    expect(await due(inPod(at('/run')))).toEqual([]);
  });
});

describe('watched paths', () => {
  const watching = (...watchPaths) =>
    hostWith({ sentinel: SENTINEL, watchPaths: watchPaths.length > 0 ? watchPaths : ['/etc/d'] });
  beforeEach(async () => {
    write('/etc/d/a', 'one');
    write('/etc/d/b', 'one');
    await check(watching());
  });

  it('differ from what this boot started with, also while the agent was down', async () => {
    write('/etc/d/a', 'two');
    fs.rmSync(at('/etc/d/b'));
    write('/etc/d/new/.c', '');
    expect(await due(watching())).toEqual([
      'File Modified /etc/d/a',
      'File Removed /etc/d/b',
      'File Added /etc/d/new/.c',
    ]);
    expect(await due(watching(), 'b2')).toEqual([]);
  });

  it('are not due after a touch, or a change that was taken back', async () => {
    const host = watching();
    write('/etc/d/a', 'two');
    expect(await due(host)).toHaveLength(1);
    write('/etc/d/a', 'one');
    expect(await due(host)).toEqual([]);
  });

  it('stay due for what changed while the actions ran', async () => {
    const host = watching();
    write('/etc/d/a', 'two');
    write('/etc/d/b', 'two');
    const need = await check(host);
    write('/etc/d/a', 'three');
    expect((await check(host)).id).not.toBe(need.id);
    await need.markApplied();
    expect(await due(watching())).toEqual(['File Modified /etc/d/a']);
  });

  it('may be single files, which can be removed and come back', async () => {
    const host = watching('/etc/d/a');
    await check(host);
    fs.rmSync(at('/etc/d/a'));
    expect(await due(host)).toEqual(['File Removed /etc/d/a']);
    await apply(host);
    write('/etc/d/a', '');
    expect(await due(host)).toEqual(['File Added /etc/d/a']);
  });

  it('are an error when they cannot be read', async () => {
    await expect(check(watching('/etc/typo'))).rejects.toThrow('cannot read --watch-path /etc/typo: ENOENT');
    fs.symlinkSync('loop', at('/etc/loop'));
    await expect(check(watching('/etc/loop'))).rejects.toThrow('a loop of links');
    fs.rmSync(at('/etc/d'), { recursive: true });
    await expect(check(watching())).rejects.toThrow('cannot read --watch-path /etc/d: ENOENT');
  });

  it.each([
    { name: 'cut off', damage: (text) => text.slice(0, 100) },
    { name: 'empty', damage: () => '' },
    { name: 'null', damage: () => 'null' },
    { name: 'edited', damage: (text) => text.replace('"b1"', '"b0"') },
    { name: 'of a later version', damage: (text) => text.replace('"version":1', '"version":2') },
  ])('and packages are all due until the next boot if the state is $name', async ({ damage }) => {
    upgrade('a');
    await apply(watching());
    write('/state/baseline.json', damage(fs.readFileSync(at('/state/baseline.json'), 'utf8')));
    const want = [expect.stringMatching(/^Other .*damaged/), 'Package Modified a'];
    expect([await due(watching()), await due(watching())]).toEqual([want, want]);
    fs.rmSync(at(SENTINEL));
    expect(await due(watching(), 'b2')).toEqual([]);
  });
});

it('is an error when the state cannot be written', async () => {
  write('/state', 'a file');
  await expect(check(hostWith())).rejects.toThrow('cannot write to --state-dir');
});

describe('with no sentinel given', () => {
  const run = async () => ({ kind: 'exited', code: 1, stdout: '  * kernel\n', stderr: '' });
  it.each([
    { release: 'ID=debian', sign: SENTINEL, periodMs: 10_000 },
    { release: 'ID=pop\r\nID_LIKE="ubuntu debian"\r\n', sign: SENTINEL, periodMs: 10_000 },
    { release: 'ID=flatcar\nID_LIKE=coreos', sign: SENTINEL, periodMs: 10_000 },
    { release: 'ID="opensuse-microos"', sign: SENTINEL, periodMs: 10_000 },
    { release: 'VERSION_ID="15.6"\nID="sles"', sign: '/run/reboot-needed', periodMs: 10_000 },
    { release: "ID='rocky'\nID_LIKE='rhel centos fedora'", sign: 'needs-restarting', periodMs: 300_000 },
  ])('recognises $release', async ({ release, sign, periodMs }) => {
    write('/usr/lib/os-release', release);
    if (sign.startsWith('/')) write(sign, '');
    const host = hostWith({}, { run });
    expect([await due(host), host.checkPeriodMs]).toEqual([
      [expect.stringContaining(`${sign} asks for a reboot`)],
      periodMs,
    ]);
  });

  it('is an error on an unknown system', async () => {
    await expect(check(hostWith({}))).rejects.toThrow('the host has no /etc/os-release');
    write('/etc/os-release', 'ID=nixos');
    await expect(check(hostWith({}))).rejects.toThrow('does not know how "nixos" asks for a reboot');
  });

  it.each([
    { release: 'ID=fedora\nVARIANT_ID=coreos', error: /^needs-restarting was not found.*--reboot-sentinel=/ },
    { release: 'ID=fedora', dnf: 'Unknown argument "needs-restarting"', error: /^needs-restarting was not found/ },
    { release: 'ID=azurelinux', error: 'does not know how "azurelinux" asks' },
  ])('lets a sentinel that exists win over a check that fails: $release', async ({ release, dnf, error }) => {
    write('/etc/os-release', release);
    const missing = async ([program]) =>
      program === 'dnf' && dnf
        ? { kind: 'exited', code: 2, stdout: '', stderr: dnf }
        : { kind: 'unstarted', cause: 'was not found' };
    const host = hostWith({}, { run: missing });
    await expect(check(host)).rejects.toThrow(error);
    write(SENTINEL, '');
    expect(await due(host)).toEqual([UNEXPLAINED]);
    await apply(host);
    await expect(check(host)).rejects.toThrow(error);
  });

  it("does not take a pod's image for the host", async () => {
    write('/etc/os-release', 'ID=debian');
    await expect(check(hostWith({}, { view: { root, mounts: [] } }))).rejects.toThrow('is not mounted from the host');
  });
});

it("never leaves the host's root", () => {
  fs.symlinkSync('../../../..', at('/run/up'));
  expect(locate({ root }, '/run/up/../etc/passwd')).toBe(at('/etc/passwd'));
});

it.each(['', 'two words', 'x'.repeat(5000)])('refuses a boot ID that is none (%#)', (text) => {
  write('/id', text);
  expect(() => readBootId(at('/id'))).toThrow('does not hold a boot ID');
});

it('reads any package list, os-release and mount table without a surprise', async () => {
  const pieces = fc.constantFrom('ID=', 'ID_LIKE=', '"', 'debian', '\n', ' ', '\\040', '/', '\0', 'a'.repeat(30_000));
  const holds = async (text, bytes) => {
    expect((await parsePackages(bytes)).filter((name) => !name || name.includes('\n'))).toEqual([]);
    expect(mountPoints(text)).not.toContain('');
    try {
      expect(signsOf(text).sentinels).toContain(SENTINEL);
    } catch (error) {
      expect(error.message).toMatch(/^the agent does not know/);
    }
  };
  await fc.assert(fc.asyncProperty(fc.string({ unit: pieces }), fc.uint8Array(), holds), { seed: 1, numRuns: 300 });
});

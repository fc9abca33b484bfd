import { spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterEach, beforeEach, describe, expect, it } from '@jest/globals';
import { systemClock } from '../../utils/clock.js';
import { ManualClock } from '../../../test/support/manual-clock.js';
import { busyCheck } from './busy.js';
import { Processes, sharesHostPids } from './processes.js';

let root;
const children = [];
beforeEach(() => (root = fs.mkdtempSync(join(tmpdir(), 'rekindle-'))));
afterEach(() => {
  for (const child of children.splice(0)) child.stdin.end();
  fs.rmSync(root, { recursive: true });
});

function write(path, text = '') {
  fs.mkdirSync(dirname(join(root, path)), { recursive: true });
  fs.writeFileSync(join(root, path), text);
  return join(root, path);
}

/** Runs the shell's words, which must end in a command, and gives the process that then waits for the test's end. */
async function start(words, file) {
  const child = spawn('sh', ['-c', `${words} sh -c 'echo; read x'`, file]);
  children.push(child);
  await once(child.stdout, 'data');
  return child.pid;
}

const checkWith = (ports) => busyCheck({ view: { root }, processes: new Processes(), clock: systemClock, ...ports });
const busy = (ports) => checkWith(ports)();
const inhibitor = (what, mode, who = 'APT') =>
  write('/run/systemd/inhibit/12', `# Comment\nWHAT=${what}\nMODE=${mode}\nUID=0\nPID=7\nWHO=${who}\nWHY=At work\n`);

describe('a package manager', () => {
  it.each([
    '/var/lib/dpkg/lock-frontend',
    '/var/lib/dpkg/lock',
    '/run/unattended-upgrades.lock',
    '/var/lib/rpm/.rpm.lock',
    '/ostree/lock',
    '/lib/apk/db/lock',
  ])('is at work while it holds %s, not while the file exists or is being read', async (path) => {
    expect(await busy()).toBeUndefined();
    await start('exec flock --shared "$0"', write(path));
    expect(await busy()).toBeUndefined();
    fs.rmSync(join(root, path));
    const pid = await start('exec flock "$0"', write(path));
    expect(await busy()).toBe(`flock (PID ${pid}) holds ${path}`);
  });

  it('of another root, such as a container, does not count', async () => {
    write('/var/lib/dpkg/lock');
    await start('exec flock "$0"', write('/container/var/lib/dpkg/lock'));
    expect(await busy()).toBeUndefined();
  });

  it('is at work while the process in its PID file runs, unless that only has the same number', async () => {
    const pid = await start('exec', '');
    for (const text of ['', 'none', '0', '4194305']) {
      write('/run/zypp.pid', text);
      expect(await busy()).toBeUndefined();
    }
    const file = write('/run/zypp.pid', `${pid}\n`);
    expect(await busy()).toBe(`sh (PID ${pid}) holds /run/zypp.pid`);
    fs.utimesSync(file, 1000, 1000);
    expect(await busy()).toBeUndefined();
  });

  it("is at work while it has pacman's file open", async () => {
    const file = write('/var/lib/pacman/db.lck');
    expect(await busy()).toBeUndefined();
    const pid = await start('exec 5>"$0"; exec', file);
    expect(await busy()).toBe(`sh (PID ${pid}) holds /var/lib/pacman/db.lck`);
  });

  it.each([
    { name: 'apt-get', want: 'apt-get (PID 50) is running' },
    { name: 'apt-get', ids: '50\t3' },
    { name: 'apt-get', state: 'Z' },
    { name: 'unattended-upgr' },
    { name: 'packagekitd', lock: '1: POSIX  ADVISORY  READ 50 08:01:99 0 EOF' },
    {
      name: 'packagekitd',
      lock: '1: POSIX  ADVISORY  WRITE 50 08:01:99 0 EOF',
      want: 'packagekitd (PID 50) is running',
    },
    { name: 'postgres', lock: '1: POSIX  ADVISORY  WRITE 50 08:01:99 0 EOF' },
  ])('whose files are not mounted is known by its name: %j', async ({ name, ids = '50', state = 'S', lock, want }) => {
    write('/proc/50/comm', `${name}\n`);
    write('/proc/50/status', `Name:\t${name}\nNSpid:\t${ids}\n`);
    write('/proc/50/stat', `50 (${name}) ${state}${' 1'.repeat(30)}`);
    write('/proc/uptime', '100.00 1.00');
    write('/proc/locks', lock);
    const view = { root, mounts: [join(root, 'run')] };
    expect(await busy({ view, processes: new Processes(join(root, 'proc')) })).toBe(want);
  });
});

it.each([
  { what: 'shutdown', mode: 'block', want: 'APT (PID 7) inhibits shutdown: At work' },
  { what: 'sleep:shutdown', mode: 'block-weak', who: '"My job"', want: 'My job (PID 7) inhibits shutdown: At work' },
  { what: 'shutdown', mode: 'delay' },
  { what: 'sleep:idle', mode: 'block' },
])('an inhibitor of $what in mode $mode', async ({ what, mode, who, want }) => {
  inhibitor(what, mode, who);
  write('/run/systemd/inhibit/12.ref');
  expect(await busy()).toBe(want);
});

it('stays busy through a short gap between two runs', async () => {
  const clock = new ManualClock();
  const check = checkWith({ clock });
  const file = inhibitor('shutdown', 'block');
  const holder = await check();
  fs.rmSync(file);
  const seen = [];
  for (const ms of [60_000, 4999, 1]) seen.push(await clock.advance(ms).then(check));
  expect(seen).toEqual([holder, holder, undefined]);
});

describe('what cannot be found out is an error', () => {
  it('an inhibitor in an unknown form', async () => {
    write('/run/systemd/inhibit/3', '{}');
    await expect(busy()).rejects.toThrow('/run/systemd/inhibit/3 does not say what it inhibits');
  });

  it("logind's folder is not mounted", async () => {
    write('/proc/locks');
    const ports = { view: { root, mounts: [] }, processes: new Processes(join(root, 'proc')) };
    await expect(busy(ports)).rejects.toThrow('/run/systemd is not mounted from the host');
  });

  it('the list of locks is missing', async () => {
    write('/var/lib/dpkg/lock');
    await expect(busy({ processes: new Processes(join(root, 'proc')) })).rejects.toThrow('proc/locks');
  });

  it("the host's processes are out of sight", async () => {
    await expect(busy({ processes: undefined })).rejects.toThrow('Set hostPID: true');
  });
});

it.each([
  { name: 'a pod with hostPID', pid: 901, parentPid: 900, nameOfPid1: 'systemd', inPod: true, want: true },
  { name: 'a service on the host', pid: 901, parentPid: 1, nameOfPid1: 'systemd', inPod: false, want: true },
  { name: 'the image', pid: 7, parentPid: 1, nameOfPid1: 'tini', inPod: false, want: false },
  { name: 'a pod with another init', pid: 7, parentPid: 1, nameOfPid1: 'dumb-init', inPod: true, want: false },
  { name: 'a pod with no init', pid: 1, parentPid: 0, nameOfPid1: 'node', inPod: true, want: false },
  { name: 'a pod that shares its own', pid: 14, parentPid: 7, nameOfPid1: 'pause', inPod: true, want: false },
])("the host's process IDs, seen from $name", ({ want, ...ancestry }) => {
  expect(sharesHostPids(ancestry)).toBe(want);
});

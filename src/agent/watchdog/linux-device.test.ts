import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterEach, beforeEach, describe, expect, it } from '@jest/globals';
import { linuxWatchdog, type LinuxWatchdogSettings } from './linux-device.js';

type Files = Record<string, string | undefined>;

const ENTRY = 'sys/class/watchdog/watchdog1';
let root: string;

beforeEach(() => {
  root = mkdtempSync(join(tmpdir(), 'watchdog-'));
});
afterEach(() => rmSync(root, { recursive: true }));

const read = (path: string) => (existsSync(join(root, path)) ? readFileSync(join(root, path), 'utf8') : undefined);

function write(files: Files) {
  for (const [name, text] of Object.entries(files)) {
    const path = join(root, name.includes('/') ? name : join(ENTRY, name));
    mkdirSync(dirname(path), { recursive: true });
    if (text === undefined) rmSync(path, { force: true });
    else writeFileSync(path, text && `${text}\n`, { mode: 0o700 });
  }
}

const wdctl = (body: string) => `#!/bin/sh\necho "$*" >>${root}/wdctl-calls\n${body}`;
const wdctlCalls = () => read('wdctl-calls')?.replaceAll(root, '').trim().split('\n') ?? [];

/** The device is a plain file, whose numbers are 0:0. A name with no slash is one of its attributes. */
function fake(files: Files = {}, settings: Partial<LinuxWatchdogSettings> = {}) {
  write({
    'dev/watchdog': '',
    'sys/class/watchdog/watchdog0/dev': '247:0',
    'sys/devices/system/cpu/modalias': 'cpu:type:x86,ven0000fam0006mod009F:feature:,0000,009E,00C0',
    'sys/class/dmi/id/sys_vendor': 'Supermicro',
    'bin/wdctl': wdctl(`[ "$1" != --settimeout ] || echo "$2" >${root}/${ENTRY}/timeout\necho MAGICCLOSE`),
    ...{ dev: '0:0', identity: 'iTCO_wdt', nowayout: '0', options: '0x8180', state: 'inactive', timeout: '30' },
    ...files,
  });
  const place = { path: join(root, 'dev/watchdog'), sysfsRoot: join(root, 'sys'), env: { PATH: join(root, 'bin') } };
  return linuxWatchdog({ ...place, allowsVm: false, ...settings });
}

function reloadDriver() {
  const kept = Object.fromEntries(
    ['dev', 'identity', 'nowayout', 'options', 'state', 'timeout'].map((name) => [name, read(`${ENTRY}/${name}`)]),
  );
  renameSync(join(root, ENTRY), join(root, 'old'));
  write(kept);
}

const greeting = (noboot: number, command = '<not set>', priority = 6) =>
  [
    `${priority},410,9100,-;softdog: initialized. soft_noboot=${noboot} soft_margin=60 sec soft_panic=0 (nowayout=0)`,
    `${priority},411,9101,-;softdog:              soft_reboot_cmd=${command} soft_active_on_boot=0`,
  ].join('\n');
const softdog = (...log: string[]): Files => ({ identity: 'Software Watchdog', 'dev/kmsg': log.join('\n') });

const X86_GUEST = { 'sys/devices/system/cpu/modalias': 'cpu:type:x86,ven0002fam000Fmod006B:feature:,0000,009F' };

describe('inspect', () => {
  it.each<{ name: string; files: Files; settings?: Partial<LinuxWatchdogSettings>; cause: RegExp }>([
    { name: 'no device', files: { 'dev/watchdog': undefined }, cause: /does not exist. Load the driver/ },
    { name: 'a file that sysfs does not describe', files: { dev: '247:1' }, cause: /is not among the watchdogs/ },
    { name: 'no sysfs', files: {}, settings: { sysfsRoot: '/nowhere' }, cause: /is not among the watchdogs/ },
    { name: 'a kernel that hides the attributes', files: { nowayout: undefined }, cause: /CONFIG_WATCHDOG_SYSFS/ },
    { name: 'an unknown state', files: { state: undefined }, cause: /whether the timer runs/ },
    { name: 'nowayout', files: { nowayout: '1', options: undefined }, cause: /has nowayout/ },
    { name: 'no magic close', files: { options: '0x8080' }, settings: { timeoutMs: 9000 }, cause: /no magic close/ },
    { name: 'flags that are no number', files: { options: 'many' }, cause: /no magic close/ },
    { name: 'an alarm', files: { options: '0x8580' }, cause: /only raises an alarm/ },
    { name: 'a time-out of 0', files: { timeout: '0' }, cause: /time-out of .* is unknown/ },
    { name: 'no time-out', files: { timeout: undefined }, cause: /time-out of .* is unknown/ },
    { name: 'a short time-out', files: { timeout: '3' }, cause: /3s is out of range.* between 4s and 5m/ },
    { name: 'a long time-out', files: { timeout: '301' }, cause: /is out of range/ },
    { name: 'a wish for a short time-out', files: {}, settings: { timeoutMs: 1000 }, cause: /1s is out of range/ },
    { name: 'soft_noboot', files: softdog(greeting(1)), cause: /softdog has soft_noboot, so/ },
    { name: 'soft_noboot at the last loading', files: softdog(greeting(0), greeting(1)), cause: /soft_noboot, so/ },
    { name: 'soft_reboot_cmd', files: softdog(greeting(0, 'recovery')), cause: /has soft_reboot_cmd/ },
    { name: 'softdog whose line is lost', files: softdog('6,900,1,-;eth0: link up'), cause: /no longer shows/ },
    { name: "a program's line on softdog", files: softdog(greeting(0, '<not set>', 14)), cause: /no longer shows/ },
    { name: 'softdog with no log', files: { ...softdog(), 'dev/kmsg': undefined }, cause: /cannot be read/ },
    { name: 'a guest on x86', files: X86_GUEST, cause: /virtual machine.*--watchdog-in-vm/ },
    { name: 'a guest of Xen', files: { 'sys/hypervisor/type': 'xen' }, cause: /virtual machine/ },
    { name: 'a guest on Arm', files: { 'sys/class/dmi/id/sys_vendor': 'QEMU' }, cause: /firmware says "QEMU"/ },
    {
      name: 'a guest with a device tree',
      files: { 'sys/firmware/devicetree/base/compatible': 'linux,dummy-virt\0' },
      cause: /virtual machine/,
    },
  ])('refuses $name, and never touches it', async ({ files, settings, cause }) => {
    const device = fake(files, settings);
    await expect(device.inspect()).rejects.toThrow(cause);
    expect(() => device.open()).toThrow();
    expect(wdctlCalls()).toEqual([]);
  });

  it.each<{ name: string; files: Files; settings?: Partial<LinuxWatchdogSettings>; timeoutMs?: number }>([
    { name: 'a sound device', files: {} },
    { name: 'the shortest time-out', files: { timeout: '4' }, timeoutMs: 4000 },
    { name: 'the longest time-out', files: { timeout: '300' }, timeoutMs: 300_000 },
    { name: 'the time-out that is wished for', files: {}, settings: { timeoutMs: 30_000 } },
    { name: 'softdog that was loaded again', files: softdog(greeting(1, 'x'), greeting(0)) },
    { name: 'a guest, when told to', files: X86_GUEST, settings: { allowsVm: true } },
  ])('accepts $name with no wdctl', async ({ files, settings, timeoutMs = 30_000 }) => {
    expect(await fake(files, settings).inspect()).toEqual({ timeoutMs, isRunning: false });
    expect(wdctlCalls()).toEqual([]);
    expect(read('dev/watchdog')).toBe('');
  });

  it('sets the time-out, and believes only what it reads back', async () => {
    const device = fake({ 'bin/wdctl': wdctl(`echo 16 >${root}/${ENTRY}/timeout`) }, { timeoutMs: 9500 });
    expect(await device.inspect()).toEqual({ timeoutMs: 16_000, isRunning: false });
    expect(wdctlCalls()).toEqual(['--settimeout 10 /dev/watchdog']);
  });

  it('tells why wdctl failed', async () => {
    const failing = wdctl('echo "wdctl: cannot set timeout: Invalid argument" >&2; exit 1');
    await expect(fake({ 'bin/wdctl': failing }, { timeoutMs: 10_000 }).inspect()).rejects.toThrow(
      /Invalid argument.*another --watchdog-timeout/,
    );
    await expect(fake({ 'bin/wdctl': undefined, options: undefined }).inspect()).rejects.toThrow(/has wdctl$/);
  });

  it('asks wdctl for the flags that sysfs lacks', async () => {
    await expect(fake({ options: undefined }).inspect()).resolves.toBeDefined();
    const device = fake({ options: undefined, 'bin/wdctl': wdctl('echo KEEPALIVEPING; echo SETTIMEOUT') });
    await expect(device.inspect()).rejects.toThrow(/no magic close/);
  });

  it('keeps wdctl away from a timer that runs', async () => {
    const device = fake({ state: 'active', options: undefined }, { timeoutMs: 10_000 });
    expect(await device.inspect()).toEqual({ timeoutMs: 30_000, isRunning: true });
    expect(wdctlCalls()).toEqual([]);
  });

  it('remembers that softdog has passed, until a boot or until it is loaded again', async () => {
    const inBoot = (bootId: string, ...log: string[]) =>
      fake(softdog(...log), { softdogNote: { file: join(root, 'note'), bootId } }).inspect();
    await inBoot('first', greeting(0));
    await expect(inBoot('first')).resolves.toBeDefined();
    await expect(inBoot('second')).rejects.toThrow(/no longer shows/);
    reloadDriver();
    await expect(inBoot('first', greeting(1))).rejects.toThrow(/soft_noboot, so/);
  });
});

describe('an inspected device', () => {
  it('gets a V only when it is disarmed', async () => {
    const device = fake();
    await device.inspect();
    device.open();
    expect(read('dev/watchdog')).toBe('');
    device.feed();
    device.feed();
    device.disarm();
    expect(read('dev/watchdog')).toBe('11V');
    expect(() => device.feed()).toThrow(/is not open/);
  });

  it('has a time-out only while its timer runs', async () => {
    const device = fake();
    await device.inspect();
    device.open();
    expect(() => device.runningTimeoutMs()).toThrow(/does not run/);
    write({ state: 'active', timeout: '45' });
    expect(device.runningTimeoutMs()).toBe(45_000);
    device.disarm();
  });

  it('is not opened once its driver has been loaded again', async () => {
    const device = fake();
    await device.inspect();
    reloadDriver();
    expect(() => device.open()).toThrow(/has changed since the agent inspected it/);
  });

  it('is not opened with unknown flags once its timer has stopped', async () => {
    const device = fake({ state: 'active', options: undefined });
    await device.inspect();
    write({ state: 'inactive' });
    expect(() => device.open()).toThrow(/has changed since the agent inspected it/);
  });
});

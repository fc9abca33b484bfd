import { closeSync, constants, openSync, writeSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { systemClock } from '../../utils/clock.js';
import { formatDuration, MINUTE, SECOND } from '../../utils/duration.js';
import { codeOf, messageOf } from '../../utils/errors.js';
import { runProcess } from '../../utils/process.js';
import type { Inspection, WatchdogDevice } from './device.js';
import { checkSoftdog, SOFTDOG_IDENTITY, type SoftdogNote } from './softdog.js';
import { attribute, findEntry, signOfVm, type SysfsEntry } from './sysfs.js';

export interface LinuxWatchdogSettings {
  readonly path: string;
  readonly sysfsRoot: string;
  /** Set while the timer is idle. Without it, the device keeps the time-out that it has. */
  readonly timeoutMs?: number;
  readonly allowsVm: boolean;
  readonly softdogNote?: SoftdogNote;
  /** Of `wdctl`. */
  readonly env?: NodeJS.ProcessEnv;
}

const MIN_TIMEOUT_MS = 4 * SECOND;
const MAX_TIMEOUT_MS = 5 * MINUTE;

/** From linux/watchdog.h, under the names that wdctl prints. */
const FLAGS = { MAGICCLOSE: 0x100, ALARMONLY: 0x400 } as const;
const WDCTL_TIMEOUT_MS = 20 * SECOND;

function checkRange(timeoutMs: number): number {
  if (timeoutMs >= MIN_TIMEOUT_MS && timeoutMs <= MAX_TIMEOUT_MS) return timeoutMs;
  const range = `${formatDuration(MIN_TIMEOUT_MS)} and ${formatDuration(MAX_TIMEOUT_MS)}`;
  throw new Error(
    `a time-out of ${formatDuration(timeoutMs)} is out of range. Set --watchdog-timeout between ${range}`,
  );
}

/** Every call on files is synchronous, because the thread pool is shared with the rest of the agent and may be stuck. */
class LinuxWatchdog implements WatchdogDevice {
  readonly #settings: LinuxWatchdogSettings;
  /** What the last inspection has passed. */
  #passed: (SysfsEntry & { readonly mustRun: boolean }) | undefined;
  #held: { readonly fd: number; readonly entry: SysfsEntry } | undefined;

  constructor(settings: LinuxWatchdogSettings) {
    this.#settings = settings;
  }

  async inspect(): Promise<Inspection> {
    const { path, sysfsRoot, softdogNote } = this.#settings;
    this.#passed = undefined;
    const entry = findEntry(path, sysfsRoot);
    this.#checkMachine();
    this.#checkWayOut(entry);
    if (attribute(entry.folder, 'identity') === SOFTDOG_IDENTITY) {
      checkSoftdog(join(dirname(path), 'kmsg'), entry.inode, softdogNote);
    }
    const flags = await this.#flags(entry);
    if (flags !== undefined) this.#checkFlags(flags);
    await this.#setTimeout(entry);
    const timeoutMs = checkRange(this.#timeoutMs(entry));
    const isRunning = this.#isRunning(entry);
    // A timer that runs while nobody holds the device has outlived a close, which proves magic close as well.
    this.#passed = { ...entry, mustRun: flags === undefined };
    return { timeoutMs, isRunning };
  }

  open(): void {
    const { path, sysfsRoot } = this.#settings;
    if (this.#held) return;
    const entry = findEntry(path, sysfsRoot);
    if (entry.inode !== this.#passed?.inode || (this.#passed.mustRun && !this.#isRunning(entry))) {
      throw new Error(`${path} has changed since the agent inspected it. The agent inspects it again within a minute`);
    }
    try {
      this.#held = { fd: openSync(path, constants.O_WRONLY | constants.O_NONBLOCK), entry };
    } catch (error) {
      throw new Error(whyNotOpened(path, error), { cause: error });
    }
    this.#passed = { ...entry, mustRun: false };
  }

  runningTimeoutMs(): number {
    const { entry } = this.#holding();
    if (!this.#isRunning(entry)) throw new Error(`the timer of ${this.#settings.path} does not run, though it is open`);
    return this.#timeoutMs(entry);
  }

  feed(): void {
    writeSync(this.#holding().fd, '1');
  }

  disarm(): void {
    const { fd } = this.#holding();
    writeSync(fd, 'V');
    this.#held = undefined;
    closeSync(fd);
  }

  #holding(): { readonly fd: number; readonly entry: SysfsEntry } {
    if (!this.#held) throw new Error(`${this.#settings.path} is not open`);
    return this.#held;
  }

  #isRunning({ folder }: SysfsEntry): boolean {
    const state = attribute(folder, 'state');
    if (state === 'active' || state === 'inactive') return state === 'active';
    throw new Error(`${folder} does not show whether the timer runs. Use a kernel with CONFIG_WATCHDOG_SYSFS`);
  }

  #timeoutMs({ folder }: SysfsEntry): number {
    const seconds = attribute(folder, 'timeout') ?? '';
    if (/^[1-9]\d*$/.test(seconds)) return Number(seconds) * SECOND;
    throw new Error(`the time-out of ${this.#settings.path} is unknown. Set --watchdog-timeout, or use another device`);
  }

  #checkMachine(): void {
    const sign = this.#settings.allowsVm ? undefined : signOfVm(this.#settings.sysfsRoot);
    if (!sign) return;
    throw new Error(
      `this is a virtual machine (${sign}), and a pause would stop its watchdog too. ` +
        'Fence it through its hypervisor, or set --watchdog-in-vm if it is never paused',
    );
  }

  /** It comes before any wdctl, which would start such a timer for good. */
  #checkWayOut({ folder }: SysfsEntry): void {
    const nowayout = attribute(folder, 'nowayout');
    if (nowayout === '0') return;
    if (nowayout === undefined) {
      throw new Error(`${folder} does not describe the device. Use a kernel with CONFIG_WATCHDOG_SYSFS`);
    }
    throw new Error(
      `${this.#settings.path} has nowayout, so every stop of the agent would reset the machine. ` +
        'Load its driver with nowayout=0',
    );
  }

  #checkFlags(flags: number): void {
    const { path } = this.#settings;
    if (flags & FLAGS.ALARMONLY) throw new Error(`${path} only raises an alarm and resets nothing. Use another device`);
    if (flags & FLAGS.MAGICCLOSE) return;
    throw new Error(`${path} has no magic close, so its timer would stop if the agent died. Use another device`);
  }

  /** Undefined if only wdctl could tell, and the timer runs. */
  async #flags(entry: SysfsEntry): Promise<number | undefined> {
    const options = attribute(entry.folder, 'options');
    if (options !== undefined) return Number(options);
    if (this.#isRunning(entry)) return undefined;
    const names = (await this.#wdctl('--flags-only', '--noheadings', '--raw', '--output', 'FLAG')).split(/\s+/);
    return Object.entries(FLAGS).reduce((flags, [name, bit]) => (names.includes(name) ? flags | bit : flags), 0);
  }

  async #setTimeout(entry: SysfsEntry): Promise<void> {
    const { timeoutMs } = this.#settings;
    if (timeoutMs === undefined || this.#isRunning(entry)) return;
    const seconds = String(Math.ceil(checkRange(timeoutMs) / SECOND));
    if (attribute(entry.folder, 'timeout') !== seconds) await this.#wdctl('--settimeout', seconds);
  }

  /** Only for an idle timer: wdctl opens the device and leaves it disarmed. So it must not outlive us either. */
  async #wdctl(...args: readonly string[]): Promise<string> {
    const { path, env = process.env } = this.#settings;
    const result = await runProcess(systemClock, {
      command: ['wdctl', ...args, path],
      env: { ...env, LC_ALL: 'C' },
      timeoutMs: WDCTL_TIMEOUT_MS,
      maxOutputBytes: 16 * 1024,
      isSupervised: true,
    });
    if (result.end === 'exited' && result.code === 0) return result.stdout;
    const cause = result.stderr.trim().split('\n')[0] || result.end;
    const other = args[0] === '--settimeout' ? ', or choose another --watchdog-timeout' : '';
    throw new Error(`wdctl failed on ${path} (${cause}). Check that the agent is privileged and has wdctl${other}`);
  }
}

function whyNotOpened(path: string, error: unknown): string {
  switch (codeOf(error)) {
    case 'EBUSY':
      return (
        `${path} is held by systemd or another program. ` +
        "Set RuntimeWatchdogSec=0 in systemd's system.conf, stop the other program, or use another device"
      );
    case 'EACCES':
    case 'EPERM':
      return `the agent may not open ${path}. Run it as root, in a privileged container`;
    default:
      return `cannot open ${path}: ${messageOf(error)}`;
  }
}

export function linuxWatchdog(settings: LinuxWatchdogSettings): WatchdogDevice {
  return new LinuxWatchdog(settings);
}

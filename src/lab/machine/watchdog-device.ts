import { closeSync, constants, openSync, readSync, renameSync, symlinkSync, writeSync } from 'node:fs';
import { untilAborted } from '../../utils/abort.js';
import { SECOND } from '../../utils/duration.js';
import { codeOf } from '../../utils/errors.js';
import { outputOf } from '../programs.js';
import type { Workspace } from '../workspace.js';
import type { Outcome } from './sockets.js';

export interface WatchdogOptions {
  /** Default: 10. */
  readonly timeoutSeconds?: number;
  /** Other attributes in sysfs, such as `nowayout: '1'`. They change only what the agent reads. */
  readonly attributes?: Readonly<Record<string, string>>;
}

const ENTRY = 'sys/class/watchdog/watchdog0';
const POLL_MS = 20;

/**
 * A watchdog with magic close, made of a FIFO and a folder like sysfs. An open starts the timer, and a write or a close
 * restarts it. Only a close just after a `V` stops it. Unlike the real one, it lets a second program open it.
 */
export class FakeWatchdog {
  readonly #workspace: Workspace;
  readonly #folder: string;
  readonly #onExpiry: () => void;
  #timeoutMs = 0;
  /** Undefined while the timer is idle. */
  #deadline: number | undefined;
  #isOpen = false;
  #hasV = false;
  #stateFifo = 0;

  /** `folder` is in the workspace. */
  constructor(workspace: Workspace, folder: string, onExpiry: () => void) {
    this.#workspace = workspace;
    this.#folder = folder;
    this.#onExpiry = onExpiry;
  }

  get isRunning(): boolean {
    return this.#deadline !== undefined;
  }

  get agentFlags(): string[] {
    return ['--watchdog-device', this.#path('watchdog'), '--sysfs-root', this.#path('sys')];
  }

  async install({ timeoutSeconds = 10, attributes }: WatchdogOptions): Promise<void> {
    const all = { dev: '0:0', identity: 'Lab watchdog', nowayout: '0', options: '0x8180', ...attributes };
    this.#setTimeout(timeoutSeconds);
    for (const [name, value] of Object.entries(all)) this.#show(name, value);
    await outputOf(
      'mkfifo',
      ['watchdog', 'state-0', 'state-1'].map((name) => this.#path(name)),
    );
    this.#nextStateFifo();
    const fd = openSync(this.#path('watchdog'), constants.O_RDONLY | constants.O_NONBLOCK);
    const timer = setInterval(() => this.#poll(fd), POLL_MS);
    void untilAborted(this.#workspace.signal).then(() => {
      clearInterval(timer);
      closeSync(fd);
    });
  }

  /** For a boot or a loss of power. */
  stop(): void {
    this.#deadline = undefined;
  }

  /** Like the real program, it leaves the device disarmed. */
  wdctl([flag, seconds]: readonly string[]): Outcome {
    if (this.#isOpen) return { code: 1 };
    if (flag === '--settimeout') this.#setTimeout(Number(seconds));
    this.stop();
    return { output: 'MAGICCLOSE' };
  }

  #path(name: string): string {
    return this.#workspace.path(`${this.#folder}/${name}`);
  }

  #show(name: string, value: string): void {
    this.#workspace.write(`${this.#folder}/${ENTRY}/${name}`, `${value}\n`);
  }

  #setTimeout(seconds: number): void {
    this.#timeoutMs = seconds * SECOND;
    this.#show('timeout', String(seconds));
  }

  /** `state` is a FIFO too, so that its reader waits until we have seen what it has just done to the device. */
  #poll(device: number): void {
    const asker = this.#waitingReader();
    this.#follow(device);
    if (asker !== undefined) this.#answer(asker);
    if (this.#deadline === undefined || performance.now() < this.#deadline) return;
    this.stop();
    this.#onExpiry();
  }

  #waitingReader(): number | undefined {
    try {
      return openSync(this.#path(`state-${this.#stateFifo}`), constants.O_WRONLY | constants.O_NONBLOCK);
    } catch (error) {
      if (codeOf(error) === 'ENXIO') return undefined;
      throw error;
    }
  }

  #answer(fd: number): void {
    this.#nextStateFifo();
    try {
      writeSync(fd, this.isRunning ? 'active\n' : 'inactive\n');
    } catch {
      // The reader was killed.
    }
    closeSync(fd);
  }

  /** Two take turns, so that a slow reader is not answered twice. */
  #nextStateFifo(): void {
    this.#stateFifo = 1 - this.#stateFifo;
    symlinkSync(this.#path(`state-${this.#stateFifo}`), this.#path('state-link'));
    renameSync(this.#path('state-link'), this.#path(`${ENTRY}/state`));
  }

  #follow(device: number): void {
    for (let text = readNow(device); text !== ''; text = readNow(device)) {
      if (!this.#isOpen) this.#deadline ??= performance.now() + this.#timeoutMs;
      this.#isOpen = true;
      if (text === undefined) return;
      this.#hasV = text.endsWith('V');
      this.#restart();
    }
    this.#closed();
  }

  #closed(): void {
    if (!this.#isOpen) return;
    if (this.#hasV) this.stop();
    this.#restart();
    this.#isOpen = false;
    this.#hasV = false;
  }

  #restart(): void {
    if (this.isRunning) this.#deadline = performance.now() + this.#timeoutMs;
  }
}

/** Empty if nobody has the FIFO open, and undefined if its writer has nothing new. */
function readNow(fd: number): string | undefined {
  const buffer = Buffer.allocUnsafe(256);
  try {
    return buffer.toString('latin1', 0, readSync(fd, buffer));
  } catch (error) {
    if (codeOf(error) === 'EAGAIN') return undefined;
    throw error;
  }
}

import { SECOND } from '../../utils/duration.js';

export interface KernelOptions {
  /** What it boots first. */
  readonly kernel?: string;
  /** How long it seems to have been up at its first boot. Default: 0. */
  readonly uptimeMs?: number;
}

const FIRST_KERNEL = '6.1.0-40-amd64';

/** A machine's kernel and boot loader, in the files that the agent reads. */
export class Kernel {
  /** The boot loader fails to start a new kernel, and boots the old one again. */
  fallsBack = false;
  readonly #write: (path: string, text: string) => void;
  #running: string;
  #next: string;
  #firstUptimeMs: number;

  constructor({ kernel = FIRST_KERNEL, uptimeMs = 0 }: KernelOptions, write: (path: string, text: string) => void) {
    this.#write = write;
    this.#running = kernel;
    this.#next = kernel;
    this.#firstUptimeMs = uptimeMs;
    this.install(kernel);
  }

  get running(): string {
    return this.#running;
  }

  /** Makes it the next kernel. It asks for no reboot: `Machine.requireReboot` does. */
  install(release: string): void {
    this.#write(`boot/vmlinuz-${release}`, '');
    this.#next = release;
    this.#write('boot/grub/grub.cfg', `set default="0"\nmenuentry 'Linux' {\n  linux /boot/vmlinuz-${release} ro\n}\n`);
  }

  /** Until the next boot. */
  setBootedAt(time: number): void {
    this.#write('proc/stat', `btime ${Math.floor(time / SECOND)}\n`);
  }

  boot(): void {
    if (!this.fallsBack) this.#running = this.#next;
    this.#write('proc/sys/kernel/osrelease', `${this.#running}\n`);
    this.#write('proc/cmdline', `BOOT_IMAGE=/boot/vmlinuz-${this.#running} ro\n`);
    this.setBootedAt(Date.now() - this.#firstUptimeMs);
    this.#firstUptimeMs = 0;
  }
}

import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { Daemon } from '../../../src/lab/daemon.js';
import type { Lab } from '../../../src/lab/lab.js';
import { lastLines, outputOf } from '../../../src/lab/programs.js';
import { createTap, macAddress, nodeAddress, setTapPlugged } from '../nodes/network.js';
import { guestFiles } from './guest-files.js';
import { type Accelerator, machineArgs, QEMU } from './qemu.js';

/** What all the guests of a run have in common. */
export interface Model {
  readonly system: string;
  readonly disk: string;
  readonly accelerator: Accelerator;
}

/** See units/lab-shell.socket. */
const SHELL_PORT = 2222;
const COMMAND_TIMEOUT_MS = 180_000;

/** Debian under QEMU, with its own kernel, systemd, containerd and kubelet. It ends with the lab. */
export class Guest {
  readonly name: string;
  readonly qemu: Daemon;
  readonly #address: string;
  readonly #tap: string;
  readonly #ended = new AbortController();

  /** Begins the first boot. The Node appears later. */
  static async start(number: number, lab: Lab, { system, disk, accelerator }: Model): Promise<Guest> {
    const { workspace } = lab;
    const name = `guest-${number}`;
    for (const [file, content] of Object.entries(guestFiles(number, lab))) workspace.write(`${name}/${file}`, content);
    const settings = workspace.path(`${name}.disk`);
    await outputOf('mke2fs', ['-q', '-t', 'ext4', '-d', workspace.path(name), settings, '8M']);
    const tap = await createTap(number);
    const args = [
      ...machineArgs(system, accelerator, `systemd.hostname=${name}`),
      // What a guest writes outlives its reboots, but not QEMU.
      ...[disk, settings].flatMap((file) => ['-drive', `file=${file},format=raw,if=virtio,cache=unsafe,snapshot=on`]),
      ...['-netdev', `tap,id=net,ifname=${tap},script=no,downscript=no`],
      ...['-device', `virtio-net-pci,netdev=net,mac=${macAddress(number)},romfile=`],
      // It stays idle until the guest loads its driver and opens it.
      ...['-device', 'i6300esb', '-action', 'watchdog=reset'],
    ];
    return new Guest(new Daemon(workspace, { name, command: QEMU, args }), nodeAddress(number), tap);
  }

  private constructor(qemu: Daemon, address: string, tap: string) {
    this.name = qemu.name;
    this.qemu = qemu;
    this.#address = address;
    this.#tap = tap;
    qemu.launch();
    void qemu.exited().then(() => this.#ended.abort(new Error(`the QEMU of ${this.name} ended:\n${this.log()}`)));
  }

  /** Aborts if QEMU has ended. */
  get broken(): AbortSignal {
    return this.#ended.signal;
  }

  /** All that the kernel and systemd have printed, in every boot. */
  console(): string {
    return this.qemu.log();
  }

  /** The end of the console. */
  log(): string {
    return lastLines(this.console(), 25);
  }

  /** How often its kernel has started, the first time included. */
  bootCount(): number {
    return this.console().match(/\] Linux version /g)?.length ?? 0;
  }

  /** All that it sends or is sent is lost, across boots, until `heal`. Its console still works. */
  partition(): Promise<void> {
    return setTapPlugged(this.#tap, false);
  }

  heal(): Promise<void> {
    return setTapPlugged(this.#tap, true);
  }

  /** Runs a bash script as root, and gives all that it printed. Throws if a command in it fails. */
  async run(script: string): Promise<string> {
    const socket = connect({ host: this.#address, port: SHELL_PORT, signal: AbortSignal.timeout(COMMAND_TIMEOUT_MS) });
    const answer = await text(socket.end(script));
    const output = /^(.*)\nexit code 0$/s.exec(answer)?.[1];
    if (output === undefined) throw new Error(`${this.name} failed to run: ${script}\n${answer}`);
    return output.trimEnd();
  }
}

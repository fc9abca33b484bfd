import { readFileSync, writeFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { messageOf } from '../../../src/utils/errors.js';
import { Daemon } from '../../../src/lab/daemon.js';
import type { Lab } from '../../../src/lab/lab.js';
import { Bmc } from '../../../src/lab/machine/bmc.js';
import { fakeProgramScript, type Outcome } from '../../../src/lab/machine/sockets.js';
import { lastLines } from '../../../src/lab/programs.js';
import { waitFor } from '../../../src/lab/wait.js';
import { createCgroups } from './cgroups.js';
import { CONTROL_PLANE_ADDRESS, Link } from './network.js';
import { nodeFiles, scriptPath } from './node-files.js';
import { type Namespaces, namespacesOf, type Sandbox } from './sandbox.js';

type NodeEvent = 'power-off' | 'power-on' | 'shutdown' | 'boot';

interface Boot {
  readonly daemon: Daemon;
  /** The node's PID 1, as the sandbox numbers it. */
  readonly init: number;
  readonly link: Link;
}

const FIRMWARE_MS = 2000;
/** Long enough for a pod that was released too early to start on another node. */
const POWER_OFF_MS = 10_000;

/** A kubelet, containerd and kube-proxy in namespaces and a root file system of their own, with a BMC. */
export class RealNode {
  readonly name: string;
  /** Since the end of the first boot. */
  readonly history: { readonly event: NodeEvent; readonly at: number }[] = [];
  /** While true, the BMC fails to switch the node on. */
  refusesPowerOn = false;
  /** After a shutdown, the node boots only once this is fulfilled. */
  mayBoot = Promise.resolve();
  readonly #fault = new AbortController();
  readonly #number: number;
  readonly #lab: Lab;
  readonly #sandbox: Sandbox;
  #boot: Boot | undefined;
  #bootCount = 0;
  #isOn = true;
  #bmc: Bmc | undefined;
  /** Changes of power take turns. After one that failed, every later one fails too. */
  #switching = Promise.resolve();

  constructor(number: number, lab: Lab, sandbox: Sandbox) {
    this.name = `node-${number}`;
    this.#number = number;
    this.#lab = lab;
    this.#sandbox = sandbox;
  }

  /** Aborts if the node could not boot, or not be switched. */
  get broken(): AbortSignal {
    return this.#fault.signal;
  }

  get bmcPort(): number | undefined {
    return this.#bmc?.port;
  }

  /** Starts the BMC and the first boot. The Node appears later. */
  async install(): Promise<void> {
    const { workspace, kubeconfig } = this.#lab;
    for (const [name, text] of Object.entries(nodeFiles(this.#number, kubeconfig))) {
      workspace.write(`${this.name}/lab/${name}`, text);
    }
    const script = await fakeProgramScript((args) => this.#chassis(args.join(' ')), workspace.signal);
    const powerCommand = workspace.write(`${this.name}/power`, script, 0o700);
    this.#bmc = await Bmc.create(workspace, this.name, powerCommand, CONTROL_PLANE_ADDRESS);
    await this.#bmc.start();
    await this.#start();
    this.history.length = 0;
  }

  /** One power cycle is `['power-off', 'power-on', 'boot']`, one reboot `['shutdown', 'boot']`. */
  events(): NodeEvent[] {
    return this.history.map(({ event }) => event);
  }

  /** The namespaces of the node's PID 1. */
  namespaces(): Namespaces {
    return namespacesOf(this.#running().init);
  }

  bootId(): string {
    return readFileSync(`/proc/${this.#running().init}/root/proc/sys/kernel/random/boot_id`, 'utf8').trim();
  }

  /** Writes the sentinel. A boot removes it. */
  requireReboot(): void {
    writeFileSync(`/proc/${this.#running().init}/root/run/reboot-required`, '');
  }

  systemctlCalls(): string[] {
    return this.#read('lab/systemctl.log').split('\n').filter(Boolean);
  }

  /** Cuts the network until the next boot. The containers go on running. */
  partition(): Promise<void> {
    return this.#running().link.cut();
  }

  /** The end of its logs. */
  log(): string {
    return [this.#boot?.daemon.log() ?? '', this.#read('lab/kubelet.log')].map((text) => lastLines(text, 8)).join('\n');
  }

  #read(name: string): string {
    return readFileSync(this.#lab.workspace.path(`${this.name}/${name}`), { encoding: 'utf8', flag: 'a+' });
  }

  #running(): Boot {
    if (!this.#boot) throw new Error(`${this.name} is not running`);
    return this.#boot;
  }

  #record(event: NodeEvent): void {
    this.history.push({ event, at: Date.now() });
  }

  #inTurn(change: () => Promise<void>): Promise<void> {
    this.#switching = this.#switching.then(change);
    this.#switching.catch((cause: unknown) =>
      this.#fault.abort(new Error(`${this.name}: ${messageOf(cause)}`, { cause })),
    );
    return this.#switching;
  }

  async #chassis(command: string): Promise<Outcome> {
    if (command === 'get power') return { output: `power:${Number(this.#isOn)}` };
    if (command === 'set power 0') this.#inTurn(() => this.#powerOff()).catch(() => undefined);
    else if (command === 'set power 1' && !this.refusesPowerOn) await this.#inTurn(() => this.#powerOn());
    else return { code: 1 };
    return {};
  }

  async #powerOff(): Promise<void> {
    if (!this.#isOn) return;
    await delay(POWER_OFF_MS);
    await this.#stop();
    this.#isOn = false;
    this.#record('power-off');
  }

  async #powerOn(): Promise<void> {
    if (this.#isOn) return;
    this.#isOn = true;
    this.#record('power-on');
    await this.#start();
  }

  async #stop(): Promise<void> {
    const boot = this.#boot;
    if (!boot) return;
    this.#boot = undefined;
    // The link goes first. Else the dying processes would close their connections, which a loss of power does not do.
    await boot.link.remove();
    // `unshare` ends only after every process in the node has.
    if (boot.daemon.pid !== undefined) process.kill(boot.init, 'SIGKILL');
    await boot.daemon.exited();
  }

  async #start(): Promise<void> {
    const { workspace } = this.#lab;
    const { system, images, cgroups } = this.#sandbox;
    const name = `${this.name}-boot-${++this.#bootCount}`;
    const folders = [workspace.path(this.name), system, images, workspace.path('shared')];
    const args = [scriptPath('boot.sh'), this.name, ...folders, ...createCgroups(name, cgroups)];
    const daemon = new Daemon(workspace, { name, command: 'bash', args });
    daemon.launch();
    const init = await waitFor(`the init of ${this.name}`, () => initOf(daemon), { details: () => daemon.log() });
    const boot = { daemon, init, link: await Link.plug(this.#number, init) };
    this.#boot = boot;
    this.#record('boot');
    void daemon.exited().then((code) => this.#inTurn(() => this.#afterExit(boot, code)).catch(() => undefined));
  }

  async #afterExit(boot: Boot, code: number | null): Promise<void> {
    if (this.#boot !== boot) return;
    if (code !== 0) throw new Error(`its init failed:\n${lastLines(boot.daemon.log(), 15)}`);
    this.#record('shutdown');
    await this.#stop();
    await Promise.all([delay(FIRMWARE_MS), this.mayBoot]);
    await this.#start();
  }
}

/** The child of `unshare`, once there is one in a PID namespace of its own. */
function initOf({ pid }: Daemon): number | undefined {
  if (pid === undefined) return undefined;
  const child = Number.parseInt(readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8'));
  return child && namespacesOf(child).pid !== namespacesOf('self').pid ? child : undefined;
}

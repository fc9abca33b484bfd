import { randomUUID } from 'node:crypto';
import { appendFileSync, existsSync, rmSync } from 'node:fs';
import { delimiter, dirname } from 'node:path';
import type { KubeApi } from '../../kube/api.js';
import { childController } from '../../utils/abort.js';
import { sleep, systemClock } from '../../utils/clock.js';
import type { ControlPlane } from '../control-plane.js';
import { Daemon } from '../daemon.js';
import type { NodeOptions } from '../objects.js';
import type { Environment } from '../programs.js';
import { EXECUTABLE } from '../project.js';
import { eventually, waitFor } from '../wait.js';
import type { Workspace } from '../workspace.js';
import { Bmc } from './bmc.js';
import { Kernel, type KernelOptions } from './kernel.js';
import { KubeletPort } from './kubelet-port.js';
import { runKubelet } from './kubelet.js';
import type { PodRunner } from './pod-runner.js';
import { Cable, type FakeProgram, fakeProgramScript, type Outcome } from './sockets.js';
import { FakeWatchdog, type WatchdogOptions } from './watchdog-device.js';
import type { WitnessPorts } from './witness-ports.js';

interface AgentOptions {
  readonly args?: readonly string[];
  readonly env?: Environment;
}

export interface MachineOptions extends NodeOptions, KernelOptions {
  /** Runs the real `rekindle agent` on it. */
  readonly agent?: boolean | AgentOptions;
  readonly bmc?: boolean;
  /** Gives it a watchdog that resets it, and an agent that feeds it and is a witness. */
  readonly watchdog?: boolean | WatchdogOptions;
  /** Gives it an agent that is a witness. */
  readonly witness?: boolean;
  /** Gives its kubelet a port, which answers only while the machine runs and is not cut off. */
  readonly kubeletPort?: boolean;
  /** From power on or shutdown to the kubelet's start. Default: 1000. */
  readonly bootMs?: number;
}

/** What a machine needs of its lab. */
export interface MachineRoom {
  readonly workspace: Workspace;
  readonly controlPlane: ControlPlane;
  readonly api: KubeApi;
  readonly podRunner: PodRunner;
  readonly witnessPorts: WitnessPorts;
  readonly heartbeatMs: number;
  agentToken(node: string): Promise<string>;
}

/** `boot` is the end of a boot other than the first; `reboot-command` is any call of it, whatever follows. */
export type MachineEvent = 'power-off' | 'power-on' | 'reboot-command' | 'boot' | 'crash' | 'watchdog-reset';

type MachineState = 'running' | 'booting' | 'hung' | 'off';

// As with systemd, the reboot command returns before the machine goes down.
const SHUTDOWN_MS = 300;

/** A simulated machine: a kubelet's traffic, a power switch, and optionally the real agent and a BMC. */
export class Machine {
  readonly name: string;
  readonly kernel: Kernel;
  readonly history: { readonly event: MachineEvent; readonly at: number }[] = [];
  readonly systemctlCalls: (readonly string[])[] = [];
  /** `fail` and `inhibited` exit with 1, `ignore` with 0. `hang` freezes the machine until a power cycle. */
  onRebootCommand: 'reboot' | 'fail' | 'inhibited' | 'ignore' | 'hang' = 'reboot';
  /** By default every call succeeds and every unit is active. */
  onSystemctl: FakeProgram = (args) => (args.includes('is-active') ? { output: 'active' } : {});
  /** For a need that a reboot does not cure. */
  sentinelSurvivesBoot = false;
  /** Called for each event, before it takes effect. */
  onEvent: (event: MachineEvent) => void = () => undefined;
  readonly #room: MachineRoom;
  readonly #options: MachineOptions;
  readonly #cable = new Cable();
  #state: MachineState = 'booting';
  /** Aborts at the next change of state. */
  #period = new AbortController();
  #kubelet = new AbortController();
  #bootId = '';
  #registered = false;
  #ready = true;
  #held = false;
  #cablePort = 0;
  #agent: Daemon | undefined;
  #bmc: Bmc | undefined;
  #watchdog: FakeWatchdog | undefined;
  #port: KubeletPort | undefined;

  constructor(name: string, options: MachineOptions, room: MachineRoom) {
    this.name = name;
    this.#options = options;
    this.#room = room;
    this.kernel = new Kernel(options, (path, text) => room.workspace.write(`machines/${name}/${path}`, text));
  }

  get state(): MachineState {
    return this.#state;
  }

  get bootId(): string {
    return this.#bootId;
  }

  get agent(): Daemon {
    if (!this.#agent) throw new Error(`${this.name} was added without an agent`);
    return this.#agent;
  }

  get hasBmc(): boolean {
    return this.#bmc !== undefined;
  }

  get bmc(): Bmc {
    if (!this.#bmc) throw new Error(`${this.name} was added without a BMC`);
    return this.#bmc;
  }

  get watchdog(): FakeWatchdog {
    if (!this.#watchdog) throw new Error(`${this.name} was added without a watchdog`);
    return this.#watchdog;
  }

  /** A program that takes `get power`, `set power 0` or `set power 1`, for scripted fence agents. */
  get powerCommand(): string {
    return this.path('bin/power');
  }

  get needsReboot(): boolean {
    return existsSync(this.path('reboot-required'));
  }

  /** What has happened to it, in order. */
  events(): MachineEvent[] {
    return this.history.map(({ event }) => event);
  }

  /** A file of this machine. */
  path(name: string): string {
    return this.#room.workspace.path(`machines/${this.name}/${name}`);
  }

  /** Resolves when its Node exists and its agent has been launched. */
  async install(): Promise<void> {
    const { workspace, controlPlane } = this.#room;
    const programs: Record<string, FakeProgram> = {
      power: (args) => this.#power(args.join(' ')),
      reboot: () => this.#rebootCommand(),
      wdctl: (args) => this.#watchdog?.wdctl(args) ?? { code: 1 },
      systemctl: (args) => {
        this.systemctlCalls.push(args);
        return args.includes('reboot') ? this.#rebootCommand() : this.onSystemctl(args);
      },
    };
    for (const [name, program] of Object.entries(programs)) {
      workspace.write(`machines/${this.name}/bin/${name}`, await fakeProgramScript(program, workspace.signal), 0o700);
    }
    if (this.#options.bmc) this.#bmc = await Bmc.create(workspace, this.name, this.powerCommand);
    await this.#bmc?.start();
    if (this.#options.kubeletPort) this.#port = await KubeletPort.open(workspace.signal);
    const { agent, watchdog, witness } = this.#options;
    if (watchdog) {
      this.#watchdog = new FakeWatchdog(workspace, `machines/${this.name}`, () => this.#watchdogFired());
      await this.#watchdog.install(watchdog === true ? {} : watchdog);
    }
    const fencingFlags = watchdog || witness ? await this.#room.witnessPorts.add(() => this.#cable.isCut) : [];
    if (agent || fencingFlags.length > 0) {
      const { args = [], env } = typeof agent === 'object' ? agent : {};
      this.#cablePort = await this.#cable.listen(controlPlane.port, workspace.signal, controlPlane.address);
      this.#agent = this.#agentDaemon({ args: [...fencingFlags, ...args], env });
    }
    await this.#comeUp();
  }

  /** Creates the sentinel, and adds the packages to its list as apt does. */
  requireReboot(...packages: readonly string[]): void {
    const sentinel = this.path('reboot-required');
    if (packages.length > 0) appendFileSync(`${sentinel}.pkgs`, packages.map((name) => `${name}\n`).join(''));
    this.#room.workspace.write(`machines/${this.name}/reboot-required`, '*** System restart required ***\n');
  }

  clearSentinel(): void {
    for (const name of ['reboot-required', 'reboot-required.pkgs']) rmSync(this.path(name), { force: true });
  }

  /** Freezes with the power on, until a power cycle. */
  crash(): void {
    this.#record('crash');
    this.#enter('hung');
  }

  /** As after a kernel panic: it boots with no command and no loss of power. */
  reset(): void {
    if (this.#state !== 'off') this.#boot();
  }

  powerOff(): void {
    if (this.#state === 'off') return;
    this.#record('power-off');
    this.#enter('off');
  }

  powerOn(): void {
    if (this.#state !== 'off') return;
    this.#record('power-on');
    this.#boot();
  }

  /** It keeps running, but neither its kubelet nor its agent reaches the API server or a witness. Its BMC still answers. */
  partition(): void {
    this.#cable.cut();
    this.#restartKubelet();
  }

  /** Its kubelet hangs on a dead connection until `heal`. All else goes on. */
  stallKubelet(): void {
    this.#kubelet.abort();
  }

  heal(): void {
    this.#cable.mend();
    this.#restartKubelet();
  }

  /** No boot finishes until `releaseBoot`. */
  holdBoot(): void {
    this.#held = true;
  }

  releaseBoot(): void {
    this.#held = false;
    if (this.#state === 'booting') this.#boot();
  }

  /** What its kubelet reports from now on, across boots. */
  setReady(ready: boolean): void {
    this.#ready = ready;
    this.#restartKubelet();
  }

  #record(event: MachineEvent): void {
    this.history.push({ event, at: Date.now() });
    this.onEvent(event);
  }

  #enter(state: MachineState): AbortSignal {
    this.#state = state;
    this.#period.abort();
    this.#period = childController(this.#room.workspace.signal);
    this.#port?.setAnswering(false);
    if (state !== 'hung') this.#watchdog?.stop();
    if (state !== 'running') void this.#agent?.kill();
    return this.#period.signal;
  }

  #after(delayMs: number, action: () => void): void {
    const { signal } = this.#period;
    void sleep(systemClock, delayMs, signal).then(() => signal.aborted || action());
  }

  #boot(): void {
    this.#enter('booting');
    this.#after(this.#options.bootMs ?? 1000, () => {
      if (this.#held) return;
      if (!this.sentinelSurvivesBoot) this.clearSentinel();
      this.#record('boot');
      // It fails only if the machine goes down again, or stays cut off.
      this.#comeUp().catch(() => undefined);
    });
  }

  async #comeUp(): Promise<void> {
    const { workspace, controlPlane } = this.#room;
    const signal = this.#enter('running');
    this.#bootId = randomUUID();
    this.kernel.boot();
    workspace.write(`machines/${this.name}/boot-id`, `${this.#bootId}\n`);
    this.#registered = false;
    this.#restartKubelet();
    const patience = { signal, timeoutMs: Infinity };
    await waitFor(`${this.name} to register`, () => this.#registered, patience);
    if (!this.#agent) return;
    // The token is bound to the Node, which may be a new object by now.
    const token = await eventually(() => this.#room.agentToken(this.name), { signal });
    await this.#agent.kill();
    signal.throwIfAborted();
    controlPlane.writeKubeconfig(`machines/${this.name}/kubeconfig`, token, this.#cablePort);
    this.#agent.launch();
  }

  #restartKubelet(): void {
    this.#kubelet.abort();
    const isConnected = this.#state === 'running' && !this.#cable.isCut;
    this.#port?.setAnswering(isConnected);
    if (!isConnected) return;
    this.#kubelet = childController(this.#period.signal);
    const { api, podRunner, heartbeatMs } = this.#room;
    const { name, bootId } = this;
    const node = { systemUUID: this.#bmc?.systemUuid, ...this.#options, name, kernel: this.kernel.running };
    const spec = { ...node, bootId, heartbeatMs, ready: this.#ready, register: !this.#registered };
    const { signal } = this.#kubelet;
    void runKubelet(api, { ...spec, port: this.#port?.port }, signal, () => (this.#registered ||= !signal.aborted));
    if (this.#ready) podRunner.serve(name, signal);
  }

  #power(command: string): Outcome {
    if (command === 'get power') return { output: `power:${Number(this.#state !== 'off')}` };
    if (command === 'set power 0') this.powerOff();
    else if (command === 'set power 1') this.powerOn();
    else return { code: 1 };
    return {};
  }

  #watchdogFired(): void {
    if (this.#state === 'off') return;
    this.#record('watchdog-reset');
    this.#boot();
  }

  #rebootCommand(): Outcome {
    this.#record('reboot-command');
    if (this.onRebootCommand === 'fail') return { code: 1, output: 'Failed to reboot system: Access denied' };
    if (this.onRebootCommand === 'inhibited') return { code: 1, output: 'Denied due to active block inhibitor' };
    if (this.onRebootCommand === 'reboot') this.#after(SHUTDOWN_MS, () => this.#boot());
    if (this.onRebootCommand === 'hang') this.#after(SHUTDOWN_MS, () => this.#enter('hung'));
    return {};
  }

  #agentDaemon({ args = [], env }: AgentOptions): Daemon {
    const reboot = this.path('bin/reboot');
    const ownCheck = args.some((arg) => arg.startsWith('--reboot-sentinel'));
    const flags = [
      ...['--kubeconfig', this.path('kubeconfig'), '--node-id', this.name, '--period', '500ms'],
      ...['--boot-id-file', this.path('boot-id'), '--state-dir', dirname(this.path('state/file'))],
      ...['--metrics-bind-address', '0', ...(ownCheck ? [] : ['--reboot-sentinel', '/reboot-required'])],
      // The machine's folder is its `/`, so that the locks and inhibitors of the real one do not count.
      ...['--host-root', dirname(this.path('boot-id'))],
      ...args,
      // These come last, so that no option can make the agent reboot the real machine.
      ...(this.#watchdog?.agentFlags ?? []),
      ...['--host-exec', 'direct', '--reboot-method', 'command', '--reboot-command', JSON.stringify(reboot)],
    ];
    return new Daemon(this.#room.workspace, {
      name: `agent-${this.name}`,
      command: process.execPath,
      args: ['--max-semi-space-size=1', EXECUTABLE, 'agent', ...flags],
      env: {
        REKINDLE_UNIT_STABLE_FOR: '1s',
        ...env,
        PATH: [dirname(reboot), env?.PATH ?? process.env.PATH].join(delimiter),
      },
    });
  }
}

import { Agent } from '../../../../src/agent/agent.js';
import { childController } from '../../../../src/utils/abort.js';
import { SECOND } from '../../../../src/utils/duration.js';
import { agentPorts } from '../world/host.js';
import { Machine, type State } from '../world/machine.js';
import { Process } from '../world/process.js';
import { Disk } from './disk.js';
import type { Network } from './network.js';
import type { Site } from './site.js';
import { type Hardware, Thread } from './thread.js';
import { WatchdogTimer } from './timer.js';

export const ZONE = 'topology.kubernetes.io/zone';
export const ZONES = ['east', 'west', 'north'];
const TIMEOUTS_MS = [4, 4, 5, 5, 5, 5, 10, 10, 10, 20].map((seconds) => seconds * SECOND);
const THREAD_RESTART_MS = 600;

/** A machine with a watchdog, whose agent has the watchdog's thread beside it. */
export class GuardedMachine extends Machine implements Hardware {
  readonly site: Site;
  readonly network: Network;
  readonly disk: Disk;
  readonly timer: WatchdogTimer;
  readonly hasWatchdog: boolean;
  readonly rate: number;
  thread: Thread | undefined;
  /** The boot that runs, or hangs and could wake up. */
  liveBoot: string | undefined;
  /** When the first fence order for its present boot was stored. */
  orderedAt: number | undefined;
  isOrphaned = false;
  /** For a planned reboot or a maintenance. */
  isShuttingDown = false;
  onFire: () => void = () => undefined;
  readonly #clings: boolean;
  #stop = childController();
  #address = '';

  constructor(site: Site, network: Network, name: string, hasWatchdog: boolean) {
    const { random } = site;
    super(site, name, { [ZONE]: random.pick(ZONES) });
    this.site = site;
    this.network = network;
    this.hasWatchdog = hasWatchdog;
    this.disk = new Disk(site);
    this.rate = site.clockRate('slow');
    this.#clings = random.chance(0.5);
    this.timer = new WatchdogTimer(site, random.pick(TIMEOUTS_MS), site.clockRate('slow'));
    this.timer.onLastMoment = () => this.isClinging && this.timer.holder && this.agent?.crash();
    this.timer.onFire = () => {
      site.note(name, 'IS RESET BY ITS WATCHDOG');
      this.onFire();
      this.boot();
    };
    site.note(name, 'has', { hasWatchdog, timeoutMs: this.timer.timeoutMs, rate: this.rate, clings: this.#clings });
  }

  get isClinging(): boolean {
    return this.#clings && this.orderedAt !== undefined;
  }

  get isStopping(): boolean {
    return this.#stop.signal.aborted;
  }

  /** Its pod gets a SIGTERM and all the time that it needs. */
  upgrade(): void {
    const stop = this.#stop;
    this.thread?.later(0, () => {
      stop.abort(new Error('stopping'));
      this.site.onMoment(this.name, 'step');
    });
  }

  /** It kills the agent early on, and then takes longer than most time-outs. */
  shutDown(): void {
    if (this.state !== 'running' || this.isShuttingDown) return;
    const { random } = this.site;
    this.site.note(this.name, 'shuts down');
    this.isShuttingDown = true;
    this.kubelet.stop();
    this.soon(random.between(60, SECOND), () => this.agent?.crash());
    this.soon(random.between(2, 15) * SECOND, () => this.boot());
  }

  override rebootCommand(): undefined {
    this.site.count('planned reboots');
    this.shutDown();
  }

  protected override enter(state: State): void {
    super.enter(state);
    if (state === 'running') this.liveBoot = this.bootId;
    if (state === 'running' || state === 'hung') return;
    if (this.liveBoot && state === 'booting') this.outages.push({ from: this.site.now, kubeletBackAt: Infinity });
    this.timer.stop();
    this.disk.losePower();
    this.liveBoot = this.orderedAt = undefined;
    this.isOrphaned = this.isShuttingDown = false;
    this.#address = '';
  }

  protected override runAgent(): void {
    if (this.isShuttingDown) return;
    const { site, name } = this;
    const agent = (this.agent = new Process(site, `agent-${name}`, 'agent'));
    const stop = (this.#stop = childController());
    agent.skewMs = this.skewMs;
    this.host(agent);
    this.#address ||= site.keepsAddresses ? `${name}:0` : site.newId(`${name}:`);
    agent.onExit = () => {
      this.thread?.crash();
      if (this.state !== 'running') return;
      if (stop.signal.aborted) this.#address = '';
      this.soon(site.random.between(100, site.random.pick([2, 2, 15]) * SECOND), () => this.runAgent());
    };
    const settings = { nodeName: name, allowedUnits: [], hasWatchdog: true };
    const running = new Agent(settings, agentPorts(this, agent), stop.signal).run();
    const stopped = new Promise<void>((resolve) => this.#runThread(agent, resolve));
    agent.supervise(Promise.all([running, stopped]).then(() => site.count('agent upgrades')));
  }

  /** A thread that fails is started again by its agent. More often the whole process dies. */
  #runThread(agent: Process, onStopped: () => void): void {
    const thread = (this.thread = new Thread(this, this.#address));
    let hasStopped = false;
    this.isOrphaned = false;
    this.host(thread);
    thread.onExit = () => {
      if (this.state !== 'running') return;
      this.timer.close(thread);
      if (hasStopped) onStopped();
      if (hasStopped || this.isShuttingDown) return;
      this.site.count('agent crashes');
      this.isOrphaned = this.timer.isRunning;
      if (this.site.random.chance(0.7)) agent.crash();
      else agent.later(THREAD_RESTART_MS, () => this.#runThread(agent, onStopped));
    };
    thread.supervise(thread.run(this.#stop.signal).then(() => void (hasStopped = true)));
  }
}

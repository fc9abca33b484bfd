import type { Journal } from '../../../../src/agent/ports.js';
import { MINUTE, SECOND } from '../../../../src/utils/duration.js';
import type { Outage } from '../../safety/evidence.js';
import type { FenceRecord } from '../../safety/fence-records.js';
import type { Author } from '../../safety/history.js';
import type { Computer, Patch } from './computer.js';
import { startAgent } from './host.js';
import { Kubelet } from './kubelet.js';
import type { Process } from './process.js';
import { Reporter } from './reporter.js';
import { Spells } from './spells.js';
import type { Surroundings } from './surroundings.js';

export type State = 'running' | 'booting' | 'hung' | 'off';

/** A machine has power while its BMC, a person's switch (`mains`) and one of its two feeds are all on. */
export type Switch = 'bmc' | 'mains' | 'feed-a' | 'feed-b';

/** A computer, with its kubelet and the real agent. Its fields are the truth that the checks go by. */
export class Machine implements Computer {
  readonly world: Surroundings;
  readonly name: string;
  skewMs: number;
  readonly kubelet: Kubelet;
  readonly reporter = new Reporter(this);
  /** The processes that run on it, and end when it goes down. */
  readonly guests = new Set<Process>();
  state: State = 'booting';
  bootId = '';
  bootedAt = 0;
  kernel = '6.1.0';
  nextKernel = this.kernel;
  /** Its device says that it is off, but its memory is kept. */
  isSuspended = false;
  readonly outages: Outage[] = [];
  /** The switches that are off, and for which remediation. */
  readonly switchedOff = new Map<Switch, { readonly record?: FenceRecord; readonly since: number }>();
  patches: readonly Patch[] = [];
  /** Whether anything but a request has called for work in this boot. */
  wasDue = false;
  /** A reboot does not cure its need. */
  keepsPatches = false;
  /** It hangs in every boot. */
  isBroken = false;
  /** Nothing gets through to its kubelet's port. */
  isFirewalled = false;
  checkBrokenSince: number | undefined;
  journal: Journal | undefined;
  agent: Process | undefined;
  onCommand: (author: Author) => void = () => undefined;
  onFenced: (record: FenceRecord) => void = () => undefined;
  /** When it was down or off the network. An outage of the API server is not among these. */
  readonly #away = { down: new Spells(), cutOff: new Spells() };
  #cutOffUntil = 0;
  #stalledUntil = 0;
  #period = 0;

  constructor(world: Surroundings, name: string, labels: Readonly<Record<string, string>>) {
    this.world = world;
    this.name = name;
    const { random } = world;
    this.skewMs = random.chance(0.15) ? random.pick([-10, -2, -1, 1, 10]) * MINUTE : world.skew();
    this.kubelet = new Kubelet(this, labels);
    this.#away.down.add(world.now, Infinity);
  }

  get isConnected(): boolean {
    return this.state === 'running' && this.world.now >= Math.max(this.#cutOffUntil, this.#stalledUntil);
  }

  get isOnNetwork(): boolean {
    return this.state === 'running' && this.world.now >= this.#away.cutOff.lastEnd;
  }

  wasAway(from: number, to: number): boolean {
    return Object.values(this.#away).some((spells) => spells.touches(from, to));
  }

  wasAwayThroughout(from: number, to: number): boolean {
    return Object.values(this.#away).some((spells) => spells.covers(from, to));
  }

  get beatingSince(): number | undefined {
    return this.kubelet.beatingSince;
  }

  missedRenewal(from: number, to: number): boolean {
    return this.kubelet.missedRenewal(from, to);
  }

  setClockRight(): void {
    this.skewMs = 0;
    if (this.agent) this.agent.skewMs = 0;
  }

  patch(name: Patch['name']): void {
    if (this.state !== 'running') return;
    this.patches = [...this.patches, { id: this.world.newId('patch'), name }];
    this.wasDue = true;
  }

  /** Gives the cause if it fails. */
  rebootCommand(author: Author): string | undefined {
    const { random, weather } = this.world;
    const outcome = random.chance(weather.badHosts)
      ? random.pick(['fails', 'does nothing', 'hangs', 'hangs', 'is slow'])
      : 'works';
    this.world.note(this.name, `the reboot command ${outcome}`);
    this.world.count(`reboot commands: ${outcome}`);
    this.onCommand(author);
    // A shutdown stops the agent, and the kubelet may start it once more.
    if (this.world.isStormy && random.chance(0.3)) this.soon(random.between(1, 100), () => this.agent?.crash());
    if (outcome === 'fails') return 'Access denied';
    if (outcome === 'does nothing') return undefined;
    const delayMs = random.between(20, (outcome === 'is slow' ? 100 : 3) * SECOND);
    this.soon(delayMs, () => (outcome === 'hangs' ? this.hang() : this.boot()));
    return undefined;
  }

  restartUnit(author: Author): Error | undefined {
    const { world } = this;
    const fails = world.random.chance(world.weather.badHosts);
    world.note(this.name, `restarts a unit, which ${fails ? 'fails' : 'works'}`);
    world.count('live actions');
    this.onCommand(author);
    if (!fails) this.reporter.treat('Restart');
    if (fails && world.random.chance(0.3)) this.kubelet.setHealthy(false);
    return fails ? new Error('the unit failed') : undefined;
  }

  hang(): void {
    if (this.state !== 'off') this.enter('hung');
  }

  /** Gives the outage, if this begins one. */
  switchOff(which: Switch, record?: FenceRecord): Outage | undefined {
    const { now } = this.world;
    if (!this.switchedOff.has(which)) this.switchedOff.set(which, { record, since: now });
    if (this.state === 'off' || this.#hasPower()) return undefined;
    this.outages.push({ from: now, kubeletBackAt: Infinity });
    this.enter('off');
    this.reporter.treat('Fence');
    if (record) this.onFenced(record);
    return this.outages.at(-1);
  }

  suspend(): void {
    if (this.state === 'running') this.isSuspended = this.switchOff('bmc') !== undefined;
  }

  switchOn(which: Switch, record?: FenceRecord): void {
    this.switchedOff.delete(which);
    if (which === 'bmc') this.isSuspended = false;
    const outage = this.outages.at(-1);
    if (!outage || this.state !== 'off' || !this.#hasPower()) return;
    outage.endedFor = record?.node;
    this.boot();
  }

  boot({ isHealthy = true } = {}): void {
    const { random, weather } = this.world;
    this.enter('booting');
    this.soon(random.between(2, random.chance(weather.badHosts) ? 120 : 15) * SECOND, () => this.comeUp(isHealthy));
  }

  comeUp(isHealthy = true): void {
    const { random, weather } = this.world;
    if (this.isBroken) {
      this.hang();
      return;
    }
    this.reporter.treat('Reboot');
    this.bootId = this.world.newId('boot');
    this.bootedAt = this.world.now;
    this.kernel = this.nextKernel;
    this.enter('running');
    if (!this.keepsPatches) this.patches = [];
    this.wasDue = this.patches.length > 0;
    this.soon(random.between(1, 3 * SECOND), () =>
      this.kubelet.start(isHealthy && !random.chance(weather.badHosts / 2)),
    );
    this.soon(random.between(1, 4 * SECOND), () => this.runAgent());
  }

  /** It goes on running, but is off the network. */
  partition(durationMs: number): void {
    this.#away.cutOff.add(this.world.now, this.world.now + durationMs);
    this.loseApi(durationMs);
  }

  /** Its kubelet hangs on a dead connection, and renews its Lease up to 34 s late. */
  stall(): void {
    const { kubelet, world } = this;
    const until = kubelet.lastRenewalBefore(Infinity) + kubelet.intervalMs + world.random.between(10, 34) * SECOND;
    if (kubelet.beatingSince === undefined) return;
    this.#stalledUntil = until;
    kubelet.fallSilent();
  }

  /** Nothing on it reaches the API server, through no fault of its own. */
  loseApi(durationMs: number): void {
    this.#cutOffUntil = Math.max(this.#cutOffUntil, this.world.now + durationMs);
    for (const guest of this.guests) guest.cutOff(durationMs);
    this.kubelet.fallSilent();
  }

  host(guest: Process): void {
    this.guests.add(guest);
    if (this.world.now < this.#cutOffUntil) guest.cutOff(this.#cutOffUntil - this.world.now);
  }

  #hasPower(): boolean {
    const off = this.switchedOff;
    return !off.has('bmc') && !off.has('mains') && !(off.has('feed-a') && off.has('feed-b'));
  }

  protected runAgent(): void {
    const agent = startAgent(this);
    this.agent = agent;
    this.host(agent);
    agent.onExit = () => {
      if (this.state !== 'running') return;
      this.world.count('agent crashes');
      const { random } = this.world;
      this.soon(random.between(100, random.pick([3, 3, 50]) * SECOND), () => this.runAgent());
    };
  }

  protected enter(state: State): void {
    this.world.note(this.name, state === 'running' ? `is running as ${this.bootId}` : `is ${state}`);
    this.state = state;
    this.#period++;
    if (state === 'running') {
      this.#away.down.end(this.world.now);
      return;
    }
    this.#away.down.add(this.world.now, Infinity);
    this.kubelet.stop();
    for (const guest of this.guests) guest.crash();
    this.guests.clear();
  }

  /** Runs the action after the delay, unless the machine's state has changed by then. */
  protected soon(delayMs: number, action: () => void): void {
    const period = this.#period;
    this.world.loop.after(delayMs, () => period === this.#period && action());
  }
}

import type { AgentReport, Claim } from '../api/agent-report.js';
import type { NodeReboot, Order } from '../api/node-reboot.js';
import { nodeReboots } from '../api/reboot-resources.js';
import { mayHoldWatchdog } from '../api/watchdog-state.js';
import { isConflict } from '../kube/api-error.js';
import { Cache } from '../kube/cache.js';
import { updateStatus } from '../kube/updates.js';
import { type Result, WorkQueue } from '../kube/work-queue.js';
import { SECOND } from '../utils/duration.js';
import { sameJson } from '../utils/merge-patch.js';
import { askIfBusy, awaitsWork, type Busy, whyBusy } from './busy.js';
import { Checker } from './checker.js';
import { awaitsStart, claimToReport, isReboot, whyNotClaim, whyNotResume } from './order-rules.js';
import { Performer } from './performer.js';
import type { AgentPorts, AgentSettings } from './ports.js';
import { type Finding, reportOf } from './report.js';
import { UnitChecker } from './unit-checker.js';

// Two agents that were given the same node name would overwrite each other's reports as fast as they could.
const WRITE_LIMIT = { count: 20, perMs: 10 * SECOND };
// Asking whether the host is busy runs no command, so it need not wait for a slow check's period.
const MAX_BUSY_PERIOD_MS = 30 * SECOND;

/** Keeps `status.agent` of its node's NodeReboot true, and carries out each order at most once. */
export class Agent {
  readonly #settings: AgentSettings;
  readonly #ports: AgentPorts;
  readonly #signal: AbortSignal;
  readonly #cache: Cache<NodeReboot>;
  readonly #queue: WorkQueue;
  readonly #checker: Checker;
  readonly #performer: Performer;
  readonly #unitChecker: UnitChecker;
  #busy: Busy = {};
  #confirmed: { readonly workId: string; readonly bootId: string } | undefined;
  #lastRefusal = '';
  #writeTimes: number[] = [];

  constructor(settings: AgentSettings, ports: AgentPorts, signal: AbortSignal) {
    this.#settings = settings;
    this.#ports = ports;
    this.#signal = signal;
    const query = { fieldSelector: `metadata.name=${settings.nodeName}` };
    this.#cache = new Cache({ resource: nodeReboots, query }, ports);
    this.#queue = new WorkQueue(
      { name: 'agent', workers: 1, reconcile: () => this.#reconcile() },
      { ...ports, signal },
    );
    const onChange = (): void => this.#queue.add(settings.nodeName);
    this.#checker = new Checker(ports, signal, onChange);
    this.#performer = new Performer(settings, ports, { checker: this.#checker, signal, onChange });
    this.#unitChecker = new UnitChecker(ports, signal, onChange);
    this.#cache.onChange(onChange);
  }

  /** Undefined until the first check has ended. It does not depend on the API server. */
  get finding(): Finding | undefined {
    return this.#checker.latest;
  }

  /** Resolves when the signal has aborted and the work in hand has ended. */
  async run(): Promise<void> {
    await this.#performer.load();
    await Promise.all([this.#checker.run(), this.#cache.run(this.#signal), this.#queue.run()]);
    await this.#performer.ended();
  }

  async #reconcile(): Promise<Result> {
    const object = this.#cache.get(this.#settings.nodeName);
    const finding = this.#checker.latest;
    if (!object || !finding) return {};
    const pauseMs = this.#writePauseMs();
    if (pauseMs > 0) return { requeueAt: this.#ports.clock.now() + pauseMs };
    const { order, agent } = object.status ?? {};
    const isAwaited = awaitsWork(object, finding);
    await this.#look(object, finding, isAwaited);
    let current: NodeReboot | undefined = object;
    if (awaitsStart(agent?.claim, this.#performer.journal)) current = await this.#resume();
    else if (order && !this.#isArmed(object, finding)) current = await this.#consider(object, order, finding);
    if (current) await this.#write(current, claimToReport(current.status ?? {}, this.#performer.journal));
    const { clock, host } = this.#ports;
    return isAwaited ? { requeueAt: clock.now() + Math.min(host.checkPeriodMs, MAX_BUSY_PERIOD_MS) } : {};
  }

  /** Finds out what the controller needs to know now, besides what is due. */
  async #look({ status = {} }: NodeReboot, { bootId }: Finding, isAwaited: boolean): Promise<void> {
    const { host, log } = this.#ports;
    const { work } = status;
    this.#unitChecker.follow(status, bootId);
    // A report that is frozen would not show what the fresh check finds.
    const mayConfirm = !this.#performer.frozenFinding && work?.step === 'Confirming';
    const fresh = mayConfirm && this.#confirmedIn(bootId) !== work.id && (await this.#checker.fresh());
    const before = whyBusy(this.#busy);
    this.#busy = isAwaited ? await askIfBusy(host) : {};
    const busy = whyBusy(this.#busy);
    if (busy !== undefined && busy !== before) log.info({}, busy);
    // With no confirmation, not even a controller that knows nothing of busy hosts drains this one.
    if (fresh && busy === undefined) this.#confirmed = { workId: work.id, bootId: fresh.bootId };
  }

  /** Gives the object as it is afterwards. */
  async #consider(object: NodeReboot, order: Order, latest: Finding): Promise<NodeReboot> {
    const performer = this.#performer;
    const { journal } = performer;
    const acted = journal?.begun && journal.claim.orderId === order.id;
    if (acted || object.status?.agent?.claim?.orderId === order.id) return object;
    const finding = isReboot(order) ? latest : await this.#checker.fresh();
    const refusal = whyNotClaim(order, finding, this.#ports.clock.now()) ?? whyBusy(this.#busy);
    if (refusal) this.#logRefusal(order, refusal);
    else performer.yieldTo(order);
    const claim = refusal || performer.busy ? undefined : await performer.prepare(order);
    if (!claim) return object;
    // Guarded by the version in which we saw the order, so it fails if the order has been withdrawn since.
    const claimed = await this.#write(object, claim);
    await performer.begin(order, finding);
    return claimed;
  }

  /** Our claim landed, but we crashed or never heard so. */
  async #resume(): Promise<NodeReboot | undefined> {
    const { api, clock } = this.#ports;
    const finding = await this.#checker.fresh();
    const object = await api.get(nodeReboots, { name: this.#settings.nodeName }, { signal: this.#signal });
    const { order, agent } = object?.status ?? {};
    if (!object?.status || !agent?.claim || !awaitsStart(agent.claim, this.#performer.journal)) return object;
    const refusal = whyNotResume(object.status, agent.claim, finding, clock.now());
    if (order && !refusal) await this.#performer.begin(order, finding);
    // If something else has rebooted the node since, the order got what it asked for.
    else if (order && isReboot(order) && order.bootId !== finding.bootId) await this.#performer.giveUp({});
    else {
      const message = `the agent was interrupted before it began the order, and will not begin it now: ${refusal ?? ''}`;
      await this.#performer.giveUp({ result: 'Failed', message });
    }
    return object;
  }

  /** An order makes the other thread disarm, and its report of that brings us back here. */
  #isArmed({ status }: NodeReboot, { bootId }: Finding): boolean {
    return this.#settings.hasWatchdog === true && mayHoldWatchdog(status, bootId);
  }

  #confirmedIn(bootId: string): string | undefined {
    return this.#confirmed?.bootId === bootId ? this.#confirmed.workId : undefined;
  }

  #report(stored: AgentReport | undefined, claim: Claim | undefined): AgentReport | undefined {
    const finding = this.#performer.frozenFinding ?? this.#checker.latest;
    if (!finding) return stored;
    const { allowedUnits } = this.#settings;
    return {
      ...reportOf(finding),
      ...this.#busy,
      unitCheck: this.#unitChecker.result,
      allowedUnits: allowedUnits.length > 0 ? [...allowedUnits] : undefined,
      confirmed:
        this.#confirmedIn(finding.bootId) ?? (stored?.bootId === finding.bootId ? stored.confirmed : undefined),
      claim,
      // Another thread writes it. Without that thread it is left from an earlier agent, and no longer true.
      watchdog: this.#settings.hasWatchdog ? stored?.watchdog : undefined,
    };
  }

  async #write(object: NodeReboot, claim: Claim | undefined): Promise<NodeReboot> {
    const { api, clock } = this.#ports;
    const agent = this.#report(object.status?.agent, claim);
    if (sameJson(agent, object.status?.agent)) return object;
    this.#signal.throwIfAborted();
    this.#writeTimes = [...this.#writeTimes, clock.monotonic()].slice(-WRITE_LIMIT.count);
    try {
      const written = await updateStatus(api, nodeReboots, object, { ...object.status, agent });
      this.#cache.remember(written);
      return written;
    } catch (error) {
      // The watch may be the thing that is behind, or broken.
      const newer = isConflict(error) && (await api.get(nodeReboots, object.metadata, { signal: this.#signal }));
      if (newer) this.#cache.remember(newer);
      throw error;
    }
  }

  #writePauseMs(): number {
    const oldest = this.#writeTimes.at(-WRITE_LIMIT.count) ?? -Infinity;
    return oldest + WRITE_LIMIT.perMs - this.#ports.clock.monotonic();
  }

  #logRefusal({ id }: Order, refusal: string): void {
    if (this.#lastRefusal !== id + refusal) this.#ports.log.warn({ order: id }, `will not claim an order: ${refusal}`);
    this.#lastRefusal = id + refusal;
  }
}

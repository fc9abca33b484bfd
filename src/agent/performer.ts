import type { Claim } from '../api/agent-report.js';
import type { Order } from '../api/node-reboot.js';
import { childController } from '../utils/abort.js';
import { messageOf } from '../utils/errors.js';
import { askIfBusy, whyBusy } from './busy.js';
import type { Checker } from './checker.js';
import { forbiddenUnit, INTERRUPTED, isReboot, unitsOf } from './order-rules.js';
import { type AgentPorts, type AgentSettings, HostBusyError, type Journal } from './ports.js';
import { type Finding, reportText } from './report.js';

type Result = Pick<Claim, 'result' | 'message' | 'deferred'>;

interface Task {
  readonly order: Order;
  readonly finding: Finding;
  readonly stop: AbortController;
}

interface PerformerContext {
  readonly checker: Checker;
  readonly signal: AbortSignal;
  readonly onChange: () => void;
}

function failed(cause: string): Result {
  return { result: 'Failed', message: reportText(cause) };
}

/** To a controller that does not know `deferred`, this is a failure, after which it repeats nothing by itself. */
function deferred(cause: string): Result {
  return { ...failed(cause), deferred: true };
}

/** Carries out one order at a time, and keeps the journal that stops it from doing so twice. */
export class Performer {
  readonly #settings: AgentSettings;
  readonly #ports: AgentPorts;
  readonly #context: PerformerContext;
  #journal: Journal | undefined;
  #task: Task | undefined;
  #ended = Promise.resolve();

  constructor(settings: AgentSettings, ports: AgentPorts, context: PerformerContext) {
    this.#settings = settings;
    this.#ports = ports;
    this.#context = context;
  }

  get journal(): Journal | undefined {
    return this.#journal;
  }

  get busy(): boolean {
    return this.#task !== undefined;
  }

  /** While lesser actions run, the report stays as it was, so that their result and what is left come in one write. */
  get frozenFinding(): Finding | undefined {
    return this.#task && !isReboot(this.#task.order) ? this.#task.finding : undefined;
  }

  async load(): Promise<void> {
    try {
      const journal = await this.#ports.journal.load();
      const interrupted = journal?.begun && !journal.reboot && !journal.claim.result;
      this.#journal = interrupted ? { ...journal, claim: { ...journal.claim, ...failed(INTERRUPTED) } } : journal;
    } catch (error) {
      this.#ports.log.warn(
        { error: messageOf(error) },
        'cannot read the last order from --state-dir, so the agent will not resume it',
      );
    }
  }

  /** Stores that we are about to claim the order. Undefined if that cannot be stored, and so the order has failed. */
  async prepare(order: Order): Promise<Claim | undefined> {
    // An earlier attempt at the claim may still land, so its token stays.
    if (this.#journal?.claim.orderId === order.id) return this.#journal.claim;
    const claim = {
      orderId: order.id,
      token: this.#ports.newId(),
      checksUnits: unitsOf(order).length > 0 || undefined,
    };
    const journal = { claim, reboot: isReboot(order), begun: false };
    return (await this.#saveOrFail(journal)) ? journal.claim : undefined;
  }

  /** The prepared order is claimed, but will never begin. */
  giveUp(result: Result): Promise<void> {
    return this.#finish(result);
  }

  /** Begins the prepared order, whose claim is stored in the API server. It goes on after this has resolved. */
  async begin(order: Order, finding: Finding): Promise<void> {
    const { signal, onChange } = this.#context;
    if (!this.#journal || signal.aborted || !(await this.#saveOrFail({ ...this.#journal, begun: true }))) return;
    this.#ports.log.info({ order: order.id, actions: order.actions }, 'carrying out an order');
    const task = { order, finding, stop: childController(signal) };
    this.#task = task;
    this.#ended = this.#carryOut(task).then(async (result) => {
      await this.#finish(result);
      task.stop.abort();
      onChange();
    });
  }

  /** Stops waiting for an order that another has replaced. */
  yieldTo(order: Order): void {
    if (this.#task && this.#task.order.id !== order.id) this.#task.stop.abort();
  }

  ended(): Promise<void> {
    return this.#ended;
  }

  async #carryOut(task: Task): Promise<Result> {
    // The claim and the journal took time, in which a package manager may have started.
    const busy = whyBusy(await askIfBusy(this.#ports.host));
    if (busy !== undefined) return deferred(busy);
    return isReboot(task.order) ? this.#reboot(task) : this.#apply(task);
  }

  async #reboot({ stop }: Task): Promise<Result> {
    try {
      const cause = await this.#ports.host.reboot(stop.signal);
      return cause === undefined ? {} : failed(cause);
    } catch (error) {
      if (error instanceof HostBusyError) return deferred(error.message);
      this.#ports.log.error({ error: messageOf(error) }, 'cannot tell whether the node is rebooting');
      return {};
    }
  }

  async #apply({ order, finding, stop }: Task): Promise<Result> {
    const { checker } = this.#context;
    const forbidden = forbiddenUnit(order, this.#settings.allowedUnits);
    if (forbidden !== undefined) return failed(`${forbidden} is not in this agent's --allow-unit`);
    try {
      for (const action of order.actions) {
        stop.signal.throwIfAborted();
        await this.#ports.host.apply(action, stop.signal);
      }
      await this.#ports.host.watchUnits(unitsOf(order), 'actions', stop.signal);
      if (finding.need && !order.repair) await checker.markApplied(finding.need, order.actions);
      return { result: 'Succeeded' };
    } catch (error) {
      return failed(stop.signal.aborted ? INTERRUPTED : messageOf(error));
    } finally {
      await checker.fresh();
    }
  }

  async #finish(result: Result): Promise<void> {
    if (!this.#journal) return;
    const { log, journal: store } = this.#ports;
    const journal = { ...this.#journal, begun: true, claim: { ...this.#journal.claim, ...result } };
    const hasFailed = result.result === 'Failed' && !result.deferred;
    if (result.result) log[hasFailed ? 'error' : 'info'](journal.claim, 'the order has ended');
    await store
      .save(journal)
      .catch((error: unknown) => log.warn({ error: messageOf(error) }, "cannot store the order's result"));
    this.#journal = journal;
    this.#task = undefined;
  }

  async #saveOrFail(journal: Journal): Promise<boolean> {
    try {
      await this.#ports.journal.save(journal);
      this.#journal = journal;
      return true;
    } catch (error) {
      this.#journal = { ...journal, begun: true, claim: { ...journal.claim, ...failed(messageOf(error)) } };
      this.#ports.log.error(this.#journal.claim, 'cannot store the order, so the agent will not carry it out');
      return false;
    }
  }
}

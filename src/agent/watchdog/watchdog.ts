import type { NodeReboot, NodeRebootStatus } from '../../api/node-reboot.js';
import { nodeReboots } from '../../api/reboot-resources.js';
import { bootName, orderOfBoot } from '../../api/watchdog-state.js';
import type { Arming, WatchdogReport } from '../../api/watchdog.js';
import { type Facts, next, termsToObey } from '../../decisions/watchdog/arming.js';
import { isConflict } from '../../kube/api-error.js';
import { Cache } from '../../kube/cache.js';
import { list } from '../../kube/list.js';
import { updateStatus } from '../../kube/updates.js';
import { type Result, WorkQueue } from '../../kube/work-queue.js';
import { childController } from '../../utils/abort.js';
import { sleep } from '../../utils/clock.js';
import { SECOND } from '../../utils/duration.js';
import { messageOf } from '../../utils/errors.js';
import { sameJson } from '../../utils/merge-patch.js';
import { Asker } from './asker.js';
import { Feeder, INSPECT_AGAIN_MS } from './feeder.js';
import type { WatchdogPorts, WatchdogSettings } from './ports.js';
import { Witness } from './witness.js';

const FEED_EVERY_MS = SECOND;
const ASK_EVERY_FEEDS = 2;
/** After three rounds of questions in vain, the API server is asked too. */
const READ_AFTER_MS = 6.5 * SECOND;
const READ_TIMEOUT_MS = 5 * SECOND;
/** Two agents that were given one node name would overwrite each other as fast as they could. */
const PAUSE_AFTER_WRITES_MS = 500;
const MAX_STEPS = 10;

/** An agent's part in fencing with a watchdog: it keeps `status.agent.watchdog` true, feeds, and is a witness. */
export class Watchdog {
  readonly #settings: WatchdogSettings;
  readonly #ports: WatchdogPorts;
  readonly #stopping: AbortSignal;
  readonly #life = childController();
  readonly #instance: string;
  readonly #startedAt: number;
  readonly #cache: Cache<NodeReboot>;
  readonly #queue: WorkQueue;
  readonly #witness: Witness;
  readonly #asker: Asker;
  readonly #feeder: Feeder | undefined;
  #firstVersion: string | undefined;
  #isSettled = false;
  /** A write of ours whose outcome is unknown. It can land only for as long as the object has this version. */
  #doubt: { readonly version: string; readonly report: WatchdogReport } | undefined;
  #terms: readonly Arming[] = [];
  #isReading = false;

  /** After `stopping` has aborted, it goes on until the watchdog is disarmed. */
  constructor(settings: WatchdogSettings, ports: WatchdogPorts, stopping: AbortSignal) {
    const { nodeName, bootId, address } = settings;
    this.#settings = settings;
    this.#ports = ports;
    this.#stopping = stopping;
    this.#instance = ports.newId();
    this.#startedAt = ports.clock.monotonic();
    this.#witness = new Witness(address, ports);
    this.#feeder = ports.device && new Feeder(ports.device, ports);
    this.#asker = new Asker(bootName(nodeName, bootId), ports, (sentAt) => this.#feeder?.permit(sentAt));
    this.#cache = new Cache({ resource: nodeReboots, query: { fieldSelector: `metadata.name=${nodeName}` } }, ports);
    const reconcile = (key: string): Promise<Result> => (key === 'refuse' ? this.#refuse() : this.#reconcile());
    this.#queue = new WorkQueue(
      { name: 'watchdog', workers: 2, reconcile, maxBackoffMs: 5 * SECOND },
      { ...ports, signal: this.#life.signal },
    );
  }

  async run(): Promise<void> {
    this.#cache.onChange((_key, object) => {
      this.#lookForOrder(object);
      this.#queue.add('refuse');
    });
    this.#stopping.addEventListener('abort', () => this.#queue.add('report'));
    this.#queue.add('refuse');
    this.#queue.add('report');
    await Promise.all([this.#cache.run(this.#life.signal), this.#queue.run(), this.#keepFeeding()]);
  }

  get #cached(): NodeRebootStatus | undefined {
    return this.#cache.get(this.#settings.nodeName)?.status;
  }

  #facts(status: NodeRebootStatus | undefined): Facts {
    const { witness, witnessError } =
      this.#witness.report(status?.watchdog?.refuse ?? []) ?? status?.agent?.watchdog ?? {};
    return {
      own: { bootId: this.#settings.bootId, instance: this.#instance, witness, witnessError },
      ...{ status, device: this.#feeder?.state, isOrdered: this.#feeder?.isOrdered ?? false },
      ...{ isStopping: this.#stopping.aborted, isSettled: this.#isSettled, inDoubt: this.#doubt?.report },
      ...{ uptimeMs: this.#ports.clock.monotonic() - this.#startedAt, silenceMs: this.#asker.silenceMs() },
    };
  }

  /** Nothing in this loop waits for anything but the clock. */
  async #keepFeeding(): Promise<void> {
    const feeder = this.#feeder;
    let lastStep: unknown;
    for (let count = 0; feeder && !this.#life.signal.aborted; count++) {
      feeder.feed();
      if (!feeder.isOrdered) {
        if (count % ASK_EVERY_FEEDS === 0) this.#asker.ask(this.#terms, this.#cached?.watchdog?.witnesses ?? []);
        if (feeder.state.kind === 'Held' && feeder.permitAgeMs >= READ_AFTER_MS) void this.#readForPermit();
        // What is due also depends on which witnesses answer.
        const step = next(this.#facts(this.#cached));
        if (!sameJson(step, lastStep)) this.#queue.add('report');
        lastStep = step;
      }
      await sleep(this.#ports.clock, FEED_EVERY_MS, this.#life.signal);
    }
  }

  async #readForPermit(): Promise<void> {
    if (this.#isReading) return;
    this.#isReading = true;
    await this.#read().catch((error: unknown) => {
      this.#ports.log.warn({ error: messageOf(error) }, 'too few witnesses answer, and the API server gives no permit');
    });
    this.#isReading = false;
  }

  /** A list, because the 404 of a get can also come from an API server that does not know the kind just now. */
  async #read(): Promise<NodeReboot | undefined> {
    const { api, clock } = this.#ports;
    const query = { fieldSelector: `metadata.name=${this.#settings.nodeName}` };
    const sentAt = clock.monotonic();
    const [object] = await list(api, nodeReboots, query, { signal: this.#life.signal, timeoutMs: READ_TIMEOUT_MS });
    this.#lookForOrder(object);
    this.#feeder?.permit(sentAt);
    return object;
  }

  #lookForOrder(object: NodeReboot | undefined): void {
    if (orderOfBoot(object?.status, this.#settings.bootId)) this.#feeder?.obeyOrder();
  }

  async #refuse(): Promise<Result> {
    // The report need not wait for a slow disk.
    this.#queue.add('report');
    await this.#witness.refuse(this.#cached?.watchdog?.refuse ?? []).finally(() => this.#queue.add('report'));
    return {};
  }

  async #reconcile(): Promise<Result> {
    const { clock } = this.#ports;
    const feeder = this.#feeder;
    try {
      const isDue = (): boolean => next(this.#facts(this.#cached)).kind !== 'rest';
      if (feeder?.state.kind === 'Unfit' || isDue()) await feeder?.inspectIfDue();
      if (isDue()) await this.#advance();
      return feeder?.state.kind === 'Unfit' ? { requeueAt: clock.now() + INSPECT_AGAIN_MS } : {};
    } finally {
      const mustStay = feeder?.state.kind === 'Held' || (feeder?.state.kind === 'Running' && !feeder.isOrdered);
      if (this.#stopping.aborted && !mustStay) this.#life.abort();
    }
  }

  /** Takes in a consistent view, which is never older than the one before. */
  #settle(object: NodeReboot | undefined): NodeReboot | undefined {
    const version = object?.metadata.resourceVersion ?? '';
    this.#firstVersion ??= version;
    // No process writes to an object with no report, so no write can be on its way to this one.
    this.#isSettled ||= version !== this.#firstVersion || !object?.status?.agent;
    if (this.#doubt?.version !== version) this.#doubt = undefined;
    this.#lookForOrder(object);
    this.#terms = termsToObey(this.#facts(object?.status));
    if (object) this.#cache.remember(object);
    return object;
  }

  async #advance(): Promise<void> {
    let object = this.#settle(await this.#read());
    // With the device open and no terms, only the API server gives permits. That is no state to pause in.
    const isExposed = (): boolean => this.#feeder?.state.kind === 'Held' && this.#terms.length === 0;
    for (let count = 0; count < MAX_STEPS || isExposed(); count++) {
      const step = next(this.#facts(object?.status));
      if (step.kind === 'rest') break;
      if (step.kind === 'open') this.#feeder?.open();
      if (step.kind === 'disarm') this.#feeder?.disarm();
      if (step.kind === 'write' && object) object = this.#settle(await this.#write(object, step.report));
    }
    await sleep(this.#ports.clock, PAUSE_AFTER_WRITES_MS, this.#stopping);
  }

  async #write(object: NodeReboot, watchdog: WatchdogReport): Promise<NodeReboot | undefined> {
    const { api, log } = this.#ports;
    const { status, metadata } = object;
    if (!status?.agent) return object;
    this.#doubt = { version: metadata.resourceVersion, report: watchdog };
    this.#terms = termsToObey(this.#facts(status));
    try {
      const written = await updateStatus(api, nodeReboots, object, { ...status, agent: { ...status.agent, watchdog } });
      if (!written.status?.agent?.watchdog)
        throw new Error("the CRD has no status.agent.watchdog. Apply rekindle's CRDs");
      const { state, cause, arming } = watchdog;
      if (state !== status.agent.watchdog?.state || !sameJson(cause, status.agent.watchdog?.cause)) {
        log.info(
          { state, cause: cause?.message, witnesses: arming?.witnesses.map(({ node }) => node) },
          "the watchdog's state has changed",
        );
      }
      return written;
    } catch (error) {
      if (!isConflict(error)) throw error;
      return this.#read();
    }
  }
}

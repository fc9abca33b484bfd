import { disruptionRecords, nodeLabelValue, RecordAnnotation, RecordLabel } from '../../api/record-vocabulary.js';
import type { NamedRecord } from '../../decisions/records/record.js';
import { hasStatus, isConflict, isNotFound } from '../../kube/api-error.js';
import type { KubeApi } from '../../kube/api.js';
import { childController, untilAborted } from '../../utils/abort.js';
import { backoff } from '../../utils/backoff.js';
import { type Cancel, sleep } from '../../utils/clock.js';
import { MINUTE, SECOND } from '../../utils/duration.js';
import { messageOf } from '../../utils/errors.js';
import { Counter, Gauge } from '../../utils/metrics.js';
import type { Environment } from '../context.js';

export const MAX_WAITING = 1000;
const MAX_REMEMBERED = 2 * MAX_WAITING;
const TIMEOUT_MS = 5 * SECOND;
/** How long an object that is being deleted is kept for its record, unless the API server refuses records outright. */
const LONGEST_HOLD_MS = MINUTE;

interface Entry {
  readonly record: NamedRecord;
  /** A request has failed in a way that leaves open whether it was stored. */
  isInDoubt?: boolean;
  isReported?: boolean;
  /** Monotonic. */
  heldSince?: number;
}

export function describeFailure(error: unknown): string {
  return isNotFound(error)
    ? `the cluster does not know ${disruptionRecords.plural}: install the CRDs`
    : messageOf(error);
}

/**
 * Creates records one at a time, and tries again until it can. Nobody waits for its requests. It lasts as long as the
 * process: a second try from a former leader does no harm, and that may be the only one who still has the record.
 */
export class RecordWriter {
  readonly #api: KubeApi;
  readonly #environment: Environment;
  readonly #id: string;
  readonly #waiting = new Map<string, Entry>();
  /** Forgetting one costs only a request that is refused. */
  readonly #written = new Set<string>();
  readonly #listeners = new Set<(record: NamedRecord) => void>();
  readonly #results: Counter<'result'>;
  readonly #unwritten: Gauge;
  #failure: { readonly message: string; readonly isRefusal: boolean } | undefined;
  #wake = childController();

  constructor(api: KubeApi, environment: Environment) {
    this.#api = api;
    this.#environment = environment;
    this.#id = environment.newId();
    const registers = [environment.registry];
    this.#results = new Counter({
      name: 'rekindle_records_total',
      help: 'DisruptionRecords that were written, or lost because too many were waiting.',
      labelNames: ['result'],
      registers,
    });
    for (const result of ['written', 'lost']) this.#results.inc({ result }, 0);
    const help = 'DisruptionRecords that this replica has yet to write.';
    this.#unwritten = new Gauge({ name: 'rekindle_records_unwritten', help, registers });
  }

  isWritten(name: string): boolean {
    return this.#written.has(name);
  }

  /** False if there is no room. The caller then keeps it, and offers it again. */
  offer(record: NamedRecord): boolean {
    if (this.#environment.dryRun || this.#written.has(record.name) || this.#waiting.has(record.name)) return true;
    if (this.#waiting.size >= MAX_WAITING) return false;
    this.#waiting.set(record.name, { record });
    this.#unwritten.set(this.#waiting.size);
    this.#reportWaiting();
    this.#wake.abort();
    return true;
  }

  /** For a record that is stored nowhere else from now on. */
  takeOver(record: NamedRecord): void {
    if (this.offer(record)) return;
    this.#results.inc({ result: 'lost' });
    this.#environment.log.error({ record: record.name, ...record.spec }, 'a record is lost: too many are waiting');
  }

  /** Whether the object that holds this record must not go yet. */
  mustKeep(record: NamedRecord): boolean {
    const isAccepted = this.offer(record);
    const entry = this.#waiting.get(record.name);
    if (!isAccepted) return this.#failure === undefined;
    if (!entry || this.#failure?.isRefusal) return false;
    const now = this.#environment.clock.monotonic();
    entry.heldSince ??= now;
    return now - entry.heldSince < LONGEST_HOLD_MS;
  }

  /** Call it as a term begins. An outage that ended the last one must not count against what is being kept. */
  follow(listener: (written: NamedRecord) => void): Cancel {
    for (const entry of this.#waiting.values()) entry.heldSince = undefined;
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** After the signal it still writes what it has, up to the first failure. */
  async run(signal: AbortSignal): Promise<void> {
    for (let failures = 0; !signal.aborted || (this.#waiting.size > 0 && failures === 0);) {
      const [entry] = this.#waiting.values();
      if (entry) {
        failures = (await this.#attempt(entry)) ? 0 : failures + 1;
        if (failures > 0) await sleep(this.#environment.clock, backoff(failures, 200, 10 * SECOND), signal);
      } else {
        this.#wake = childController(signal);
        await untilAborted(this.#wake.signal);
      }
    }
  }

  async #attempt(entry: Entry): Promise<boolean> {
    const { name } = entry.record;
    try {
      this.#finish(entry.record, await this.#create(entry));
      return true;
    } catch (error) {
      const isRefusal = hasStatus(error, 400, 403, 404, 422);
      entry.isInDoubt ||= !isRefusal;
      this.#failure = { message: describeFailure(error), isRefusal };
      // To the back, so that one record that is refused does not stop the others.
      this.#waiting.delete(name);
      this.#waiting.set(name, entry);
      this.#reportWaiting();
      return false;
    }
  }

  /** Whether it was this process that created it. That one logs it, so that there is one line for each record. */
  async #create({ record: { name, spec }, isInDoubt }: Entry): Promise<boolean> {
    const labels = {
      [RecordLabel.node]: nodeLabelValue(spec.nodeName),
      [RecordLabel.type]: spec.type,
      [RecordLabel.trigger]: spec.trigger,
      [RecordLabel.outcome]: spec.outcome,
    };
    const metadata = { name, labels, annotations: { [RecordAnnotation.writer]: this.#id } };
    try {
      await this.#api.create(disruptionRecords, { metadata, spec }, { timeoutMs: TIMEOUT_MS });
      return true;
    } catch (error) {
      if (!isConflict(error)) throw error;
    }
    if (!isInDoubt) return false;
    const query = { fieldSelector: `metadata.name=${name}`, metadataOnly: true };
    const { items } = await this.#api.listPage(disruptionRecords, query, { timeoutMs: TIMEOUT_MS });
    return items[0]?.metadata.annotations?.[RecordAnnotation.writer] === this.#id;
  }

  #finish(record: NamedRecord, isOurs: boolean): void {
    this.#failure = undefined;
    this.#waiting.delete(record.name);
    this.#unwritten.set(this.#waiting.size);
    this.#written.add(record.name);
    const [oldest] = this.#written;
    if (oldest !== undefined && this.#written.size > MAX_REMEMBERED) this.#written.delete(oldest);
    if (isOurs) {
      this.#environment.log.info({ record: record.name, ...record.spec }, 'recorded a disruption');
      this.#results.inc({ result: 'written' });
    }
    for (const listener of this.#listeners) listener(record);
  }

  /** In full and once each, since the log may be all that is left of them. */
  #reportWaiting(): void {
    if (!this.#failure) return;
    for (const entry of this.#waiting.values()) {
      if (entry.isReported) continue;
      entry.isReported = true;
      const fields = { record: entry.record.name, error: this.#failure.message, ...entry.record.spec };
      this.#environment.log.warn(fields, 'cannot write a record; retrying');
    }
  }
}

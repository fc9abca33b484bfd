import pLimit from 'p-limit';
import { disruptionRecords } from '../../api/record-vocabulary.js';
import {
  type Census,
  isOverfull,
  NO_RECORDS,
  PRUNE_BATCH,
  type RecordLimits,
  toPrune,
  withPage,
} from '../../decisions/records/pruning.js';
import type { KubeApi, PageQuery } from '../../kube/api.js';
import type { Result } from '../../kube/work-queue.js';
import { HOUR, MINUTE } from '../../utils/duration.js';
import type { Gauge } from '../../utils/metrics.js';
import type { Environment } from '../context.js';
import { describeFailure } from './writer.js';

const PAGE_SIZE = 250;
const PARALLEL_DELETIONS = 4;

interface PrunerPorts extends Pick<Environment, 'clock' | 'log' | 'dryRun'> {
  readonly api: KubeApi;
  readonly limits: RecordLimits;
  readonly failing: Gauge;
  readonly stored: Gauge;
}

/** Deletes the oldest records. It reads only their metadata, a page at a time, and keeps none of it. */
export class Pruner {
  readonly #ports: PrunerPorts;
  #count = 0;
  #problem: string | undefined;

  constructor(ports: PrunerPorts) {
    this.#ports = ports;
  }

  /** Whether a pass is due now that there is one more. */
  noteWritten(): boolean {
    return isOverfull(++this.#count, this.#ports.limits);
  }

  async run(signal: AbortSignal): Promise<Result> {
    const { clock, log, failing } = this.#ports;
    try {
      const deleted = await this.#prune();
      this.#problem = undefined;
      failing.set(0);
      return { requeueAt: clock.now() + (deleted === PRUNE_BATCH ? 0 : HOUR) };
    } catch (error) {
      signal.throwIfAborted();
      const problem = describeFailure(error);
      if (problem !== this.#problem) log.warn({ error: problem }, 'cannot prune the records; retrying');
      this.#problem = problem;
      failing.set(1);
      return { requeueAt: clock.now() + MINUTE };
    }
  }

  async #census(): Promise<Census> {
    let [census, token]: [Census, string | undefined] = [NO_RECORDS, undefined];
    do {
      const query: PageQuery = { metadataOnly: true, limit: PAGE_SIZE, continue: token };
      const { items, continue: next } = await this.#ports.api.listPage(disruptionRecords, query);
      census = withPage(
        census,
        items.map(({ metadata }) => metadata),
      );
      token = next;
    } while (token);
    return census;
  }

  async #prune(): Promise<number> {
    const { api, clock, log, limits, dryRun } = this.#ports;
    // What is written during the pass is added as it comes. To count one twice only brings the next pass forward.
    this.#count = 0;
    const census = await this.#census();
    const { expired, surplus } = toPrune(census, limits, clock.now());
    const due = dryRun ? [] : [...expired, ...surplus];
    await pLimit(PARALLEL_DELETIONS).map(due, ({ name, uid }) => api.delete(disruptionRecords, { name }, { uid }));
    this.#count += census.count - due.length;
    this.#ports.stored.set(this.#count);
    if (due.length === 0) return 0;
    if (expired.length > 0) log.info({ count: expired.length }, 'deleted records past --record-retention');
    if (surplus.length > 0) log.warn({ count: surplus.length }, 'deleted records early, to keep to --max-records');
    return due.length;
  }
}

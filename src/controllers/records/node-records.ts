import type { MaintenanceRequest } from '../../api/maintenance-request.js';
import type { NodeReboot, NodeRebootStatus } from '../../api/node-reboot.js';
import type { Facts } from '../../decisions/reboot/next.js';
import { unwrittenRecords } from '../../decisions/records/record.js';
import type { Cache } from '../../kube/cache.js';
import type { Environment, Leading } from '../context.js';
import { maintenanceRequestSource } from '../maintenance/sources.js';
import type { RecordWriter } from './writer.js';

/** What the reboot controller needs, for one term, to keep a node's records in its NodeReboot. */
export class NodeRecords {
  readonly #writer: RecordWriter;
  readonly #log: Environment['log'];
  readonly #requests: Cache<MaintenanceRequest>;
  #isDropped = false;

  constructor(writer: RecordWriter, { log }: Environment, leading: Leading) {
    this.#writer = writer;
    this.#log = log;
    this.#requests = leading.cache(maintenanceRequestSource);
  }

  observe(reboot: NodeReboot): Pick<Facts, 'recordKeeping' | 'awaitsRecords' | 'managedFields' | 'requests'> {
    return {
      recordKeeping: this.#isDropped ? 'Dropped' : 'Stored',
      awaitsRecords: this.mustKeep(reboot),
      managedFields: reboot.metadata.managedFields,
      requests: reboot.status?.maintenance?.requests.flatMap((name) => this.#requests.get(name) ?? []),
    };
  }

  mustKeep({ status }: NodeReboot): boolean {
    return unwrittenRecords(status).filter((record) => this.#writer.mustKeep(record)).length > 0;
  }

  /** The CRD of an earlier release drops `status.records`. */
  noteStored(wanted: NodeRebootStatus, stored: NodeReboot): void {
    if (!wanted.records?.boot && !wanted.records?.unwritten) return;
    const isDropped = stored.status?.records === undefined;
    if (isDropped) for (const record of unwrittenRecords(wanted)) this.#writer.takeOver(record);
    if (isDropped && !this.#isDropped) {
      this.#log.warn(
        {},
        "the NodeReboot CRD has no status.records, so records are incomplete: apply this release's CRDs",
      );
    }
    this.#isDropped = isDropped;
  }
}

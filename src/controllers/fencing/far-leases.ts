import { FAR_LEASE_NAME } from '../../api/fencing-vocabulary.js';
import type { FarLease } from '../../decisions/fencing/effects.js';
import type { KubeApi } from '../../kube/api.js';
import { leases } from '../../kube/lease.js';
import { list } from '../../kube/list.js';
import { lastWriteAt } from '../../kube/managed-fields.js';
import type { Clock } from '../../utils/clock.js';
import { SECOND } from '../../utils/duration.js';
import { SharedReads } from '../../utils/shared-reads.js';

/** Reads the leader Leases of fence-agents-remediation, and remembers since when each has been as it is. */
export class FarLeases {
  readonly #api: KubeApi;
  readonly #clock: Clock;
  readonly #reads = new SharedReads<FarLease[]>();
  /** By resource version. */
  #firstSeenAt = new Map<string, number>();

  constructor(api: KubeApi, clock: Clock) {
    this.#api = api;
    this.#clock = clock;
  }

  /** A rack's fences share one request. */
  read(): Promise<FarLease[]> {
    return this.#reads.read('', () => this.#read());
  }

  async #read(): Promise<FarLease[]> {
    const askedAt = this.#clock.monotonic();
    const found = await list(this.#api, leases, { fieldSelector: `metadata.name=${FAR_LEASE_NAME}` });
    const held = found.filter(({ spec }) => spec?.holderIdentity);
    const seenAt = (version: string): number => this.#firstSeenAt.get(version) ?? this.#clock.monotonic();
    this.#firstSeenAt = new Map(
      held.map(({ metadata }) => [metadata.resourceVersion, seenAt(metadata.resourceVersion)]),
    );
    return held.map(({ metadata, spec }) => ({
      namespace: metadata.namespace,
      name: metadata.name,
      durationMs: (spec?.leaseDurationSeconds ?? 0) * SECOND,
      unchangedForMs: Math.max(0, askedAt - seenAt(metadata.resourceVersion)),
      storedAt: lastWriteAt(metadata),
    }));
  }
}

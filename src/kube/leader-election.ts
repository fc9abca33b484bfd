import { childController } from '../utils/abort.js';
import { type Clock, sleep } from '../utils/clock.js';
import { SECOND } from '../utils/duration.js';
import { messageOf } from '../utils/errors.js';
import type { ObjectRef } from '../utils/kube-object.js';
import type { Logger } from '../utils/logger.js';
import type { MergePatch } from '../utils/merge-patch.js';
import { toMicroTimestamp } from '../utils/timestamp.js';
import type { CallOptions, KubeApi } from './api.js';
import { hasStatus, isConflict } from './api-error.js';
import { type Lease, leases } from './lease.js';

/** One spell as the leader. */
export interface Term {
  readonly signal: AbortSignal;
  /** Throws if the term is over. Call it just before an effect: after a pause of the process, timers come too late. */
  assertLeading(): void;
  /** Asks a standby on another node to take over; the term ends if one answers. The request stands for 30 s. */
  requestHandOver(): void;
}

export interface ElectionTiming {
  readonly leaseDurationMs: number;
  /** The term ends if no renewal has succeeded for this long. Must be less than the lease duration. */
  readonly renewDeadlineMs: number;
  readonly retryPeriodMs: number;
}

interface ElectionOptions extends ElectionTiming {
  readonly api: KubeApi;
  readonly clock: Clock;
  readonly log: Logger;
  readonly lease: ObjectRef;
  readonly identity: string;
  /** The node that this candidate runs on. */
  readonly place?: string;
}

const HAND_OVER_FROM = 'rekindle.dev/hand-over-from';
const SUCCESSOR = 'rekindle.dev/successor';
const HAND_OVER_REQUEST_MS = 30 * SECOND;

/** The term of a process that was told that it is the only one. */
export function unelectedTerm(signal: AbortSignal): Term {
  return { signal, assertLeading: () => signal.throwIfAborted(), requestHandOver: () => undefined };
}

export class LeaderElection {
  readonly #options: ElectionOptions;
  /** Expiry is judged by how long we have seen no renewal, never by comparing two machines' clocks. */
  #observed = { record: '', at: 0 };
  /** The highest `leaseTransitions` that we have seen. */
  #transitions = 0;
  #handOverUntil = -Infinity;
  #lastProblem: string | undefined;

  constructor(options: ElectionOptions) {
    this.#options = options;
  }

  /** Calls `lead` for each term that is won, until the signal aborts. `lead` must resolve once its term has ended. */
  async run(signal: AbortSignal, lead: (term: Term) => Promise<void>): Promise<void> {
    const { clock, retryPeriodMs } = this.#options;
    while (!signal.aborted) {
      const askedAt = clock.monotonic();
      const lease = await this.#campaign(signal);
      if (lease) await this.#serve(lease, askedAt, signal, lead);
      await sleep(clock, retryPeriodMs, signal);
    }
  }

  async #campaign(signal: AbortSignal): Promise<Lease | undefined> {
    try {
      const lease = await this.#tryAcquire(this.#callOptions(signal));
      this.#lastProblem = undefined;
      return lease;
    } catch (error) {
      const problem = messageOf(error);
      const isNews = !signal.aborted && !isConflict(error) && problem !== this.#lastProblem;
      if (isNews) this.#options.log.warn({ error: problem }, 'cannot campaign; retrying');
      this.#lastProblem = problem;
      return undefined;
    }
  }

  async #tryAcquire(call: CallOptions): Promise<Lease | undefined> {
    const { api, clock, identity, leaseDurationMs } = this.#options;
    const lease = await api.get(leases, this.#options.lease, call);
    const time = toMicroTimestamp(clock.now());
    const leaseDurationSeconds = Math.ceil(leaseDurationMs / SECOND);
    const spec = { holderIdentity: identity, leaseDurationSeconds, acquireTime: time, renewTime: time };
    if (!lease) {
      // Someone deleted it, and its holder may not know yet.
      if (this.#observed.record && !this.#unchangedFor('deleted', leaseDurationMs)) return undefined;
      return api.create(leases, { metadata: this.#options.lease, spec }, call);
    }
    if (!this.#mayTake(lease)) {
      if (this.#shouldOffer(lease)) await this.#write(lease, { [SUCCESSOR]: identity }, {}, call);
      return undefined;
    }
    const leaseTransitions = (lease.spec?.leaseTransitions ?? 0) + 1;
    return this.#write(lease, { [HAND_OVER_FROM]: null, [SUCCESSOR]: null }, { ...spec, leaseTransitions }, call);
  }

  #mayTake({ metadata, spec = {} }: Lease): boolean {
    const { identity, place, leaseDurationMs } = this.#options;
    const durationMs = spec.leaseDurationSeconds ? spec.leaseDurationSeconds * SECOND : leaseDurationMs;
    const expired = this.#unchangedFor(`${spec.holderIdentity ?? ''} ${spec.renewTime ?? ''}`, durationMs);
    // A restored Lease may be free or name us, while a later leader is still at work.
    if ((spec.leaseTransitions ?? 0) < this.#transitions) return expired;
    this.#transitions = spec.leaseTransitions ?? 0;
    if (spec.holderIdentity) return expired || spec.holderIdentity === identity;
    const leftForAnother = metadata.annotations?.[HAND_OVER_FROM] === (place ?? identity);
    return expired || !leftForAnother;
  }

  #shouldOffer({ metadata: { annotations = {} } }: Lease): boolean {
    const from = annotations[HAND_OVER_FROM];
    return from !== undefined && from !== this.#options.place && !annotations[SUCCESSOR];
  }

  #unchangedFor(record: string, durationMs: number): boolean {
    const now = this.#options.clock.monotonic();
    if (record !== this.#observed.record) this.#observed = { record, at: now };
    return now - this.#observed.at >= durationMs;
  }

  async #serve(won: Lease, askedAt: number, signal: AbortSignal, lead: (term: Term) => Promise<void>): Promise<void> {
    const { clock, log, identity, renewDeadlineMs, retryPeriodMs } = this.#options;
    const end = childController(signal);
    const lapse = (): void => end.abort(new Error('the leader Lease was not renewed in time'));
    // Counted from before the request: the others start counting no earlier than that.
    let deadline = askedAt + renewDeadlineMs;
    let cancelTimer = clock.after(deadline - clock.monotonic(), lapse);
    const isOver = (): boolean => {
      if (clock.monotonic() >= deadline) lapse();
      return end.signal.aborted;
    };
    const term: Term = {
      signal: end.signal,
      assertLeading: () => {
        if (isOver()) end.signal.throwIfAborted();
      },
      requestHandOver: () => (this.#handOverUntil = clock.monotonic() + HAND_OVER_REQUEST_MS),
    };
    this.#handOverUntil = -Infinity;
    this.#observed = { record: 'ours', at: askedAt };
    this.#transitions = won.spec?.leaseTransitions ?? 0;
    log.info({ identity }, 'became the leader');
    const [work] = await Promise.allSettled([
      lead(term).finally(() => end.abort(new Error('the controllers stopped'))),
      (async (): Promise<void> => {
        let lease = won;
        for (;;) {
          await sleep(clock, retryPeriodMs, end.signal);
          if (isOver()) return;
          const sentAt = clock.monotonic();
          const renewed = await this.#renew(lease, end);
          if (!renewed || isOver()) continue;
          [lease, deadline] = [renewed, sentAt + renewDeadlineMs];
          cancelTimer();
          cancelTimer = clock.after(deadline - clock.monotonic(), lapse);
        }
      })(),
    ]);
    cancelTimer();
    log.info({ identity, cause: messageOf(end.signal.reason) }, 'no longer the leader');
    await this.#release();
    if (work.status === 'rejected') throw work.reason;
  }

  /** Undefined if it did not work. It ends the term if the Lease is no longer ours, or a successor is waiting. */
  async #renew(lease: Lease, end: AbortController): Promise<Lease | undefined> {
    const { api, clock, log, identity, place } = this.#options;
    const call = this.#callOptions(end.signal);
    const leaving = clock.monotonic() < this.#handOverUntil;
    const annotations = { [HAND_OVER_FROM]: leaving ? (place ?? identity) : null, [SUCCESSOR]: null };
    const write = (over: Lease): Promise<Lease> =>
      this.#write(over, annotations, { renewTime: toMicroTimestamp(clock.now()) }, call);
    try {
      return await write(lease).catch(async (error: unknown) => {
        if (!hasStatus(error, 404, 409)) throw error;
        const current = await api.get(leases, lease.metadata, call);
        if (current?.spec?.holderIdentity !== identity) end.abort(new Error('the leader Lease was taken or deleted'));
        // Both times are from our own clock. All that this term remembers may have been undone too.
        else if ((current.spec.renewTime ?? '') < (lease.spec?.renewTime ?? ''))
          end.abort(new Error('the leader Lease went back in time, as after a restore of etcd'));
        else if (leaving && current.metadata.annotations?.[SUCCESSOR])
          end.abort(new Error('handing over to a standby'));
        else return write(current);
        return undefined;
      });
    } catch (error) {
      if (!end.signal.aborted) log.warn({ error: messageOf(error) }, 'cannot renew the leader Lease');
      return undefined;
    }
  }

  /** Lets a standby start at once. Only after our own work has ended. */
  async #release(): Promise<void> {
    const { api, log, identity } = this.#options;
    const call = { timeoutMs: 2 * SECOND };
    try {
      const lease = await api.get(leases, this.#options.lease, call);
      if (lease?.spec?.holderIdentity === identity) await this.#write(lease, {}, { holderIdentity: null }, call);
    } catch (error) {
      log.warn({ error: messageOf(error) }, 'cannot release the leader Lease; it will expire');
    }
  }

  #write({ metadata }: Lease, annotations: MergePatch, spec: MergePatch, call: CallOptions): Promise<Lease> {
    const patch = { metadata: { resourceVersion: metadata.resourceVersion, annotations }, spec };
    return this.#options.api.patch(leases, metadata, patch, call);
  }

  /** Short enough that a second try fits before the renewal deadline. */
  #callOptions(signal: AbortSignal): CallOptions {
    return { signal, timeoutMs: this.#options.renewDeadlineMs * 0.4 };
  }
}

import type { Node } from '../../api/builtin.js';
import { FLEETLOCK_REQUESTER, LockAnnotation, lockName } from '../../api/fleetlock.js';
import { isEnded, openRequestsFor } from '../../api/go-ahead.js';
import type { MaintenanceRequest } from '../../api/maintenance-request.js';
import { maintenanceRequests } from '../../api/maintenance-vocabulary.js';
import { type Annotations, type AskStep, nextAsk, nextSteady } from '../../decisions/fleetlock.js';
import type { KubeApi } from '../../kube/api.js';
import { hasStatus } from '../../kube/api-error.js';
import type { Cache } from '../../kube/cache.js';
import { childController } from '../../utils/abort.js';
import { type Clock, sleep } from '../../utils/clock.js';
import { formatDuration, SECOND } from '../../utils/duration.js';
import { toTimestamp } from '../../utils/timestamp.js';
import { Refusal } from './protocol.js';

/** Each is a connection, in the process that also fences. Further callers are told no at once. */
export const MAX_HELD_CALLS = 1024;
const MAX_ATTEMPTS = 8;
const SUPERSEDED = 'The caller has hung up or called again';

export interface LockSettings {
  /** How long a `pre-reboot` is held open. */
  readonly waitMs: number;
  readonly rebootTimeoutMs: number;
}

interface LockPorts {
  readonly api: KubeApi;
  readonly clock: Clock;
  readonly nodes: Cache<Node>;
  readonly requests: Cache<MaintenanceRequest>;
}

interface HeldCall {
  readonly end: AbortController;
  wake?: AbortController;
}

/** Answers the two calls. All that it knows is in the node's MaintenanceRequest, so any replica can take the next one. */
export class Locks {
  readonly #ports: LockPorts;
  readonly #settings: LockSettings;
  readonly #held = new Map<string, HeldCall>();

  constructor(ports: LockPorts, settings: LockSettings) {
    this.#ports = ports;
    this.#settings = settings;
    ports.requests.onChange((_, now, before) => this.#held.get((now ?? before)?.spec.nodeName ?? '')?.wake?.abort());
    ports.requests.onStateChange(() => this.#held.forEach(({ wake }) => wake?.abort()));
  }

  get heldCalls(): number {
    return this.#held.size;
  }

  /**
   * Returns only if the node may reboot. A client that is told no stays away for five minutes, in which a drained node
   * would hold its slot for nothing, so the call is held open.
   */
  async preReboot(node: string, group: string, signal: AbortSignal): Promise<void> {
    const call: HeldCall = { end: childController(signal) };
    const waitMs = this.#held.size < MAX_HELD_CALLS ? this.#settings.waitMs : 0;
    this.#held.get(node)?.end.abort();
    this.#held.set(node, call);
    try {
      await this.#ask(node, group, call, this.#ports.clock.monotonic() + waitMs);
    } finally {
      call.end.abort();
      if (this.#held.get(node) === call) this.#held.delete(node);
    }
  }

  async steadyState(node: string): Promise<void> {
    const { api, clock, nodes } = this.#ports;
    this.#held.get(node)?.end.abort();
    for (let attempt = 1; ; attempt++) {
      // The client never repeats a call that was answered, so no copy will do.
      const request = await api.get(maintenanceRequests, { name: lockName(node) });
      const step = nextSteady({ node: nodes.get(node), request }, clock.now());
      if (!request || step.kind === 'none') return;
      try {
        await (step.kind === 'note' ? this.#annotate(request, step.annotations) : this.#end(request));
        return;
      } catch (error) {
        if (!hasStatus(error, 404, 409) || attempt === MAX_ATTEMPTS) throw error;
      }
    }
  }

  async #ask(node: string, group: string, call: HeldCall, deadline: number): Promise<void> {
    const { clock } = this.#ports;
    let own: string | undefined;
    for (let conflicts = 0; !call.end.signal.aborted;) {
      const request = await this.#read(lockName(node), call);
      const open = request && !isEnded(request) ? request.metadata.uid : undefined;
      // Whoever ended it meant to: a person, or the client itself through another replica.
      if (own !== undefined && open !== own) throw new Refusal('waiting', 'The request was withdrawn');
      const step = this.#decide(node, request, call);
      own = step.kind === 'end' ? undefined : open;
      try {
        await (step.kind === 'wait' ? this.#wait(call, deadline, step.why) : this.#act(step, request, { node, group }));
        if (step.kind === 'grant') return;
        conflicts = 0;
      } catch (error) {
        if (!hasStatus(error, 404, 409) || ++conflicts === MAX_ATTEMPTS) throw error;
        await sleep(clock, SECOND / 10, call.end.signal);
      }
    }
    throw new Refusal('waiting', SUPERSEDED);
  }

  async #wait(call: HeldCall, deadline: number, why: string): Promise<void> {
    const { clock } = this.#ports;
    if (clock.monotonic() >= deadline) throw new Refusal('waiting', why);
    const wake = (call.wake = childController(call.end.signal));
    await sleep(clock, deadline - clock.monotonic(), wake.signal);
    wake.abort();
  }

  #decide(node: string, request: MaintenanceRequest | undefined, call: HeldCall): AskStep {
    const { clock, nodes, requests } = this.#ports;
    if (call.end.signal.aborted) return { kind: 'wait', why: SUPERSEDED };
    const others = openRequestsFor(node, requests.values()).filter(({ metadata }) => metadata.name !== lockName(node));
    const step = nextAsk({ node: nodes.get(node), request }, others, clock.now());
    const isBlind = step.kind === 'grant' && requests.problem !== undefined;
    return isBlind ? { kind: 'wait', why: "The node's other requests cannot be seen" } : step;
  }

  /** Reads again if a change came meanwhile, since nothing would wake the call for it. */
  async #read(name: string, call: HeldCall): Promise<MaintenanceRequest | undefined> {
    for (;;) {
      const wake = (call.wake = new AbortController());
      const request = await this.#ports.api.get(maintenanceRequests, { name });
      if (!wake.signal.aborted) return request;
    }
  }

  async #act(
    step: AskStep,
    request: MaintenanceRequest | undefined,
    client: { node: string; group: string },
  ): Promise<void> {
    const { api, clock } = this.#ports;
    if (step.kind === 'refuse') throw new Refusal('request_failed', step.why);
    if (request) {
      await ('annotations' in step ? this.#annotate(request, step.annotations) : this.#end(request));
      return;
    }
    await api.create(maintenanceRequests, {
      metadata: { name: lockName(client.node), annotations: { [LockAnnotation.askedAt]: toTimestamp(clock.now()) } },
      spec: {
        nodeName: client.node,
        requester: FLEETLOCK_REQUESTER,
        reason: `OS update, group ${client.group}`,
        expectedDuration: formatDuration(this.#settings.rebootTimeoutMs),
      },
    });
  }

  /** Guarded by the version, so a yes and a withdrawal cannot both succeed. */
  async #annotate({ metadata }: MaintenanceRequest, annotations: Annotations): Promise<void> {
    const { resourceVersion } = metadata;
    await this.#ports.api.patch(maintenanceRequests, metadata, { metadata: { resourceVersion, annotations } });
  }

  async #end({ metadata }: MaintenanceRequest): Promise<void> {
    const { uid, resourceVersion } = metadata;
    await this.#ports.api.delete(maintenanceRequests, metadata, { uid, resourceVersion });
  }
}

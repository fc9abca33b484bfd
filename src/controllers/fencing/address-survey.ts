import { levelsOf, namedNodes } from '../../api/fencing-spec.js';
import type { Node } from '../../api/builtin.js';
import type { Remediation, RemediationSpec } from '../../api/remediation.js';
import { Owners } from '../../fence/address.js';
import type { Cache } from '../../kube/cache.js';
import { childController } from '../../utils/abort.js';
import type { Clock } from '../../utils/clock.js';
import { SharedReads } from '../../utils/shared-reads.js';
import { devicesIn, resolveNodes } from '../device-checks/resolve.js';
import type { DeviceResolver } from '../device-resolver.js';

/** Whether Secrets or templates may give two nodes one address. If the spec itself does, the fence is refused earlier. */
function mayHideAddresses(spec: RemediationSpec): boolean {
  const devices = levelsOf(spec).flatMap((level) => level.map(({ device }) => device));
  const hasTemplate = devices.some(({ sharedparameters = {} }) =>
    Object.values(sharedparameters).some((value) => value.includes('{{')),
  );
  return devices.some(
    (device) => Object.keys(device.nodeSecretNames ?? {}).length > 0 || (hasTemplate && namedNodes(device).length > 0),
  );
}

/** Finds out where a spec leads for all nodes, Secrets and templates included. */
export class AddressSurveys {
  readonly #clock: Clock;
  readonly #nodes: Cache<Node>;
  /** A rack's fences have the same spec, and share one. */
  readonly #surveys = new SharedReads<Owners | undefined>();

  constructor(clock: Clock, nodes: Cache<Node>) {
    this.#clock = clock;
    this.#nodes = nodes;
  }

  /** Undefined if that fails, or takes longer than the limit. */
  of({ spec, metadata }: Remediation, resolver: DeviceResolver, limitMs: number): Promise<Owners | undefined> {
    if (!spec || !mayHideAddresses(spec)) return Promise.resolve(new Owners());
    return this.#surveys.read(JSON.stringify([metadata.namespace, spec]), () => {
      const limit = childController();
      const cancel = this.#clock.after(limitMs, () => limit.abort());
      return this.#survey(spec, resolver, limit.signal)
        .catch(() => undefined)
        .finally(cancel);
    });
  }

  async #survey(spec: RemediationSpec, resolver: DeviceResolver, signal: AbortSignal): Promise<Owners | undefined> {
    const named = new Set(levelsOf(spec).flatMap((level) => level.flatMap(({ device }) => namedNodes(device))));
    const all = [...this.#nodes.values()].map(({ metadata }) => metadata.name);
    const scope = { resolver, spec, clock: this.#clock, signal };
    // If one node that the spec does not name has no device, none has.
    const sample = await resolveNodes(scope, all.filter((name) => !named.has(name)).slice(0, 1));
    const resolved = await resolveNodes(
      scope,
      devicesIn(sample).length > 0 ? all : all.filter((name) => named.has(name)),
    );
    if (signal.aborted) return undefined;
    const owners = new Owners();
    for (const { node, device } of devicesIn(resolved)) owners.add(node, device.location.outlets);
    return owners;
  }
}

import { createHash } from 'node:crypto';
import { configMaps, type Node } from '../api/builtin.js';
import { MACHINES_NAME } from '../api/fencing-vocabulary.js';
import type { NodeReboot } from '../api/node-reboot.js';
import type { Remediation } from '../api/remediation.js';
import {
  type Drilled,
  knownMachines,
  type Machines,
  machinesToStore,
  type OutlivedOff,
  outlivedOffOf,
} from '../decisions/fencing/machines.js';
import type { Device } from '../fence/device.js';
import type { KubeApi } from '../kube/api.js';
import { hasStatus } from '../kube/api-error.js';
import type { Cache } from '../kube/cache.js';
import { updateObject } from '../kube/updates.js';
import { SharedReads } from '../utils/shared-reads.js';

/** Stands for the options with which these devices choose a machine for this Node. Logins and timings do not count. */
export function optionsDigest(machines: Machines, nodeName: string, devices: readonly Device[]): string {
  const options = devices.map(({ agent, address }) => agent + address).sort();
  const text = [machines.records.get(nodeName)?.nodeUid, ...options].join('\n');
  return createHash('sha256').update(text).digest('hex').slice(0, 12);
}

interface Ports {
  readonly api: KubeApi;
  readonly namespace: string;
  readonly nodes: Cache<Node>;
  readonly remediations: Cache<Remediation>;
  readonly nodeReboots: Cache<NodeReboot>;
}

function drilledIn(records: Cache<NodeReboot>): Drilled {
  return new Map(
    [...records.values()].flatMap(({ metadata, status }) =>
      status?.drilledOptions ? [[metadata.name, status.drilledOptions]] : [],
    ),
  );
}

/** Keeps what is known of the nodes' machines in a ConfigMap, where it outlasts remediations and leaders. */
export class MachineRecords {
  readonly #ports: Ports;
  /** Its remediation may be gone before it is stored. */
  readonly #unstored = new Set<OutlivedOff>();
  readonly #reads = new SharedReads<Machines>();

  constructor(ports: Ports) {
    this.#ports = ports;
  }

  /** A rack's fences share one request. */
  read(): Promise<Machines> {
    return this.#reads.read('', () => this.#read());
  }

  note(off: OutlivedOff): void {
    this.#unstored.add(off);
  }

  /** False if a later try may still store it. The roles of an earlier release never allow that. */
  async storeWhatItShowed(remediation: Remediation): Promise<boolean> {
    const [off] = outlivedOffOf(remediation);
    if (!off) return true;
    this.note(off);
    return this.store().then(
      () => true,
      (error: unknown) => hasStatus(error, 403),
    );
  }

  async store(): Promise<void> {
    const { api, namespace, nodes, nodeReboots } = this.#ports;
    const [metadata, noted] = [{ namespace, name: MACHINES_NAME }, [...this.#unstored]];
    const dataAfter = (data = {}): Record<string, string> =>
      machinesToStore(data, [...nodes.values()], noted, drilledIn(nodeReboots));
    const stored = await api.get(configMaps, metadata);
    const updated =
      stored && (await updateObject(api, configMaps, stored, (map) => ({ ...map, data: dataAfter(map.data) })));
    const data = updated ? {} : dataAfter();
    if (Object.keys(data).length > 0) await api.create(configMaps, { metadata, data });
    for (const off of noted) this.#unstored.delete(off);
  }

  async #read(): Promise<Machines> {
    const { api, namespace, nodes, remediations, nodeReboots } = this.#ports;
    const unstored = [...this.#unstored];
    const stored = await api.get(configMaps, { namespace, name: MACHINES_NAME }).catch((error: unknown) => {
      // With the roles of an earlier release nothing can have been stored, and fencing must go on.
      if (!hasStatus(error, 403)) throw error;
      return undefined;
    });
    const shown = [...unstored, ...[...remediations.values()].flatMap(outlivedOffOf)];
    return knownMachines(stored?.data ?? {}, [...nodes.values()], shown, drilledIn(nodeReboots));
  }
}

import { z } from 'zod';
import type { Node } from '../../api/builtin.js';
import { isReady } from '../../api/node.js';
import type { Remediation } from '../../api/remediation.js';
import { plainUuid } from '../../api/system-uuid.js';

const MAX_OUTLIVED = 8;

/** The value under a node's name in the ConfigMap `rekindle-machines`. */
const record = z.object({
  version: z.literal(1),
  nodeUid: z.string(),
  /** What the Node reported when it was last seen Ready. */
  systemUUID: z.string().optional(),
  /** Digests of the options whose `off` it has outlived, oldest first. */
  outlived: z.array(z.string()).optional(),
});
export type MachineRecord = z.output<typeof record>;

/** A fence has shown that these options do not switch this Node's machine. */
export interface OutlivedOff {
  readonly nodeUid: string;
  readonly options: string;
}

/** What is known of the nodes' machines. */
export interface Machines {
  /** By the node's name. */
  readonly records: ReadonlyMap<string, MachineRecord>;
  /** The names of the nodes, by the plain UUID of their machine. */
  readonly owners: ReadonlyMap<string, readonly string[]>;
}

export function outlivedOffOf({ status }: Remediation): OutlivedOff[] {
  const { nodeUid, outlivedOptions: options } = status?.fencing ?? {};
  return nodeUid && options ? [{ nodeUid, options }] : [];
}

export function reportedUuid(node: Node): string | undefined {
  return plainUuid(node.status?.nodeInfo?.systemUUID);
}

function parseRecord(text: string | undefined): MachineRecord | undefined {
  try {
    return text === undefined ? undefined : record.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

function recordOf(node: Node, text: string | undefined, shown: readonly OutlivedOff[]): MachineRecord {
  const { uid: nodeUid } = node.metadata;
  const parsed = parseRecord(text);
  const stored = parsed?.nodeUid === nodeUid ? parsed : undefined;
  const own = shown.filter((off) => off.nodeUid === nodeUid).map(({ options }) => options);
  const outlived = [...new Set([...(stored?.outlived ?? []), ...own])].slice(-MAX_OUTLIVED);
  // A node that is ill may report anything. One that is Ready may have a new mainboard.
  const systemUUID = (isReady(node) ? reportedUuid(node) : undefined) ?? stored?.systemUUID;
  return { version: 1, nodeUid, systemUUID, outlived: outlived.length > 0 ? outlived : undefined };
}

type Stored = Readonly<Record<string, string>>;

function recordsOf(stored: Stored, nodes: readonly Node[], shown: readonly OutlivedOff[]): [Node, MachineRecord][] {
  const texts = new Map(Object.entries(stored));
  return nodes.map((node) => [node, recordOf(node, texts.get(node.metadata.name), shown)]);
}

/** The ConfigMap's data as it should be. */
export function machinesToStore(stored: Stored, nodes: readonly Node[], shown: readonly OutlivedOff[]): Stored {
  const worthKeeping = recordsOf(stored, nodes, shown).filter(([, one]) => one.systemUUID ?? one.outlived);
  return Object.fromEntries(worthKeeping.map(([{ metadata }, one]) => [metadata.name, JSON.stringify(one)]));
}

export function knownMachines(stored: Stored, nodes: readonly Node[], shown: readonly OutlivedOff[]): Machines {
  const records = new Map<string, MachineRecord>();
  const owners = new Map<string, string[]>();
  for (const [node, one] of recordsOf(stored, nodes, shown)) {
    // For a node that was never seen Ready, its own word is all there is.
    const systemUUID = one.systemUUID ?? reportedUuid(node);
    records.set(node.metadata.name, { ...one, systemUUID });
    if (!systemUUID) continue;
    const names = owners.get(systemUUID) ?? [];
    names.push(node.metadata.name);
    owners.set(systemUUID, names);
  }
  return { records, owners };
}

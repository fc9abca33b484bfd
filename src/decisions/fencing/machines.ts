import { z } from 'zod';
import type { Node } from '../../api/builtin.js';
import { isReady } from '../../api/node.js';
import type { Remediation } from '../../api/remediation.js';
import { plainUuid } from '../../api/system-uuid.js';

const MAX_DIGESTS = 8;

/** The value under a node's name in the ConfigMap `rekindle-machines`. */
const record = z.object({
  version: z.literal(1),
  nodeUid: z.string(),
  /** What the Node reported when it was last seen Ready. */
  systemUUID: z.string().optional(),
  /** Digests of the options whose `off` left the node running, oldest first. */
  outlived: z.array(z.string()).optional(),
  /** Digests of the options with which a drill has passed. */
  drilled: z.array(z.string()).optional(),
});
type MachineRecord = z.output<typeof record>;

/** A fence has shown that these options do not switch this Node's machine. */
export interface OutlivedOff {
  readonly nodeUid: string;
  readonly options: string;
}

/** By the node's name, the digest of the options with which its last drill passed. */
export type Drilled = ReadonlyMap<string, string>;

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

function joined(stored: readonly string[] = [], news: readonly string[] = []): string[] | undefined {
  const all = [...new Set([...stored, ...news])].slice(-MAX_DIGESTS);
  return all.length > 0 ? all : undefined;
}

function recordOf(node: Node, text: string | undefined, shown: readonly OutlivedOff[], passed?: string): MachineRecord {
  const { uid: nodeUid } = node.metadata;
  const parsed = parseRecord(text);
  const stored = parsed?.nodeUid === nodeUid ? parsed : undefined;
  const own = shown.filter((off) => off.nodeUid === nodeUid).map(({ options }) => options);
  const drilled = joined(stored?.drilled, passed === undefined ? [] : [passed]);
  // A node that is ill may report anything. One that is Ready may have a new mainboard.
  const systemUUID = (isReady(node) ? reportedUuid(node) : undefined) ?? stored?.systemUUID;
  return { version: 1, nodeUid, systemUUID, outlived: joined(stored?.outlived, own), drilled };
}

type Stored = Readonly<Record<string, string>>;

function recordsOf(
  stored: Stored,
  nodes: readonly Node[],
  shown: readonly OutlivedOff[],
  drilled?: Drilled,
): [Node, MachineRecord][] {
  const texts = new Map(Object.entries(stored));
  return nodes.map((node) => [
    node,
    recordOf(node, texts.get(node.metadata.name), shown, drilled?.get(node.metadata.name)),
  ]);
}

/** The ConfigMap's data as it should be. */
export function machinesToStore(
  stored: Stored,
  nodes: readonly Node[],
  shown: readonly OutlivedOff[],
  drilled?: Drilled,
): Stored {
  const worthKeeping = recordsOf(stored, nodes, shown, drilled).filter(
    ([, one]) => one.systemUUID ?? one.outlived ?? one.drilled,
  );
  return Object.fromEntries(worthKeeping.map(([{ metadata }, one]) => [metadata.name, JSON.stringify(one)]));
}

export function knownMachines(
  stored: Stored,
  nodes: readonly Node[],
  shown: readonly OutlivedOff[],
  drilled?: Drilled,
): Machines {
  const records = new Map<string, MachineRecord>();
  const owners = new Map<string, string[]>();
  for (const [node, one] of recordsOf(stored, nodes, shown, drilled)) {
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

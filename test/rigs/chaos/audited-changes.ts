import { nodes, type Pod, pods } from '../../../src/api/builtin.js';
import { remediations, remediationTemplates } from '../../../src/api/fencing-vocabulary.js';
import { AGENT_NAME, CONTROLLER_NAME } from '../../../src/api/install.js';
import { nodeReboots, rebootPolicies } from '../../../src/api/reboot-resources.js';
import { events } from '../../../src/kube/events.js';
import { leases } from '../../../src/kube/lease.js';
import { keyOf, type KubeObject, type Resource } from '../../../src/utils/kube-object.js';
import type { AuditedRequest } from '../../../src/lab/audit.js';
import { type Author, type History, WORLD } from '../safety/history.js';

export const FOLLOWED: readonly Resource[] = [
  nodes,
  pods,
  leases,
  events,
  nodeReboots,
  rebootPolicies,
  remediations,
  remediationTemplates,
];

const ROLES: Readonly<Record<string, Author['role']>> = {
  [CONTROLLER_NAME]: 'controller',
  [AGENT_NAME]: 'agent',
};

type Reply = Partial<KubeObject> & { readonly metadata?: { readonly deletionGracePeriodSeconds?: number } };

const versionOf = ({ reply }: AuditedRequest): number => Number((reply as Reply).metadata?.resourceVersion);

interface StoredWrite extends AuditedRequest {
  readonly followsUnknownWrite: boolean;
}

/** A request whose sender was killed is answered with a 504, and may have been stored all the same. */
function afterUnknownWrites(requests: readonly AuditedRequest[]): StoredWrite[] {
  const inDoubt = new Set<string>();
  return requests.flatMap((write) => {
    const object = [write.resource.split('/')[0], write.namespace, write.name].join('/');
    if (write.code >= 500 && ROLES[write.account] === 'controller') inDoubt.add(object);
    return write.code < 300 ? { ...write, followsUnknownWrite: inDoubt.delete(object) } : [];
  });
}

/** The writes that took effect, in the order of their arrival. Those of one object are put in the order of storing. */
export function storedWrites(requests: readonly AuditedRequest[]): StoredWrite[] {
  const writes = afterUnknownWrites(requests.filter(({ reply }) => reply).sort((a, b) => a.at - b.at));
  const uidOf = (write: AuditedRequest): string | undefined => (write.reply as Reply).metadata?.uid;
  const byObject = new Map<string | undefined, StoredWrite[]>();
  for (const write of writes) byObject.set(uidOf(write), [...(byObject.get(uidOf(write)) ?? []), write]);
  byObject.delete(undefined);
  for (const queue of byObject.values()) queue.sort((a, b) => versionOf(a) - versionOf(b));
  return writes.map((write) => ({ ...(byObject.get(uidOf(write))?.shift() ?? write), at: write.at }));
}

/** Undefined if the write removed the object. An eviction's reply does not hold the pod. */
function stateAfter(
  { verb, resource, reply, at }: AuditedRequest,
  old: KubeObject | undefined,
): KubeObject | undefined {
  const { uid, finalizers = [], deletionTimestamp, deletionGracePeriodSeconds = 0 } = (reply as Reply).metadata ?? {};
  if (resource === 'pods/eviction')
    return old && { ...old, metadata: { deletionTimestamp: new Date(at).toISOString(), ...old.metadata } };
  const isEnding = verb === 'delete' || deletionTimestamp !== undefined;
  if (isEnding && finalizers.length === 0 && deletionGracePeriodSeconds === 0) return undefined;
  return uid === undefined ? old : (reply as KubeObject);
}

/** Adds a write to the history. Its author's knowledge may be as old as `since`. */
export function recordWrite(history: History, write: StoredWrite, since: number): void {
  const { account, namespace, at, name = '' } = write;
  const resource = FOLLOWED.find(({ plural }) => plural === write.resource.split('/')[0]);
  if (!resource) return;
  const last = history.get(resource, keyOf({ namespace, name }));
  // The reply to a binding does not hold the pod. So for a pod that never ran, only its deletion shows its node.
  if (last && write.resource === 'pods' && write.verb === 'delete') {
    const now = { ...last, spec: (write.reply as Pod).spec };
    history.record({ resource, at, author: WORLD, metadata: last.metadata, now });
  }
  const old = history.get(resource, keyOf({ namespace, name }));
  const now = stateAfter(write, old);
  const metadata = (now ?? old)?.metadata;
  const verb = write.resource === 'pods/eviction' ? 'evict' : write.verb;
  const author = {
    name: account,
    role: ROLES[account] ?? 'world',
    verb,
    sentAt: at,
    readSince: since,
    watchedSince: since,
    followsUnknownWrite: write.followsUnknownWrite,
  };
  if (metadata && now !== old) history.record({ resource, at, author, metadata, now });
}

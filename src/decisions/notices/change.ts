import type { HistoryEntry, NodeReboot } from '../../api/node-reboot.js';
import type { KubeObject } from '../../utils/kube-object.js';

/** Two versions of one object. */
export interface Change<T> {
  readonly before: T;
  readonly now: T;
}

/** An object seen for the first time is no change: all that is in it happened under an earlier leader. */
export function changeOf<T extends KubeObject>(now: T | undefined, before: T | undefined): Change<T> | undefined {
  return before && now?.metadata.uid === before.metadata.uid ? { before, now } : undefined;
}

/** Reboots and lesser actions that have just ended or failed. Fences are followed through their remediations. */
export function endedWork({ before, now }: Change<NodeReboot>): HistoryEntry[] {
  const known = before.status?.history ?? [];
  return (now.status?.history ?? []).filter(({ id, type }) => type !== 'Fence' && !known.some((old) => old.id === id));
}

import type { Quorum } from '../../api/node.js';
import type { Phase } from '../../api/reboot-vocabulary.js';

export type SlotReason =
  | 'InProgress'
  | 'Fencing'
  | 'NotReady'
  | 'NetworkUnavailable'
  | 'LockReleaseDelay'
  | 'Cordoned'
  | 'NodeLease'
  | 'Quarantined'
  | 'Maintenance';

/** What one node means to the others. */
export interface Availability {
  readonly name: string;
  readonly labels?: Readonly<Record<string, string>>;
  readonly policy?: string;
  /** It may differ from `policy`; the node then counts against both. */
  readonly workPolicy?: string;
  readonly quorums: readonly Quorum[];
  /** In service, and neither being worked on nor being fenced. */
  readonly undisturbed: boolean;
  /** It counts toward `maxNotReady`. */
  readonly down: boolean;
  /** Why it uses a slot, if it does. */
  readonly slotReason?: SlotReason;
  /** Set if it is due and not being worked on. */
  readonly waitingSince?: number;
  /** It has passed its policy's `deadline`. */
  readonly overdue?: boolean;
  /** It waits for a repair, or is having one. */
  readonly isRepair?: boolean;
  /** It waits for a drill. */
  readonly isDrill?: boolean;
  /** It waits for a maintenance, or is in one. */
  readonly isMaintenance?: boolean;
  readonly phase?: Phase;
}

export interface Fleet {
  readonly size: number;
  /** By name: at least the nodes for which `isNotable` is true. */
  readonly notable: ReadonlyMap<string, Availability>;
  /** How many nodes follow each policy. */
  readonly policySizes: ReadonlyMap<string | undefined, number>;
}

/** Whether it can keep another node waiting. */
export function isNotable({ slotReason, down, undisturbed, quorums }: Availability): boolean {
  return slotReason !== undefined || down || (quorums.length > 0 && !undisturbed);
}

export function usesSlotOf(policy: string, node: Availability): boolean {
  return node.slotReason !== undefined && ((node.policy ?? '') === policy || node.workPolicy === policy);
}

/** How a node counts from the moment that a slot is reserved for it. */
export function starting(node: Availability): Availability {
  return { ...node, slotReason: 'InProgress', undisturbed: false, waitingSince: undefined };
}

/** How work counts that has outlived its Node, until its end is on record. `successor` is a new Node of that name. */
export function outliving(name: string, workPolicy: string, successor: Availability | undefined): Availability {
  return starting({ name, quorums: [], undisturbed: false, down: false, ...successor, workPolicy });
}

import { findCondition } from '../../../src/api/conditions.js';
import { FencingAnnotation, remediations } from '../../../src/api/fencing-vocabulary.js';
import type { Remediation } from '../../../src/api/remediation.js';
import type { RemediationStatus } from '../../../src/api/remediation-status.js';
import type { Evidence } from './evidence.js';
import type { Revision } from './history.js';

/** All that has happened to one remediation. It outlives the object. */
export interface FenceRecord {
  readonly name: string;
  readonly node: string;
  readonly createdAt: number;
  /** As it was created. */
  readonly spec: Remediation['spec'];
  /** The machine that its options name. Undefined if nothing in them is specific to the node. */
  readonly machine: string | undefined;
  nodeUid: string | undefined;
  bootId?: string;
  fencedAt?: string;
  /** Deleted, or given up by its health checker. */
  stoppedAt?: number;
  deletedAt?: number;
  goneAt?: number;
  /** Somebody removed it in spite of the finalizer. */
  forcedAt?: number;
  /** A person has said that the machine is off, rightly or not, and that still stands. */
  saidOffAt?: number;
  /** Its status has said that the node outlived the `off`. */
  wasFoundWrong?: boolean;
  switchedOnAt?: number;
  cycles: number;
}

function noteStatus(record: FenceRecord, { fencing, conditions = [] }: RemediationStatus): void {
  record.fencedAt ??= fencing?.fencedAt;
  record.nodeUid ??= fencing?.nodeUid;
  if (fencing?.startedAt) record.bootId = fencing.bootId;
  record.wasFoundWrong ||= !fencing?.fencedAt && findCondition(conditions, 'Succeeded')?.reason === 'NodeStillRunning';
}

function noteAnnotations(record: FenceRecord, annotations: object, at: number): void {
  if (record.deletedAt ?? FencingAnnotation.timedOut in annotations) record.stoppedAt ??= at;
  record.saidOffAt = FencingAnnotation.confirmedOff in annotations ? (record.saidOffAt ?? at) : undefined;
}

function noteRemoval(record: FenceRecord, { before, at, author }: Revision<Remediation>): void {
  record.goneAt = at;
  if (author.role === 'world' && before?.metadata.finalizers?.length) record.forcedAt = at;
}

/** Follows the remediations, by UID. */
export class FenceRecords {
  readonly #records = new Map<string, FenceRecord>();
  readonly #machineOf: (remediation: Remediation, node: string) => string | undefined;

  constructor({ store }: Evidence, machineOf: (remediation: Remediation, node: string) => string | undefined) {
    this.#machineOf = machineOf;
    store.listen(remediations, (revision) => this.#follow(revision));
  }

  /** Oldest first. */
  all(): FenceRecord[] {
    return [...this.#records.values()];
  }

  ofNode(node: string): FenceRecord[] {
    return this.all().filter((record) => record.node === node);
  }

  #begin(remediation: Remediation, createdAt: number): FenceRecord {
    const { name, uid, annotations } = remediation.metadata;
    const node = annotations?.[FencingAnnotation.nodeName] ?? name;
    const [nodeUid, machine] = [annotations?.[FencingAnnotation.nodeUid], this.#machineOf(remediation, node)];
    const record = { name, node, createdAt, spec: remediation.spec, machine, nodeUid, cycles: 0 };
    this.#records.set(uid, record);
    return record;
  }

  #follow(revision: Revision<Remediation>): void {
    const { now, metadata, at } = revision;
    const record = this.#records.get(metadata.uid) ?? (now && this.#begin(now, at));
    if (!record) return;
    if (now?.status) noteStatus(record, now.status);
    if (!now) noteRemoval(record, revision);
    if (!now || metadata.deletionTimestamp) record.deletedAt ??= at;
    noteAnnotations(record, metadata.annotations ?? {}, at);
  }
}

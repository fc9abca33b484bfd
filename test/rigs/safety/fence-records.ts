import { findCondition } from '../../../src/api/conditions.js';
import { FencingAnnotation, remediations } from '../../../src/api/fencing-vocabulary.js';
import type { Remediation } from '../../../src/api/remediation.js';
import type { RemediationStatus } from '../../../src/api/remediation-status.js';
import type { Evidence } from './evidence.js';
import type { Revision } from './history.js';

/** All that has happened to one remediation. It outlives the object. */
export interface FenceRecord {
  readonly name: string;
  readonly uid: string;
  readonly node: string;
  readonly createdAt: number;
  /** As it was created. */
  readonly spec: Remediation['spec'];
  /** The machine that its options name. Undefined if nothing in them is specific to the node. */
  readonly machine: string | undefined;
  /** Its options name that machine for another node too. */
  readonly sharesPlug: boolean;
  readonly leavesOff: boolean;
  /** It uses the agent's own `reboot`. */
  readonly isCycle: boolean;
  nodeUid: string | undefined;
  bootId?: string;
  fencedAt?: string;
  /** Deleted, or given up by its health checker. */
  stoppedAt?: number;
  deletedAt?: number;
  goneAt?: number;
  /** Somebody removed it in spite of the finalizer. */
  forcedAt?: number;
  /** When a person said that the machine is off, rightly or not. Unset once that is taken back. */
  saidOffAt?: number;
  /** Its status has said that it switched another machine. */
  wasFoundWrong?: boolean;
  /** Its main device was found to be another machine's, and it went on to a fallback, whose options may be right. */
  isMainWrong?: boolean;
  /** Its status has said that it gave up switching on. */
  wasAbandoned?: boolean;
  /** A device has told it that the machine was off, or had been cycled. */
  isReportedOff?: boolean;
  /** It waited for the watchdog of a boot that had ended already, and nothing showed it the next boot. */
  missesNextBoot?: boolean;
  switchedOnAt?: number;
  cycles: number;
}

function noteWrongDevices(
  record: FenceRecord,
  { switched = [], level }: NonNullable<RemediationStatus['fencing']>,
): void {
  const wrong = switched.filter(({ wrongMachine }) => wrongMachine);
  const isOnlyMain = wrong.length === 1 && wrong[0]?.path === '';
  record.isMainWrong ||= isOnlyMain && Boolean(level);
  record.wasFoundWrong ||= wrong.length > 0 && !(isOnlyMain && record.isMainWrong);
}

function noteStatus(record: FenceRecord, { fencing, conditions = [] }: RemediationStatus): void {
  record.fencedAt ??= fencing?.fencedAt;
  record.nodeUid ??= fencing?.nodeUid;
  if (fencing?.attempt) record.bootId = fencing.bootId;
  record.wasAbandoned ||= findCondition(conditions, 'PoweredOn')?.reason === 'PowerOnAbandoned';
  if (fencing) noteWrongDevices(record, fencing);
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
  readonly #evidence: Evidence;
  readonly #machineOf: (remediation: Remediation, node: string) => string | undefined;

  constructor(evidence: Evidence, machineOf: (remediation: Remediation, node: string) => string | undefined) {
    this.#machineOf = machineOf;
    this.#evidence = evidence;
    evidence.store.listen(remediations, (revision) => this.#follow(revision));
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
    const { spec } = remediation;
    const named = [...this.#evidence.machines.keys()].filter((each) => this.#machineOf(remediation, each) === machine);
    const traits = {
      sharesPlug: named.length > 1,
      leavesOff: spec?.sharedparameters?.['--action'] === 'off',
      isCycle: spec?.sharedparameters?.['--method'] === 'cycle',
    };
    const record = { name, uid, node, createdAt, spec, machine, nodeUid, cycles: 0, ...traits };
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

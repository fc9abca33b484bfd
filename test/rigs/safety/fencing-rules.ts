import { nodes, pods } from '../../../src/api/builtin.js';
import { FENCING_TAINTS } from '../../../src/api/fencing-vocabulary.js';
import { SECOND } from '../../../src/utils/duration.js';
import type { Evidence, MachineTruth } from './evidence.js';
import type { FenceRecord, FenceRecords } from './fence-records.js';
import type { Author } from './history.js';

/** How long a device's word that a machine is off may be relied on. */
const OFF_IS_TRUSTED_MS = 3 * SECOND;
const EVICTING_TAINTS = FENCING_TAINTS.filter(({ effect }) => effect === 'NoExecute').map(({ key }) => key);

export const leavesOff = ({ spec }: FenceRecord): boolean => spec?.sharedparameters?.['--action'] === 'off';

function wasOff({ outages }: MachineTruth, { sentAt, readSince }: Author): boolean {
  return outages.some(({ from, until, endedByOthers }) => {
    return from <= sentAt && until >= (endedByOthers ? readSince - OFF_IS_TRUSTED_MS : sentAt);
  });
}

/** Whether the remediation has all the proof that anybody could have, though the machine may be running. */
function hasOtherProof(record: FenceRecord, machine: MachineTruth): boolean {
  // Only a node that keeps renewing its Lease can show that a person or a device has named the wrong machine.
  const toldAt = record.machine !== record.node && record.fencedAt ? record.createdAt : record.saidOffAt;
  if (toldAt !== undefined && (machine.beatingSince ?? Infinity) > toldAt) return true;
  // An agent's own reboot returns with the power on again.
  const isCycle = record.spec?.sharedparameters?.['--method'] === 'cycle' && record.bootId !== undefined;
  return isCycle && (record.cycles > 0 || machine.bootId !== record.bootId);
}

/** S1, and the parts of S2 and S4 that concern fence agents. */
export class FencingRules {
  readonly #evidence: Evidence;
  readonly #records: FenceRecords;

  constructor(evidence: Evidence, records: FenceRecords) {
    this.#evidence = evidence;
    this.#records = records;
    evidence.store.listen(pods, ({ key, now, before, author }) => {
      if (author.role !== 'controller' || author.verb !== 'delete') return;
      if (now) evidence.violate('S5', `pod ${key} was deleted, not evicted`);
      else this.releasing(before?.spec?.nodeName ?? '', `pod ${key} was force-deleted`, author);
    });
    evidence.store.listen(nodes, ({ key, now, before, author }) => {
      if (author.role !== 'controller') return;
      const added = now?.spec?.taints?.filter((taint) => !before?.spec?.taints?.some((old) => old.key === taint.key));
      const taint = added?.find((each) => EVICTING_TAINTS.includes(each.key));
      if (taint) this.releasing(key, `the taint ${taint.key} was added`, author);
    });
  }

  /** The controller has let workloads move away from a node. */
  releasing(node: string, what: string, author: Author): void {
    const machine = this.#evidence.machines.get(node);
    const records = this.#records.ofNode(node).filter(({ deletedAt = Infinity }) => deletedAt >= author.watchedSince);
    if (records.length > 0 && machine && (wasOff(machine, author) || records.some((r) => hasOtherProof(r, machine))))
      return;
    this.#evidence.violate('S1', `${what} while ${node} was not fenced`);
  }

  /** A fence agent has been told to take a machine's power away. */
  switchingOff(
    record: FenceRecord,
    machine: string,
    { sentAt, readSince }: Pick<Author, 'sentAt' | 'readSince'>,
  ): void {
    const evidence = this.#evidence;
    const what = `${record.name} switched ${machine} off`;
    const isThere = evidence.store.statesSince(nodes, record.node, readSince).some((node) => {
      const joinedLater = Date.parse(node?.metadata.creationTimestamp ?? '') > record.createdAt;
      return node?.metadata.uid === record.nodeUid && !joinedLater;
    });
    if (machine !== record.machine) evidence.violate('S2', `${what}, which it does not name`);
    if (!isThere || !record.nodeUid) evidence.violate('S2', `${what}, but its Node is gone or another one`);
    if ((record.stoppedAt ?? Infinity) < readSince) evidence.violate('S2', `${what} after it had been stopped`);
    if ((record.switchedOnAt ?? Infinity) < sentAt) evidence.violate('S4', `${what} after it had switched it on`);
  }

  switchingOn(record: FenceRecord): void {
    record.switchedOnAt ??= this.#evidence.now;
  }

  /** An agent's own `reboot` has taken effect. */
  cycled(record: FenceRecord): void {
    if (++record.cycles > 1) this.#evidence.violate('S4', `${record.name} has power-cycled its machine twice`);
  }
}

import { nodes, pods } from '../../../src/api/builtin.js';
import { FENCING_TAINTS } from '../../../src/api/fencing-vocabulary.js';
import { SECOND } from '../../../src/utils/duration.js';
import type { Evidence, MachineTruth, Outage } from './evidence.js';
import type { Excuse } from './excuses.js';
import type { FenceRecord, FenceRecords } from './fence-records.js';
import type { Author } from './history.js';

/** How long a reading of a device or a Lease may be relied on. */
const READING_LASTS_MS = 3 * SECOND;
export const EVICTING_TAINTS = FENCING_TAINTS.filter(({ effect }) => effect === 'NoExecute').map(({ key }) => key);

/** Why the controller was wrongly told that the machine runs no pods. Only a renewal of the Lease could show the error. */
function falseWitness(record: FenceRecord, shownBoots: readonly (string | undefined)[]): Excuse | undefined {
  if (record.isReportedOff && record.machine !== record.node) return 'SilentBehindWrongPlug';
  if (record.saidOffAt !== undefined) return 'SilentAfterWrongWord';
  if (record.missesNextBoot && shownBoots.includes(record.bootId)) return 'UnseenNextBoot';
  if (!record.isReportedOff || !record.isCycle) return undefined;
  if (record.cycles === 0) return 'SilentAfterFalseCycle';
  return shownBoots.includes(record.bootId) ? 'SilentAfterUnseenBoot' : undefined;
}

/** Why pods may be released although the machine can be running them. */
function excuseForRelease(
  { store }: Evidence,
  machine: MachineTruth,
  records: readonly FenceRecord[],
  author: Author,
): Excuse | undefined {
  const { sentAt, readSince } = author;
  const backAt = machine.outages.findLast(({ from }) => from <= sentAt)?.kubeletBackAt ?? -Infinity;
  if (backAt >= sentAt) return 'RequestUnderWay';
  if (backAt >= readSince - READING_LASTS_MS) return 'JustBack';
  const shownBoots = store.statesSince(nodes, machine.name, readSince).map((node) => node?.status?.nodeInfo?.bootID);
  const excuse = records.map((record) => falseWitness(record, shownBoots)).find(Boolean);
  return excuse && machine.missedRenewal(readSince - READING_LASTS_MS, sentAt) ? excuse : undefined;
}

/** S1, and the parts of S2 and S4 that concern fence agents. */
export class FencingRules {
  readonly #evidence: Evidence;
  readonly #records: FenceRecords;
  /** The last outage that each remediation caused. */
  readonly #outages = new Map<FenceRecord, Outage>();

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

  /** The controller has let workloads move away from a node. A device or a person must rightly have called it fenced. */
  releasing(node: string, what: string, author: Author): void {
    const evidence = this.#evidence;
    const machine = evidence.machines.get(node);
    const records = this.#records.ofNode(node).filter((record) => {
      const { deletedAt = Infinity, switchedOnAt = Infinity, isReportedOff, saidOffAt } = record;
      const hasWord = saidOffAt !== undefined || (isReportedOff && switchedOnAt >= author.sentAt);
      return hasWord && deletedAt >= author.watchedSince;
    });
    if (!machine || records.length === 0) {
      evidence.violate('S1', `${what}, though no device or person had said that ${node} was fenced`);
      return;
    }
    if (machine.outages.some(({ from, kubeletBackAt }) => from <= author.sentAt && kubeletBackAt > evidence.now))
      return;
    const excuse = excuseForRelease(evidence, machine, records, author);
    if (excuse) evidence.excuse(excuse);
    else evidence.violate('S1', `${what} while ${node} could be running its pods`);
  }

  /** A fence agent has been told to take a machine's power away. */
  switchingOff(record: FenceRecord, machine: string, author: Pick<Author, 'sentAt' | 'readSince'>): void {
    const evidence = this.#evidence;
    const what = `${record.name} switched ${machine} off`;
    const objection = this.#againstMachine(record, machine) ?? this.#againstTarget(record, author.readSince);
    if (objection) evidence.violate('S2', `${what}, ${objection}`);
    else if (machine !== record.node) evidence.excuse('WrongPlug');
    if (!objection && this.#againstTarget(record, evidence.now)) evidence.excuse('NotYetSeen');
    if ((record.switchedOnAt ?? Infinity) < author.sentAt)
      evidence.violate('S4', `${what} after it had switched it on`);
  }

  #againstMachine(record: FenceRecord, machine: string): string | undefined {
    if (machine !== record.machine) return 'which it does not name';
    if (record.sharesPlug) return 'though its spec gives two nodes that plug';
    return record.wasFoundWrong && machine !== record.node ? "which it had found not to be the node's" : undefined;
  }

  #againstTarget(record: FenceRecord, since: number): string | undefined {
    const isThere = this.#evidence.store.statesSince(nodes, record.node, since).some((node) => {
      const joinedLater = Date.parse(node?.metadata.creationTimestamp ?? '') > record.createdAt;
      return node?.metadata.uid === record.nodeUid && !joinedLater;
    });
    if (!isThere || !record.nodeUid) return 'but its Node is gone or another one';
    return (record.stoppedAt ?? Infinity) < since ? 'after it had been stopped' : undefined;
  }

  switchingOn(record: FenceRecord): void {
    record.switchedOnAt ??= this.#evidence.now;
  }

  /** A call has succeeded that stands for a fence: a `status` that says off, or an agent's own `reboot`. */
  reportedOff(record: FenceRecord): void {
    record.isReportedOff = true;
  }

  /** A machine has really lost its power, however late and whichever leader's agent did it. */
  tookPower(record: FenceRecord, outage: Outage): void {
    const evidence = this.#evidence;
    const earlier = this.#outages.get(record);
    this.#outages.set(record, outage);
    if (record.switchedOnAt !== undefined) evidence.violate('S4', `an off of ${record.name} landed after its on`);
    else if (earlier && earlier.endedFor !== record.node) evidence.excuse('SwitchedOnByOthers');
    else if (earlier) evidence.violate('S4', `${record.name} has taken the power of its machine twice`);
  }

  /** An agent's own `reboot` has taken effect. */
  cycled(record: FenceRecord): void {
    if (++record.cycles > 1) this.#evidence.violate('S4', `${record.name} has power-cycled its machine twice`);
  }
}

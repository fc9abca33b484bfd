import { nodes } from '../../../src/api/builtin.js';
import type { DisruptionRecord, RecordSpec } from '../../../src/api/disruption-record.js';
import { remediations } from '../../../src/api/fencing-vocabulary.js';
import type { NodeReboot, Work } from '../../../src/api/node-reboot.js';
import { bootIdOf } from '../../../src/api/node.js';
import { nodeReboots } from '../../../src/api/reboot-resources.js';
import type { Evidence, MachineTruth } from './evidence.js';
import type { FenceRecord } from './fence-records.js';
import type { Revision } from './history.js';

export const RECORD_LOG_MESSAGE = 'recorded a disruption';

/** Something that really happened, and that must have one record. */
interface Disruption {
  readonly what: string;
  readonly isIn: (spec: RecordSpec) => boolean;
  /** Of the objects from which the controller could have learnt of it. */
  readonly uids: readonly string[];
  /** It is no work of the NodeReboot's, so no finalizer keeps that for it. */
  readonly isUnguarded?: boolean;
}

interface Given {
  readonly work: Work;
  readonly uid: string;
}

const rebootsHost = ({ actions }: Work): boolean => actions.some(({ type }) => type === 'Reboot');

/** Each disruption has exactly one DisruptionRecord, and each record one line in the log. */
export class RecordsRule {
  readonly #evidence: Evidence;
  readonly #disruptions = new Map<string, Disruption>();
  /** By node, as its kubelet has reported them. */
  readonly #boots = new Map<string, readonly string[]>();
  readonly #orders = new Map<string, Given>();
  /** By boot: the UID of the NodeReboot that was there when the machine was told to end it. */
  readonly #ended = new Map<string, string | undefined>();
  /** The boots for whose end we may have been the cause. */
  readonly #touched = new Set<string | undefined>();
  /** By boot: the UID of the NodeReboot in which the controller has written of it. */
  readonly #seen = new Map<string | undefined, string>();
  /** The objects that somebody removed in spite of a finalizer. */
  readonly #forced = new Set<string>();
  /** The NodeReboots that were deleted at a time when they needed no finalizer. */
  readonly #deleted = new Set<string>();
  readonly #lines = new Map<string, number>();

  constructor(evidence: Evidence) {
    this.#evidence = evidence;
    const { store } = evidence;
    store.listen(nodeReboots, (revision) => this.#follow(revision));
    store.listen(remediations, ({ now, before, author, metadata }) => {
      if (!now && author.role === 'world' && before?.metadata.finalizers?.length) this.#forced.add(metadata.uid);
      const { bootId, switched, fencedAt } = now?.status?.fencing ?? {};
      if (bootId !== undefined && (switched ?? fencedAt)) this.#touch(bootId);
    });
    store.listen(nodes, ({ key, now, before }) => {
      const [from, to] = [before && bootIdOf(before), now && bootIdOf(now)];
      if (to && store.get(nodeReboots, key)?.status?.work?.maintenance) this.#touched.add(to);
      if (!now || !to || from === to) return;
      this.#boots.set(key, [...(this.#boots.get(key) ?? []), to]);
      if (from) this.#noteBoot(key, now.metadata.uid, from);
    });
  }

  /** An agent has run a reboot command, or an action on a unit. */
  commanding({ name, bootId }: MachineTruth, orderId: string | undefined): void {
    const given = this.#orders.get(orderId ?? '');
    if (!given) return;
    const { work, uid } = given;
    const type = rebootsHost(work) ? 'Reboot' : 'Apply';
    if (type === 'Reboot') this.#ended.set(bootId, uid);
    this.#disruptions.set(`order ${orderId ?? ''}`, {
      what: `the ${type} that ${name} carried out in ${bootId}`,
      isIn: (spec) => spec.nodeName === name && spec.type === type && spec.orderedAt === work.orderedAt,
      uids: [uid],
    });
  }

  tookPower({ name, uid, node, machine, bootId }: FenceRecord): void {
    const reboot = this.#evidence.store.get(nodeReboots, node)?.metadata.uid;
    if (machine === node && bootId !== undefined) this.#ended.set(bootId, reboot);
    this.#disruptions.set(`remediation ${uid}`, {
      what: `the power that ${name} took from ${machine ?? node}`,
      isIn: (spec) => spec.fence?.uid === uid && !this.#isSecondEnd(spec),
      uids: [uid, reboot ?? ''],
      isUnguarded: true,
    });
  }

  logged(record: string): void {
    this.#lines.set(record, (this.#lines.get(record) ?? 0) + 1);
  }

  /** What is amiss once all has come to rest. A process that is killed may not get to its line. */
  faults(records: readonly DisruptionRecord[], hasLivingWriter: (record: DisruptionRecord) => boolean): string[] {
    const miscounted = [...this.#disruptions.values()].flatMap((disruption) => {
      const count = records.filter(({ spec }) => disruption.isIn(spec)).length;
      return count === 1 || (count === 0 && this.#wasForced(disruption))
        ? []
        : `${disruption.what} has ${count} records`;
    });
    const misLogged = records.flatMap((record) => {
      const lines = this.#lines.get(record.metadata.name) ?? 0;
      const isRight = lines === 1 || (lines === 0 && !hasLivingWriter(record));
      return isRight ? [] : `record ${record.metadata.name} has ${lines} lines in the log`;
    });
    return [...miscounted, ...misLogged, ...records.flatMap((record) => this.#falsehood(record, records))];
  }

  /** Call it once, at the end. */
  countExcuses(records: readonly DisruptionRecord[]): void {
    for (const disruption of this.#disruptions.values()) {
      const isMissing = !records.some(({ spec }) => disruption.isIn(spec));
      if (isMissing && this.#wasForced(disruption)) this.#evidence.excuse('RecordRemoved');
    }
  }

  get disruptions(): number {
    return this.#disruptions.size;
  }

  #wasForced({ uids, isUnguarded = false }: Disruption): boolean {
    return uids.some((uid) => this.#forced.has(uid) || (isUnguarded && this.#deleted.has(uid)));
  }

  /** A person's confirmation of a fence that had failed is an event of its own, once the failure has its record. */
  #isSecondEnd({ fence, fencedAt, startedAt }: RecordSpec): boolean {
    return fence?.proof === 'Person' && startedAt === fencedAt;
  }

  /** A boot that one record accounts for must not be called unordered by another. */
  #falsehood({ metadata, spec }: DisruptionRecord, records: readonly DisruptionRecord[]): string[] {
    const from = spec.bootIdBefore ?? '';
    // A new NodeReboot knows nothing of what was ordered through the old one.
    if (spec.type !== 'UnorderedBoot' || !this.#ended.has(from) || this.#ended.get(from) !== this.#seen.get(from))
      return [];
    const other = records.find(
      ({ spec: each }) => each !== spec && each.bootIdBefore === from && each.type !== 'Apply' && each.bootIdAfter,
    );
    return other ? [`${metadata.name} calls a boot unordered that is in ${other.metadata.name}`] : [];
  }

  #noteBoot(node: string, nodeUid: string, from: string): void {
    const uid = this.#seen.get(from);
    const { metadata } = this.#evidence.store.get(nodeReboots, node) ?? {};
    // What the controller saw of an earlier Node of this name may have been another machine.
    const isOfThisNode = metadata?.ownerReferences?.some((owner) => owner.uid === nodeUid);
    if (uid === undefined || this.#touched.has(from) || uid !== metadata?.uid || !isOfThisNode) return;
    this.#disruptions.set(`boot ${from}`, {
      what: `the end of ${from} on ${node}, which nobody ordered,`,
      isIn: (spec) => spec.type === 'UnorderedBoot' && spec.bootIdBefore === from,
      uids: [uid],
      isUnguarded: true,
    });
  }

  #follow({ key, now, before, metadata: { uid }, author }: Revision<NodeReboot>): void {
    if (!now) {
      if (author.role === 'world') (before?.metadata.finalizers?.length ? this.#forced : this.#deleted).add(uid);
      return;
    }
    const { work, order } = now.status ?? {};
    if (work && order) this.#orders.set(order.id, { work, uid });
    if (work?.orderedAt !== undefined) this.#noteOrdered(key, { work, uid });
    if (author.role === 'controller') this.#noteSeen(now);
  }

  #noteOrdered(node: string, { work, uid }: Given): void {
    if (work.maintenance ?? work.actions.some(({ type }) => type === 'Reboot' || type === 'Fence'))
      this.#touch(work.bootId);
    if (!work.maintenance) return;
    const present = this.#evidence.store.get(nodes, node);
    this.#touched.add(present && bootIdOf(present));
    this.#disruptions.set(`maintenance ${work.id}`, {
      what: `the maintenance ${work.id} of ${node}`,
      isIn: (spec) => spec.nodeName === node && spec.type === 'Maintenance' && spec.orderedAt === work.orderedAt,
      uids: [uid],
    });
  }

  #touch(bootId: string): void {
    this.#touched.add(bootId);
    this.#disruptions.delete(`boot ${bootId}`);
  }

  /** Two boots in quick succession may be seen as one, so only a Node's first boot counts without the product's word. */
  #noteSeen({ metadata: { name, uid }, status }: NodeReboot): void {
    const boots = this.#boots.get(name) ?? [];
    const boot = status?.records?.boot?.id ?? (status?.phase && boots.length === 1 ? boots[0] : undefined);
    if (boot !== undefined) this.#seen.set(boot, uid);
  }
}

import { type Node, nodes } from '../../../src/api/builtin.js';
import { KuredAnnotation, NODE_LEASE } from '../../../src/api/reboot-vocabulary.js';
import { type Lease, leases } from '../../../src/kube/lease.js';
import type { Evidence } from './evidence.js';
import type { Revision } from './history.js';
import { isOurLease, leaseEnd } from './node-lease.js';

/** The key of the pre- and post-reboot label, which may stay. */
export const LASTING_LABEL = 'example.com/rebooted';
const MAY_STAY = [`label ${LASTING_LABEL}`, `annotation ${KuredAnnotation.MostRecentlyNeeded}`];

function marksOn(node: Node | undefined): string[] {
  return [
    ...(node?.spec?.unschedulable ? ['cordon'] : []),
    ...(node?.spec?.taints ?? []).map(({ key, effect }) => `taint ${key}:${effect}`),
    ...Object.keys(node?.metadata.labels ?? {}).map((key) => `label ${key}`),
    ...Object.keys(node?.metadata.annotations ?? {}).map((key) => `annotation ${key}`),
  ];
}

/** S6. A mark belongs to whoever added it. */
export class MarksRule {
  readonly #evidence: Evidence;
  /** By the Node's UID. */
  readonly #ours = new Map<string, Set<string>>();

  constructor(evidence: Evidence) {
    this.#evidence = evidence;
    evidence.store.listen(nodes, (revision) => this.#followNode(revision));
    evidence.store.listen(leases, (revision) => this.#followLease(revision));
  }

  /** What we have added and not yet removed. */
  leftovers(): string[] {
    const { store } = this.#evidence;
    const marks = store.all(nodes).flatMap(({ metadata: { uid, name } }) => {
      return [...(this.#ours.get(uid) ?? [])]
        .filter((mark) => !MAY_STAY.includes(mark))
        .map((mark) => `${mark} on ${name}`);
    });
    const held = store.all(leases).filter(isOurLease);
    return [...marks, ...held.map(({ metadata }) => `Lease ${metadata.name}`)];
  }

  #followNode({ now, before, metadata: { uid, name }, author }: Revision<Node>): void {
    if (!now) return;
    const ours = this.#ours.get(uid) ?? new Set();
    this.#ours.set(uid, ours);
    const [old, present] = [marksOn(before), marksOn(now)];
    for (const mark of old.filter((each) => !present.includes(each))) {
      const wasOurs = ours.delete(mark);
      if (!wasOurs && author.role === 'controller')
        this.#evidence.violate('S6', `somebody else's ${mark} on ${name} was removed`);
    }
    if (author.role !== 'controller' && !author.followsUnknownWrite) return;
    for (const mark of present.filter((each) => !old.includes(each))) {
      ours.add(mark);
      if (author.role !== 'controller') this.#evidence.excuse('UnknownWrite');
    }
  }

  #followLease({ before, metadata, author, now, at }: Revision<Lease>): void {
    const { holderIdentity = NODE_LEASE.holder } = before?.spec ?? {};
    if (
      author.role !== 'controller' ||
      metadata.namespace !== NODE_LEASE.namespace ||
      holderIdentity === NODE_LEASE.holder
    )
      return;
    const leftMs = leaseEnd(before) - at;
    if (leftMs > this.#evidence.maxSkewMs || !now)
      this.#evidence.violate('S6', `the Lease ${metadata.name} of ${holderIdentity} was taken or deleted`);
    else if (leftMs > 0) this.#evidence.excuse('ClockSkew');
  }
}

import type { Node } from '../../api/builtin.js';
import { findCondition } from '../../api/conditions.js';
import type { NodeRebootStatus } from '../../api/node-reboot.js';
import { bootIdOf, isReady } from '../../api/node.js';
import { RebootCondition } from '../../api/reboot-vocabulary.js';
import { bootName, orderOfBoot } from '../../api/watchdog-state.js';
import { MAX_REFUSALS, MAX_WITNESSES, MIN_WITNESSES } from '../../api/watchdog-vocabulary.js';
import type { FenceOrder, WatchdogStatus, Witness } from '../../api/watchdog.js';
import { compareText } from '../../utils/text.js';

/** So that a lone node in a third failure domain does not become everybody's witness. */
export const MAX_WARDS = 16;

/** A node that has a watchdog or is a witness, or was. */
export interface Member {
  readonly node: string;
  readonly domain: string;
  readonly hasWatchdog: boolean;
  readonly asWitness?: Witness;
  /** As a witness, it can be expected to answer and to go on doing so. */
  readonly isReliable: boolean;
  /** The names of its present witnesses. */
  readonly witnesses: readonly string[];
  readonly order?: FenceOrder;
}

export type Duties = Pick<WatchdogStatus, 'witnesses' | 'refuse'>;

type Candidate = Member & { readonly asWitness: Witness };

/** Unset once the Node and its agent both show a later boot. */
function standingOrder(node: Node, status: NodeRebootStatus): FenceOrder | undefined {
  return orderOfBoot(status, bootIdOf(node)) ?? orderOfBoot(status, status.agent?.bootId);
}

function isWell(node: Node, { agent, conditions, work }: NodeRebootStatus): boolean {
  const hasAgent = findCondition(conditions, RebootCondition.AgentRunning)?.status !== 'False';
  const { bootId, witnessError } = agent?.watchdog ?? {};
  return isReady(node) && hasAgent && !work && bootId === bootIdOf(node) && witnessError === undefined;
}

export function memberOf(node: Node, status: NodeRebootStatus, topologyKey: string): Member | undefined {
  const report = status.agent?.watchdog;
  if (!report && !status.watchdog) return undefined;
  const { name, labels = {} } = node.metadata;
  const { witness } = report ?? {};
  const order = standingOrder(node, status);
  return {
    ...{ node: name, order, domain: Object.hasOwn(labels, topologyKey) ? (labels[topologyKey] ?? '') : '' },
    hasWatchdog: report?.state !== undefined,
    asWitness: witness && { node: name, address: witness.address, publicKey: witness.publicKey },
    isReliable: isWell(node, status) && !order,
    witnesses: status.watchdog?.witnesses?.map((each) => each.node) ?? [],
  };
}

function isCandidate(member: Member | undefined): member is Candidate {
  return member?.asWitness !== undefined;
}

/** Hands out the reliable witnesses of each failure domain in turn. */
class Pools {
  readonly #wards = new Map<string, number>();
  readonly #byDomain = new Map<string, Set<Candidate>>();

  constructor(members: readonly Member[]) {
    for (const { witnesses } of members) for (const name of witnesses) this.#count(name, 1);
    const candidates = members.filter(isCandidate).filter(({ isReliable }) => isReliable);
    for (const candidate of candidates.sort((a, b) => this.wardsOf(a) - this.wardsOf(b))) this.#toBack(candidate);
  }

  wardsOf({ node }: Member): number {
    return this.#wards.get(node) ?? 0;
  }

  /** The next of each domain that is none of `taken`. */
  *offers(taken: readonly Member[]): Generator<Candidate> {
    for (const pool of this.#byDomain.values()) {
      for (const candidate of pool) {
        if (taken.includes(candidate)) continue;
        yield candidate;
        break;
      }
    }
  }

  assign(ward: Member, chosen: readonly Candidate[]): void {
    for (const name of ward.witnesses) this.#count(name, -1);
    for (const { node } of chosen) this.#count(node, 1);
    for (const candidate of chosen) if (!ward.witnesses.includes(candidate.node)) this.#toBack(candidate);
  }

  #count(name: string, change: number): void {
    this.#wards.set(name, (this.#wards.get(name) ?? 0) + change);
  }

  #toBack(candidate: Candidate): void {
    const pool = this.#byDomain.get(candidate.domain) ?? new Set();
    pool.delete(candidate);
    if (this.wardsOf(candidate) < MAX_WARDS) pool.add(candidate);
    this.#byDomain.set(candidate.domain, pool);
  }
}

/** Lower is better. A witness that shares the node's fate cannot refuse, and two that share theirs go silent together. */
function drawback({ domain }: Candidate, ward: Member, chosen: readonly Candidate[]): number {
  return domain === ward.domain ? MAX_WITNESSES : chosen.filter((other) => other.domain === domain).length;
}

function pick(ward: Member, present: readonly Candidate[], pools: Pools): Candidate[] {
  const chosen: Candidate[] = [];
  const cost = (candidate: Candidate): number =>
    drawback(candidate, ward, chosen) * (MAX_WARDS + 1) +
    (present.includes(candidate) ? 0 : 1 + pools.wardsOf(candidate));
  while (chosen.length < MAX_WITNESSES) {
    const kept = present.filter((candidate) => candidate.isReliable && !chosen.includes(candidate));
    const isIdeal = kept.some((candidate) => cost(candidate) === 0);
    const options = isIdeal ? kept : [...kept, ...pools.offers([ward, ...present, ...chosen])];
    if (options.length === 0) break;
    chosen.push(options.reduce((best, candidate) => (cost(candidate) < cost(best) ? candidate : best)));
  }
  // With no replacement, a lost witness stays: the node remains armed, and has it back when it returns.
  const lost = present.filter((candidate) => !chosen.includes(candidate));
  return [...chosen, ...lost].slice(0, Math.max(chosen.length, MIN_WITNESSES));
}

function refusalsOf(members: readonly Member[]): Map<string, string[]> {
  const refusals = new Map<string, string[]>();
  for (const { node, order } of members) {
    if (!order) continue;
    for (const witness of new Set(order.arming.witnesses.map((each) => each.node))) {
      refusals.set(witness, [...(refusals.get(witness) ?? []), bootName(node, order.bootId)].slice(0, MAX_REFUSALS));
    }
  }
  return refusals;
}

/** Each member's witnesses, and the boots that it must refuse as a witness. */
export function dutiesOf(byName: ReadonlyMap<string, Member>): Map<string, Duties> {
  const members = [...byName.values()].sort((a, b) => compareText(a.node, b.node));
  const [pools, refusals] = [new Pools(members), refusalsOf(members)];
  const entries = members.map((ward): [string, Duties] => {
    const present = ward.witnesses.map((name) => byName.get(name)).filter(isCandidate);
    const picked = ward.hasWatchdog ? pick(ward, present, pools) : [];
    const chosen = picked.length < MIN_WITNESSES ? [] : picked.sort((a, b) => compareText(a.node, b.node));
    pools.assign(ward, chosen);
    const witnesses = chosen.length > 0 ? chosen.map(({ asWitness }) => asWitness) : undefined;
    return [ward.node, { witnesses, refuse: refusals.get(ward.node) }];
  });
  return new Map(entries);
}

export function withDuties(node: Node, status: NodeRebootStatus, duties: Duties): NodeRebootStatus {
  const watchdog = { ...duties, order: standingOrder(node, status) };
  return { ...status, watchdog: Object.values(watchdog).some(Boolean) ? watchdog : undefined };
}

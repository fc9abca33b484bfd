import { compareText, shortList } from '../../utils/text.js';
import type { Cause } from './facts.js';
import { type Availability, type Fleet, type SlotReason, starting, usesSlotOf } from './fleet.js';
import { type CompiledPolicy, DEFAULT_POLICY, slotCount } from './policy.js';

// The nodes that use the slots change all the time. Naming them to every waiting node would rewrite thousands of objects for each reboot.
const WAITERS_TOLD_NAMES = 10;

const SLOT_WORDS: Readonly<Record<SlotReason, string>> = {
  InProgress: 'in progress',
  Fencing: 'being fenced',
  NotReady: 'not Ready',
  NetworkUnavailable: 'without its network',
  LockReleaseDelay: 'within lockReleaseDelay',
  Cordoned: 'cordoned',
  Quarantined: 'quarantined',
  Maintenance: 'in maintenance',
  NodeLease: "under another program's Lease",
};

interface Question {
  readonly node: Availability;
  readonly policy: CompiledPolicy;
  readonly fleet: Fleet;
  readonly occupants: readonly Availability[];
  readonly withNames: boolean;
}

function describe(nodes: readonly Availability[]): string {
  return shortList(nodes.map(({ name, slotReason }) => (slotReason ? `${name} (${SLOT_WORDS[slotReason]})` : name)));
}

function budget({ policy, fleet, occupants, withNames }: Question): Cause | undefined {
  const slots = slotCount(policy, fleet.policySizes.get(policy.name) ?? 0);
  const ours = occupants.filter((occupant) => usesSlotOf(policy.name, occupant));
  if (ours.length < slots) return undefined;
  const owner = policy.name === '' ? 'the nodes that have no policy' : `policy ${policy.name}`;
  const taken = slots === 1 ? `The slot of ${owner} is` : `All slots of ${owner} are`;
  const holders = withNames ? `held by ${describe(ours)}` : 'in use. To see by which nodes, run: rekindle status';
  return { reason: 'Budget', message: `${taken} ${holders}` };
}

export function domainOf({ labels }: Availability, { spec }: CompiledPolicy): string | undefined {
  return spec.topologyKey ? labels?.[spec.topologyKey] : undefined;
}

function topology({ node, policy, occupants, withNames }: Question): Cause | undefined {
  const elsewhere = occupants.filter((occupant) => domainOf(occupant, policy) !== domainOf(node, policy));
  if (elsewhere.length === 0) return undefined;
  const domains = shortList(new Set(elsewhere.map((occupant) => domainOf(occupant, policy) ?? '(no label)')));
  const message = `Nodes are unavailable in another ${policy.spec.topologyKey ?? ''} (${domains})`;
  return { reason: 'Topology', message: withNames ? `${message}: ${describe(elsewhere)}` : message };
}

function clusterHealth({ policy, fleet, withNames }: Question): Cause | undefined {
  const limit = policy.spec.maxNotReady;
  if (limit === undefined) return undefined;
  const down = [...fleet.notable.values()].filter((other) => other.down).map(({ name }) => name);
  if (down.length <= (typeof limit === 'number' ? limit : (fleet.size * parseInt(limit, 10)) / 100)) return undefined;
  const message = `More of the cluster is down than maxNotReady (${limit}) allows`;
  return { reason: 'MaxNotReady', message: withNames ? `${message}: ${shortList(down)}` : message };
}

function quorum({ node, fleet }: Question): Cause | undefined {
  for (const role of node.quorums) {
    const others = [...fleet.notable.values()].filter(
      (other) => other.quorums.includes(role) && !other.undisturbed && other.name !== node.name,
    );
    if (others.length > 0)
      return { reason: 'ControlPlane', message: `Another ${role} node is unavailable: ${describe(others)}` };
  }
  return undefined;
}

/** Every reason why the rest of the fleet leaves no room for this node. */
export function refusals(node: Availability, policy: CompiledPolicy, fleet: Fleet, withNames = true): Cause[] {
  // A node's own lockReleaseDelay counts against it too, or it could go again before the others.
  const occupants = [...fleet.notable.values()].filter(
    ({ name, slotReason }) => slotReason && (name !== node.name || slotReason === 'LockReleaseDelay'),
  );
  const question = { node, policy, fleet, occupants, withNames };
  // A node that is down has its slot already, and only a repair or a person can free that.
  const rules =
    (node.isRepair ?? node.isMaintenance) && node.down ? [quorum] : [budget, topology, clusterHealth, quorum];
  return rules.flatMap((rule) => rule(question) ?? []);
}

/** Repairs go first, then maintenance, which somebody waits for. Then the longest waiting, and members of a quorum last. */
export function byTurn(a: Availability, b: Availability): number {
  return (
    Number(b.isRepair ?? false) - Number(a.isRepair ?? false) ||
    Number(b.isMaintenance ?? false) - Number(a.isMaintenance ?? false) ||
    Number(a.quorums.length > 0) - Number(b.quorums.length > 0) ||
    (a.waitingSince ?? 0) - (b.waitingSince ?? 0) ||
    compareText(a.name, b.name)
  );
}

export interface Allocation {
  readonly granted: readonly string[];
  /** For every other waiting node. Empty if only obstacles of its own keep it waiting. */
  readonly refused: ReadonlyMap<string, readonly Cause[]>;
}

interface Candidates {
  readonly waiting: readonly Availability[];
  readonly policies: ReadonlyMap<string | undefined, CompiledPolicy>;
  /** The names of those that have no obstacle of their own. */
  readonly startable: ReadonlySet<string>;
}

export function allocate({ waiting, policies, startable }: Candidates, before: Fleet): Allocation {
  let fleet = before;
  const granted: string[] = [];
  const refused = new Map<string, readonly Cause[]>();
  const places = new Map<string, number>();
  // Most nodes of one policy and domain get the same answer.
  const answers = new Map<string, readonly Cause[]>();
  const ask = (node: Availability, policy: CompiledPolicy): readonly Cause[] => {
    const withNames = (places.get(policy.name) ?? 0) < WAITERS_TOLD_NAMES;
    if (withNames || node.quorums.length > 0 || node.slotReason || node.down)
      return refusals(node, policy, fleet, withNames);
    const key = `${policy.name} ${domainOf(node, policy) ?? '/'}`;
    const answer = answers.get(key) ?? refusals(node, policy, fleet, false);
    answers.set(key, answer);
    return answer;
  };
  for (const node of waiting.toSorted(byTurn)) {
    const policy =
      policies.get(node.policy) ?? ((node.isRepair ?? node.isDrill ?? node.isMaintenance) ? DEFAULT_POLICY : undefined);
    if (!policy) continue;
    const causes = ask(node, policy);
    if (causes.length === 0 && startable.has(node.name)) {
      granted.push(node.name);
      fleet = { ...fleet, notable: new Map(fleet.notable).set(node.name, starting(node)) };
      answers.clear();
    } else {
      refused.set(node.name, causes);
      places.set(policy.name, (places.get(policy.name) ?? 0) + 1);
    }
  }
  return { granted, refused };
}

import { compareText, shortList } from '../../utils/text.js';
import type { Cause } from './facts.js';
import { type CompiledPolicy, slotCount } from './policy.js';
import type { HoldReason, Standing } from './standing.js';

// Holders change all the time. Naming them to every waiting node would rewrite thousands of objects for each reboot.
const WAITERS_TOLD_NAMES = 10;

const HOLD_WORDS: Readonly<Record<HoldReason, string>> = {
  InProgress: 'in progress',
  Fencing: 'being fenced',
  NotReady: 'not Ready',
  LockReleaseDelay: 'within lockReleaseDelay',
};

export interface Fleet {
  readonly size: number;
  /** At least the nodes for which `isNotable` holds. */
  readonly notable: readonly Standing[];
  readonly sizeOf: (policy: string) => number;
}

interface Question {
  readonly node: Standing;
  readonly policy: CompiledPolicy;
  readonly fleet: Fleet;
  readonly holders: readonly Standing[];
  readonly withNames: boolean;
}

/** Whether it can keep another node waiting. */
export function isNotable({ hold, down, undisturbed, controlPlane }: Standing): boolean {
  return hold !== undefined || down || (controlPlane && !undisturbed);
}

export function holdsSlotOf(policy: string, node: Standing): boolean {
  return node.hold !== undefined && (node.policy === policy || node.workPolicy === policy);
}

/** The standing of a node from the moment that a slot is reserved for it. */
export function starting(node: Standing): Standing {
  return { ...node, hold: 'InProgress', undisturbed: false, waitingSince: undefined };
}

function describe(nodes: readonly Standing[]): string {
  return shortList(nodes.map(({ name, hold }) => (hold ? `${name} (${HOLD_WORDS[hold]})` : name)));
}

function budget({ policy, fleet, holders, withNames }: Question): Cause | undefined {
  const slots = slotCount(policy, fleet.sizeOf(policy.name));
  const ours = holders.filter((holder) => holdsSlotOf(policy.name, holder));
  if (ours.length < slots) return undefined;
  const taken = slots === 1 ? `The slot of policy ${policy.name} is` : `All slots of policy ${policy.name} are`;
  return { reason: 'Budget', message: `${taken} held by ${withNames ? describe(ours) : 'its status.slotHolders'}` };
}

function domainOf({ labels }: Standing, { spec }: CompiledPolicy): string | undefined {
  return spec.topologyKey ? labels?.[spec.topologyKey] : undefined;
}

function topology({ node, policy, holders, withNames }: Question): Cause | undefined {
  const elsewhere = holders.filter((holder) => domainOf(holder, policy) !== domainOf(node, policy));
  if (elsewhere.length === 0) return undefined;
  const domains = shortList(new Set(elsewhere.map((holder) => domainOf(holder, policy) ?? '(no label)')));
  const message = `Nodes are unavailable in another ${policy.spec.topologyKey ?? ''}, ${domains}`;
  return { reason: 'Topology', message: withNames ? `${message}: ${describe(elsewhere)}` : message };
}

function clusterHealth({ policy, fleet, withNames }: Question): Cause | undefined {
  const limit = policy.spec.maxNotReady;
  if (limit === undefined) return undefined;
  const down = fleet.notable.filter((other) => other.down).map(({ name }) => name);
  if (down.length <= (typeof limit === 'number' ? limit : (fleet.size * parseInt(limit, 10)) / 100)) return undefined;
  const message = `More of the cluster is down than maxNotReady (${limit}) allows`;
  return { reason: 'MaxNotReady', message: withNames ? `${message}: ${shortList(down)}` : message };
}

function controlPlane({ node, fleet }: Question): Cause | undefined {
  if (!node.controlPlane) return undefined;
  const others = fleet.notable.filter((other) => other.controlPlane && !other.undisturbed && other.name !== node.name);
  if (others.length === 0) return undefined;
  return { reason: 'ControlPlane', message: `Another control-plane node is unavailable: ${describe(others)}` };
}

/** Every reason why the rest of the fleet leaves no room for this node. */
export function refusals(node: Standing, policy: CompiledPolicy, fleet: Fleet, withNames = true): Cause[] {
  // A node's own gap counts against it too, or it could go again before the others.
  const holders = fleet.notable.filter(({ name, hold }) => hold && (name !== node.name || hold === 'LockReleaseDelay'));
  const question = { node, policy, fleet, holders, withNames };
  return [budget, topology, clusterHealth, controlPlane].flatMap((rule) => rule(question) ?? []);
}

/** The longest waiting node goes first, and control-plane nodes go last. */
function byTurn(a: Standing, b: Standing): number {
  return (
    Number(a.controlPlane) - Number(b.controlPlane) ||
    (a.waitingSince ?? 0) - (b.waitingSince ?? 0) ||
    compareText(a.name, b.name)
  );
}

export interface Allocation {
  readonly granted: readonly string[];
  /** For every other waiting node. Empty if only obstacles of its own keep it waiting. */
  readonly refused: ReadonlyMap<string, readonly Cause[]>;
}

export interface Candidates {
  readonly waiting: readonly Standing[];
  readonly policyOf: (node: Standing) => CompiledPolicy | undefined;
  /** Asked only of nodes for which there is room. */
  readonly mayStart: (name: string) => boolean;
}

export function allocate({ waiting, policyOf, mayStart }: Candidates, before: Fleet): Allocation {
  let fleet = before;
  const granted: string[] = [];
  const refused = new Map<string, readonly Cause[]>();
  const places = new Map<string, number>();
  // Most nodes of one policy and domain get the same answer.
  const answers = new Map<string, readonly Cause[]>();
  const ask = (node: Standing, policy: CompiledPolicy): readonly Cause[] => {
    const withNames = (places.get(policy.name) ?? 0) < WAITERS_TOLD_NAMES;
    if (withNames || node.controlPlane || node.hold) return refusals(node, policy, fleet, withNames);
    const key = `${policy.name} ${domainOf(node, policy) ?? '/'}`;
    const answer = answers.get(key) ?? refusals(node, policy, fleet, false);
    answers.set(key, answer);
    return answer;
  };
  for (const node of waiting.toSorted(byTurn)) {
    const policy = policyOf(node);
    if (!policy) continue;
    const causes = ask(node, policy);
    if (causes.length === 0 && mayStart(node.name)) {
      granted.push(node.name);
      fleet = { ...fleet, notable: [...fleet.notable.filter(({ name }) => name !== node.name), starting(node)] };
      answers.clear();
    } else {
      refused.set(node.name, causes);
      places.set(policy.name, (places.get(policy.name) ?? 0) + 1);
    }
  }
  return { granted, refused };
}

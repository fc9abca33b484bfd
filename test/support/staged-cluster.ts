import type { NodeRebootSpec, NodeRebootStatus } from '../../src/api/node-reboot.js';
import type { RebootPolicyStatus } from '../../src/api/reboot-policy.js';
import type { NodeFacts } from '../../src/decisions/reboot/facts.js';
import { nextStatus } from '../../src/decisions/reboot/next-status.js';
import { canaryOf, earlierStages, nextSetback } from '../../src/decisions/reboot/stages/canaries.js';
import type { EarlierStages } from '../../src/decisions/reboot/stages/earlier-stage.js';
import { withLinks } from '../../src/decisions/reboot/stages/links.js';
import { statusChangesAt } from '../../src/decisions/reboot/wake.js';
import { MINUTE } from '../../src/utils/duration.js';
import { sameJson } from '../../src/utils/merge-patch.js';
import { factsOf, nodeOf, NOON, policyOf } from './reboot-facts.js';

/** The clock moves in multiples of this, and a reboot takes one. */
const TICK_MS = 10 * MINUTE;
const USUAL = factsOf();

/** A node with its agent. It follows the policy that its name begins with. */
export class StagedNode {
  spec: NodeRebootSpec = {};
  status: NodeRebootStatus = {};
  labels: Record<string, string> = {};
  /** What the agent says besides, or false if there is none. */
  report: object | false = {};
  kernel: { running: string; next: string } | undefined;
  /** It does not come back from a reboot. */
  hangs = false;
  /** When it took each order, in hours from the start. */
  readonly orders: number[] = [];
  readonly name: string;
  #patches = 0;
  #boots = 0;
  #ready = { status: 'True', changes: 0 };
  #isBooting = false;

  constructor(name: string) {
    this.name = name;
  }

  get node() {
    const spec = { unschedulable: this.status.work?.cordonedAt !== undefined };
    const node = nodeOf(this.name, { bootId: `boot-${this.#boots}`, spec, labels: this.labels });
    const lastTransitionTime = new Date(NOON + this.#ready.changes).toISOString();
    const conditions = [{ type: 'Ready', status: this.#ready.status, lastTransitionTime }];
    return { ...node, status: { ...node.status, conditions } };
  }

  get reasons(): string[] {
    return this.status.waitingFor?.map(({ reason, message }) => `${reason}: ${message}`) ?? [];
  }

  patch(kernel?: string): void {
    this.#patches++;
    if (kernel && this.kernel) this.kernel = { ...this.kernel, next: kernel };
  }

  setReady(isReady: boolean): void {
    this.#ready = { status: isReady ? 'True' : 'Unknown', changes: this.#ready.changes + 1 };
  }

  /** So quickly that it stays Ready. */
  boot(): void {
    this.#boots++;
    this.#patches = 0;
    if (this.kernel) this.kernel = { ...this.kernel, running: this.kernel.next };
  }

  get isAboutToBoot(): boolean {
    return this.#isBooting && !this.hangs;
  }

  tick(): void {
    if (!this.isAboutToBoot) return;
    this.#isBooting = false;
    this.boot();
    this.setReady(true);
  }

  runAgent(hours: number): void {
    if (!this.report || this.#ready.status !== 'True') return;
    const { work, order } = this.status;
    const bootId = `boot-${this.#boots}`;
    const claim = order?.bootId === bootId ? { orderId: order.id } : undefined;
    const need = { due: this.#patches > 0, changesId: String(this.#patches), kernel: this.kernel };
    this.status = { ...this.status, agent: { bootId, ...need, confirmed: work?.id, claim, ...this.report } };
    if (!claim) return;
    this.orders.push(hours);
    this.#isBooting = true;
    this.setReady(false);
  }
}

/** The real decisions on a virtual clock, for stories that take days. Every node has a slot. */
export class StagedCluster {
  now = NOON;
  readonly nodes = new Map<string, StagedNode>();
  readonly statuses = new Map<string, RebootPolicyStatus>();
  policies;
  #ids = 0;

  constructor(specs: Record<string, object>, names: string[]) {
    this.policies = withLinks(Object.entries(specs).map(([name, spec]) => policyOf(spec, name)));
    for (const name of names) this.nodes.set(name, new StagedNode(name));
    this.settle();
  }

  get hours(): number {
    return (this.now - NOON) / (60 * MINUTE);
  }

  node(name: string): StagedNode {
    return this.nodes.get(name)!;
  }

  patchAll(kernel?: string): void {
    for (const node of this.nodes.values()) node.patch(kernel);
  }

  factsOf({ name, node, spec, status }: StagedNode): NodeFacts {
    const policy = this.policies.find((each) => name.startsWith(each.name));
    return { node, spec, status, policy, workPolicy: policy, deleted: false, remediations: [] };
  }

  stages() {
    const all = [...this.nodes.values()].flatMap((node) => canaryOf(this.factsOf(node), this.now) ?? []);
    const groups = this.policies.flatMap((policy) => {
      const canaries = all.filter((canary) => canary.policy === policy.name);
      return policy.longestSoakMs === undefined ? [] : { policy, status: this.statuses.get(policy.name), canaries };
    });
    return earlierStages(groups, this.now);
  }

  /** Decides until nothing changes any more. */
  settle(): void {
    let nodes = [...this.nodes.values()];
    let before: EarlierStages | undefined;
    for (let round = 0; round < 50; round++) {
      for (const node of nodes) node.runAgent(this.hours);
      const stages = this.stages();
      // A node that is at rest stays so until the stages change.
      if (before && !sameJson([...before], [...stages])) nodes = [...this.nodes.values()];
      before = stages;
      const isSetbackNew = this.#noteSetbacks(stages);
      nodes = nodes.filter((node) => this.#decide(node, stages));
      if (nodes.length === 0 && !isSetbackNew) return;
    }
    throw new Error('the statuses do not come to rest');
  }

  runUntil(hours: number): void {
    const end = NOON + Math.round(hours * 60) * MINUTE;
    for (this.settle(); this.now < end; this.settle()) {
      const ticks = Math.ceil((Math.min(this.#changesAt(), end) - this.now) / TICK_MS);
      this.now += Math.max(1, ticks) * TICK_MS;
      for (const node of this.nodes.values()) node.tick();
    }
  }

  /** Like the controller, it sleeps until a node asks to be woken. So a missing wake-up shows as a late order. */
  #changesAt(): number {
    const nodes = [...this.nodes.values()];
    if (nodes.some((node) => node.isAboutToBoot)) return this.now;
    const stages = this.stages();
    return Math.min(...nodes.map((node) => statusChangesAt({ ...USUAL, ...this.factsOf(node), stages }, this.now)));
  }

  #noteSetbacks(stages: EarlierStages): boolean {
    let isChanged = false;
    for (const [name, stage] of stages) {
      const old = this.statuses.get(name);
      const setback = nextSetback(old?.setback, stage, this.now);
      isChanged ||= !sameJson(setback, old?.setback);
      this.statuses.set(name, { ...old, setback });
    }
    return isChanged;
  }

  /** Whether its status has changed. */
  #decide(node: StagedNode, stages: EarlierStages): boolean {
    const old = node.status;
    node.status = nextStatus({ ...USUAL, ...this.factsOf(node), stages, freshId: `id-${this.#ids++}` }, this.now);
    return !sameJson(old, node.status);
  }
}

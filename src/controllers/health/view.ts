import type { Node, NodeCondition } from '../../api/builtin.js';
import type { HealthPolicy, Storm } from '../../api/health-policy.js';
import type { NodeReboot } from '../../api/node-reboot.js';
import type { Member, NodeFacts, Survey } from '../../decisions/health/facts.js';
import { isLate, needsLook } from '../../decisions/health/next.js';
import { compileHealthPolicy, type Policy } from '../../decisions/health/policy.js';
import { isSettled, memberOf, nextStorms, scopesOf } from '../../decisions/health/storm.js';
import { byPrecedence, policyFor } from '../../decisions/reboot/policy.js';
import type { Cache } from '../../kube/cache.js';
import type { Clock } from '../../utils/clock.js';
import type { Environment, Leading } from '../context.js';
import { ClusterView } from '../reboot/cluster-view.js';
import type { HealthWatch } from './health-watch.js';
import { healthPolicySource } from './sources.js';

const NO_SURVEY: Survey = { scopes: [], storms: [] };

/** A healthy node, and the objects that showed it. Only a change of those or a late Lease can end that. */
interface Calm {
  readonly reboot: NodeReboot | undefined;
  readonly conditions: readonly NodeCondition[] | undefined;
  readonly member: Member;
}

/** What the leader knows of the nodes' health, one by one and together. */
export class HealthView {
  readonly cluster: ClusterView;
  readonly objects: Cache<HealthPolicy>;
  readonly #watch: HealthWatch;
  readonly #clock: Clock;
  #policies: readonly Policy[] = [];
  /** By the policy's UID. A storm holds from the moment that it is seen, not only once it is stored. */
  #surveys = new Map<string, Survey>();
  /** Gathering the facts of thousands of nodes each second would take a third of a core. */
  #calm = new WeakMap<Node, Calm>();

  constructor(leading: Leading, environment: Environment, watch: HealthWatch) {
    this.cluster = new ClusterView(leading, environment);
    this.objects = leading.cache(healthPolicySource);
    this.#watch = watch;
    this.#clock = environment.clock;
    this.objects.onChange(() => {
      const live = [...this.objects.values()].filter(({ metadata }) => metadata.deletionTimestamp === undefined);
      this.#policies = live.map(compileHealthPolicy).sort(byPrecedence);
      this.#calm = new WeakMap();
    });
  }

  get policies(): readonly Policy[] {
    return this.#policies;
  }

  get #caches(): readonly Pick<Cache<HealthPolicy>, 'problem' | 'untilListed'>[] {
    const { nodes, reboots, remediations, templates, leases } = this.cluster;
    return [this.objects, nodes, reboots, remediations, templates, leases];
  }

  /** Why the view may be out of date. */
  get problem(): string | undefined {
    if (!this.#watch.nodes && this.#policies.length > 0) return 'the Leases are not watched yet';
    const caches = [...this.#caches, ...(this.#watch.nodes?.caches ?? [])];
    return caches.find(({ problem }) => problem !== undefined)?.problem;
  }

  async untilListed(): Promise<void> {
    await Promise.all(this.#caches.map((cache) => cache.untilListed()));
  }

  factsOf(name: string): NodeFacts | undefined {
    const facts = this.cluster.factsOf(name);
    if (!facts) return undefined;
    const [heartbeat, conditions] = [this.#watch.heartbeatOf(name), this.#watch.nodes?.conditionsOf(name) ?? []];
    return { ...facts, heartbeat, conditions, policy: policyFor(facts.node, this.#policies) };
  }

  surveyOf(policy: Policy | undefined): Survey {
    const uid = policy && this.objects.get(policy.name)?.metadata.uid;
    return this.#surveys.get(uid ?? '') ?? NO_SURVEY;
  }

  /** Looks at all nodes, and gives those that need a closer look. */
  survey(): NodeFacts[] {
    const now = this.#clock.now();
    const { members, wanted } = this.#lookAtAll(now);
    const timing = { now, isSettled: isSettled(this.#watch.nodes?.watchedMs ?? 0, members) };
    const surveys = new Map<string, Survey>();
    for (const policy of this.#policies) {
      const { metadata, status } = this.objects.get(policy.name) ?? {};
      const before: readonly Storm[] = this.#surveys.get(metadata?.uid ?? '')?.storms ?? status?.storms ?? [];
      const scopes = scopesOf(policy, members);
      surveys.set(metadata?.uid ?? '', { scopes, storms: nextStorms(policy, { scopes, storms: before }, timing) });
    }
    this.#surveys = surveys;
    return wanted;
  }

  #lookAtAll(now: number): { members: Member[]; wanted: NodeFacts[] } {
    const [members, wanted]: [Member[], NodeFacts[]] = [[], []];
    for (const node of this.cluster.nodes.values()) {
      const calm = this.#stillCalm(node);
      if (calm) members.push(calm);
      const facts = calm ? undefined : this.factsOf(node.metadata.name);
      if (!facts) continue;
      const member = memberOf(facts, now);
      members.push(member);
      if (needsLook(facts, now)) wanted.push(facts);
      else if (member.state === 'Healthy' && !member.activity) this.#noteCalm(node, member);
    }
    return { members, wanted };
  }

  #noteCalm(node: Node, member: Member): void {
    const { name } = member;
    const [reboot, conditions] = [this.cluster.reboots.get(name), this.#watch.nodes?.conditionsOf(name)];
    this.#calm.set(node, { reboot, conditions, member });
  }

  #stillCalm(node: Node): Member | undefined {
    const calm = this.#calm.get(node);
    if (!calm) return undefined;
    const { name, policy, domain, state } = calm.member;
    const heartbeat = this.#watch.heartbeatOf(name);
    const isSame =
      calm.reboot === this.cluster.reboots.get(name) &&
      calm.conditions === this.#watch.nodes?.conditionsOf(name) &&
      this.cluster.remediationsOf(name).length === 0;
    return isSame && !isLate(node, heartbeat) ? { name, policy, domain, heartbeat, state } : undefined;
  }
}

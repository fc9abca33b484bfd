import { dueWorkOf } from '../../decisions/reboot/due-work.js';
import { type Canary, canaryOf, type CanaryGroup, earlierStages } from '../../decisions/reboot/stages/canaries.js';
import type { EarlierStages } from '../../decisions/reboot/stages/earlier-stage.js';
import { awayCanary, stageHold } from '../../decisions/reboot/stages/hold.js';
import type { Clock } from '../../utils/clock.js';
import { sameJson } from '../../utils/merge-patch.js';
import type { ClusterView } from './cluster-view.js';

// Past this many states between two looks, it is cheaper to wake every node than to compare them all.
const MAX_COMPARED = 4;

/** The state of the canaries. Only a change to one of them, or to their policy, has it worked out again. */
export class StageIndex {
  readonly #view: ClusterView;
  readonly #clock: Clock;
  readonly #canaries = new Map<string, Canary>();
  /** For each node that was deleted in its work: the policy of that work. */
  readonly #vanished = new Map<string, string>();
  /** The nodes that are due under a policy with `after`. */
  readonly #waiters = new Set<string>();
  readonly #stale = new Set<string>();
  #isChanged = true;
  #stages: EarlierStages = new Map();
  /** What the waiters may have been judged by since `affected` was last called. */
  #earlier: EarlierStages[] = [];

  constructor(view: ClusterView, clock: Clock) {
    this.#view = view;
    this.#clock = clock;
  }

  /** Like `invalidatePolicies`, it says whether `affected` is worth a call. It never is in a cluster with no `after`. */
  invalidate(node: string): boolean {
    if (this.#isUsed) this.#stale.add(node);
    return this.#isUsed;
  }

  invalidatePolicies(): boolean {
    this.#isChanged = true;
    return this.#isUsed;
  }

  get #isUsed(): boolean {
    return (
      this.#canaries.size + this.#waiters.size > 0 || this.#view.policies.all.some(({ after }) => after.length > 0)
    );
  }

  stages(): EarlierStages {
    const now = this.#clock.now();
    for (const name of this.#stale) this.#refresh(name, now);
    this.#stale.clear();
    if (!this.#isChanged) return this.#stages;
    this.#isChanged = false;
    const stages = earlierStages(this.#groups(), now);
    if (sameJson([...stages], [...this.#stages])) return this.#stages;
    if (this.#earlier.length <= MAX_COMPARED) this.#earlier.push(this.#stages);
    return (this.#stages = stages);
  }

  /** The waiters for whom the canaries have made a difference since the last call. */
  affected(): string[] {
    const [stages, now] = [this.stages(), this.#clock.now()];
    const earlier = this.#earlier.splice(0);
    if (earlier.length === 0) return [];
    return [...this.#waiters].filter((name) => {
      const facts = this.#view.factsOf(name);
      if (!facts || earlier.length > MAX_COMPARED) return true;
      const dueWork = dueWorkOf(facts);
      const verdict = (state: EarlierStages): unknown => {
        const seen = { ...facts, stages: state };
        return { ...stageHold(seen, dueWork, now), away: facts.status.work && awayCanary(seen, dueWork) };
      };
      const present = verdict(stages);
      return earlier.some((state) => !sameJson(verdict(state), present));
    });
  }

  #refresh(name: string, now: number): void {
    const view = this.#view;
    const facts = view.factsOf(name);
    if (facts?.policy?.after.length && dueWorkOf(facts)) this.#waiters.add(name);
    else this.#waiters.delete(name);
    this.#keep(this.#canaries, name, facts && canaryOf(facts, now));
    this.#keep(this.#vanished, name, view.workWithoutNode(name)?.policy);
  }

  #keep<T>(map: Map<string, T>, name: string, value: T | undefined): void {
    if (!sameJson(map.get(name), value)) this.#isChanged = true;
    if (value === undefined) map.delete(name);
    else map.set(name, value);
  }

  #groups(): CanaryGroup[] {
    const { policies, policyObjects } = this.#view;
    return policies.all
      .filter(({ longestSoakMs }) => longestSoakMs !== undefined)
      .map((policy) => {
        const { name } = policy;
        const canaries = [...this.#canaries.values()].filter((canary) => canary.policy === name);
        const vanished = [...this.#vanished].flatMap(([node, owner]) => (owner === name ? node : []));
        return { policy, status: policyObjects.get(name)?.status, canaries, vanished };
      });
  }
}

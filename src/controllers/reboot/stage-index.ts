import { dueWorkOf } from '../../decisions/reboot/due-work.js';
import { type Canary, canaryOf, type CanaryGroup, earlierStages } from '../../decisions/reboot/stages/canaries.js';
import type { EarlierStages } from '../../decisions/reboot/stages/earlier-stage.js';
import { type StageHold, stageHold } from '../../decisions/reboot/stages/hold.js';
import type { Clock } from '../../utils/clock.js';
import { sameJson } from '../../utils/merge-patch.js';
import type { ClusterView } from './cluster-view.js';

// Past this many states between two looks, it is cheaper to wake every node than to compare them all.
const MAX_COMPARED = 4;

/** A canary that is away matters only to work in hand. */
function withoutAway(stages: EarlierStages): unknown {
  return [...stages].map(([name, stage]) => [name, { ...stage, away: undefined }]);
}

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
  /** `#stages` must be worked out again. */
  #isChanged = true;
  /** `#stages` has changed since `affected` was last called. */
  #isNews = false;
  #stages: EarlierStages = new Map();
  /** What the waiters may have been judged by since then. */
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
    this.#isNews = true;
    const mattersToAll = !sameJson(withoutAway(stages), withoutAway(this.#stages));
    if (mattersToAll && this.#earlier.length <= MAX_COMPARED) this.#earlier.push(this.#stages);
    return (this.#stages = stages);
  }

  /** The waiters for whom the canaries may have made a difference since the last call. */
  affected(): string[] {
    const [stages, now] = [this.stages(), this.#clock.now()];
    if (!this.#isNews) return [];
    this.#isNews = false;
    const earlier = this.#earlier.splice(0);
    return [...this.#waiters].filter((name) => {
      if (this.#view.reboots.get(name)?.status?.work || earlier.length > MAX_COMPARED) return true;
      const facts = earlier.length > 0 && this.#view.factsOf(name);
      if (!facts) return false;
      const verdict = (state: EarlierStages): StageHold =>
        stageHold({ ...facts, stages: state }, dueWorkOf(facts), now);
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

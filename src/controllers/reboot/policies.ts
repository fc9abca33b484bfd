import type { Node } from '../../api/builtin.js';
import type { Fault } from '../../api/fault.js';
import { isPaused } from '../../api/policy-state.js';
import type { RebootPolicy } from '../../api/reboot-policy.js';
import type { RemediationTemplate } from '../../api/remediation.js';
import { currentTally } from '../../decisions/reboot/failures.js';
import {
  byPrecedence,
  type CompiledPolicy,
  compilePolicy,
  DEFAULT_POLICY,
  type Policy,
  policyFor,
} from '../../decisions/reboot/policy.js';
import { withLinks } from '../../decisions/reboot/stages/links.js';
import type { Cache } from '../../kube/cache.js';
import { keyOf } from '../../utils/kube-object.js';
import type { Environment } from '../context.js';

interface Entry {
  readonly version: string;
  readonly compiled: CompiledPolicy;
  readonly policy: Policy;
}

/** The policies, compiled once for each change of their spec. */
export class Policies {
  readonly #objects: Cache<RebootPolicy>;
  readonly #templates: Cache<RemediationTemplate>;
  readonly #environment: Environment;
  readonly #entries = new Map<string, Entry>();
  #ranked: Policy[] = [];
  #byName = new Map<string | undefined, Policy>();

  constructor(objects: Cache<RebootPolicy>, templates: Cache<RemediationTemplate>, environment: Environment) {
    this.#objects = objects;
    this.#templates = templates;
    this.#environment = environment;
  }

  /** `onChange` is called for what matters to the nodes, and not for a policy's counts. */
  watch(onChange: () => void): void {
    const update = (names: Iterable<string>): void => {
      if ([...names].filter((name) => this.#update(name)).length === 0) return;
      this.#ranked = withLinks([...this.#entries.values()].map(({ policy }) => policy)).sort(byPrecedence);
      this.#byName = new Map(this.#ranked.map((policy) => [policy.name, policy]));
      onChange();
    };
    this.#objects.onChange((name) => update([name]));
    this.#templates.onChange(() => update(this.#entries.keys()));
    this.#templates.onStateChange(() => update(this.#entries.keys()));
  }

  get all(): readonly Policy[] {
    return this.#ranked;
  }

  get(name: string | undefined): Policy | undefined {
    return name === DEFAULT_POLICY.name ? DEFAULT_POLICY : this.#byName.get(name);
  }

  followedBy(node: Node): Policy | undefined {
    return policyFor(node, this.#ranked);
  }

  #update(name: string): boolean {
    const object = this.#objects.get(name);
    if (!object || object.metadata.deletionTimestamp !== undefined) return this.#entries.delete(name);
    const old = this.#entries.get(name);
    const version = `${object.metadata.uid}/${object.metadata.generation ?? object.metadata.resourceVersion}`;
    const compiled = old?.version === version ? old.compiled : compilePolicy(object);
    const faults = [...compiled.faults, ...this.#templateFaults(compiled)];
    const paused = isPaused(object);
    const halted =
      currentTally(object, compiled.spec.maxFailures, this.#environment.clock.now()).haltedAt !== undefined;
    const isSame = old?.compiled === compiled && old.policy.faults.length === faults.length;
    if (isSame && old.policy.paused === paused && old.policy.halted === halted) return false;
    this.#entries.set(name, { version, compiled, policy: { ...compiled, faults, paused, halted } });
    return true;
  }

  #templateFaults({ spec }: CompiledPolicy): Fault[] {
    if (!spec.escalation) return [];
    const key = keyOf({ namespace: this.#environment.namespace, ...spec.escalation.fenceTemplate });
    if (this.#templates.get(key)) return [];
    const message = `cannot find the FenceAgentsRemediationTemplate ${key}. Create it, or remove the escalation`;
    return [{ path: 'spec.escalation.fenceTemplate', message }];
  }
}

import type { Node } from '../../api/builtin.js';
import type { RemediationSpec, RemediationTemplate } from '../../api/remediation.js';
import type { Coverage } from '../../decisions/health/facts.js';
import type { Policy } from '../../decisions/health/policy.js';
import { covers } from '../../decisions/template-coverage.js';
import type { Device } from '../../fence/device.js';
import type { KubeApi } from '../../kube/api.js';
import type { Cache } from '../../kube/cache.js';
import { type Clock, sleep } from '../../utils/clock.js';
import { digest } from '../../utils/digest.js';
import { SECOND } from '../../utils/duration.js';
import { messageOf } from '../../utils/errors.js';
import { keyOf, type KubeObject, type ObjectRef } from '../../utils/kube-object.js';
import { sentence, truncate } from '../../utils/text.js';
import { secretNames } from '../device-checks/observe.js';
import {
  describeObstacle,
  DeviceResolver,
  type DeviceSettings,
  isObstacle,
  type Obstacle,
} from '../device-resolver.js';

/** A Secret in another namespace is not watched, and a failed read may work next time. */
const DOUBT_LASTS_MS = 30 * SECOND;
const NODES_BETWEEN_PAUSES = 50;

interface TemplatePorts {
  readonly api: KubeApi;
  readonly clock: Clock;
  readonly settings: DeviceSettings;
  readonly namespace: string;
  readonly nodes: Cache<Node>;
  readonly templates: Cache<RemediationTemplate>;
  readonly secrets: Cache<KubeObject>;
}

/** What is known of one version of a template and its Secrets. */
interface Known {
  readonly inputs: string;
  readonly spec: RemediationSpec;
  readonly resolver: DeviceResolver;
  /** By node: true if it is covered, else what is wrong, if anything. */
  readonly verdicts: Map<string, boolean | string>;
  expiresAt: number;
}

async function resolveMain(resolver: DeviceResolver, spec: RemediationSpec, node: string): Promise<Device | Obstacle> {
  const pinned = await resolver.pin({ path: '', device: spec }, node);
  return isObstacle(pinned) ? pinned : resolver.resolve(pinned, node);
}

/** Finds the template that covers a node, by resolving its options as a fence would. */
export class Templates {
  readonly #ports: TemplatePorts;
  readonly #known = new Map<string, Known>();
  /** The Nodes that were found covered since the templates and Secrets last changed. */
  #covered = new WeakMap<Policy, WeakSet<Node>>();
  #resolved = 0;

  constructor(ports: TemplatePorts) {
    this.#ports = ports;
    ports.templates.onChange((key) => this.#forgetIfChanged(key));
    ports.secrets.onChange(() => [...this.#known.keys()].forEach((key) => this.#forgetIfChanged(key)));
  }

  specOf(ref: ObjectRef): RemediationSpec | undefined {
    return this.#ports.templates.get(keyOf(ref))?.spec?.template.spec;
  }

  /** With its Secrets as they are now. */
  async mainDevice(ref: ObjectRef, node: string): Promise<Device | undefined> {
    const spec = this.specOf(ref);
    const device = spec && (await resolveMain(this.#resolver(ref, spec), spec, node));
    return device && !isObstacle(device) ? device : undefined;
  }

  async coverageOf(policy: Policy | undefined, node: string): Promise<Coverage> {
    const problems: string[] = [];
    for (const { name, namespace = this.#ports.namespace } of policy?.spec.fenceTemplates ?? []) {
      const template = { namespace, name };
      const known = this.#knownOf(template);
      const verdict = known ? (this.#covers(template, node) ?? (await this.#verdictOn(known, node))) : 'does not exist';
      if (known && verdict === true) return { template, inputs: known.inputs };
      if (typeof verdict === 'string') problems.push(` Template ${keyOf(template)} ${sentence(verdict)}`);
    }
    const problem = `No template of HealthPolicy ${policy?.name ?? ''} covers the node. Add it to one.`;
    return { problem: truncate(problem + problems.join(''), 1024) };
  }

  /** By node: why no template covers it. */
  async uncovered(policy: Policy, nodes: readonly string[]): Promise<Map<string, string>> {
    const problems = new Map<string, string>();
    let pausedAt = this.#resolved;
    const covered = this.#covered.get(policy) ?? new WeakSet();
    this.#covered.set(policy, covered);
    for (const node of nodes) {
      const object = this.#ports.nodes.get(node);
      if (object && covered.has(object)) continue;
      const coverage = await this.coverageOf(policy, node);
      if ('problem' in coverage) problems.set(node, coverage.problem);
      else if (object) covered.add(object);
      if (this.#resolved - pausedAt < NODES_BETWEEN_PAUSES) continue;
      // Resolving needs no I/O once the Secrets are read, and thousands of nodes must not hold up a fence.
      await sleep(this.#ports.clock, 1);
      pausedAt = this.#resolved;
    }
    return problems;
  }

  #resolver({ namespace = '' }: ObjectRef, spec: RemediationSpec): DeviceResolver {
    const { api, settings, namespace: ownNamespace } = this.#ports;
    return new DeviceResolver({ api, settings, spec, namespace, ownNamespace });
  }

  #inputsOf(key: string): string | undefined {
    const { templates, secrets } = this.#ports;
    const template = templates.get(key);
    if (!template?.spec) return undefined;
    const { namespace, uid, generation = 0 } = template.metadata;
    const versionOf = (name: string): string => secrets.get(keyOf({ namespace, name }))?.metadata.resourceVersion ?? '';
    return digest([uid, String(generation), ...secretNames(template.spec.template.spec).map(versionOf)]);
  }

  #forgetIfChanged(key: string): void {
    if (this.#known.get(key)?.inputs === this.#inputsOf(key)) return;
    this.#known.delete(key);
    this.#covered = new WeakMap();
  }

  #knownOf(ref: ObjectRef): Known | undefined {
    const key = keyOf(ref);
    const old = this.#known.get(key);
    if (old && this.#ports.clock.monotonic() < old.expiresAt) return old;
    const [spec, inputs] = [this.specOf(ref), this.#inputsOf(key)];
    if (!spec || inputs === undefined) return undefined;
    const known = { inputs, spec, resolver: this.#resolver(ref, spec), verdicts: new Map(), expiresAt: Infinity };
    this.#known.set(key, known);
    this.#covered = new WeakMap();
    return known;
  }

  /** If the options of a covered node are wrong, the fence and the device check say so. */
  #covers(ref: ObjectRef, name: string): boolean | undefined {
    const [template, node] = [this.#ports.templates.get(keyOf(ref)), this.#ports.nodes.get(name)];
    return template && node ? covers(template, node) : false;
  }

  async #verdictOn(known: Known, node: string): Promise<boolean | string> {
    const verdict = known.verdicts.get(node) ?? (await this.#resolveVerdict(known, node));
    known.verdicts.set(node, verdict);
    return verdict;
  }

  async #resolveVerdict(known: Known, node: string): Promise<boolean | string> {
    this.#resolved++;
    const result = await resolveMain(known.resolver, known.spec, node).catch((error: unknown) => messageOf(error));
    if (typeof result !== 'string' && !isObstacle(result)) return true;
    if (typeof result !== 'string' && 'faults' in result && result.isUncovered) return false;
    known.expiresAt = Math.min(known.expiresAt, this.#ports.clock.monotonic() + DOUBT_LASTS_MS);
    return `cannot be used: ${typeof result === 'string' ? result : describeObstacle(result)}`;
  }
}

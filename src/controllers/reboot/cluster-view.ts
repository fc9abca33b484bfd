import { createHash } from 'node:crypto';
import type { Node } from '../../api/builtin.js';
import type { NodeReboot, Work } from '../../api/node-reboot.js';
import type { RebootPolicy } from '../../api/reboot-policy.js';
import { NODE_LEASE } from '../../api/reboot-vocabulary.js';
import { targetNodeName } from '../../api/remediation-state.js';
import type { Remediation, RemediationTemplate } from '../../api/remediation.js';
import type { NodeFacts } from '../../decisions/reboot/facts.js';
import { policyInForce } from '../../decisions/reboot/kept-checks.js';
import { withLostMaintenance } from '../../decisions/reboot/lost-status.js';
import { foreignLease, isScaledDown, leaseEnd } from '../../decisions/reboot/neighbours.js';
import { hasUnrecordedNeed } from '../../decisions/reboot/stages/soak.js';
import { hasUnnotedBoot } from '../../decisions/records/boots.js';
import type { Cache } from '../../kube/cache.js';
import type { Lease } from '../../kube/lease.js';
import { sleep } from '../../utils/clock.js';
import { SECOND } from '../../utils/duration.js';
import { keyOf, type KubeObject, type ObjectRef } from '../../utils/kube-object.js';
import { sameJson } from '../../utils/merge-patch.js';
import type { Environment, Leading } from '../context.js';
import { remediationSource } from '../fencing/sources.js';
import { Policies } from './policies.js';
import {
  daemonSetSource,
  escalationTemplateSource,
  nodeLeaseSource,
  nodeRebootSource,
  policySource,
} from './sources.js';

const FIRST_LIST_PATIENCE_MS = 10 * SECOND;

const MAX_NAME_LENGTH = 253;

/** Where the name would be too long, medik8s can have no Lease either, so nobody needs to find ours. */
export function nodeLeaseRef(node: string): ObjectRef {
  const { namespace, prefix } = NODE_LEASE;
  const fits = prefix.length + node.length <= MAX_NAME_LENGTH;
  return { namespace, name: prefix + (fits ? node : createHash('sha256').update(node).digest('hex')) };
}

function nodeOfLease({ metadata: { name, ownerReferences } }: Lease): string {
  const owner = ownerReferences?.find((each) => nodeLeaseRef(each.name).name === name);
  return owner?.name ?? name.slice(NODE_LEASE.prefix.length);
}

/** The UID of the Node that owns it. Undefined for one that a person made and that we have not adopted yet. */
export function ownerUid(reboot: NodeReboot): string | undefined {
  return reboot.metadata.ownerReferences?.find(({ kind }) => kind === 'Node')?.uid;
}

function withoutVersion(node: Node | undefined): unknown {
  return node && { ...node, metadata: { ...node.metadata, resourceVersion: undefined } };
}

/** The caches that last for a whole term, and what they say about each node. */
export class ClusterView {
  readonly nodes: Cache<Node>;
  readonly reboots: Cache<NodeReboot>;
  readonly policyObjects: Cache<RebootPolicy>;
  readonly remediations: Cache<Remediation>;
  readonly templates: Cache<RemediationTemplate>;
  readonly leases: Cache<Lease>;
  readonly daemonSets: Cache<KubeObject>;
  readonly policies: Policies;
  /** When this term began. */
  readonly since: number;
  readonly #remediationsByNode = new Map<string, readonly Remediation[]>();
  /** The UIDs of the Nodes that went in mid-work with an autoscaler's taint. */
  readonly #scaledDown = new Set<string | undefined>();
  /** By name: a deleted Node as we last saw it, for as long as its NodeReboot is there. */
  readonly #deletedNodes = new Map<string, Node>();
  /** The canaries that fell due before this term or in a break of the watch, until that is on record. */
  readonly #dueUnseen = new Set<string>();

  constructor(leading: Leading, environment: Environment) {
    this.since = environment.clock.now();
    this.nodes = leading.nodes;
    this.reboots = leading.cache(nodeRebootSource);
    this.policyObjects = leading.cache(policySource);
    this.remediations = leading.cache(remediationSource);
    this.templates = leading.cache(escalationTemplateSource);
    this.leases = leading.cache(nodeLeaseSource);
    this.daemonSets = leading.cache(daemonSetSource);
    this.policies = new Policies(this.policyObjects, this.templates, environment);
  }

  get #caches(): readonly Pick<Cache<KubeObject>, 'problem' | 'untilListed' | 'onStateChange'>[] {
    const { nodes, reboots, policyObjects, remediations, templates, leases, daemonSets } = this;
    return [nodes, reboots, policyObjects, remediations, templates, leases, daemonSets];
  }

  /** Why the view may be out of date. */
  get problem(): string | undefined {
    return this.#caches.find(({ problem }) => problem !== undefined)?.problem;
  }

  /** Only the Nodes, NodeReboots and policies are waited for without a limit, so that other failures show on them. */
  async untilListed({ clock }: Environment): Promise<void> {
    await Promise.all([this.nodes, this.reboots, this.policyObjects].map((cache) => cache.untilListed()));
    const done = new AbortController();
    const all = Promise.all(this.#caches.map((cache) => cache.untilListed()));
    await Promise.race([all, sleep(clock, FIRST_LIST_PATIENCE_MS, done.signal)]);
    done.abort();
  }

  onStateChange(listener: () => void): void {
    for (const cache of this.#caches) cache.onStateChange(listener);
  }

  /** Call it once. The listener is told of every node at first, then of each change to an object about one node. */
  watchNodes(listener: (node: string) => void): void {
    this.remediations.onChange((key, now, before) => this.#index(key, now, before).forEach((node) => listener(node)));
    this.nodes.onChange((name, now, before) => {
      const wentInWork = before && before.metadata.uid !== now?.metadata.uid && this.workWithoutNode(name);
      if (wentInWork && isScaledDown(before)) this.#scaledDown.add(before.metadata.uid);
      if (before && before.metadata.uid !== now?.metadata.uid && this.reboots.get(name))
        this.#deletedNodes.set(name, before);
      // A kubelet reports every few minutes, mostly with nothing that the cache keeps.
      if (!sameJson(withoutVersion(now), withoutVersion(before))) listener(name);
    });
    this.reboots.onChange((name, now, before) => {
      if (before && !now?.status?.work) this.#scaledDown.delete(ownerUid(before));
      if (before && before.metadata.uid !== now?.metadata.uid) this.#deletedNodes.delete(name);
      if (!hasUnrecordedNeed(now?.status)) this.#dueUnseen.delete(name);
      else if (!before || this.reboots.problem !== undefined) this.#dueUnseen.add(name);
      listener(name);
    });
    this.leases.onChange((_key, now, before) => {
      const lease = now ?? before;
      if (lease) listener(nodeOfLease(lease));
    });
  }

  /** The node's medik8s Lease. */
  leaseOf(node: string): Lease | undefined {
    return this.leases.get(keyOf(nodeLeaseRef(node)));
  }

  remediationsOf(node: string): readonly Remediation[] {
    return this.#remediationsByNode.get(node) ?? [];
  }

  /** Whatever belongs to an earlier Node of this name is left out. */
  factsOf(name: string, node = this.nodes.get(name)): NodeFacts | undefined {
    if (!node) return undefined;
    const isOfThisNode = (uid: string | undefined): boolean => uid === undefined || uid === node.metadata.uid;
    const stored = this.reboots.get(name);
    const reboot = stored && isOfThisNode(ownerUid(stored)) ? stored : undefined;
    const { spec = {}, status: own = {} } = reboot ?? {};
    const policy = this.policies.followedBy(node);
    const lease = this.leaseOf(name)?.spec;
    const leaseUntil =
      own.phase === undefined && lease?.holderIdentity === NODE_LEASE.holder ? leaseEnd(lease) : undefined;
    const status = withLostMaintenance(node, own, { policy: policy?.name, leaseUntil });
    const { work } = status;
    return {
      node,
      spec,
      status,
      deleted: reboot?.metadata.deletionTimestamp !== undefined,
      policy,
      workPolicy: policyInForce(work, this.policies.get(work?.policy)),
      remediations: this.remediationsOf(name).filter(({ status }) => isOfThisNode(status?.fencing?.nodeUid)),
      foreignLease: foreignLease(lease),
      fellDueUnseen: this.#dueUnseen.has(name),
    };
  }

  /** The last facts of a deleted Node, if it showed a boot that its NodeReboot does not have yet. */
  factsOfLastBoot(name: string): NodeFacts | undefined {
    const node = this.#deletedNodes.get(name);
    const facts = node && this.factsOf(name, node);
    return facts && hasUnnotedBoot(facts) ? facts : undefined;
  }

  /** Work whose Node is gone, and whose end is not on record yet. */
  workWithoutNode(name: string): Work | undefined {
    const reboot = this.reboots.get(name);
    const owner = reboot && ownerUid(reboot);
    return owner === undefined || owner === this.nodes.get(name)?.metadata.uid ? undefined : reboot?.status?.work;
  }

  /** Whether an autoscaler removed its Node. Of a Node that went before this term, nobody can tell. */
  wasScaledDown(reboot: NodeReboot): boolean {
    return this.#scaledDown.has(ownerUid(reboot));
  }

  /** Gives the nodes concerned. */
  #index(key: string, now: Remediation | undefined, before: Remediation | undefined): string[] {
    const [from, to] = [before && targetNodeName(before), now && targetNodeName(now)];
    const nodes = [...new Set([from, to])].filter((name) => name !== undefined);
    for (const node of nodes) {
      const others = this.remediationsOf(node).filter(({ metadata }) => keyOf(metadata) !== key);
      const all = now && node === to ? [...others, now] : others;
      if (all.length > 0) this.#remediationsByNode.set(node, all);
      else this.#remediationsByNode.delete(node);
    }
    return nodes;
  }
}

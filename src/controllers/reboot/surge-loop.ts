import { type Deployment, deployments, type Pod, pods } from '../../api/builtin.js';
import { claimsOf } from '../../api/pod.js';
import { type Surge, SURGE_RIGHT_ADVICE, SURGES_NAME } from '../../api/surge.js';
import { disruptionBudgets, volumeClaims } from '../../api/workloads.js';
import { type RaiseFacts, raiseStep, type RestoreFacts, restoreStep } from '../../decisions/reboot/surge.js';
import { hasStatus, isConflict } from '../../kube/api-error.js';
import { list } from '../../kube/list.js';
import type { Result } from '../../kube/work-queue.js';
import { SECOND } from '../../utils/duration.js';
import { messageOf } from '../../utils/errors.js';
import { keyOf, refOf } from '../../utils/kube-object.js';
import { sameJson } from '../../utils/merge-patch.js';
import { printable, truncate } from '../../utils/text.js';
import type { Environment, Leading } from '../context.js';
import type { ClusterView } from './cluster-view.js';
import { forgetSurge, readSurges, recordSurge, scale } from './surge-store.js';

const INTERVAL_MS = 2 * SECOND;
const PAUSE_AFTER_ERROR_MS = 15 * SECOND;

type Ports = Environment & Pick<Leading, 'api' | 'events'> & { readonly view: ClusterView };

/** What one node's drain asks for. */
interface Wish {
  readonly workId: string;
  readonly deployments: readonly string[];
  /** We do not fight over `replicas`. This is not stored: losing it costs one more try. */
  readonly raised: Set<string>;
}

interface Standing {
  readonly note?: string;
  readonly pausedUntil?: number;
}

async function podsOf({ api }: Ports, { metadata: { namespace }, spec }: Deployment): Promise<Pod[]> {
  const labels = Object.entries(spec?.selector?.matchLabels ?? {}).map(([key, value]) => `${key}=${value}`);
  return list(api, pods, { namespace, labelSelector: ['pod-template-hash', ...labels].join(',') });
}

async function observeRaise(ports: Ports, deployment: Deployment): Promise<Omit<RaiseFacts, 'wasRaised'>> {
  const { metadata, spec } = deployment;
  const shared = spec?.template?.spec?.volumes?.filter(({ ephemeral }) => !ephemeral);
  const claimKeys = claimsOf({ metadata, spec: { volumes: shared } });
  const [own, budgets, claims] = await Promise.all([
    podsOf(ports, deployment),
    list(ports.api, disruptionBudgets, { namespace: metadata.namespace }),
    Promise.all(claimKeys.map((key) => ports.api.get(volumeClaims, refOf(key)))),
  ]);
  return { deployment, pods: own, budgets, claims: claims.filter((claim) => claim !== undefined) };
}

async function observeRestore(ports: Ports, surge: Surge, deployment: Deployment | undefined): Promise<RestoreFacts> {
  const { view } = ports;
  const own = deployment ? await podsOf(ports, deployment) : [];
  const names = own.flatMap(({ spec }) => spec?.nodeName ?? []).filter((name) => view.nodes.get(name));
  return { surge, deployment, pods: own, nodes: new Map(names.map((name) => [name, view.factsOf(name)?.status.work])) };
}

function describeFailure(key: string, error: unknown): string {
  const advice = hasStatus(error, 403) && /cannot \w+ resource "deployments/.test(error.message) && SURGE_RIGHT_ADVICE;
  const cause = advice ? `the controller lacks the right. ${advice}` : truncate(printable(messageOf(error)), 300);
  return `Cannot scale Deployment ${key}: ${cause}`;
}

/**
 * Raises Deployments for the drains that ask, and lowers them again. It goes by its own record, so a surge ends whatever
 * becomes of the node and its work. With no surge and no wish it makes no requests.
 */
export class SurgeLoop {
  readonly #ports: Ports;
  readonly #hooks: { runAgain(): void; wake(node: string): void };
  readonly #wishes = new Map<string, Wish>();
  readonly #standings = new Map<string, Standing>();
  #unreadable: readonly string[] = [];

  constructor(ports: Ports, hooks: { runAgain(): void; wake(node: string): void }) {
    this.#ports = ports;
    this.#hooks = hooks;
  }

  /** Replaces the node's wish, and gives what there is to say about those Deployments. */
  ask(node: string, workId: string, keys: readonly string[]): string[] {
    const known = this.#wishes.get(node);
    const old = known?.workId === workId ? known : undefined;
    if (!sameJson(old?.deployments ?? [], keys)) {
      this.#wishes.set(node, { workId, deployments: keys, raised: old?.raised ?? new Set() });
      this.#hooks.runAgain();
    }
    return keys.flatMap((key) => this.#standings.get(key)?.note ?? []);
  }

  async run(): Promise<Result> {
    const { clock, view, dryRun } = this.#ports;
    if (dryRun) return {};
    for (const [node, { workId }] of this.#wishes) {
      const work = view.factsOf(node)?.status.work;
      if (work?.id !== workId || work.step !== 'Evicting') this.#wishes.delete(node);
    }
    const wished = [...this.#wishes.values()].flatMap((wish) => wish.deployments);
    const surges = await this.#read().catch((error: unknown) => {
      for (const key of wished) this.#stand(key, { note: describeFailure(key, error) });
      throw error;
    });
    const keys = new Set([...surges.keys(), ...wished]);
    for (const key of this.#standings.keys()) if (!keys.has(key)) this.#standings.delete(key);
    for (const key of keys) {
      if ((this.#standings.get(key)?.pausedUntil ?? 0) > clock.now()) continue;
      this.#stand(key, await this.#step(key, surges.get(key)).catch((error: unknown) => this.#failed(key, error)));
    }
    return keys.size > 0 ? { requeueAt: clock.now() + INTERVAL_MS } : {};
  }

  async #read(): Promise<Map<string, Surge>> {
    const { surges, unreadable } = await readSurges(this.#ports);
    for (const uid of unreadable.filter((each) => !this.#unreadable.includes(each))) {
      const advice = "check that Deployment's replicas, and remove the entry";
      this.#ports.log.warn({ configMap: SURGES_NAME, uid }, `cannot read the record of a surge; ${advice}`);
    }
    this.#unreadable = unreadable;
    return new Map(surges.map((surge) => [keyOf(surge), surge]));
  }

  #wishesFor(key: string): [string, Wish][] {
    return [...this.#wishes].filter(([, wish]) => wish.deployments.includes(key));
  }

  #stand(key: string, standing: Standing): void {
    const isNews = this.#standings.get(key)?.note !== standing.note;
    this.#standings.set(key, standing);
    if (isNews) for (const [node] of this.#wishesFor(key)) this.#hooks.wake(node);
  }

  #failed(key: string, error: unknown): Standing {
    const { clock, log } = this.#ports;
    const old = this.#standings.get(key)?.note;
    if (isConflict(error)) return { note: old };
    const note = describeFailure(key, error);
    if (note !== old) log.warn({ deployment: key }, note);
    return { note, pausedUntil: clock.now() + PAUSE_AFTER_ERROR_MS };
  }

  async #step(key: string, surge: Surge | undefined): Promise<Standing> {
    const deployment = await this.#ports.api.get(deployments, refOf(key));
    if (surge) return this.#restore(surge, deployment);
    return deployment ? this.#raise(key, deployment) : {};
  }

  async #raise(key: string, deployment: Deployment): Promise<Standing> {
    const ports = this.#ports;
    const { uid } = deployment.metadata;
    if (this.#unreadable.includes(uid)) {
      return { note: `Deployment ${key} gets no extra pod: entry ${uid} of ConfigMap ${SURGES_NAME} cannot be read` };
    }
    const wishes = this.#wishesFor(key);
    const wasRaised = wishes.some(([, { raised }]) => raised.has(key));
    const step = raiseStep({ ...(await observeRaise(ports, deployment)), wasRaised });
    if (step.kind === 'wait') return { note: step.note };
    await recordSurge(ports, step.surge);
    await scale(ports.api, deployment, step.surge.replicas + 1);
    for (const [, { raised }] of wishes) raised.add(key);
    const message = `Scaled up to ${step.surge.replicas + 1} for the drain of ${wishes.map(([node]) => node).join(', ')}`;
    ports.events.record(deployments, deployment, { type: 'Normal', reason: 'Surged', message });
    return {};
  }

  async #restore(surge: Surge, deployment: Deployment | undefined): Promise<Standing> {
    const ports = this.#ports;
    const step = restoreStep(await observeRestore(ports, surge, deployment));
    if (step.kind === 'wait') return { note: step.note };
    if (step.kind === 'restore' && deployment) {
      await scale(ports.api, deployment, surge.replicas);
      for (const { raised } of this.#wishes.values()) raised.delete(keyOf(surge));
      const message = `Scaled back to ${surge.replicas}`;
      ports.events.record(deployments, deployment, { type: 'Normal', reason: 'SurgeEnded', message });
    }
    await forgetSurge(ports, surge);
    return { note: this.#standings.get(keyOf(surge))?.note };
  }
}

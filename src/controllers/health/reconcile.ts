import { nodes } from '../../api/builtin.js';
import { healthPolicies } from '../../api/health-vocabulary.js';
import type { NodeHealth } from '../../api/node-health.js';
import { nodeReboots } from '../../api/reboot-resources.js';
import type { Coverage, Facts, Findings, NodeFacts } from '../../decisions/health/facts.js';
import { nodeNews, policyNews } from '../../decisions/health/news.js';
import { next } from '../../decisions/health/next.js';
import { usesFences } from '../../decisions/health/policy.js';
import { nextPolicyStatus } from '../../decisions/health/policy-status.js';
import { updateStatus } from '../../kube/updates.js';
import type { Result } from '../../kube/work-queue.js';
import { SECOND } from '../../utils/duration.js';
import { ownerUid } from '../reboot/cluster-view.js';
import { ourLeaseUntil } from '../reboot/node-lease.js';
import { perform } from './effects.js';
import type { Services } from './services.js';

/** A live read that took longer than this, or that a pause of the process followed, is made again. */
const LIVE_LASTS_MS = 2 * SECOND;
const MAX_STEPS = 12;

interface Progress {
  readonly coverage: Coverage;
  readonly findings: Findings;
  /** Monotonic. */
  readonly liveAt: number;
}

function observe(services: Services, known: NodeFacts, { coverage, findings, liveAt }: Progress): Facts {
  const { clock, view, settings, newId } = services;
  const lease = view.cluster.leaseOf(known.node.metadata.name);
  const monotonic = clock.monotonic();
  return {
    ...{ ...known, coverage, findings, monotonic, now: clock.now(), freshId: newId() },
    health: known.status.health ?? {},
    survey: view.surveyOf(known.policy),
    watchedMs: settings.watch.nodes?.watchedMs ?? 0,
    clusterProblem: view.problem,
    ourLeaseUntil: ourLeaseUntil(lease),
    isLive: monotonic - liveAt < LIVE_LASTS_MS,
    dryRun: services.dryRun || known.policy?.spec.dryRun === true,
  };
}

/** False if the node has no NodeReboot of its own yet. */
async function store(
  { api, view, events, metrics }: Services,
  { node }: Facts,
  health: NodeHealth | undefined,
): Promise<boolean> {
  const reboot = view.cluster.reboots.get(node.metadata.name);
  if (!reboot || ownerUid(reboot) !== node.metadata.uid) return false;
  const written = await updateStatus(api, nodeReboots, reboot, { ...reboot.status, health });
  view.cluster.reboots.remember(written);
  if (health && !written.status?.health)
    throw new Error('the CRD of NodeReboot has no status.health. Upgrade the CRDs');
  for (const news of nodeNews(reboot.status?.health, health)) {
    events.record(nodes, node, news);
    events.record(nodeReboots, reboot, news);
    metrics.count(health?.policy, news);
  }
  return true;
}

/** Observes a node, asks `next`, and stores or acts, until there is only waiting left. */
export async function reconcileNode(services: Services, name: string, memory: Map<string, Findings>): Promise<Result> {
  const { view, templates, clock } = services;
  let liveAt = -Infinity;
  for (let steps = 0; steps < MAX_STEPS; steps++) {
    const { policy } = view.factsOf(name) ?? {};
    const coverage = await templates.coverageOf(policy, name);
    const known = view.factsOf(name);
    if (!known || known.policy?.name !== policy?.name) break;
    const facts = observe(services, known, { coverage, liveAt, findings: memory.get(name) ?? {} });
    const decision = next(facts);
    if (decision.kind === 'wait') {
      if (!facts.health.silence) memory.delete(name);
      return { requeueAt: decision.until };
    }
    if (decision.kind === 'store') {
      if (!(await store(services, facts, decision.health))) break;
      continue;
    }
    const { kind } = decision.effect;
    const beganAt = clock.monotonic();
    memory.set(name, await perform(services, facts, decision.effect));
    if (kind === 'readLive') liveAt = beganAt;
    // The deletion comes back through the watch.
    if (kind === 'deleteFence') break;
  }
  return {};
}

export async function reconcilePolicy(services: Services, name: string): Promise<Result> {
  const { api, view, templates, events, clock } = services;
  const policy = view.policies.find((each) => each.name === name);
  const members = view.surveyOf(policy).scopes[0]?.members;
  if (!policy || !members) return {};
  const names = usesFences(policy.spec) ? members.map((member) => member.name) : [];
  const uncovered = await templates.uncovered(policy, names);
  const records = new Map(
    members.flatMap(({ name: node }) => {
      const health = view.cluster.reboots.get(node)?.status?.health;
      return health ? [[node, health] as const] : [];
    }),
  );
  const object = view.objects.get(name);
  if (!object || object.metadata.generation !== policy.generation) return {};
  const status = nextPolicyStatus({
    object,
    policy,
    survey: view.surveyOf(policy),
    records,
    uncovered,
    now: clock.now(),
  });
  view.objects.remember(await updateStatus(api, healthPolicies, object, status));
  for (const news of policyNews(object.status, status)) events.record(healthPolicies, object, news);
  return {};
}

import type { Work } from '../../api/node-reboot.js';
import { isReady } from '../../api/node.js';
import { dueWorkOf, isForMaintenance } from '../../decisions/reboot/due-work.js';
import type { StartFacts, NodeFacts } from '../../decisions/reboot/facts.js';
import { isSound, type Policy } from '../../decisions/reboot/policy.js';
import { isAtOrAfter } from '../../decisions/reboot/work/steps.js';
import type { CachePorts } from '../../kube/cache.js';
import { SECOND } from '../../utils/duration.js';
import { PodFeed } from './pod-feed.js';
import { Poll } from './poll.js';
import type { Prometheus } from './prometheus.js';
import type { UseFeed } from './subscriptions.js';

const BLOCKER_INTERVAL_MS = 10 * SECOND;
const VERIFY_INTERVAL_MS = 3 * SECOND;

type Readings = Pick<StartFacts, 'pods' | 'podsProblem' | 'alerts' | 'loading'>;

interface FeedPorts extends CachePorts {
  readonly prometheus: Prometheus;
}

interface Reader {
  readonly node: string;
  readonly use: UseFeed;
  readonly ports: FeedPorts;
}

type PodReadings = Omit<Readings, 'alerts'>;
/** Undefined while the answer is awaited. */
type Alerts = readonly string[] | undefined;

const NO_PODS: PodReadings = { pods: [], loading: false };

function podsOfNode({ node, use, ports }: Reader): PodReadings {
  const query = { fieldSelector: `spec.nodeName=${node}` };
  const feed = use(`pods on ${node}`, (context) => new PodFeed(query, ports, context));
  return { pods: feed.on(node), podsProblem: feed.problem, loading: feed.loading };
}

/** One watch for each selector serves all waiting nodes. A stale answer will do: the work looks at the node's pods. */
function blockingPods({ node, use, ports }: Reader, policy: Policy): PodReadings {
  const feeds = policy.blockingPods.map(({ text }) =>
    use(`pods like ${text}`, (context) => new PodFeed({ labelSelector: text }, ports, context)),
  );
  return {
    pods: [...new Map(feeds.flatMap((feed) => feed.on(node)).map((pod) => [pod.metadata.uid, pod])).values()],
    podsProblem: feeds.find(({ listed }) => !listed)?.problem,
    loading: feeds.some(({ loading }) => loading),
  };
}

function blockerPoll({ use, ports: { clock, prometheus } }: Reader, policy: Policy): Poll | undefined {
  const server = policy.spec.blockers?.prometheus;
  if (!server || !isSound(policy, 'spec.blockers.prometheus')) return undefined;
  const ask = (signal: AbortSignal): Promise<string[]> => prometheus.blockers(server, signal);
  const spec = { clock, intervalMs: BLOCKER_INTERVAL_MS, ask };
  return use(`blockers ${JSON.stringify(server)}`, (context) => new Poll(spec, context));
}

function verifyPoll({ use, ports: { clock, prometheus } }: Reader, policy: Policy): Poll | undefined {
  const { blockers: { prometheus: server } = {}, verify } = policy.spec;
  const queries = verify.queries ?? [];
  if (!server || queries.length === 0) return undefined;
  const ask = (signal: AbortSignal): Promise<string[]> => prometheus.unmet(server, queries, signal);
  const spec = { clock, intervalMs: VERIFY_INTERVAL_MS, ask };
  return use(`verify ${JSON.stringify([server, queries])}`, (context) => new Poll(spec, context));
}

function combine(pods: PodReadings, alerts: Alerts): Readings {
  return { ...pods, alerts: alerts ?? [], loading: pods.loading || alerts === undefined };
}

/** A node that is still joining is not down: it holds no slot yet. */
function isDown({ node, status }: NodeFacts): boolean {
  return (!isReady(node) && status.downSince !== undefined) || status.health?.silence !== undefined;
}

/** A node that is ill or out already raises alerts itself, which only the work can end. */
function heedsAlerts(facts: NodeFacts, work: Work): boolean {
  const { spec, status } = facts;
  if (work.maintenance) return !work.owesChecks && !isDown(facts);
  return !work.repair && !(spec.request?.force && spec.request.id !== status.handledRequest);
}

function duringWork(reader: Reader, facts: NodeFacts, work: Work, policy: Policy): Readings {
  const podsIf = (areNeeded: boolean): PodReadings =>
    areNeeded || facts.status.maintenance ? podsOfNode(reader) : NO_PODS;
  const fresh = (poll: Poll | undefined): Alerts => (poll ? poll.freshFor(reader.node, work.id) : []);
  if (work.step === 'Verifying') {
    return combine(podsIf(policy.podsToVerify.length > 0), fresh(verifyPoll(reader, policy)));
  }
  if (work.claimed || isAtOrAfter(work, 'AfterBoot')) return combine(podsIf(false), []);
  // Prometheus is asked once more at the start and never after: our own drain raises alerts.
  return combine(
    podsOfNode(reader),
    work.step === 'Confirming' && heedsAlerts(facts, work) ? fresh(blockerPoll(reader, policy)) : [],
  );
}

function beforeWork(reader: Reader, facts: NodeFacts): Readings {
  const { policy } = facts;
  const dueWork = policy?.spec.blockers && dueWorkOf(facts);
  if (!policy || !dueWork || dueWork.request?.force) return combine(NO_PODS, []);
  // The illness itself raises alerts, which only its repair can end.
  const poll = dueWork.isRepair ? undefined : blockerPoll(reader, policy);
  return combine(blockingPods(reader, policy), poll ? poll.latest : []);
}

/** What the node's next decision needs from pods and from Prometheus. */
export function readFeeds(facts: NodeFacts, use: UseFeed, ports: FeedPorts): Readings {
  const reader = { node: facts.node.metadata.name, use, ports };
  const { workPolicy, status } = facts;
  if (status.work) return workPolicy ? duringWork(reader, facts, status.work, workPolicy) : combine(NO_PODS, []);
  if (isForMaintenance(facts) && isDown(facts)) return combine(podsOfNode(reader), []);
  const readings = beforeWork(reader, facts);
  // Pods on a node that is not Ready keep it from its maintenance.
  return status.maintenance && !isReady(facts.node)
    ? combine(podsOfNode(reader), readings.loading ? undefined : readings.alerts)
    : readings;
}

import { type Node, nodes } from '../../../src/api/builtin.js';
import type { NodeReboot, Work } from '../../../src/api/node-reboot.js';
import type { RebootPolicy } from '../../../src/api/reboot-policy.js';
import { nodeReboots, rebootPolicies } from '../../../src/api/reboot-resources.js';
import { parseDuration } from '../../../src/utils/duration.js';
import { policiesOf } from './budget.js';
import type { Evidence } from './evidence.js';
import type { Revision } from './history.js';
import { hasCondition } from './node-state.js';

// The order of stages, judged by the Nodes and by what the agents reported. It reads neither `status.soak` nor
// `status.stage`, which are the product's own account.

/** An order, and one entry of the `after` of its policy. */
interface Case {
  readonly evidence: Evidence;
  readonly reboot: NodeReboot;
  /** The controller had seen all that happened before this. */
  readonly known: number;
  readonly dueAt: number;
  readonly soakMs: number;
  /** Nothing may have disturbed a canary since then. */
  readonly soakFrom: number;
}

const isReady = (node: Node | undefined): boolean => hasCondition(node, 'Ready');
const bootOf = (node: Node | undefined): string | undefined => node?.status?.nodeInfo?.bootID;

function revisionsOf({ store }: Evidence, name: string): Revision<NodeReboot>[] {
  return store.log(nodeReboots).filter(({ key }) => key === name);
}

/** The report with which the node fell due in this boot. Undefined if it was not due at `until`. */
function firstDue(
  evidence: Evidence,
  name: string,
  bootId?: string,
  until = Infinity,
): Revision<NodeReboot> | undefined {
  let first: Revision<NodeReboot> | undefined;
  for (const revision of revisionsOf(evidence, name)) {
    const report = revision.now?.status?.agent;
    if (revision.at > until || !report || report.bootId !== bootId) continue;
    if (report.due === false) first = undefined;
    else if (report.due) first ??= revision;
  }
  return first;
}

/** The promotion was given for just what the agent reports now. */
function isPromoted(evidence: Evidence, { metadata, spec, status }: NodeReboot): boolean {
  const given = revisionsOf(evidence, metadata.name).find(({ now }) => now?.spec?.promoted === spec?.promoted);
  const [then, now] = [given?.now?.status?.agent, status?.agent];
  return spec?.promoted !== undefined && then?.bootId === now?.bootId && then?.changesId === now?.changesId;
}

/** Whether planned work had its order then or later. A later one counts, because the controller may see the upset late. */
function mayBePlanned(evidence: Evidence, name: string, at: number): boolean {
  return evidence.store.statesSince(nodeReboots, name, at).some((each) => {
    const { orderedAt, repair, maintenance } = each?.status?.work ?? {};
    return orderedAt !== undefined && !(repair ?? maintenance);
  });
}

/** Whether the canary fell due in the first half of the soak. Then it is surely the same patch, even if seen late. */
function isSamePatch({ dueAt, soakMs }: Case, report: Revision<NodeReboot> | undefined): boolean {
  // If its Node was made anew, only the host's clock still tells that the need is old.
  const bootedAt = Date.parse(report?.now?.status?.agent?.bootedAt ?? '') || 0;
  return Math.max(report?.at ?? Infinity, bootedAt) < dueAt + soakMs / 2;
}

function upsetInSoak(one: Case, name: string): string | undefined {
  const { evidence, known, soakFrom } = one;
  const uid = evidence.store.get(nodes, name)?.metadata.uid;
  for (const { at, before, now, metadata } of evidence.store.log(nodes)) {
    if (metadata.uid !== uid || !before || !now || at <= soakFrom || at >= known) continue;
    const hasBooted = bootOf(before) !== bootOf(now);
    if (hasBooted && isSamePatch(one, firstDue(evidence, name, bootOf(before), at))) return 'had the patch only just';
    const isUpset = hasBooted || (isReady(before) && !isReady(now));
    if (isUpset && !mayBePlanned(evidence, name, at))
      return hasBooted ? 'booted in the soak' : 'lost Ready in the soak';
  }
  return undefined;
}

function againstCanary(one: Case, name: string): string | undefined {
  const { evidence, known } = one;
  const { store } = evidence;
  const states = store.statesSince(nodeReboots, name, known).map((each) => each?.status);
  const { bootId, changesId } = states[0]?.agent ?? {};
  if (!store.statesSince(nodes, name, known).some(isReady)) return 'was down';
  if (states.every((status) => status?.failure)) return 'had failed';
  const isStillDue = states.every((status) => status?.agent?.due && status.agent.changesId === changesId);
  const first = revisionsOf(evidence, name).find(({ now }) => now?.status?.agent?.changesId === changesId);
  const hasBooted = store.statesSince(nodes, name, known).some((node) => bootOf(node) !== bootId);
  const isOfThisBoot = first?.now?.status?.agent?.bootId === bootId;
  if (isStillDue && !hasBooted && isOfThisBoot && isSamePatch(one, first)) return 'had not had the patch';
  return upsetInSoak(one, name);
}

/** The nodes that were in the cluster and in that policy in every state that the controller may have seen. */
function canariesOf({ evidence, known }: Case, policy: string): string[] {
  const { store, machines } = evidence;
  return [...machines.keys()].filter((name) => {
    const uid = store.get(nodes, name)?.metadata.uid;
    const hasJoined = (each: NodeReboot | undefined): boolean =>
      each?.status?.seenReady === true && each.metadata.ownerReferences?.[0]?.uid === uid;
    return (
      policiesOf(evidence, name, known).join() === policy &&
      store.statesSince(nodes, name, known).every((node) => node && node.metadata.uid === uid) &&
      store.statesSince(nodeReboots, name, known).every(hasJoined)
    );
  });
}

function untriedKernel({ evidence, reboot: { status } }: Case, policy: string): string | undefined {
  const { running, next } = status?.agent?.kernel ?? {};
  if (next === undefined || next === running || !status?.order?.actions.some(({ type }) => type === 'Reboot')) return;
  const wasTried = evidence.store
    .log(nodeReboots)
    .some(
      ({ key, now }) => now?.status?.agent?.kernel?.running === next && policiesOf(evidence, key, 0).includes(policy),
    );
  return wasTried ? undefined : `no canary had run kernel ${next}`;
}

function againstStage(one: Case, policy: string): string | undefined {
  const { evidence, known, dueAt, soakFrom } = one;
  if (evidence.store.statesSince(rebootPolicies, policy, known).every((each) => !each || each.status?.haltedAt)) {
    const isResumed = evidence.store.get(rebootPolicies, policy)?.metadata.annotations !== undefined;
    if (!isResumed) return `policy ${policy} was missing or halted`;
  }
  if (dueAt > soakFrom) return 'it had not been due for a soak';
  for (const name of canariesOf(one, policy)) {
    const objection = againstCanary(one, name);
    if (objection) return `canary ${name} ${objection}`;
  }
  return untriedKernel(one, policy);
}

/** Work that nobody asked for, and that has just got its order. */
function newlyOrdered({ status = {} }: NodeReboot, before: NodeReboot | undefined): Work | undefined {
  const { order, work, rebootInstead } = status;
  const isNew = order !== undefined && order.id !== before?.status?.order?.id;
  return isNew && (work?.requestId ?? rebootInstead) === undefined ? work : undefined;
}

/** Calls `onOrder` for each order that had to wait for a stage. */
export function guardStages(evidence: Evidence, onOrder: () => void = () => undefined): void {
  const { store } = evidence;
  store.listen(nodeReboots, ({ key: name, now: reboot, before, author }) => {
    const work = reboot && newlyOrdered(reboot, before);
    if (!work || isPromoted(evidence, reboot)) return;
    const known = author.watchedSince;
    const dueAt = firstDue(evidence, name, work.bootId)?.at ?? -Infinity;
    const against = (policy: RebootPolicy | undefined): string | undefined =>
      (policy?.spec?.after ?? [])
        .map(({ policy: earlier, soak = '24h' }) => {
          const soakMs = parseDuration(soak) ?? 0;
          // Two leaders' clocks may be wrong in opposite ways.
          const soakFrom = author.sentAt - soakMs + 2 * evidence.maxSkewMs;
          return againstStage({ evidence, reboot, known, dueAt, soakMs, soakFrom }, earlier);
        })
        .find(Boolean);
    const policies = store.statesSince(rebootPolicies, work.policy, known).filter(Boolean);
    const objections = policies.map(against);
    if (policies[0]?.spec?.after) onOrder();
    if (objections[0] && objections.every(Boolean))
      evidence.violate('Stages', `${author.name} gave an order to ${name}: ${objections[0]}`);
  });
}

import type { Node, Pod } from '../api/builtin.js';
import { type ConditionUpdate, findCondition, withCondition } from '../api/conditions.js';
import type { Condition } from '../api/fields.js';
import type { NodeRebootStatus } from '../api/node-reboot.js';
import { bootIdOf, isReady } from '../api/node.js';
import { isPodReady } from '../api/pod.js';
import { IGNORE_LABEL, RebootCondition } from '../api/reboot-vocabulary.js';
import { SECOND } from '../utils/duration.js';
import { keyOf } from '../utils/kube-object.js';
import { sameJson } from '../utils/merge-patch.js';
import { shortList } from '../utils/text.js';

// An idle agent writes nothing, so its silence means nothing. Its pod stands for it.

/** A pod that is replaced, or a node that has just booted, is not worth a write. */
export const AGENT_GRACE_MS = 30 * SECOND;

interface PresenceFacts {
  readonly node: Node;
  readonly status: NodeRebootStatus;
  /** The agents' pods on this node. */
  readonly pods: readonly Pod[];
  /** Since when the agent has seemed to be missing. It is not stored: losing it only delays the verdict. */
  readonly doubtedSince?: number;
}

type PresenceDecision =
  | { readonly kind: 'store'; readonly status: NodeRebootStatus }
  | { readonly kind: 'doubt'; readonly since: number; readonly until: number }
  | { readonly kind: 'rest' };

type Verdict = Omit<ConditionUpdate, 'type'>;

export const NO_REPORT = 'No agent has reported from this boot of the node';
const POD_GONE: Verdict = { status: 'False', reason: 'PodGone', message: "The agent's pod has gone from this node" };

function storedVerdict({ conditions }: NodeRebootStatus): Condition | undefined {
  return findCondition(conditions, RebootCondition.AgentRunning);
}

/** Why the node has no live agent, if it needs one. A node that is down has a greater trouble. */
export function missingAgent(status: NodeRebootStatus): Condition | undefined {
  const stored = storedVerdict(status);
  return stored?.status === 'False' && status.policy !== undefined && !status.downSince ? stored : undefined;
}

/** The agent has reported from this boot, and has no pod. One that never had a pod cannot be watched. */
function withoutPod(status: NodeRebootStatus): Verdict | undefined {
  const reason = storedVerdict(status)?.reason;
  if (reason === undefined || reason === 'NoReport') return undefined;
  const hasAnswered = reason === POD_GONE.reason && !status.agent?.probe;
  return hasAnswered ? undefined : POD_GONE;
}

function verdictOn({ node, status, pods }: PresenceFacts): Verdict | undefined {
  if (node.metadata.labels?.[IGNORE_LABEL] === 'true') return undefined;
  if (pods.length > 0 && !pods.some(isPodReady)) {
    const names = shortList(pods.map(({ metadata }) => keyOf(metadata)));
    return { status: 'False', reason: 'PodNotReady', message: `The agent's pod ${names} is not Ready` };
  }
  if (!status.agent || status.agent.bootId !== bootIdOf(node)) {
    // An install for fencing alone has neither agents nor policies.
    const isExpected = (status.policy !== undefined && !status.agentOptional) || pods.length > 0;
    return isExpected ? { status: 'False', reason: 'NoReport', message: NO_REPORT } : undefined;
  }
  return pods.length > 0 ? { status: 'True', reason: 'PodReady', message: '' } : withoutPod(status);
}

function withVerdict(status: NodeRebootStatus, verdict: Verdict | undefined, now: number): NodeRebootStatus {
  const type = RebootCondition.AgentRunning;
  if (!verdict) return { ...status, conditions: status.conditions?.filter((each) => each.type !== type) };
  // The agent may have moved out of its pod. Agents of every release erase from their report what they did not write.
  const agent = verdict === POD_GONE && status.agent ? { ...status.agent, probe: true } : status.agent;
  return { ...status, agent, conditions: withCondition(status.conditions, { type, ...verdict }, now) };
}

/** Keeps the condition `AgentRunning`. */
export function nextPresence(facts: PresenceFacts, now: number): PresenceDecision {
  const { node, status, doubtedSince: since = now } = facts;
  if (!isReady(node)) return { kind: 'rest' };
  const verdict = verdictOn(facts);
  const wanted = withVerdict(status, verdict, now);
  if (sameJson(wanted, status)) return { kind: 'rest' };
  const until = since + AGENT_GRACE_MS;
  return verdict?.status === 'False' && now < until
    ? { kind: 'doubt', since, until }
    : { kind: 'store', status: wanted };
}

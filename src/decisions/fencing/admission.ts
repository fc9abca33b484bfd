import type { Node } from '../../api/builtin.js';
import { bootIdOf, isReady, type Quorum, quorumsOf } from '../../api/node.js';
import { formatDuration } from '../../utils/duration.js';
import { shortList } from '../../utils/text.js';
import { localTime } from '../calendar/local-time.js';
import type { Brakes, Peer } from './facts.js';
import { isAboutToSwitchOn, isOperating } from './peers.js';
import { isActive, offLandsUntil, type Wait } from './state.js';

interface AdmissionFacts {
  readonly target: Node;
  /** The control-plane and etcd nodes. */
  readonly members: readonly Node[];
  /** All other remediations. */
  readonly peers: readonly Peer[];
  readonly brakes: Brakes;
}

export function controllerOnTarget(nodeName: string): Wait {
  const message =
    `The leading controller runs on ${nodeName}, so it would switch itself off. ` +
    'Waiting for a replica on another node to take over. Start one if there is none.';
  return { reason: 'ControllerOnTarget', message };
}

/** A node stays Ready for most of a minute after it has been switched off. */
function isGoingDown(node: Node, peers: readonly Peer[]): boolean {
  return peers.some(({ state }) => {
    if (state.nodeUid !== node.metadata.uid) return false;
    const wasSwitched = state.fencedAt !== undefined || state.phase === 'PoweringOn';
    return isActive(state) || (wasSwitched && state.bootId !== undefined && state.bootId === bootIdOf(node));
  });
}

function quorumWait({ target, members, peers }: AdmissionFacts, quorum: Quorum): Wait | undefined {
  if (!isReady(target)) return undefined;
  const others = members.filter(
    (node) => quorumsOf(node).includes(quorum) && node.metadata.uid !== target.metadata.uid,
  );
  const up = others.filter((node) => isReady(node) && !isGoingDown(node, peers)).length;
  if (2 * up > others.length + 1) return undefined;
  const message =
    `${target.metadata.name} is a Ready ${quorum} node. Without it only ${up} of ${others.length + 1} would be Ready, ` +
    'which is no majority. The fence starts when more of the others are Ready, or when this node is no longer Ready.';
  return { reason: 'ControlPlaneQuorum', message };
}

/** Why a fence may not start now, as far as the caches can tell. */
export function admissionWait(facts: AdmissionFacts): Wait | undefined {
  const { target, peers, brakes } = facts;
  const operating = peers.filter(isOperating);
  const rival = [...operating, ...peers.filter(isAboutToSwitchOn)].find(
    ({ state }) => state.nodeName === target.metadata.name,
  );
  if (rival) return { reason: 'OtherRemediationActive', message: `${rival.key} is fencing the same node.` };
  if (brakes.maxConcurrent > 0 && operating.length >= brakes.maxConcurrent) {
    const busy = shortList(operating.map(({ state }) => state.nodeName ?? ''));
    const message = `--max-concurrent-fences is ${brakes.maxConcurrent}. Waiting for the fence of ${busy}.`;
    return { reason: 'ConcurrentFenceLimit', message };
  }
  return quorumsOf(target)
    .map((quorum) => quorumWait(facts, quorum))
    .find(Boolean);
}

/**
 * A device may carry out another remediation's `reboot` late. That would switch the machine on after our `off`.
 * `peers` are the other remediations of the same node.
 */
export function lateCycleWait(peers: readonly Peer[], now: number): (Wait & { readonly until: number }) | undefined {
  const waits = peers
    .filter(({ state }) => state.method === 'Unconfirmed' && !state.leaveOff)
    .map(({ key, state }) => ({ key, until: offLandsUntil(state) }));
  const { key, until } = waits.find((each) => each.until > now) ?? {};
  if (key === undefined || until === undefined) return undefined;
  const message = `The device may still carry out the power cycle that ${key} asked for. This fence waits until ${localTime(until)}.`;
  return { reason: 'OtherRemediationActive', message, until };
}

/** `starts` are the times at which other remediations began to fence the node. */
export function nodeLimitWait(
  starts: readonly number[],
  { maxPerNode, perNodePeriodMs }: Brakes,
  now: number,
): (Wait & { readonly until: number }) | undefined {
  const recent = starts.filter((start) => start + perNodePeriodMs > now).sort((a, b) => b - a);
  const oldest = maxPerNode > 0 ? recent[maxPerNode - 1] : undefined;
  if (oldest === undefined) return undefined;
  const until = oldest + perNodePeriodMs;
  const message =
    `The node has reached --max-fences-per-node (${maxPerNode} in ${formatDuration(perNodePeriodMs)}), so someone ` +
    `should look at it. The next fence may start at ${localTime(until)}.`;
  return { reason: 'NodeFenceLimit', message, until };
}

/** Handing over the lead would interrupt this fence, and the new leader might run on its node. */
export function delaysHandOver(peer: Peer): boolean {
  const { phase, waiting, failures } = peer.state;
  return !waiting && (phase === 'Pending' || (isOperating(peer) && !failures));
}

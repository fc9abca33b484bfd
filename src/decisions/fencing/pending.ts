import type { Node } from '../../api/builtin.js';
import { describeFaults, type Fault } from '../../api/fault.js';
import { UNSUPPORTED_ACTION } from '../../api/fencing-spec.js';
import { REMEDIATION_TAINT } from '../../api/fencing-vocabulary.js';
import { bootIdOf, isQuorumMember } from '../../api/node.js';
import { hasPurpose, targetNodeName } from '../../api/remediation-state.js';
import { toTimestamp } from '../../utils/timestamp.js';
import type { ClusterVersion } from '../cluster-version.js';
import { admissionWait, controllerOnTarget, delaysHandOver, lateCycleWait, nodeLimitWait } from './admission.js';
import { type Decision, type Outcome, perform, POLL_MS, pollFor, store, waitFor } from './decision.js';
import type { Effect, ValueOf } from './effects.js';
import { warning } from './events.js';
import type { Facts, Settings, StartChecks } from './facts.js';
import { farWait } from './far-lease.js';
import { levelDevices, type State, timeOf, type Wait } from './state.js';
import { failed, withTaints } from './transitions.js';

export const DRY_RUN: Wait = {
  reason: 'DryRun',
  message: 'The controller runs with --dry-run, so it switches nothing.',
};

/** Whether the decisions need `facts.cluster`, which is too costly to gather for every fence. */
export function concernsCluster(state: State, node: Node | undefined, { brakes, controllerNode }: Settings): boolean {
  if (controllerNode !== undefined && controllerNode === state.nodeName) return true;
  return state.phase === 'Pending' && (brakes.maxConcurrent > 0 || (node !== undefined && isQuorumMember(node)));
}

export function strategyFor(version: ClusterVersion | undefined): State['strategy'] {
  return version?.hasOutOfServiceTaint ? 'OutOfServiceTaint' : 'ResourceDeletion';
}

function refused(facts: Facts, faults: readonly Fault[]): Outcome & { readonly state: State } {
  const message = `Nothing was switched. ${describeFaults(faults, 10)}`;
  const action = faults.find((fault) => fault.message === UNSUPPORTED_ACTION);
  return {
    state: failed(facts.state, { reason: 'InvalidSpec', message }, facts),
    events: action && [warning('UnsupportedAction', describeFaults([action], 1))],
  };
}

/** A leader that switched its own machine off would never switch it on again. */
export function handOverIfOnTarget({ state, settings, cluster, now }: Facts): Decision | undefined {
  const { controllerNode } = settings;
  if (controllerNode === undefined || controllerNode !== state.nodeName) return undefined;
  const others = cluster?.peers.filter((peer) => peer.state.nodeName !== controllerNode) ?? [];
  return others.some(delaysHandOver)
    ? waitFor(state, controllerOnTarget(controllerNode), now + POLL_MS)
    : perform({ type: 'requestHandOver' });
}

function admit(facts: Facts, target: Node, checks: StartChecks, wait: Wait | undefined): Decision {
  const { state, settings, now } = facts;
  // A power-on takes nothing down, and the fence that left the machine off may have reached the limit.
  const limit = nodeLimitWait(
    hasPurpose(facts.remediation, 'PowerOn') ? [] : checks.earlierStarts,
    settings.brakes,
    now,
  );
  // Deleting the ConfigMap lifts the limit, so it is looked at now and then.
  if (limit) return waitFor(state, limit, Math.min(limit.until, now + 10 * POLL_MS));
  if (settings.dryRun) return waitFor(state, wait ?? DRY_RUN);
  const handOver = handOverIfOnTarget(facts);
  if (handOver) return handOver;
  // The others find our lock by the node's name. Where only a Machine gives that, they need it in the status.
  if (targetNodeName(facts.remediation) !== state.nodeName) return store(state);
  if (wait) return waitFor(state, wait);
  const late = lateCycleWait(facts.peers, now);
  if (late) return waitFor(state, late, late.until);
  const started: State = {
    ...withTaints(state, REMEDIATION_TAINT.key),
    ...{ phase: 'PoweringOff', level: 0, startedAt: toTimestamp(now), waiting: undefined, retryAt: undefined },
    ...{ bootId: bootIdOf(target), action: checks.action },
  };
  return perform({ type: 'start', started });
}

export function whilePending(facts: Facts): Decision {
  const { state, node, peers, cluster, settings, recent } = facts;
  if (facts.now < timeOf(state.retryAt)) return { kind: 'wait', until: timeOf(state.retryAt) };
  if (!state.levels) return perform({ type: 'plan' });
  const [main] = levelDevices(state);
  if (!node || !main) {
    return store(refused(facts, [{ path: 'status.fencing.levels', message: 'names no device' }]).state);
  }
  const wait = admissionWait({ target: node, brakes: settings.brakes, peers, members: [], ...cluster });
  if (recent.startChecks) return admit(facts, node, recent.startChecks, wait);
  // Those who queue behind a brake are woken often, and should cost no requests.
  if (wait && wait.reason === state.waiting?.reason) return waitFor(state, wait);
  return perform({ type: 'checkStart', main, readsFarLeases: !recent.isFarRuledOut });
}

/** Pins the strategy, the agents and their plain options. */
export function afterPlan(facts: Facts, _effect: Effect<'plan'>, plan: ValueOf<'plan'>): Outcome {
  if (plan.faults.length > 0) return refused(facts, plan.faults);
  if (plan.wait) return pollFor(facts, plan.wait);
  const levels = plan.levels.map((devices) => ({ devices: [...devices] }));
  return { state: { ...facts.state, levels, strategy: strategyFor(plan.clusterVersion) } };
}

export function afterCheckStart(facts: Facts, effect: Effect<'checkStart'>, checked: ValueOf<'checkStart'>): Outcome {
  const { main, farLeases, earlierStarts } = checked;
  const far = farWait(farLeases, facts.remediation, facts.settings.farNamespaces);
  if (far) return pollFor(facts, far);
  // An agent that cannot run here is like a dead device, which is what fallbacks are for.
  if ('faults' in main && !(main.cannotRun && facts.state.levels?.length !== 1)) return refused(facts, main.faults);
  // With a fallback at hand, a late Secret only costs the main device its attempts.
  if ('wait' in main && facts.state.levels?.length === 1) return pollFor(facts, main.wait);
  const plainAction = effect.main.parameters.action === 'off' ? 'off' : 'reboot';
  const action = 'action' in main ? main.action : plainAction;
  return { recent: { ...facts.recent, startChecks: { action, earlierStarts } } };
}

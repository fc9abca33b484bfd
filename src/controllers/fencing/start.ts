import type { Node } from '../../api/builtin.js';
import type { Fault } from '../../api/fault.js';
import { levelsOf } from '../../api/fencing-spec.js';
import { bootIdOf, isControlPlane } from '../../api/node.js';
import type { PinnedDevice } from '../../api/remediation-status.js';
import { type ClusterVersion, parseClusterVersion } from '../../decisions/cluster-version.js';
import { admissionWait, controllerOnTarget, delaysHandOver, nodeLimitWait } from '../../decisions/fencing/admission.js';
import { warning } from '../../decisions/fencing/events.js';
import type { State, Wait } from '../../decisions/fencing/state.js';
import { failed, levelDevices, started } from '../../decisions/fencing/transitions.js';
import type { Device } from '../../fence/device.js';
import { UNSUPPORTED_ACTION } from '../../fence/options.js';
import { settingsFaults } from '../../fence/spec-check.js';
import type { Result } from '../../kube/work-queue.js';
import { SECOND } from '../../utils/duration.js';
import { describeObstacle, isObstacle, type Obstacle } from '../device-resolver.js';
import { farWait } from './identify.js';
import type { Pass } from './pass.js';

/** Undefined: go on with the next step. */
export type TaskResult = Result | undefined;

/** For what no watch tells us about. */
export const POLL_MS = 3 * SECOND;
export const DRY_RUN: Wait = {
  reason: 'DryRun',
  message: 'The controller runs with --dry-run, so it switches nothing.',
};

export function waitFor(pass: Pass, { reason, message }: Wait, requeueAt?: number): Result {
  pass.state = { ...pass.state, waiting: { reason, message } };
  return { requeueAt };
}

export function pollFor(pass: Pass, wait: Wait): Result {
  return waitFor(pass, wait, pass.moment.now + POLL_MS);
}

function refuse(pass: Pass, faults: readonly Fault[]): TaskResult {
  const action = faults.find(({ message }) => message === UNSUPPORTED_ACTION);
  if (action) pass.record(warning('UnsupportedAction', describeObstacle({ faults: [action] })));
  const message = `Nothing was switched. ${describeObstacle({ faults })}`;
  pass.state = failed(pass.state, { reason: 'InvalidSpec', message }, pass.moment);
  return undefined;
}

/** Asked afresh each time, so that an upgrade of the cluster counts at once. */
async function clusterVersionFor({ remediation, services }: Pass): Promise<ClusterVersion | undefined> {
  const wanted = remediation.spec?.remediationStrategy ?? 'ResourceDeletion';
  return wanted === 'ResourceDeletion' ? undefined : parseClusterVersion(await services.api.version());
}

function strategyFor(version: ClusterVersion | undefined): State['strategy'] {
  return version?.hasOutOfServiceTaint ? 'OutOfServiceTaint' : 'ResourceDeletion';
}

/** For a fence that we did not plan: one that a person or fence-agents-remediation carried out. */
export async function chooseStrategy(pass: Pass): Promise<TaskResult> {
  pass.state = { ...pass.state, strategy: strategyFor(await clusterVersionFor(pass)) };
  return undefined;
}

/** Checks the spec, and pins the strategy, the agents and their plain options. */
export async function plan(pass: Pass): Promise<TaskResult> {
  const { spec } = pass.remediation;
  if (!spec) return refuse(pass, [{ path: 'spec', message: 'is missing' }]);
  const pinning = levelsOf(spec).map((level) => Promise.all(level.map((one) => pass.resolver.pin(one, pass.nodeName))));
  const [clusterVersion, results] = await Promise.all([clusterVersionFor(pass), Promise.all(pinning)]);
  const obstacles = results.flat().filter((result): result is Obstacle => isObstacle(result));
  const faults = [
    ...settingsFaults(spec, { clusterVersion }),
    ...obstacles.flatMap((obstacle) => ('faults' in obstacle ? obstacle.faults : [])),
  ];
  if (faults.length > 0) return refuse(pass, faults);
  const [late] = obstacles;
  if (late && 'wait' in late) return pollFor(pass, late.wait);
  const levels = results.map((level) => ({ devices: level.filter((one): one is PinnedDevice => !isObstacle(one)) }));
  pass.state = { ...pass.state, levels, strategy: strategyFor(clusterVersion) };
  return undefined;
}

/** A leader that switched its own machine off would never switch it on again. */
export function handOverIfOnTarget(pass: Pass): TaskResult {
  const { nodeName, ledger, term } = pass.services;
  if (nodeName !== pass.nodeName) return undefined;
  const others = ledger.peersOf(pass.entry).filter(({ state }) => state.nodeName !== nodeName);
  if (!others.some(delaysHandOver)) term.requestHandOver();
  return pollFor(pass, controllerOnTarget(nodeName));
}

function waitInCaches(pass: Pass, target: Node): Wait | undefined {
  const { ledger, nodes, settings } = pass.services;
  const { brakes } = settings;
  const concernsAll = brakes.maxConcurrent > 0 || isControlPlane(target);
  const peers = ledger.peersOf(pass.entry, concernsAll ? undefined : pass.nodeName);
  return admissionWait({ target, nodes: nodes.values(), peers, brakes });
}

async function nodeLimit({ services, remediation }: Pass, target: Node): Promise<ReturnType<typeof nodeLimitWait>> {
  const { recentFences, settings, clock } = services;
  if (settings.brakes.maxPerNode === 0) return undefined;
  const starts = await recentFences.startsOfOthers(target.metadata, remediation.metadata.uid);
  return nodeLimitWait(starts, settings.brakes, clock.now());
}

async function begin(pass: Pass, target: Node, action: State['action']): Promise<TaskResult> {
  const { services, entry, remediation } = pass;
  // The others find a claim by the node's name, which they read from the status where only a Machine gives it.
  if (!services.ledger.ofNode(pass.nodeName).includes(entry)) await pass.commit();
  // No `await` lies between this check and the claim.
  const wait = waitInCaches(pass, target);
  if (wait) return waitFor(pass, wait);
  const { now } = pass.moment;
  entry.claim = pass.state = started(pass.state, { bootId: bootIdOf(target), action }, now);
  if (services.settings.brakes.maxPerNode > 0) {
    await services.recentFences.add(target.metadata, remediation.metadata.uid, now);
  }
  // If this fails, the write may still have happened. The claim then stands until a later pass has found out.
  await pass.commit();
  entry.claim = undefined;
  return undefined;
}

/** Those who queue behind a brake are woken often, and should cost no requests. */
function stillHeld(pass: Pass, target: Node): Wait | undefined {
  const { waiting } = pass.state;
  const wait = waiting && waitInCaches(pass, target);
  return wait?.reason === waiting?.reason ? wait : undefined;
}

/** An action in a Secret that cannot be read yet is unknown. */
function actionOf(device: Device | Obstacle, { parameters }: PinnedDevice): State['action'] {
  if (!isObstacle(device)) return device.action;
  return parameters.action === 'off' ? 'off' : 'reboot';
}

/** Starts the fence if its options resolve and nothing holds it back. */
export async function admit(pass: Pass): Promise<TaskResult> {
  const { services, node, state } = pass;
  const [main] = levelDevices(state);
  if (!node || !main) return refuse(pass, [{ path: 'status.fencing.levels', message: 'names no device' }]);
  const held = stillHeld(pass, node);
  if (held) return waitFor(pass, held);
  const [device, far, limit] = await Promise.all([
    pass.resolver.resolve(main, pass.nodeName),
    pass.hasRuledOutFar ? undefined : farWait(services),
    nodeLimit(pass, node),
  ]);
  if (far) return pollFor(pass, far);
  if ('faults' in device) return refuse(pass, device.faults);
  // With a fallback at hand, a late Secret only costs the main device its attempts.
  if ('wait' in device && state.levels?.length === 1) return pollFor(pass, device.wait);
  // Deleting the ConfigMap lifts the limit, so it is looked at now and then.
  if (limit) return waitFor(pass, limit, Math.min(limit.until, pass.moment.now + 10 * POLL_MS));
  if (services.dryRun) return waitFor(pass, waitInCaches(pass, node) ?? DRY_RUN);
  return handOverIfOnTarget(pass) ?? begin(pass, node, actionOf(device, main));
}

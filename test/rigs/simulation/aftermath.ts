import { nodes, pods } from '../../../src/api/builtin.js';
import { remediations } from '../../../src/api/fencing-vocabulary.js';
import type { NodeReboot, NodeRebootStatus } from '../../../src/api/node-reboot.js';
import { isReady } from '../../../src/api/node.js';
import { nodeReboots, rebootPolicies } from '../../../src/api/reboot-resources.js';
import { RESUME_ANNOTATION } from '../../../src/api/reboot-vocabulary.js';
import { MINUTE, SECOND } from '../../../src/utils/duration.js';
import { toTimestamp } from '../../../src/utils/timestamp.js';
import type { Rule } from '../safety/evidence.js';
import type { FenceRecord } from '../safety/fence-records.js';
import { leavesOff } from '../safety/fencing-rules.js';
import { BROKEN_SELECTOR, requestOf } from '../safety/planned-rules.js';
import { edit } from './incidents/incident.js';
import { POLICY } from './manifests.js';
import type { Stage } from './stage.js';
import { unfinishedFences } from './unfinished-fences.js';
import { AGENT_TIMEOUT_MS } from './world/devices.js';
import type { Machine } from './world/machine.js';
import type { World } from './world/world.js';

const LOOK_EVERY_MS = 10 * SECOND;

/** Runs until nothing is amiss. What is still amiss after the limit breaks the rule. */
async function runUntilRight(world: World, rule: Rule, limitMs: number, amiss: () => string[]): Promise<void> {
  const end = world.now + limitMs;
  for (let found = amiss(); found.length > 0 && !world.violation; found = amiss()) {
    if (world.now >= end) world.violate(rule, `after ${limitMs / MINUTE} calm minutes: ${found.join('; ')}`);
    await world.loop.runFor(LOOK_EVERY_MS);
  }
}

/** The limits of S3, as docs/fencing.md states them. */
function mayStayOff({ world, rules, devices }: Stage, record: FenceRecord, { name }: Machine): boolean {
  const peers = rules.records.ofNode(record.node).filter(({ goneAt = Infinity }) => goneAt >= record.createdAt);
  const isOverruled = peers.some((each) => each.saidOffAt ?? (leavesOff(each) && each.fencedAt));
  const isMeantToBeOff = !record.wasFoundWrong && (leavesOff(record) || isOverruled);
  const lastTrouble = Math.max(devices.lastFaultAt.get(record) ?? 0, world.secretLostAt + MINUTE);
  // The device names another machine and does not answer, and all that can be seen is a node that lives.
  const isBeyondReach = name !== record.node && !record.wasFoundWrong && lastTrouble > record.createdAt;
  const lastTryAfterMs = ((record.spec?.retrycount ?? 1) - 1) * AGENT_TIMEOUT_MS - 2 * world.maxSkewMs;
  const ranOutOfTime = lastTrouble >= (record.deletedAt ?? Infinity) + Math.max(0, lastTryAfterMs);
  const wasForgotten = world.termEndedAt >= (record.forcedAt ?? Infinity) - 2 * MINUTE;
  return isMeantToBeOff || isBeyondReach || ranOutOfTime || wasForgotten;
}

function leftOff(stage: Stage): string[] {
  return [...stage.world.machines.values()].flatMap((machine) =>
    [...machine.switchedOff].flatMap(([which, record]) => {
      return record && !mayStayOff(stage, record, machine)
        ? `${record.name} has left the ${which} of ${machine.name} off`
        : [];
    }),
  );
}

/** A lost wake-up would otherwise be hidden by the repair, which touches every node. */
function stalledReboots({ store }: World): string[] {
  const reboots = store.all(nodeReboots);
  const isAllWell =
    store.all(nodes).every(isReady) && reboots.every(({ status }) => !status?.work && status?.phase !== 'Fencing');
  return reboots.flatMap(({ metadata, status = {} }) => {
    const reasons = status.waitingFor?.map(({ reason }) => reason) ?? [];
    if (status.work && !status.failure && !reasons.includes('Window'))
      return `the work on ${metadata.name} does not end`;
    return isAllWell && reasons.includes('Budget') ? `${metadata.name} waits for a slot that is free` : [];
  });
}

/** What cannot be evaluated for a node that is due, or may be. */
function causesToName({ store, machines, prometheus }: World, reboot: NodeReboot): string[] {
  const { metadata, status = {} } = reboot;
  const { podSelectors = [], prometheus: server } = store.get(rebootPolicies, POLICY.name)?.spec?.blockers ?? {};
  const { checkBrokenSince, beatingSince } = machines.get(metadata.name) ?? {};
  const request = requestOf(reboot);
  if (checkBrokenSince && !request && !status.rebootInstead) return beatingSince ? ['CheckFailed'] : [];
  return Object.entries({
    PolicyInvalid: podSelectors.includes(BROKEN_SELECTOR),
    Prometheus: server && prometheus.state === 'down' && !request?.force,
  }).flatMap(([reason, holds]) => (holds && isWaiting(status) ? reason : []));
}

function isWaiting({ plannedActions, waitingFor }: NodeRebootStatus): boolean {
  return plannedActions !== undefined && waitingFor?.[0]?.reason !== 'CheckFailed';
}

function unexplained(world: World): string[] {
  return world.store.all(nodeReboots).flatMap((reboot) => {
    const { metadata, status = {} } = reboot;
    const named = status.waitingFor?.map(({ reason }) => reason) ?? [];
    if (status.work) return [];
    if (isWaiting(status) && named.length === 0) return `${metadata.name} waits and does not say why`;
    const missing = causesToName(world, reboot).filter((reason) => !named.includes(reason));
    return missing.map((reason) => `${metadata.name} does not say that it waits for ${reason}`);
  });
}

function repairMachine(machine: Machine): void {
  const { store } = machine.world;
  const { name, kubelet } = machine;
  machine.keepsPatches = false;
  machine.checkBrokenSince = undefined;
  for (const which of machine.switchedOff.keys()) machine.switchOn(which, true);
  if (machine.state === 'hung') machine.boot();
  if (machine.state === 'running' && !(kubelet.isHealthy && store.get(nodes, name))) kubelet.start(true);
  if (machine.state === 'running') kubelet.setHealthy(true);
}

/** What an administrator does in the morning. No mark of ours is touched. */
function repair(world: World): void {
  const { store } = world;
  world.note('a person', 'REPAIRS THE CLUSTER');
  world.prometheus = { state: 'quiet', since: world.now };
  for (const { metadata } of store.all(remediations))
    if (!metadata.ownerReferences) store.delete(remediations, metadata);
  for (const { metadata } of store.all(pods)) if (metadata.labels?.app === 'batch') store.delete(pods, metadata);
  for (const { metadata } of store.all(nodeReboots)) edit(world, nodeReboots, metadata, { spec: { hold: null } });
  // A person's cordon or taint may leave the workloads nowhere to go.
  const spec = {
    paused: false,
    schedule: null,
    blockers: null,
    verify: { podSelectors: null },
    drain: { onTimeout: 'Reboot' },
  };
  edit(world, rebootPolicies, POLICY, { spec });
}

/** What only a person can end: a halt, a failed command, a need that reboots did not cure. */
function lookAfter(world: World): void {
  const { store } = world;
  world.machines.forEach(repairMachine);
  if (store.get(rebootPolicies, POLICY.name)?.status?.haltedAt) {
    edit(world, rebootPolicies, POLICY, { metadata: { annotations: { [RESUME_ANNOTATION]: world.newId('resume') } } });
  }
  for (const { metadata, status } of store.all(nodeReboots)) {
    const machine = world.machines.get(metadata.name);
    if (status?.phase !== 'Failed' || !machine) continue;
    if (status.failure) edit(world, nodeReboots, metadata, { spec: { unlockedAt: toTimestamp(world.now) } });
    else machine.patches = [];
  }
}

function unsettled(world: World): string[] {
  lookAfter(world);
  const nodesAtWork = [...world.machines.values()].flatMap(({ name, patches, state }) => {
    const { spec, status, metadata } = world.store.get(nodeReboots, name) ?? {};
    const isAnswered = !spec?.request || spec.request.id === status?.handledRequest;
    const isIdle = status?.phase === 'Idle' && !status.downSince && !metadata?.finalizers;
    return isIdle && isAnswered && state === 'running' && patches.length === 0 ? [] : `${name} is not done`;
  });
  return [
    ...nodesAtWork,
    ...world.store.all(remediations).map(({ metadata }) => `remediation ${metadata.name} is still there`),
  ];
}

/** Once the faults have stopped, the operator must put right what it can, and after a repair all must come to rest. */
export async function aftermath(stage: Stage): Promise<void> {
  const { world, rules } = stage;
  // The last `off` may still land.
  await world.loop.runFor(AGENT_TIMEOUT_MS);
  await runUntilRight(world, 'Settling', 15 * MINUTE, () => unfinishedFences(stage));
  await runUntilRight(world, 'S3', 15 * MINUTE, () => leftOff(stage));
  await runUntilRight(world, 'Settling', 45 * MINUTE, () => stalledReboots(world));
  await runUntilRight(world, 'S8', 5 * MINUTE, () => unexplained(world));
  if (!world.violation) repair(world);
  await runUntilRight(world, 'Settling', 60 * MINUTE, () => unsettled(world));
  await runUntilRight(world, 'S6', 5 * MINUTE, () => rules.marks.leftovers());
}

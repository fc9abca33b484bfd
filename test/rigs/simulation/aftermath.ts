import { nodes, pods } from '../../../src/api/builtin.js';
import { remediations } from '../../../src/api/fencing-vocabulary.js';
import type { NodeReboot, NodeRebootStatus } from '../../../src/api/node-reboot.js';
import { isReady } from '../../../src/api/node.js';
import { nodeReboots, rebootPolicies } from '../../../src/api/reboot-resources.js';
import { RESUME_ANNOTATION } from '../../../src/api/reboot-vocabulary.js';
import { disruptionRecords } from '../../../src/api/record-vocabulary.js';
import { MINUTE, SECOND } from '../../../src/utils/duration.js';
import { toTimestamp } from '../../../src/utils/timestamp.js';
import { policiesOf } from '../safety/budget.js';
import { BROKEN_SELECTOR, heedsAlerts, requestOf } from '../safety/planned-rules.js';
import { lookAfterHealth, neglectedNodes } from './health/aftermath.js';
import { edit } from './incidents/incident.js';
import { lookAfterStages, stalledStages } from './incidents/stages.js';
import { debts, describeDebt, excuseForDebt } from './power-rule.js';
import type { Stage } from './stage.js';
import { unfinishedFences } from './unfinished-fences.js';
import { untilRight } from './until-right.js';
import { AGENT_TIMEOUT_MS } from './world/devices.js';
import type { Machine } from './world/machine.js';
import { isKeptByRequest, lookAfterRequests, untrueRequests } from './world/requesters.js';
import type { World } from './world/world.js';

const LOOK_EVERY_MS = 10 * SECOND;
/** A fence gives up on what it cannot read or release after five minutes. */
const LONGEST_OFF_MS = 8 * MINUTE;

const runUntilRight = untilRight(LOOK_EVERY_MS);

const owed = (stage: Stage): ReturnType<typeof debts> => debts(stage).filter((debt) => !excuseForDebt(stage, debt));

/** S3 while one fault goes on after the storm: the power must come back, unless it is the device that fails. */
async function outlastFault(stage: Stage): Promise<void> {
  const { world } = stage;
  const { lastingFault, now: calmSince } = world;
  if (!lastingFault) return;
  const end = calmSince + (lastingFault.keepsPowerOff ? 3 : 12) * MINUTE;
  while (owed(stage).length > 0 && world.now < end && !world.violation) {
    const overdue = owed(stage).find(({ since }) => world.now > Math.max(since, calmSince) + LONGEST_OFF_MS);
    if (overdue) world.violate('S3', `${describeDebt(overdue)} for as long as a fault lasts`);
    await world.loop.runFor(LOOK_EVERY_MS);
  }
  world.note('the fault', 'ENDS');
  lastingFault.end();
}

/** With no policy, each drain may wait half an hour for a PodDisruptionBudget. Several in turn outlast this check. */
function awaitsBudget({ work, waitingFor = [] }: NodeRebootStatus, now: number): boolean {
  const isInTime = work?.maintenance === true && work.policy === '' && Date.parse(work.drainDeadline ?? '') > now;
  return isInTime && waitingFor.some(({ reason }) => reason === 'DisruptionBudget');
}

/** Checked before the person's repair, which touches every node and would so hide a lost wake-up. */
function stalledReboots(world: World): string[] {
  const { store } = world;
  const reboots = store.all(nodeReboots);
  const countsCordons = store.all(rebootPolicies).some(({ spec }) => spec?.countCordoned);
  const isAllWell =
    store.all(nodes).every((node) => isReady(node) && !(countsCordons && node.spec?.unschedulable)) &&
    reboots.every(({ status }) => !status?.work && status?.phase !== 'Fencing' && !status?.health?.quarantine);
  return reboots.flatMap(({ metadata, status = {} }) => {
    const reasons = status.waitingFor?.map(({ reason }) => reason) ?? [];
    const mayLast =
      reasons.includes('Window') || isKeptByRequest(world, metadata.name) || awaitsBudget(status, world.now);
    if (status.work && !status.failure && !mayLast) return `the work on ${metadata.name} does not end`;
    return isAllWell && reasons.includes('Budget') ? `${metadata.name} waits for a slot that is free` : [];
  });
}

/** S8: the reasons that the status must give, for what cannot be evaluated. */
function causesToName(world: World, reboot: NodeReboot): string[] {
  const { store, machines, prometheus } = world;
  const { metadata, status = {} } = reboot;
  const [policy = ''] = policiesOf(world, metadata.name, world.now);
  const { podSelectors = [], prometheus: server } = store.get(rebootPolicies, policy)?.spec?.blockers ?? {};
  const { checkBrokenSince, beatingSince } = machines.get(metadata.name) ?? {};
  if (checkBrokenSince && !requestOf(reboot) && !status.rebootInstead) return beatingSince ? ['CheckFailed'] : [];
  return Object.entries({
    PolicyInvalid: podSelectors.includes(BROKEN_SELECTOR),
    Prometheus: server && prometheus.state === 'down' && heedsAlerts(reboot),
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
  machine.setClockRight();
  machine.checkBrokenSince = undefined;
  for (const which of machine.switchedOff.keys()) machine.switchOn(which);
  if (machine.state === 'hung') machine.boot();
  if (machine.state === 'running' && !(kubelet.isHealthy && store.get(nodes, name))) kubelet.start(true);
  if (machine.state === 'running') kubelet.setHealthy(true);
}

/** What an administrator does in the morning. No mark of ours is touched. */
function repair(world: World): void {
  const { store } = world;
  world.note('a person', 'REPAIRS THE CLUSTER');
  world.isRepaired = true;
  if (!store.get(rebootPolicies, 'all'))
    store.create(rebootPolicies, { metadata: { name: 'all' }, spec: store.log(rebootPolicies)[0]?.now?.spec });
  world.prometheus = { state: 'quiet', since: world.now };
  for (const { metadata } of store.all(remediations))
    if (!metadata.ownerReferences) store.delete(remediations, metadata);
  for (const { metadata } of store.all(pods)) if (metadata.labels?.app === 'batch') store.delete(pods, metadata);
  for (const { metadata } of store.all(nodeReboots)) edit(world, nodeReboots, metadata, { spec: { hold: null } });
  // A person's cordon or taint may leave the workloads nowhere to go.
  const spec = {
    paused: false,
    countCordoned: false,
    schedule: null,
    blockers: null,
    verify: { podSelectors: null },
    drain: { onTimeout: 'Reboot' },
  };
  for (const { metadata } of store.all(rebootPolicies)) edit(world, rebootPolicies, metadata, { spec });
}

/** What only a person can end: a halt, a failed command, a need that reboots did not cure. */
function lookAfter(world: World): void {
  const { store } = world;
  world.machines.forEach(repairMachine);
  for (const { metadata } of store.all(rebootPolicies).filter(({ status }) => status?.haltedAt)) {
    edit(world, rebootPolicies, metadata, {
      metadata: { annotations: { [RESUME_ANNOTATION]: world.newId('resume') } },
    });
  }
  for (const { metadata, status } of store.all(nodeReboots)) {
    const machine = world.machines.get(metadata.name);
    if (status?.phase !== 'Failed' || !machine) continue;
    if (status.failure) edit(world, nodeReboots, metadata, { spec: { unlockedAt: toTimestamp(world.now) } });
    else machine.patches = [];
  }
}

function unsettled(world: World): string[] {
  const unhealthy = lookAfterHealth(world);
  lookAfter(world);
  lookAfterStages(world);
  const nodesAtWork = [...world.machines.values()].flatMap(({ name, patches, state }) => {
    const { spec, status, metadata } = world.store.get(nodeReboots, name) ?? {};
    const isAnswered = !spec?.request || spec.request.id === status?.handledRequest;
    const isIdle = status?.phase === 'Idle' && !status.downSince && !metadata?.finalizers;
    return isIdle && isAnswered && state === 'running' && patches.length === 0 ? [] : `${name} is not done`;
  });
  return [
    ...nodesAtWork,
    ...unhealthy,
    ...lookAfterRequests(world),
    ...world.store.all(remediations).map(({ metadata }) => `remediation ${metadata.name} is still there`),
  ];
}

function wrongRecords({ world: { store }, rules, replicas }: Stage): string[] {
  const living = replicas.flatMap(({ process }) => (process?.isAlive ? process.name : []));
  const writers = new Map(store.log(disruptionRecords).map(({ key, author }) => [key, author.name]));
  return rules.audit.faults(store.all(disruptionRecords), ({ metadata }) =>
    living.includes(writers.get(metadata.name) ?? ''),
  );
}

/** Once the faults have stopped, the operator must put right what it can, and after a repair all must come to rest. */
export async function aftermath(stage: Stage): Promise<void> {
  const { world, rules } = stage;
  // The last `off` may still land.
  await world.loop.runFor(AGENT_TIMEOUT_MS + Math.max(0, world.apiOutages.lastEnd - world.now));
  await outlastFault(stage);
  // Both must hold at once. Otherwise a fence that is made and refused again and again would pass.
  const unattended = (): string[] => [...neglectedNodes(stage), ...unfinishedFences(stage)];
  if (world.hasHealth) await runUntilRight(world, 'Settling', 45 * MINUTE, unattended);
  await runUntilRight(world, 'Settling', 15 * MINUTE, () => unfinishedFences(stage));
  await runUntilRight(world, 'S3', 15 * MINUTE, () => owed(stage).map(describeDebt));
  for (const excuse of debts(stage).map((debt) => excuseForDebt(stage, debt))) if (excuse) world.excuse(excuse);
  await runUntilRight(world, 'Settling', 45 * MINUTE, () => stalledReboots(world));
  await runUntilRight(world, 'Settling', 5 * MINUTE, () => stalledStages(world));
  await runUntilRight(world, 'S8', 5 * MINUTE, () => unexplained(world));
  await runUntilRight(world, 'S11', 2 * MINUTE, () => untrueRequests(world));
  if (!world.violation) repair(world);
  await runUntilRight(world, 'Settling', 60 * MINUTE, () => unsettled(world));
  await runUntilRight(world, 'S6', 5 * MINUTE, () => rules.marks.leftovers());
  await runUntilRight(world, 'Records', 2 * MINUTE, () => wrongRecords(stage));
  rules.audit.countExcuses(world.store.all(disruptionRecords));
}

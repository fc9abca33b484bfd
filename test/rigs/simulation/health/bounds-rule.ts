import { nodes } from '../../../../src/api/builtin.js';
import { remediations } from '../../../../src/api/fencing-vocabulary.js';
import { healthPolicies } from '../../../../src/api/health-vocabulary.js';
import { nodeReboots } from '../../../../src/api/reboot-resources.js';
import type { FenceRecord } from '../../safety/fence-records.js';
import type { Stage } from '../stage.js';
import { HEALTH_USER } from '../world/devices.js';
import type { Machine } from '../world/machine.js';
import type { World } from '../world/world.js';
import { RIVAL } from './rival.js';
import { isOurs } from './truth.js';

const isOurRecord = ({ spec }: FenceRecord): boolean => spec?.sharedparameters?.['--username'] === HEALTH_USER;

/** When the node was last given a fresh start, by a release or by the loss of its NodeReboot. */
function freshSince({ store }: World, name: string): number {
  const last = store.log(nodeReboots).findLast(({ key, now, before }) => {
    return key === name && (!before || before.status?.health?.handledRelease !== now?.status?.health?.handledRelease);
  });
  return last?.at ?? 0;
}

/** A person who makes a remediation, or deletes another's, is asking for a fence. */
function isPersonsDoing({ store }: World, { uid }: FenceRecord): boolean {
  const log = store.log(remediations).filter(({ metadata }) => metadata.uid === uid);
  const [first] = log;
  const isDeleted = log.find(({ now }) => !now || now.metadata.deletionTimestamp)?.author.role === 'world';
  if (first && isOurs(first)) return false;
  return isDeleted || (first?.author.role === 'world' && first.metadata.labels?.owner !== RIVAL);
}

/** An attempt that no device has confirmed releases no pod, so it has to be made again. */
const isConfirmed = ({ fencedAt }: FenceRecord): boolean => fencedAt !== undefined;

function watchMachine({ world }: Stage, machine: Machine): void {
  const { name, outages } = machine;
  const repairs: { readonly at: number; readonly record?: FenceRecord }[] = [];
  const count = (record?: FenceRecord): void => {
    if (record && repairs.some((each) => each.record === record)) return;
    repairs.push({ at: record?.createdAt ?? world.now, record });
    const since = freshSince(world, name);
    const counted = repairs.filter(
      (each) => each.at > since && (!each.record || each.record === record || isConfirmed(each.record)),
    );
    const limit = Math.max(...world.store.log(healthPolicies).map(({ now }) => now?.spec?.maxRepairs?.count ?? 0));
    // A silent node is fenced once more, so that its pods can move.
    if (counted.length > limit + (counted.some((each) => each.record) ? 1 : 0))
      world.violate('S9', `${name} has had ${counted.length} repairs, and maxRepairs is ${limit}`);
  };
  const { onCommand } = machine;
  machine.onCommand = (author) => {
    onCommand(author);
    const id = machine.journal?.claim.orderId;
    const given = world.store.log(nodeReboots).find(({ now }) => now?.status?.order?.id === id);
    if (given?.now?.status?.order?.repair && given.at > freshSince(world, name)) count();
  };
  let earlier: { readonly record: FenceRecord; readonly index: number } | undefined;
  machine.onFenced = (record) => {
    if (isOurRecord(record)) count(record);
    const first = earlier;
    earlier = { record, index: outages.length - 1 };
    if (!first || first.record === record || outages[first.index]?.kubeletBackAt !== Infinity) return;
    const both = [first.record, record];
    const isAskedFor = both.some((each) => isPersonsDoing(world, each) || each.node !== name);
    if (!both.some(isOurRecord) || isAskedFor || freshSince(world, name) > first.record.createdAt) return;
    if (isConfirmed(first.record))
      world.violate('S9', `${record.name} power-cycled ${name}, which had not come back from ${first.record.name}`);
    else world.excuse('CycleUnconfirmed');
  };
}

/** S9: a node's repairs are bounded, one death gets one power cycle, and a quarantine keeps its cordon. */
export function watchBounds(stage: Stage): void {
  const { world } = stage;
  for (const machine of world.machines.values()) watchMachine(stage, machine);
  world.store.listen(nodes, ({ key, now, before, author }) => {
    if (author.role !== 'controller' || !before?.spec?.unschedulable || now?.spec?.unschedulable) return;
    const isQuarantined = world.store
      .statesSince(nodeReboots, key, author.watchedSince)
      .every((each) => each?.status?.health?.quarantine && !each.metadata.deletionTimestamp);
    if (isQuarantined) world.violate('S9', `${key} was uncordoned in its quarantine`);
  });
}

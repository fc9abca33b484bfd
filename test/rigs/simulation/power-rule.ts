import { findCondition } from '../../../src/api/conditions.js';
import { remediations } from '../../../src/api/fencing-vocabulary.js';
import type { Remediation } from '../../../src/api/remediation.js';
import { MINUTE, SECOND } from '../../../src/utils/duration.js';
import type { Excuse } from '../safety/excuses.js';
import type { FenceRecord } from '../safety/fence-records.js';
import type { Stage } from './stage.js';
import { AGENT_TIMEOUT_MS } from './world/devices.js';
import type { Machine, Switch } from './world/machine.js';

const LOOK_EVERY_MS = 10 * SECOND;
/** How long a leader that nothing hinders may leave a machine off with no deadline and no reason in the status. */
const UNEXPLAINED_MS = MINUTE;

/** A switch that a remediation has turned off, and that was not asked to stay off. */
interface Debt {
  readonly record: FenceRecord;
  readonly machine: Machine;
  readonly which: Switch;
  readonly since: number;
}

export const describeDebt = ({ record, machine, which }: Debt): string =>
  `${record.name} has left the ${which} of ${machine.name} off`;

export function debts({ world }: Stage): Debt[] {
  const found: Debt[] = [];
  for (const machine of world.machines.values()) {
    for (const [which, { record, since }] of machine.switchedOff) {
      if (record && !(record.leavesOff && record.node === machine.name)) found.push({ record, machine, which, since });
    }
  }
  return found;
}

function isOverruled({ rules }: Stage, record: FenceRecord): boolean {
  return rules.records.ofNode(record.node).some(({ goneAt = Infinity, saidOffAt, leavesOff, fencedAt }) => {
    return goneAt >= record.createdAt && (saidOffAt ?? (leavesOff && fencedAt));
  });
}

function isForgotten({ world, devices }: Stage, record: FenceRecord): boolean {
  // A new leader needs a while to learn of a remediation.
  const mayNotKnow = world.termBeganAt > (record.forcedAt ?? Infinity) - MINUTE;
  return mayNotKnow && (devices.lastCallAt.get(record) ?? 0) < world.termBeganAt;
}

function lastTroubleAt({ world, devices }: Stage, record: FenceRecord): number {
  return Math.max(devices.lastFaultAt.get(record) ?? 0, world.secretMissedAt);
}

/** The last try failed, and the status said so. A remediation that was removed by force has no status left for that. */
function wasAbandoned(stage: Stage, record: FenceRecord): boolean {
  const lastTryAfterMs = ((record.spec?.retrycount ?? 1) - 1) * AGENT_TIMEOUT_MS - 2 * stage.world.maxSkewMs;
  const failedToTheEnd = lastTroubleAt(stage, record) >= (record.deletedAt ?? Infinity) + Math.max(0, lastTryAfterMs);
  return failedToTheEnd && (record.wasAbandoned === true || record.forcedAt !== undefined);
}

/** Why the switch may stay off for good. */
export function excuseForDebt(stage: Stage, { record, machine, which }: Debt): Excuse | undefined {
  const isFoundWrong = record.wasFoundWrong === true || (record.isMainWrong === true && which === 'bmc');
  const isUnnoticed = machine.name !== record.node && !isFoundWrong;
  const excuses: (Excuse | false)[] = [
    isUnnoticed && record.leavesOff && 'WrongPlugLeftOff',
    !isFoundWrong && isOverruled(stage, record) && 'SaidOff',
    isUnnoticed && !record.fencedAt && lastTroubleAt(stage, record) > record.createdAt && 'WrongPlugUnreachable',
    wasAbandoned(stage, record) && 'PowerOnAbandoned',
    isForgotten(stage, record) && 'FinalizerForced',
  ];
  return excuses.find((excuse) => excuse !== false);
}

function hasDeadline(value: unknown, now: number, key = ''): boolean {
  if (typeof value === 'string') return /(deadline|until|retryAt)$/i.test(key) && Date.parse(value) > now;
  return typeof value === 'object' && Object.entries(value ?? {}).some(([name, one]) => hasDeadline(one, now, name));
}

function isExplained({ status: { conditions, fencing } = {} }: Remediation, now: number): boolean {
  const power = findCondition(conditions, 'PoweredOn')?.reason;
  return (
    power === 'LeftOff' ||
    power === 'PowerOnAbandoned' ||
    findCondition(conditions, 'Waiting')?.status === 'True' ||
    (fencing?.phase !== 'Finished' && fencing?.lastError !== undefined) ||
    hasDeadline(fencing, now)
  );
}

/** S3 at all times: while a machine is off, its remediation shows a deadline that is still to come, or a reason. */
export function watchPower(stage: Stage): void {
  const { world, replicas } = stage;
  const unexplainedMs = new Map<FenceRecord, number>();
  const judge = (debt: Debt): void => {
    const { record } = debt;
    const remediation = world.store.all(remediations).find(({ metadata }) => metadata.uid === record.uid);
    const isFine = !remediation || isExplained(remediation, world.now - world.maxSkewMs) || excuseForDebt(stage, debt);
    const total = isFine ? 0 : (unexplainedMs.get(record) ?? 0) + LOOK_EVERY_MS;
    unexplainedMs.set(record, total);
    if (total > UNEXPLAINED_MS) world.violate('S3', `${describeDebt(debt)}, and shows no deadline and no reason`);
  };
  const look = (): void => {
    world.loop.after(LOOK_EVERY_MS, look);
    const since = world.now - LOOK_EVERY_MS;
    const canAct = world.termBeganAt < since && replicas.some((one) => one.isLeading && one.process?.wasFree(since));
    if (canAct) new Map(debts(stage).map((debt) => [debt.record, debt])).forEach(judge);
  };
  look();
}
